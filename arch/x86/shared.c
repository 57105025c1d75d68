// SPDX-License-Identifier: GPL-2.0-only
/* A plan's counters in perf's terms. perf places them anew, and pairs them itself. */
#include <linux/perf_event.h>

#include "x86.h"

#define FIXED_CYCLES (PMC_X86_FIXED + 1)

/*
 * The NMI watchdog counts cycles, on Intel with a fixed counter. Beyond that, one
 * general counter is left for perf's users and for guests, unless there are very few.
 */
u64 pmc_x86_shared_counters(const struct pmc_x86 *x86)
{
	u64 counters = x86->pmu.counters;
	unsigned int left = counters & BIT_ULL(FIXED_CYCLES) ? 0 : 1;

	if (x86->nr_general - left >= 4)
		left++;
	counters &= ~BIT_ULL(FIXED_CYCLES);
	while (left--)
		counters &= ~BIT_ULL(__fls(lower_32_bits(counters)));
	return counters;
}

void pmc_x86_perf_attr(const struct pmc_counter *counter, struct perf_event_attr *attr)
{
	u64 control = counter->control;

	if (counter->index >= PMC_X86_FIXED) {
		control >>= FIXED_SHIFT(counter->index);
		attr->config = pmc_x86_fixed_events[counter->index - PMC_X86_FIXED];
		attr->exclude_user = !(control & FIXED_USER);
		attr->exclude_kernel = !(control & FIXED_KERNEL);
		return;
	}
	attr->config = control & pmc_x86.event_bits;
	attr->config1 = counter->extra_value;
	attr->exclude_user = !(control & SELECT_USER);
	attr->exclude_kernel = !(control & SELECT_KERNEL);
	attr->exclude_host = !!(control & SELECT_GUEST_ONLY);
}
