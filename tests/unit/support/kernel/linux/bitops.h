/* SPDX-License-Identifier: GPL-2.0-only */
#include <linux/bits.h>

#define __ffs64(word) ((unsigned int)__builtin_ctzll(word))
#define hweight64(word) __builtin_popcountll(word)
