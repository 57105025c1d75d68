/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SELFTEST_H
#define PMC_SELFTEST_H

#include "pmu.h"

enum pmc_health {
	PMC_BROKEN,
	PMC_SOUND,
	PMC_SOUND_FILTER,	/* and its guest filter works too */
};

enum pmc_health pmc_selftest(const struct pmc_pmu *pmu,
			     const struct cpumask *cpus);

#endif /* PMC_SELFTEST_H */
