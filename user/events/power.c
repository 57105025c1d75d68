// SPDX-License-Identifier: GPL-2.0-only
/* The events of POWER8 to POWER10. The generic ones are those that Linux's driver gives perf. */
#include <stddef.h>

#include "encoding.h"

#define PM_DATA_FROM_L3MISS 0x300fe
#define PM_DATA_FROM_L3 0x4c042
#define POWER10_DATA_FROM_L3 0x1340000001c040

#define MARKED 0x100
#define UNIT(config) ((config) >> 12 & 0xf)
#define PMC(config) ((config) >> 16 & 0xf)
#define CACHE_SELECT(config) ((config) >> 20 & 7)

/* clang-format off */
#define UP_TO_9 (POWER8 | POWER9)
#define FROM_9 (POWER9 | POWER10)
#define HITS_AND_MISSES "PM_DATA_FROM_L3, the hits, plus llc-misses"
#define ONLY_HITS "only the hits, as in perf; llc-references has the misses too"

static const struct builtin generic[] = {
	{ "cycles",			UP_TO_9,   0x0001e, 0, NULL },
	{ "cycles",			POWER10,   0x600f4, 0, NULL },
	{ "instructions",		UP_TO_9,   0x00002, 0, NULL },
	{ "instructions",		POWER10,   0x500fa, 0, NULL },
	{ "branches",			POWER8,	   0x10068, 0, NULL },
	{ "branches",			POWER9,	   0x4d05e, 0, NULL },
	{ "branches",			POWER10,   0x2f04a, 0, NULL },
	{ "branch-misses",		UP_TO_9,   0x400f6, 0, NULL },
	{ "branch-misses",		POWER10,   0x3e098, 0, NULL },
	{ "llc-references",		UP_TO_9,   PM_DATA_FROM_L3, PM_DATA_FROM_L3MISS, HITS_AND_MISSES },
	{ "llc-references",		POWER10,   POWER10_DATA_FROM_L3, PM_DATA_FROM_L3MISS, HITS_AND_MISSES },
	{ "llc-misses",			ANY_POWER, PM_DATA_FROM_L3MISS, 0,
	  "PM_DATA_FROM_L3MISS, demand loads that missed the core's L3" },
	{ "cache-references",		POWER8,	   0x100ee, 0, "loads from the L1 cache" },
	{ "cache-references",		FROM_9,	   0x100fc, 0, "loads from the L1 cache" },
	{ "cache-misses",		POWER8,	   0x3e054, 0, "load misses of the L1 cache" },
	{ "cache-misses",		POWER9,	   0x2c04e, 0, "load misses of the L1 cache" },
	{ "cache-misses",		POWER10,   0x400f0, 0, "load misses of the L1 cache" },
	{ "stalled-cycles-frontend",	UP_TO_9,   0x100f8, 0, NULL },
	{ "stalled-cycles-backend",	POWER8,	   0x4000a, 0, NULL },
	{ "stalled-cycles-backend",	POWER9,	   0x1e054, 0, NULL },

	{ "L1-dcache-loads",		POWER8,	   0x100ee, 0, NULL },
	{ "L1-dcache-loads",		FROM_9,	   0x100fc, 0, NULL },
	{ "L1-dcache-load-misses",	POWER9,	   0x2c04e, 0, NULL },
	{ "L1-dcache-load-misses",	ANY_POWER, 0x3e054, 0, NULL },
	{ "L1-dcache-store-misses",	ANY_POWER, 0x300f0, 0, NULL },
	{ "L1-dcache-prefetches",	POWER8,	   0x0d8b8, 0, NULL },
	{ "L1-dcache-prefetches",	POWER9,	   0x20054, 0, NULL },
	{ "L1-dcache-prefetches",	POWER10,   0x1002c, 0, NULL },
	{ "L1-icache-loads",		ANY_POWER, 0x04080, 0, NULL },
	{ "L1-icache-load-misses",	UP_TO_9,   0x200fd, 0, NULL },
	{ "L1-icache-load-misses",	POWER10,   0x200fc, 0, NULL },
	{ "L1-icache-stores",		UP_TO_9,   0x0408c, 0, NULL },
	{ "L1-icache-stores",		POWER10,   0x3f00000001c040, 0, NULL },
	{ "L1-icache-prefetches",	POWER8,	   0x0408e, 0, NULL },
	{ "L1-icache-prefetches",	POWER9,	   0x0488c, 0, NULL },
	{ "L1-icache-prefetches",	POWER10,   0x040a0, 0, NULL },
	{ "LLC-loads",			UP_TO_9,   PM_DATA_FROM_L3, 0, ONLY_HITS },
	{ "LLC-loads",			POWER10,   POWER10_DATA_FROM_L3, 0, ONLY_HITS },
	{ "LLC-load-misses",		ANY_POWER, PM_DATA_FROM_L3MISS, 0, NULL },
	{ "LLC-stores",			POWER8,	   0x17080, 0, "stores to the L2 cache" },
	{ "LLC-stores",			POWER10,   0x10000046080, 0, "stores to the L2 cache" },
	{ "LLC-store-misses",		POWER8,	   0x17082, 0, "store misses of the L2 cache" },
	{ "LLC-store-misses",		POWER10,   0x26880, 0, "store misses of the L2 cache" },
	{ "LLC-prefetches",		UP_TO_9,   0x4e052, 0, NULL },
	{ "LLC-prefetches",		POWER10,   0x100000016080, 0, NULL },
	{ "dTLB-load-misses",		ANY_POWER, 0x300fc, 0, NULL },
	{ "iTLB-load-misses",		ANY_POWER, 0x400fc, 0, NULL },
	{ "branch-loads",		POWER8,	   0x10068, 0, NULL },
	{ "branch-loads",		FROM_9,	   0x4d05e, 0, NULL },
	{ "branch-load-misses",		ANY_POWER, 0x400f6, 0, NULL },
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
	{ "PM_1FLOP_CMPL",  FROM_9, 0x45050, 0, "instructions of 1 FLOP" },
	{ "PM_2FLOP_CMPL",  FROM_9, 0x4d052, 0, "instructions of 2 FLOPs" },
	{ "PM_4FLOP_CMPL",  FROM_9, 0x45052, 0, "instructions of 4 FLOPs" },
	{ "PM_8FLOP_CMPL",  FROM_9, 0x4d054, 0, "instructions of 8 FLOPs" },
	{ 0 },
};

