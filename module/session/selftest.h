/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SESSION_SELFTEST_H
#define PMC_SESSION_SELFTEST_H

#include "module/core/active-config.h"

bool pmc_selftest(const struct pmc_active_config *active, const struct pmc_claim *claim,
		  const struct cpumask *cpus);

#endif /* PMC_SESSION_SELFTEST_H */
