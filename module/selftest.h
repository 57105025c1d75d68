/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SELFTEST_H
#define PMC_SELFTEST_H

#include "roster.h"

bool pmc_selftest(const struct pmc_roster *roster, const struct pmc_claim *claim,
		  const struct cpumask *cpus);

#endif /* PMC_SELFTEST_H */
