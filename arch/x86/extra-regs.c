// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which bits of Intel's extra registers are valid differs by model, and a
 * hypervisor may not provide the registers at all. So each value is tried once,
 * in a way that survives a fault.
 */
#include <linux/smp.h>

#include "msr.h"
#include "x86.h"

struct extra_reg_test {
	const struct pmc_counter *counter;
	bool held;
};

static void try_value(void *data)
{
	struct extra_reg_test *test = data;
	u32 msr = test->counter->extra_register;
	u64 found;

	if (!pmc_msr_exists(msr))
		return;
	found = pmc_rdmsr(msr);
	test->held = pmc_try_wrmsr(msr, test->counter->extra_value) &&
		     pmc_rdmsr(msr) == test->counter->extra_value;
	pmc_try_wrmsr(msr, found);
}

static int verify(const struct pmc_counter *counters, unsigned int n,
		  const struct cpumask *cpus, struct pmc_error *err)
{
	unsigned int i;

	for (i = 0; i < n; i++) {
		struct extra_reg_test test = { .counter = &counters[i] };

		if (!test.counter->extra_register)
			continue;
		smp_call_function_any(cpus, try_value, &test, true);
		if (!test.held)
			return pmc_fail(err, -EOPNOTSUPP,
					"this CPU does not take %#llx in the extra register of event r%llx; check that the event is one of this model's",
					test.counter->extra_value,
					test.counter->control & SELECT_EVENT_BITS);
	}
	return 0;
}

int pmc_x86_verify(const struct pmc_plan *plan, const struct cpumask *cpus,
		   struct pmc_error *err)
{
	return verify(plan->counters, plan->nr_counters, cpus, err) ?:
	       verify(plan->samplers, pmc_nr_all_samplers(plan), cpus, err);
}
