/* SPDX-License-Identifier: GPL-2.0-only */
#include <sys/param.h>

#define min_t(type, a, b) MIN((type)(a), (type)(b))
#define max_t(type, a, b) MAX((type)(a), (type)(b))
#define clamp_t(type, n, low, high) min_t(type, max_t(type, n, low), high)
