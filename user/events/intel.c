// SPDX-License-Identifier: GPL-2.0-only
/* Intel's events. The generic ones are those that Linux's driver gives perf. */
#include <stddef.h>

#include "encoding.h"
#include "util/util.h"

#define CODE(config) ((config)&0xffff) /* the event and its unit mask */
#define ANY_THREAD (1ULL << 21)
#define FIXED_COUNTERS (0xfULL << 32)
#define FIXED_INSTRUCTIONS (1ULL << 32)
#define PREC_DIST 0x01c0 /* before Ice Lake */
#define PREC_DIST_CYCLES 0x108001c0
#define GOLDMONT_PEBS 3 /* its format */
#define LOAD_LATENCY_EVENT 0xcd
#define LOAD_LATENCY 0x01cd
#define ATOM_LOAD_LATENCY 0x05d0
#define LEAST_LATENCY 3
#define STORE_SAMPLE 0x02cd
#define LOAD_LATENCY_COMPANION 0x8203
#define FIRST_LEAKING_EVENT 0xd0 /* of four; errata BJ122, BV98 and HSD29 */

#define WELLS (HASWELL | BROADWELL)
#define LAKES UARCHS(SKYLAKE, ICE_LAKE_X)
#define CORES UARCHS(SANDY_BRIDGE, GRANITE_RAPIDS)
#define KNOWN (CORES | FORESTS)

#define UNLISTED "as in perf, with a unit mask that Intel does not list; try "

