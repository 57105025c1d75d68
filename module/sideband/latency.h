/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SIDEBAND_LATENCY_H
#define PMC_SIDEBAND_LATENCY_H

#include <linux/types.h>

/* Has just the probes that @side_band needs. May sleep. Cannot fail for fewer. */
int pmc_latency_hook(u32 side_band);

#endif /* PMC_SIDEBAND_LATENCY_H */
