// SPDX-License-Identifier: GPL-2.0-only
/* What the direct samplers and perf's have in common. */
#include "state.h"

struct pmc_sampling pmc_sampling __read_mostly;

/* A sample that is due, but has had neither an interrupt nor a record, gets no address. */
void pmc_sample_without_address(struct pmc_sampling_cpu *c, const struct pmc_plan *plan,
				unsigned int i)
{
	struct pmc_overflow ovf = { c->session, plan->samplers[c->places[i]].event };
	struct pmc_period *p = &c->periods.of[i];

	if (p->left > 0)
		return;
	ovf.time = ktime_get_mono_fast_ns();
	ovf.period = pmc_period_next(p, p->left, ovf.time - c->periods.off_ns);
	pmc_output_sample(&ovf);
}