#define COMMON_FIELDS \
	{ "pmcxsel", 0xff }, { "mark", MARKED }, { "unit", 0xf000 }, { "pmc", 0xf0000 }, \
	{ "sample_mode", 0x1f000000 }, { "thresh_sel", 0xe0000000 }, \
	{ "thresh_stop", 0xf00000000 }, { "thresh_start", 0xf000000000 }

static const struct field power8_fields[] = {
	{ "event", 0x3ffffffffffff }, COMMON_FIELDS, { "combine", 0x800 }, { "cache_sel", 0xf00000 },
	{ "thresh_cmp", 0x3ff0000000000 }, { 0 },
};

static const struct field power9_fields[] = {
	{ "event", 0xfffffffffffff }, COMMON_FIELDS, { "combine", 0xc00 }, { "cache_sel", 0xf00000 },
	{ "thresh_cmp", 0x3ff0000000000 }, { "sdar_mode", 0xc000000000000 }, { 0 },
};

static const struct field power10_fields[] = {
	{ "event", 0xfffffffffffffff }, COMMON_FIELDS, { "combine", 0xc00 }, { "cache_sel", 0x300000 },
	{ "sdar_mode", 0xc00000 }, { "radix_scope", 0x200 }, { "l2l3_sel", 0x1f0000000000 },
	{ "src_sel", 0x600000000000 }, { "invert_bit", 0x800000000000 },
	{ "src_mask", 0x3f000000000000 }, { "src_match", 0xfc0000000000000 }, { 0 },
};
/* clang-format on */

static void complete(const struct cpu *cpu, struct encoding *encoding)
{
	uint64_t config = encoding->config;

	encoding->pmc = PMC(config);
	encoding->precision = config & MARKED ? CAN_BE_PRECISE : IMPRECISE;
	if (encoding->extra_value)
		encoding->unavailable = "this CPU has no extra registers";
	else if (cpu->uarch == POWER8 && UNIT(config) >= 6 && UNIT(config) <= 9 &&
		 CACHE_SELECT(config))
		encoding->unavailable =
			"it is an L2 or L3 event that needs MMCRC, which belongs to the whole core; try llc-misses";
}

/* The sample itself says whether there is one. */
static void make_precise(const struct cpu *cpu, struct encoding *encoding)
{
	encoding->has_address = true;
}

#define VENDOR(its_fields)                                                                          \
	{                                                                                           \
		.generic = generic, .own = own, .fields = (its_fields), .complete = complete,       \
		.make_precise = make_precise,                                                       \
		.precise_examples =                                                                 \
			"a marked event, such as r201e4 (PM_MRK_DATA_FROM_L3MISS) for cache misses" \
	}

const struct vendor vendor_power8 = VENDOR(power8_fields);
const struct vendor vendor_power9 = VENDOR(power9_fields);
const struct vendor vendor_power10 = VENDOR(power10_fields);