/* clang-format off */
static const struct builtin generic[] = {
	{ "cycles",			ANY_INTEL,	0x003c, 0, NULL },
	{ "instructions",		ANY_INTEL,	0x00c0, 0, NULL },
	{ "ref-cycles",			ANY_INTEL,	0x0300, 0, NULL },
	{ "bus-cycles",			ANY_INTEL,	0x013c, 0, NULL },
	{ "branches",			ANY_INTEL,	0x00c4, 0, NULL },
	{ "branch-misses",		ANY_INTEL,	0x00c5, 0, NULL },
	{ "llc-references",		ANY_INTEL,	0x4f2e, 0, NULL },
	{ "llc-misses",			ANY_INTEL,	0x412e, 0, NULL },
	{ "cache-references",		ANY_INTEL,	0x4f2e, 0, NULL },
	{ "cache-misses",		ANY_INTEL,	0x412e, 0, NULL },
	{ "stalled-cycles-frontend",	BRIDGES,	0x180010e, 0, NULL },
	{ "stalled-cycles-backend",	SANDY_BRIDGE,	0x18001b1, 0, NULL },

	{ "L1-dcache-loads",		BRIDGES,	0xf1d0, 0, NULL },
	{ "L1-dcache-loads",		KNOWN,		0x81d0, 0, NULL },
	{ "L1-dcache-load-misses",	RAPIDS,		0xe124, 0, NULL },
	{ "L1-dcache-load-misses",	CORES,		0x0151, 0, NULL },
	{ "L1-dcache-stores",		BRIDGES,	0xf2d0, 0, NULL },
	{ "L1-dcache-stores",		KNOWN,		0x82d0, 0, NULL },
	{ "L1-dcache-store-misses",	BRIDGES,	0x0851, 0, NULL },
	{ "L1-dcache-prefetch-misses",	BRIDGES,	0x024e, 0, NULL },
	{ "L1-icache-loads",		FORESTS,	0x0380, 0, NULL },
	{ "L1-icache-load-misses",	BRIDGES | WELLS | FORESTS, 0x0280, 0, NULL },
	{ "L1-icache-load-misses",	LAKES,		0x0283, 0, NULL },
	{ "L1-icache-load-misses",	RAPIDS,		0xe424, 0, NULL },

	{ "LLC-loads",			BRIDGES,	0x01b7, 0x0000010081, NULL },
	{ "LLC-load-misses",		BRIDGES,	0x01b7, 0x3fffc00081, NULL },
	{ "LLC-stores",			BRIDGES,	0x01b7, 0x0000010102, NULL },
	{ "LLC-store-misses",		BRIDGES,	0x01b7, 0x3fffc00102, NULL },
	{ "LLC-prefetches",		BRIDGES,	0x01b7, 0x0000010030, NULL },
	{ "LLC-prefetch-misses",	BRIDGES,	0x01b7, 0x3fffc00030, NULL },
	{ "LLC-loads",			WELLS | FORESTS, 0x01b7, 0x0000010001, NULL },
	{ "LLC-stores",			WELLS | FORESTS, 0x01b7, 0x0000010002, NULL },
	{ "LLC-load-misses",		HASWELL,	0x01b7, 0x3fb8400001, NULL },
	{ "LLC-store-misses",		HASWELL,	0x01b7, 0x3fb8400002, NULL },
	{ "LLC-load-misses",		BROADWELL,	0x01b7, 0x1fbc000001, NULL },
	{ "LLC-store-misses",		BROADWELL,	0x01b7, 0x1fbc000002, NULL },
	{ "LLC-loads",			ICE_LAKE_X,	0x01b7, 0x0000010001, NULL },
	{ "LLC-load-misses",		ICE_LAKE_X,	0x01b7, 0x3fbfc00001, NULL },
	{ "LLC-stores",			ICE_LAKE_X,	0x01b7, 0x3f3ffc0002, NULL },
	{ "LLC-store-misses",		ICE_LAKE_X,	0x01b7, 0x3f3fc00002, NULL },
	{ "LLC-loads",			LAKES,		0x01b7, 0x3fc0010001, NULL },
	{ "LLC-load-misses",		LAKES,		0x01b7, 0x3ffc020001, NULL },
	{ "LLC-stores",			LAKES,		0x01b7, 0x3fc0010002, NULL },
	{ "LLC-store-misses",		LAKES,		0x01b7, 0x3ffc020002, NULL },
	{ "LLC-loads",			RAPIDS,		0x012a, 0x0000010001, NULL },
	{ "LLC-load-misses",		RAPIDS,		0x012a, 0x3fbfc00001, NULL },
	{ "LLC-stores",			RAPIDS,		0x012a, 0x3f3ffc0002, NULL },
	{ "LLC-store-misses",		RAPIDS,		0x012a, 0x3f3fc00002, NULL },
	{ "LLC-load-misses",		SIERRA_FOREST,	0x01b7, 0x3fbfc00001, NULL },
	{ "LLC-store-misses",		SIERRA_FOREST,	0x01b7, 0x3fbfc00002, NULL },
	{ "LLC-load-misses",		CLEARWATER_FOREST, 0x01b7, 0x33fbfc00001, NULL },
	{ "LLC-store-misses",		CLEARWATER_FOREST, 0x01b7, 0x33fbfc00002, NULL },

	{ "node-loads",			BRIDGES,	0x01b7, 0x1fffc00081, NULL },
	{ "node-load-misses",		BRIDGES,	0x01b7, 0x1fff800081, NULL },
	{ "node-stores",		BRIDGES,	0x01b7, 0x1fffc00102, NULL },
	{ "node-store-misses",		BRIDGES,	0x01b7, 0x1fff800102, NULL },
	{ "node-prefetches",		BRIDGES,	0x01b7, 0x1fffc00030, NULL },
	{ "node-prefetch-misses",	BRIDGES,	0x01b7, 0x1fff800030, NULL },
	{ "node-loads",			HASWELL,	0x01b7, 0x1f80400001, NULL },
	{ "node-stores",		HASWELL,	0x01b7, 0x1f80400002, NULL },
	{ "node-loads",			BROADWELL,	0x01b7, 0x1f84000001, NULL },
	{ "node-stores",		BROADWELL,	0x01b7, 0x1f84000002, NULL },
	{ "node-load-misses",		WELLS,		0x01b7, 0x1fb8000001, NULL },
	{ "node-store-misses",		WELLS,		0x01b7, 0x1fb8000002, NULL },
	{ "node-loads",			ICE_LAKE_X,	0x01b7, 0x0104000001, NULL },
	{ "node-load-misses",		ICE_LAKE_X,	0x01b7, 0x0730000001, NULL },
	{ "node-stores",		ICE_LAKE_X,	0x01b7, 0x0104000002, NULL },
	{ "node-store-misses",		ICE_LAKE_X,	0x01b7, 0x0730000002, NULL },
	{ "node-loads",			LAKES,		0x01b7, 0x1fc4000001, NULL },
	{ "node-load-misses",		LAKES,		0x01b7, 0x1ff8000001, NULL },
	{ "node-stores",		LAKES,		0x01b7, 0x1fc4000002, NULL },
	{ "node-store-misses",		LAKES,		0x01b7, 0x1ff8000002, NULL },
	{ "node-loads",			RAPIDS,		0x012a, 0x0104000001, NULL },
	{ "node-load-misses",		RAPIDS,		0x012a, 0x0730000001, NULL },

	{ "dTLB-loads",			KNOWN,		0x81d0, 0, NULL },
	{ "dTLB-stores",		KNOWN,		0x82d0, 0, NULL },
	{ "dTLB-load-misses",		IVY_BRIDGE,	0x8108, 0, NULL },
	{ "dTLB-load-misses",		SANDY_BRIDGE | WELLS, 0x0108, 0, NULL },
	{ "dTLB-load-misses",		LAKES | FORESTS, 0x0e08, 0, NULL },
	{ "dTLB-load-misses",		RAPIDS,		0x0e12, 0, NULL },
	{ "dTLB-store-misses",		BRIDGES | WELLS, 0x0149, 0, NULL },
	{ "dTLB-store-misses",		LAKES | FORESTS, 0x0e49, 0, NULL },
	{ "dTLB-store-misses",		RAPIDS,		0x0e13, 0, NULL },
	{ "iTLB-loads",			BRIDGES,	0x1085, 0, "hits in the second-level TLB" },
	{ "iTLB-loads",			WELLS,		0x6085, 0, "hits in the second-level TLB" },
	{ "iTLB-loads",			SKYLAKE | SKYLAKE_X, 0x2085, 0, "hits in the second-level TLB" },
	{ "iTLB-load-misses",		BRIDGES | WELLS, 0x0185, 0, NULL },
	{ "iTLB-load-misses",		LAKES,		0x0e85, 0, NULL },
	{ "iTLB-load-misses",		RAPIDS,		0x0e11, 0, NULL },
	{ "iTLB-load-misses",		FORESTS,	0x0481, 0, NULL },
	{ "branch-loads",		RAPIDS,		0x04c4, 0, UNLISTED "branches" },
	{ "branch-loads",		KNOWN,		0x00c4, 0, NULL },
	{ "branch-load-misses",		RAPIDS,		0x04c5, 0, UNLISTED "branch-misses" },
	{ "branch-load-misses",		KNOWN,		0x00c5, 0, NULL },
	{ 0 },
};

