/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_HOLDER_H
#define PMC_HOLDER_H

#include "error.h"

int pmc_refuse_busy_pmu(struct pmc_error *err);

#endif /* PMC_HOLDER_H */
