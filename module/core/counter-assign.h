/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_CORE_COUNTER_ASSIGN_H
#define PMC_CORE_COUNTER_ASSIGN_H

#include <linux/types.h>

bool pmc_assign_counters(const u64 *allowed, u32 paired, unsigned int n, u8 *counter);

#endif /* PMC_CORE_COUNTER_ASSIGN_H */