static const struct builtin own[] = {
	{ "INST_RETIRED.ANY", ANY_INTEL, 0x00c0, 0, "instructions retired" },
	{ "INST_RETIRED.PREC_DIST", UP_TO_SKYLAKE, PREC_DIST, 0, "instructions retired, sampled without bias" },
	{ "INST_RETIRED.PREC_DIST", ICE_LAKES | RAPIDS, 0x0100, 0, "instructions retired, sampled without bias" },
	{ "CPU_CLK_UNHALTED.THREAD", ANY_INTEL, 0x003c, 0, "core cycles" },
	{ "CPU_CLK_UNHALTED.REF_TSC", ANY_INTEL, 0x0300, 0, "reference cycles" },
	{ "mem-loads", CORES, LOAD_LATENCY, USUAL_LATENCY, SLOW_LOADS },
	{ "mem-loads", FORESTS, ATOM_LOAD_LATENCY, USUAL_LATENCY, SLOW_LOADS },
	{ "mem-stores", RAPIDS, STORE_SAMPLE, 0, "stores, with their addresses" },
	{ "mem-stores", CORES & ~BRIDGES, 0x82d0, 0, "stores; with :p, their addresses" },

	/* perf has these from a register of their own. General counters count much the same. */
	{ "slots", ICE_LAKES | RAPIDS, 0x01a4, 0, "pipeline slots, by TOPDOWN.SLOTS_P" },
	{ "topdown-retiring", ICE_LAKES | RAPIDS, 0x02c2, 0, "slots that retired, by UOPS_RETIRED.SLOTS" },
	{ "topdown-fe-bound", ICE_LAKES | RAPIDS, 0x019c, 0, "slots that the front end left empty, by IDQ_UOPS_NOT_DELIVERED.CORE" },
	{ "topdown-be-bound", ICE_LAKES | RAPIDS, 0x02a4, 0, "slots that the back end could not take, by TOPDOWN.BACKEND_BOUND_SLOTS" },
	{ "topdown-bad-spec", RAPIDS, 0x04a4, 0, "slots wasted on wrong speculation, by TOPDOWN.BAD_SPEC_SLOTS" },

	{ "FP_COMP_OPS_EXE.SSE_SCALAR_SINGLE", BRIDGES, 0x2010, 0, "scalar single operations executed" },
	{ "FP_COMP_OPS_EXE.SSE_SCALAR_DOUBLE", BRIDGES, 0x8010, 0, "scalar double operations executed" },
	{ "FP_COMP_OPS_EXE.SSE_PACKED_SINGLE", BRIDGES, 0x4010, 0, "128-bit single operations executed" },
	{ "FP_COMP_OPS_EXE.SSE_PACKED_DOUBLE", BRIDGES, 0x1010, 0, "128-bit double operations executed" },
	{ "SIMD_FP_256.PACKED_SINGLE", BRIDGES, 0x0111, 0, "256-bit single operations executed" },
	{ "SIMD_FP_256.PACKED_DOUBLE", BRIDGES, 0x0211, 0, "256-bit double operations executed" },

	{ "FP_ARITH_INST_RETIRED.SCALAR_DOUBLE", FP_ARITH, 0x01c7, 0, "scalar double instructions; an FMA counts twice" },
	{ "FP_ARITH_INST_RETIRED.SCALAR_SINGLE", FP_ARITH, 0x02c7, 0, "scalar single instructions; an FMA counts twice" },
	{ "FP_ARITH_INST_RETIRED.128B_PACKED_DOUBLE", FP_ARITH, 0x04c7, 0, "instructions on 2 doubles; an FMA counts twice" },
	{ "FP_ARITH_INST_RETIRED.128B_PACKED_SINGLE", FP_ARITH, 0x08c7, 0, "instructions on 4 singles; an FMA counts twice" },
	{ "FP_ARITH_INST_RETIRED.256B_PACKED_DOUBLE", FP_ARITH, 0x10c7, 0, "instructions on 4 doubles; an FMA counts twice" },
	{ "FP_ARITH_INST_RETIRED.256B_PACKED_SINGLE", FP_ARITH, 0x20c7, 0, "instructions on 8 singles; an FMA counts twice" },
	{ "FP_ARITH_INST_RETIRED.512B_PACKED_DOUBLE", AVX_512, 0x40c7, 0, "instructions on 8 doubles; an FMA counts twice" },
	{ "FP_ARITH_INST_RETIRED.512B_PACKED_SINGLE", AVX_512, 0x80c7, 0, "instructions on 16 singles; an FMA counts twice" },
	{ "FP_ARITH_INST_RETIRED.SCALAR", FP_ARITH, 0x03c7, 0, "instructions on 1 number; an FMA counts twice" },
	{ "FP_ARITH_INST_RETIRED.4_FLOPS", FP_ARITH, 0x18c7, 0, "instructions on 4 numbers; an FMA counts twice" },
	{ "FP_ARITH_INST_RETIRED.8_LANES", AVX_512, 0x60c7, 0, "instructions on 8 numbers; an FMA counts twice" },

	{ "FP_FLOPS_RETIRED.ALL", FORESTS, 0x03c8, 0, "FLOPs" },
	{ "FP_FLOPS_RETIRED.FP32", FORESTS, 0x02c8, 0, "single-precision FLOPs" },
	{ "FP_FLOPS_RETIRED.FP64", FORESTS, 0x01c8, 0, "double-precision FLOPs" },

	{ "TOPDOWN.SLOTS_P", ICE_LAKES | RAPIDS, 0x01a4, 0, "pipeline slots" },
	{ "UOPS_RETIRED.SLOTS", ICE_LAKES | RAPIDS, 0x02c2, 0, "slots that retired" },
	{ "UOPS_RETIRED.RETIRE_SLOTS", UP_TO_SKYLAKE, 0x02c2, 0, "slots that retired" },
	{ "UOPS_ISSUED.ANY", UP_TO_SKYLAKE, 0x010e, 0, "micro-operations issued" },
	{ "INT_MISC.RECOVERY_CYCLES", BRIDGES | WELLS, 0x100030d, 0, "cycles of recovery from wrong speculation" },
	{ "INT_MISC.RECOVERY_CYCLES", SKYLAKE | SKYLAKE_X, 0x010d, 0, "cycles of recovery from wrong speculation" },
	{ "IDQ_UOPS_NOT_DELIVERED.CORE", CORES, 0x019c, 0, "slots that the front end left empty" },

	/* The counter mask is the width of the pipeline. */
	{ "IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE", UP_TO_SKYLAKE, 0x400019c, 0, "cycles that the front end left empty" },
	{ "IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE", ICE_LAKES, 0x500019c, 0, "cycles that the front end left empty" },
	{ "IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE", RAPIDS, 0x600019c, 0, "cycles that the front end left empty" },
	{ "CYCLE_ACTIVITY.STALLS_TOTAL", UARCHS(IVY_BRIDGE, GRANITE_RAPIDS), 0x40004a3, 0, "cycles in which nothing was executed" },

	/* libpfm4 4.13 has other encodings under these names than Intel. */
	{ "BR_INST_RETIRED.ALL_BRANCHES", SANDY_BRIDGE, 0x00c4, 0, "branches retired" },
	{ "BR_MISP_RETIRED.ALL_BRANCHES", SANDY_BRIDGE, 0x00c5, 0, "mispredicted branches retired" },
	{ "MEM_LOAD_UOPS_LLC_MISS_RETIRED.LOCAL_DRAM", IVY_BRIDGE, 0x03d3, 0, "loads served by local memory" },
	{ "MOVE_ELIMINATION.INT_ELIMINATED", IVY_BRIDGE, 0x0158, 0, "integer moves that were eliminated" },
	{ "MOVE_ELIMINATION.INT_NOT_ELIMINATED", IVY_BRIDGE, 0x0458, 0, "integer moves that were not" },
	{ "L2_RQSTS.CODE_RD_HIT", WELLS, 0xc424, 0, "instruction fetches that hit L2" },
	{ "L2_RQSTS.DEMAND_DATA_RD_HIT", WELLS, 0xc124, 0, "demand loads that hit L2" },
	{ "L2_RQSTS.RFO_HIT", WELLS, 0xc224, 0, "reads for ownership that hit L2" },
	{ "L2_RQSTS.L2_PF_HIT", WELLS, 0xd024, 0, "L2 prefetches that hit" },
	{ "L2_RQSTS.L2_PF_MISS", WELLS, 0x3024, 0, "L2 prefetches that missed" },
	{ "UOPS_RETIRED.TOTAL_CYCLES", WELLS, 0x108001c2, 0, "all cycles, by way of retirement" },
	{ "UOPS_RETIRED.TOTAL_CYCLES", SKYLAKE | SKYLAKE_X, 0x108002c2, 0, "all cycles, by way of retirement" },
	{ "UOPS_RETIRED.STALL_CYCLES", SKYLAKE | SKYLAKE_X, 0x18002c2, 0, "cycles in which nothing retired" },
	{ "MEM_LOAD_MISC_RETIRED.UC", ICE_LAKES, 0x04d4, 0, "instructions with an uncacheable load" },
	{ "TOPDOWN.BACKEND_BOUND_SLOTS", ICE_LAKES | RAPIDS, 0x02a4, 0, "slots that the back end could not take" },
	{ "TOPDOWN.BAD_SPEC_SLOTS", RAPIDS, 0x04a4, 0, "slots wasted on wrong speculation" },
	{ "ARITH.IDIV_ACTIVE", SAPPHIRE_RAPIDS, 0x10008b0, 0, "cycles in which the integer divider is busy" },
	{ "ARITH.INT_DIVIDER_ACTIVE", SAPPHIRE_RAPIDS, 0x10008b0, 0, "the same as ARITH.IDIV_ACTIVE" },
	{ "INT_MISC.UNKNOWN_BRANCH_CYCLES", RAPIDS, 0x40ad, 0x7, "front-end cycles lost to unknown branches" },
	{ "UOPS_RETIRED.MS", RAPIDS, 0x04c2, 0x8, "micro-operations retired from microcode" },
	{ 0 },
};

