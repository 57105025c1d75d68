/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's back ends, as far as they are pure logic. */
#ifndef UNIT_MACHINES_H
#define UNIT_MACHINES_H

#include "arch/powerpc/power8.h"
#include "arch/x86/x86.h"
#include "lib/pmcmod.h"

#define HW(code, ...)                                         \
	{                                                     \
		.type = PMC_EVENT_HARDWARE, .config = (code), \
		.counters = ~0ULL, .modes = PMC_MODE_ALL,     \
		.domains = PMC_DOMAIN_ALL, __VA_ARGS__        \
	}

/* Each sets up pmc_x86. */
const struct pmc_pmu_ops *machine_amd(unsigned int nr_counters);
const struct pmc_pmu_ops *machine_intel(uint64_t counters);
const struct pmc_pmu_ops *machine_like(const struct pmc_caps *caps);

#endif /* UNIT_MACHINES_H */
