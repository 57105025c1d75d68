/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's back ends, as far as they are pure logic. */
#ifndef UNIT_MACHINES_H
#define UNIT_MACHINES_H

#include "arch/powerpc/power.h"
#include "arch/x86/x86.h"
#include "lib/pmcmod.h"
#include "module/core/multiplex.h"

#define POWER8_PVR 0x004d0200

#define HW(code, ...)                                                            \
	{                                                                        \
		.type = PMC_EVENT_HARDWARE, .config = (code), .counters = ~0ULL, \
		.modes = PMC_MODE_ALL, .domains = PMC_DOMAIN_ALL, __VA_ARGS__    \
	}

/* Each sets up pmc_x86. */
const struct pmc_pmu_ops *machine_amd(unsigned int nr_counters);
const struct pmc_pmu_ops *machine_intel(uint64_t counters);
const struct pmc_pmu_ops *machine_like(const struct pmc_caps *caps);

/* These two are for the machine that was chosen last, with all its counters. */
struct pmc_constraints machine_terms(enum pmc_split split);
int machine_schedule(struct pmc_mux *mux, const struct pmc_pmu_ops *ops, enum pmc_split split,
		     struct pmc_event *events, unsigned int nr_events, struct pmc_error *error);

#endif /* UNIT_MACHINES_H */