/* The events that a further register qualifies. */
static const struct qualified {
	uint32_t uarchs;
	uint16_t code, second;
	enum pmc_extra extra;
} qualified[] = {
	{ INTEL_OTHER,			0x01b7, 0,	PMC_EXTRA_OFFCORE },
	{ ANY_ATOM | INTEL_OTHER,	0x01b7, 0x02b7,	PMC_EXTRA_OFFCORE },
	{ ANY_INTEL & ~(RAPIDS | ANY_ATOM), 0x01b7, 0x01bb,	PMC_EXTRA_OFFCORE },
	{ RAPIDS | INTEL_OTHER,		0x012a, 0x012b,	PMC_EXTRA_OFFCORE },
	{ LAKES | SAPPHIRE_RAPIDS | INTEL_OTHER, 0x01c6, 0, PMC_EXTRA_FRONTEND },
	{ GRANITE_RAPIDS,		0x03c6, 0,	PMC_EXTRA_FRONTEND },
	{ GRANITE_RAPIDS,		0x02c6, 0,	PMC_EXTRA_FRONTEND },
	{ RAPIDS,			0x40ad, 0,	PMC_EXTRA_FRONTEND },
	{ RAPIDS,			0x04c2, 0,	PMC_EXTRA_FRONTEND },
};
/* clang-format on */

