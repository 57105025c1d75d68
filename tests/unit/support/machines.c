// SPDX-License-Identifier: GPL-2.0-only
#include "machines.h"

struct pmc_x86 pmc_x86;

static const struct pmc_pmu_ops x86 = { .plan = pmc_x86_plan };
static const struct pmc_pmu_ops power = { .plan = pmc_power_plan };

const struct pmc_pmu_ops *machine_amd(unsigned int nr_counters)
{
	pmc_x86 = (struct pmc_x86){
		.pmu = { .kind = PMC_PMU_AMD,
			 .counters = (1U << nr_counters) - 1,
			 .instructions = 0xc0,
			 .cycles = 0x76 },
		.event_bits = 0xfff84ffff,
		.paired_flops = true,
	};
	return &x86;
}

const struct pmc_pmu_ops *machine_intel(uint64_t counters)
{
	pmc_x86 = (struct pmc_x86){
		.pmu = { .kind = PMC_PMU_INTEL,
			 .counters = counters,
			 .instructions = 0xc0,
			 .cycles = 0x3c },
		.event_bits = 0xff84ffff,
		.fixed_ctrl = 0x38d,
	};
	return &x86;
}

const struct pmc_pmu_ops *machine_like(const struct pmc_caps *caps)
{
	if (caps->kind >= PMC_PMU_POWER8 && pmc_power_choose(caps->cpu_family << 16))
		return &power;
	return caps->kind == PMC_PMU_AMD ? machine_amd(6) : machine_intel(caps->counters);
}

struct pmc_constraints machine_terms(enum pmc_split split)
{
	return (struct pmc_constraints){ .counters = pmc_x86.pmu.counters, .split = split };
}

int machine_schedule(struct pmc_mux *mux, const struct pmc_pmu_ops *ops, enum pmc_split split,
		     struct pmc_event *events, unsigned int nr_events, struct pmc_error *error)
{
	struct pmc_constraints constraints = machine_terms(split);

	return pmc_mux_schedule(mux, ops, &constraints, events, nr_events, error);
}
