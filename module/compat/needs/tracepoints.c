// SPDX-License-Identifier: GPL-2.0-only
/* Needs: tracepoints (CONFIG_TRACEPOINTS) */
#include <linux/build_bug.h>

static_assert(IS_ENABLED(CONFIG_TRACEPOINTS));