static const struct field fields[] = {
	{ "event", 0xff },	 { "umask", 0xff00 },	{ "umask2", INTEL_UMASK_2 },
	{ "edge", 1 << 18 },	 { "any", ANY_THREAD }, { "inv", 1 << 23 },
	{ "cmask", 0xff000000 }, { "eq", INTEL_EQUAL }, { 0 },
};

/* In the order of their bits in CPUID, each of which says that it is missing. */
static const uint16_t architectural[] = { 0x003c, 0x00c0, 0x013c, 0x4f2e, 0x412e, 0x00c4, 0x00c5 };

static const struct qualified *find_qualified(const struct cpu *cpu, uint64_t code)
{
	for (size_t i = 0; i < ARRAY_SIZE(qualified); i++)
		if (qualified[i].uarchs & cpu->uarch &&
		    (code == qualified[i].code || code == qualified[i].second))
			return &qualified[i];
	return NULL;
}

/* On a model that we do not know, a code may mean anything. */
static bool goes_by_table(const struct cpu *cpu, const struct encoding *encoding)
{
	return cpu->uarch == INTEL_OTHER && encoding->tabled;
}

/* A table's own word on the register stands; else the event's code decides. */
static const char *add_extra(const struct cpu *cpu, struct encoding *encoding)
{
	const struct qualified *q = find_qualified(cpu, CODE(encoding->config));
	uint64_t qualifiers = encoding->config - CODE(encoding->config);

	if (q && !encoding->extra_value && q->extra == PMC_EXTRA_OFFCORE)
		return "it needs a value for offcore_rsp=";
	if (q && !encoding->extra_value && !goes_by_table(cpu, encoding))
		return "it needs a value for frontend=";
	if (!encoding->extra_value) {
		encoding->extra = PMC_EXTRA_NONE;
		return NULL;
	}
	if (cpu_is_hybrid(cpu))
		return "pmcmod programs no extra register on a hybrid CPU";
	if (q ? encoding->extra && encoding->extra != q->extra :
		!encoding->extra || cpu->uarch != INTEL_OTHER)
		return "this event does not use that extra register";
	if (!q)
		return NULL;

	encoding->extra = q->extra;
	encoding->config = qualifiers | q->code;
	if (q->second && !encoding->first_register_only)
		encoding->second_config = qualifiers | q->second;
	return NULL;
}

