/* SPDX-License-Identifier: GPL-2.0-only */
/* This folder stands in for the few kernel headers that pure logic needs. */
#define BIT(n) (1UL << (n))
#define BIT_ULL(n) (1ULL << (n))
#define GENMASK_ULL(high, low) (~0ULL >> (63 - (high)) & ~0ULL << (low))
