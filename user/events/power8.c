// SPDX-License-Identifier: GPL-2.0-only
/* POWER8's events. The generic ones are those that Linux's driver gives perf. */
#include <stddef.h>

#include "encoding.h"

#define PM_DATA_FROM_L3MISS 0x300fe
#define PM_DATA_FROM_L3 0x4c042

#define MARKED 0x100
#define UNIT(config) ((config) >> 12 & 0xf)
#define CACHE_SELECT(config) ((config) >> 20 & 7)

/* clang-format off */
static const struct builtin generic[] = {
	{ "cycles",			POWER8, 0x0001e, 0, NULL },
	{ "instructions",		POWER8, 0x00002, 0, NULL },
	{ "branches",			POWER8, 0x10068, 0, NULL },
	{ "branch-misses",		POWER8, 0x400f6, 0, NULL },
	{ "llc-references",		POWER8, PM_DATA_FROM_L3, PM_DATA_FROM_L3MISS,
	  "PM_DATA_FROM_L3, the hits, plus llc-misses" },
	{ "llc-misses",			POWER8, PM_DATA_FROM_L3MISS, 0,
	  "PM_DATA_FROM_L3MISS, demand loads that missed the core's L3" },
	{ "cache-references",		POWER8, 0x100ee, 0, "loads from the L1 cache" },
	{ "cache-misses",		POWER8, 0x3e054, 0, "load misses of the L1 cache" },
	{ "stalled-cycles-frontend",	POWER8, 0x100f8, 0, NULL },
	{ "stalled-cycles-backend",	POWER8, 0x4000a, 0, NULL },

	{ "L1-dcache-loads",		POWER8, 0x100ee, 0, NULL },
	{ "L1-dcache-load-misses",	POWER8, 0x3e054, 0, NULL },
	{ "L1-dcache-store-misses",	POWER8, 0x300f0, 0, NULL },
	{ "L1-dcache-prefetches",	POWER8, 0x0d8b8, 0, NULL },
	{ "L1-icache-loads",		POWER8, 0x04080, 0, NULL },
	{ "L1-icache-load-misses",	POWER8, 0x200fd, 0, NULL },
	{ "L1-icache-stores",		POWER8, 0x0408c, 0, NULL },
	{ "L1-icache-prefetches",	POWER8, 0x0408e, 0, NULL },
	{ "LLC-loads",			POWER8, PM_DATA_FROM_L3, 0,
	  "only the hits, as in perf; llc-references has the misses too" },
	{ "LLC-load-misses",		POWER8, PM_DATA_FROM_L3MISS, 0, NULL },
	{ "LLC-stores",			POWER8, 0x17080, 0, "stores to the L2 cache" },
	{ "LLC-store-misses",		POWER8, 0x17082, 0, "store misses of the L2 cache" },
	{ "LLC-prefetches",		POWER8, 0x4e052, 0, NULL },
	{ "dTLB-load-misses",		POWER8, 0x300fc, 0, NULL },
	{ "iTLB-load-misses",		POWER8, 0x400fc, 0, NULL },
	{ "branch-loads",		POWER8, 0x10068, 0, NULL },
	{ "branch-load-misses",		POWER8, 0x400f6, 0, NULL },
	{ 0 },
};

static const struct builtin own[] = {
	{ "PM_VSU0_1FLOP",  POWER8, 0xa080, 0, "instructions of 1 FLOP on pipe 0" },
	{ "PM_VSU1_1FLOP",  POWER8, 0xa082, 0, "instructions of 1 FLOP on pipe 1" },
	{ "PM_VSU0_2FLOP",  POWER8, 0xa098, 0, "instructions of 2 FLOPs on pipe 0" },
	{ "PM_VSU1_2FLOP",  POWER8, 0xa09a, 0, "instructions of 2 FLOPs on pipe 1" },
	{ "PM_VSU0_4FLOP",  POWER8, 0xa09c, 0, "instructions of 4 FLOPs on pipe 0" },
	{ "PM_VSU1_4FLOP",  POWER8, 0xa09e, 0, "instructions of 4 FLOPs on pipe 1" },
	{ "PM_VSU0_8FLOP",  POWER8, 0xa0a0, 0, "instructions of 8 FLOPs on pipe 0" },
	{ "PM_VSU1_8FLOP",  POWER8, 0xa0a2, 0, "instructions of 8 FLOPs on pipe 1" },
	{ "PM_VSU0_16FLOP", POWER8, 0xa0a4, 0, "instructions of 16 FLOPs on pipe 0" },
	{ "PM_VSU1_16FLOP", POWER8, 0xa0a6, 0, "instructions of 16 FLOPs on pipe 1" },
	{ 0 },
};

static const struct field fields[] = {
	{ "event",	  0x3ffffffffffff },
	{ "pmcxsel",	  0xff },
	{ "mark",	  MARKED },
	{ "combine",	  0x800 },
	{ "unit",	  0xf000 },
	{ "pmc",	  0xf0000 },
	{ "cache_sel",	  0xf00000 },
	{ "sample_mode",  0x1f000000 },
	{ "thresh_sel",	  0xe0000000 },
	{ "thresh_stop",  0xf00000000 },
	{ "thresh_start", 0xf000000000 },
	{ "thresh_cmp",	  0x3ff0000000000 },
	{ 0 },
};
/* clang-format on */

static void complete(const struct cpu *cpu, struct encoding *encoding)
{
	uint64_t config = encoding->config;

	encoding->precision = config & MARKED ? CAN_BE_PRECISE : IMPRECISE;
	if (encoding->extra_value)
		encoding->unavailable = "this CPU has no extra registers";
	else if (UNIT(config) >= 6 && UNIT(config) <= 9 && CACHE_SELECT(config))
		encoding->unavailable =
			"it is an L2 or L3 event that needs MMCRC, which belongs to the whole core; try llc-misses";
}

/* The sample itself says whether there is one. */
static void make_precise(const struct cpu *cpu, struct encoding *encoding)
{
	encoding->has_address = true;
}

const struct vendor vendor_power8 = {
	.generic = generic,
	.own = own,
	.fields = fields,
	.complete = complete,
	.make_precise = make_precise,
	.precise_examples =
		"a marked event, such as r201e4 (PM_MRK_DATA_FROM_L3MISS) for cache misses",
};