/* Event code 0 stands for the fixed counter that the unit mask numbers from 1. */
static const char *map_fixed(const struct cpu *cpu, struct encoding *encoding)
{
	uint64_t number = encoding->config >> 8;

	if (encoding->config & 0xff)
		return NULL;
	encoding->distributed = number == 1 && cpu->uarch & (ICE_LAKES | RAPIDS | INTEL_OTHER);
	if (number == 1 || number == 2)
		encoding->config = number == 1 ? 0x00c0 : 0x003c;
	else if (!number || number > 4 || !(cpu->caps.counters >> (31 + number) & 1))
		return "no counter that pmcmod uses has this event";
	encoding->architectural = true;
	return NULL;
}

static bool counts_only_under_pebs(const struct cpu *cpu, const struct encoding *encoding)
{
	if (cpu->uarch & CORES)
		return (encoding->config & 0xff) == LOAD_LATENCY_EVENT;
	if (cpu->uarch & FORESTS)
		return CODE(encoding->config) == ATOM_LOAD_LATENCY;
	return !encoding->tabled &&
	       CODE(encoding->config) == (cpu->uarch == ATOM ? ATOM_LOAD_LATENCY : LOAD_LATENCY);
}

static const char *why_unavailable(const struct cpu *cpu, struct encoding *encoding)
{
	const char *why;

	if (encoding->config & ANY_THREAD)
		return "it would count the work of the core's other thread too";
	if (encoding->config & (INTEL_UMASK_2 | INTEL_EQUAL) &&
	    (cpu->uarch & CORES || cpu_is_hybrid(cpu)))
		return "it needs selector bits that pmcmod does not program on this CPU";
	if (counts_only_under_pebs(cpu, encoding))
		return ONLY_IF_PRECISE;
	if (cpu->smt && cpu->uarch & (BRIDGES | HASWELL) &&
	    (encoding->config & 0xfc) == FIRST_LEAKING_EVENT)
		return "on this model it leaks into the counters of the core's other thread; turn SMT off to count it";
	why = map_fixed(cpu, encoding);
	if (why)
		return why;

	for (size_t i = 0; i < ARRAY_SIZE(architectural); i++) {
		if (encoding->config != architectural[i])
			continue;
		if (cpu->caps.missing_events >> i & 1)
			return NO_SUCH_EVENT;
		encoding->architectural = true;
	}
	return add_extra(cpu, encoding);
}

