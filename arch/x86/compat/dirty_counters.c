// SPDX-License-Identifier: GPL-2.0-only
#include <linux/perf_event.h>

void *const probe = perf_clear_dirty_counters;
