// SPDX-License-Identifier: GPL-2.0-only
/* Needs: perf events (CONFIG_PERF_EVENTS) */
#include <linux/build_bug.h>

static_assert(IS_ENABLED(CONFIG_PERF_EVENTS));
