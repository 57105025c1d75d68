// SPDX-License-Identifier: GPL-2.0-only
#include <linux/perf_event.h>

const int probe = offsetof(struct perf_sample_data, sample_flags);