/* On the Atom line, that code is the divider's. */
static bool is_load_or_store_sample(const struct cpu *cpu, const struct encoding *encoding)
{
	return !(cpu->uarch & ANY_ATOM) && (encoding->config & 0xff) == LOAD_LATENCY_EVENT;
}

/* For a source that does not say: PEBS has the events counted at retirement. */
static enum precision guess_precision(const struct cpu *cpu, const struct encoding *encoding)
{
	unsigned int event = encoding->config & 0xff;

	return encoding->config == 0x003c || event == 0xc0 || event == 0xc4 || event == 0xc5 ||
			       event == 0xc6 || is_load_or_store_sample(cpu, encoding) ||
			       (event >= 0xd0 && event <= 0xd4) ?
		       CAN_BE_PRECISE :
		       IMPRECISE;
}

static void complete_for(const struct cpu *cpu, struct encoding *encoding)
{
	encoding->config &= ~CONTROL_BITS;
	if (!encoding->unavailable)
		encoding->unavailable = why_unavailable(cpu, encoding);
	if (!encoding->precision)
		encoding->precision = guess_precision(cpu, encoding);

	if (encoding->architectural)
		encoding->counters = 0;
	else if (!encoding->counters)
		encoding->counters = intel_constraint(cpu, encoding->config);
	if (encoding->counters && !encoding->unavailable &&
	    !(encoding->counters & cpu->caps.counters & ~FIXED_COUNTERS))
		encoding->unavailable = "the counter that it needs is not available here";

	if (cpu_is_hybrid(cpu) && !encoding->architectural && !encoding->core)
		encoding->core = CORE_PERFORMANCE;
}

/* A hybrid CPU's efficient cores are of the Atom line. */
static void complete(const struct cpu *cpu, struct encoding *encoding)
{
	struct cpu core = *cpu;

	if (encoding->core == CORE_EFFICIENT)
		core.uarch = ATOM;
	complete_for(&core, encoding);
}

/* Before Ice Lake, PEBS has cycles only as those in which under 16 retire. */
static uint64_t precise_cycles(const struct cpu *cpu)
{
	if (cpu->uarch & (BRIDGES | WELLS))
		return 0x108001c2;
	return cpu->uarch & (SKYLAKE | SKYLAKE_X) ? 0x108000c0 : 0x003c;
}

static void sample_loads(const struct cpu *cpu, struct encoding *encoding)
{
	encoding->unavailable = NULL;
	encoding->extra = PMC_EXTRA_LOAD_LATENCY;
	encoding->extra_value = MAX(encoding->extra_value, LEAST_LATENCY);
	if (cpu->uarch & (BRIDGES | WELLS))
		encoding->counters = 0x8;
	if (cpu->uarch & RAPIDS)
		encoding->counters = 0xfe;
	if (cpu->uarch == SIERRA_FOREST)
		encoding->counters = 0x3;
	if (cpu->uarch == SAPPHIRE_RAPIDS)
		encoding->companion = LOAD_LATENCY_COMPANION;
}

