// SPDX-License-Identifier: GPL-2.0-only
/* Needs: x86-64, or 64-bit POWER (CONFIG_PPC_BOOK3S_64) */
#include <linux/build_bug.h>

static_assert(IS_ENABLED(CONFIG_X86_64) || IS_ENABLED(CONFIG_PPC_BOOK3S_64));
