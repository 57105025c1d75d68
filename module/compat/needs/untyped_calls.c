// SPDX-License-Identifier: GPL-2.0-only
/* Needs: indirect calls that are not checked by type (CONFIG_CFI or CONFIG_CFI_CLANG off) */
#include <linux/build_bug.h>

/* Probes leave out arguments that differ between kernels, and kCFI would trap. */
static_assert(!IS_ENABLED(CONFIG_CFI) && !IS_ENABLED(CONFIG_CFI_CLANG));