/* Up to Goldmont, only the first counter has PEBS. */
static void make_atoms_precise(const struct cpu *cpu, struct encoding *encoding)
{
	if (encoding->unavailable)
		encoding->unavailable =
			"pmcmod cannot decode the latencies and sources of this CPU's loads";
	else if (cpu->uarch == ATOM && cpu->caps.pebs_format <= GOLDMONT_PEBS)
		encoding->counters = 0x1;
}

/* Whose records pmcmod can decode. */
static bool is_load_latency(const struct cpu *cpu, const struct encoding *encoding)
{
	return cpu->uarch != ATOM &&
	       CODE(encoding->config) == (cpu->uarch & FORESTS ? ATOM_LOAD_LATENCY : LOAD_LATENCY);
}

static void make_precise(const struct cpu *cpu, struct encoding *encoding)
{
	unsigned int event = encoding->config & 0xff;

	encoding->has_address =
		is_load_or_store_sample(cpu, encoding) ||
		(event >= 0xd0 && event <= 0xd4 && cpu->caps.precision == PMC_PRECISE_EXACT);
	if (is_load_latency(cpu, encoding)) {
		sample_loads(cpu, encoding);
	} else if (cpu->uarch & ANY_ATOM) {
		make_atoms_precise(cpu, encoding);
	} else if (encoding->config == 0x003c) {
		encoding->config = precise_cycles(cpu);
	} else if (cpu->uarch & RAPIDS && encoding->config == STORE_SAMPLE) {
		encoding->unavailable = NULL;
		encoding->counters = 0x1;
	} else if (event == LOAD_LATENCY_EVENT && encoding->unavailable) {
		encoding->unavailable = "of this event, pmcmod samples only the loads";
	} else if (cpu->uarch & RAPIDS && event == 0xc0) {
		encoding->counters = 0xfe;
	}
}

/* Before Ice Lake it is one event's, which stands in for cycles too. */
static const char *use_prec_dist(const struct cpu *cpu, struct encoding *encoding)
{
	uint64_t config = encoding->config;

	if (cpu->uarch == SANDY_BRIDGE && config != PREC_DIST)
		return "this CPU has it only for INST_RETIRED.PREC_DIST";
	if (config == 0x00c0 || config == PREC_DIST)
		encoding->config = PREC_DIST;
	else if (config == precise_cycles(cpu) || config == PREC_DIST_CYCLES)
		encoding->config = PREC_DIST_CYCLES;
	else
		return "this CPU has it only for cycles and instructions";
	encoding->counters = intel_constraint(cpu, encoding->config);
	return NULL;
}

static const char *use_first_counter(struct encoding *encoding)
{
	if (encoding->counters && !(encoding->counters & 0x1))
		return "the counter that has it cannot count this event";
	encoding->counters = 0x1;
	return NULL;
}

/* As Linux's driver places :ppp, where that gives more than :pp. */
static const char *distribute(const struct cpu *cpu, struct encoding *encoding)
{
	if (cpu->uarch & UP_TO_SKYLAKE)
		return use_prec_dist(cpu, encoding);
	if (cpu->uarch & CORES && encoding->config == 0x00c0) {
		encoding->counters = FIXED_INSTRUCTIONS;
		return NULL;
	}
	if (cpu->uarch & ICE_LAKES)
		return "this CPU has it only for instructions";
	if (cpu->uarch == INTEL_OTHER)
		return "pmcread does not know which of this CPU's counters have it";
	if (cpu->uarch == ATOM && cpu->caps.pebs_format < GOLDMONT_PEBS)
		return "this CPU has it for no event";
	return use_first_counter(encoding);
}

const struct vendor vendor_intel = {
	.generic = generic,
	.own = own,
	.fields = fields,
	.complete = complete,
	.make_precise = make_precise,
	.distribute = distribute,
	.precise_examples =
		"cycles, instructions, branch-misses, mem-loads, or for cache misses r20d1 (MEM_LOAD_RETIRED.L3_MISS)",
};
