/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SELFTEST_H
#define PMC_SELFTEST_H

#include "pmu.h"

bool pmc_selftest(enum pmc_split split);

#endif /* PMC_SELFTEST_H */
