// SPDX-License-Identifier: GPL-2.0-only
/*
 * AMD's events. The generic ones are those that Linux's driver gives perf, but
 * for the last level: Zen's L3 is outside the core and cannot follow a task, so
 * the core's view of it stands in. That is AMD's metric
 * l1_data_cache_fills_from_memory, whose event Zen 1 and 2 do not have.
 */
#include <stddef.h>

#include "encoding.h"

#define EVENT_CODE 0xf000000ffULL
#define FLOPS_EVENT 0x003
#define FLOPS_OPERATIONS 0x0f00
#define CYCLES 0x076
#define OPERATIONS 0x0c1
#define FAMILY_BULLDOZER 0x15

#define OLD AMD_BEFORE_ZEN
#define FORMATS (ZEN_5 | ZEN_6)
#define FROM(zen) UARCHS(zen, ZEN_LATER)

/* clang-format off */
static const struct builtin generic[] = {
	{ "cycles",			ANY_AMD, 0x0076, 0, NULL },
	{ "instructions",		ANY_AMD, 0x00c0, 0, NULL },
	{ "ref-cycles",			FROM(ZEN_4), 0x100000120, 0, NULL },
	{ "branches",			ANY_AMD, 0x00c2, 0, NULL },
	{ "branch-misses",		ANY_AMD, 0x00c3, 0, NULL },
	{ "llc-references",		ANY_ZEN, 0x0964, 0, "misses of the L2 cache, without its own prefetches" },
	{ "llc-misses",			FROM(ZEN_3), 0x4844, 0, "data fills from DRAM, on demand or prefetched" },
	{ "llc-misses",			ANY_ZEN, 0x4843, 0, "demand data fills from DRAM; r485a has the prefetched ones" },
	{ "cache-references",		ANY_ZEN, 0xff60, 0, "requests to the L2 cache" },
	{ "cache-references",		OLD,	 0x077d, 0, "requests to the L2 cache" },
	{ "cache-misses",		ANY_ZEN, 0x0964, 0, "misses of the L2 cache" },
	{ "cache-misses",		OLD,	 0x077e, 0, "misses of the L2 cache" },
	{ "stalled-cycles-frontend",	OLD,	 0x00d0, 0, NULL },
	{ "stalled-cycles-frontend",	ZEN_1,	 0x0287, 0, NULL },
	{ "stalled-cycles-frontend",	FROM(ZEN_2), 0x00a9, 0, NULL },
	{ "stalled-cycles-backend",	OLD,	 0x00d1, 0, NULL },
	{ "stalled-cycles-backend",	ZEN_1,	 0x0187, 0, NULL },

	{ "L1-dcache-loads",		ANY_AMD, 0x0040, 0, "loads and stores" },
	{ "L1-dcache-load-misses",	ANY_ZEN, 0xc860, 0, "for loads and stores" },
	{ "L1-dcache-load-misses",	OLD,	 0x0141, 0, "for loads and stores" },
	{ "L1-dcache-prefetches",	ANY_ZEN, 0xff5a, 0, NULL },
	{ "L1-dcache-prefetches",	OLD,	 0x0267, 0, NULL },
	{ "L1-dcache-prefetch-misses",	OLD,	 0x0167, 0, NULL },
	{ "L1-icache-loads",		ANY_AMD, 0x0080, 0, NULL },
	{ "L1-icache-load-misses",	ANY_AMD, 0x0081, 0, NULL },
	{ "L1-icache-prefetches",	OLD,	 0x014b, 0, "prefetch instructions" },
	{ "LLC-loads",			ANY_ZEN, 0x0964, 0, "demand misses of the L2 cache" },
	{ "LLC-loads",			OLD,	 0x037d, 0, "requests to the L2 cache" },
	{ "LLC-load-misses",		ANY_ZEN, 0x4843, 0, "demand data fills from DRAM" },
	{ "LLC-load-misses",		OLD,	 0x037e, 0, "misses of the L2 cache" },
	{ "LLC-stores",			OLD,	 0x017f, 0, "fills of the L2 cache" },
	{ "dTLB-loads",			ANY_ZEN, 0xff45, 0, "misses of the first-level TLB" },
	{ "dTLB-loads",			OLD,	 0x0040, 0, NULL },
	{ "dTLB-load-misses",		ANY_ZEN, 0xf045, 0, NULL },
	{ "dTLB-load-misses",		OLD,	 0x0746, 0, NULL },
	{ "iTLB-loads",			ANY_ZEN, 0x0084, 0, "hits in the second-level TLB" },
	{ "iTLB-loads",			OLD,	 0x0080, 0, NULL },
	{ "iTLB-load-misses",		ANY_ZEN, 0xff85, 0, NULL },
	{ "iTLB-load-misses",		OLD,	 0x0385, 0, NULL },
	{ "branch-loads",		ANY_AMD, 0x00c2, 0, NULL },
	{ "branch-load-misses",		ANY_AMD, 0x00c3, 0, NULL },
	{ 0 },
};

/* From Zen 5 on the high bits choose a format, and the low ones still the operations. */
static const struct builtin own[] = {
	{ "fp_ret_sse_avx_ops.all",	UARCHS(ZEN_1, ZEN_3), 0xff03, 0, "FLOPs" },
	{ "fp_ret_sse_avx_ops.all",	ZEN_4, 0x1f03, 0, "FLOPs" },
	{ "fp_ret_sse_avx_ops.all",	FORMATS, 0x0f03, 0, "FLOPs" },
	{ "fp_ret_sse_avx_ops.single",	ZEN_1, 0x0f03, 0, "single-precision FLOPs" },
	{ "fp_ret_sse_avx_ops.double",	ZEN_1, 0xf003, 0, "double-precision FLOPs" },
	{ "fp_ret_sse_avx_ops.scalar_single", FORMATS, 0x4f03, 0, "scalar single-precision FLOPs" },
	{ "fp_ret_sse_avx_ops.packed_single", FORMATS, 0x6f03, 0, "packed single-precision FLOPs" },
	{ "fp_ret_sse_avx_ops.scalar_double", FORMATS, 0x8f03, 0, "scalar double-precision FLOPs" },
	{ "fp_ret_sse_avx_ops.packed_double", FORMATS, 0xaf03, 0, "packed double-precision FLOPs" },
	{ "de_no_dispatch_per_slot.backend_stalls", UARCHS(ZEN_4, ZEN_LATER), 0x100001ea0, 0,
	  "dispatch slots left unused because the back end was stalled" },
	{ "de_no_dispatch_per_slot.no_ops_from_frontend", UARCHS(ZEN_4, ZEN_LATER), 0x1000001a0, 0,
	  "dispatch slots that the front end left empty" },
	{ "de_no_dispatch_per_slot.smt_contention", UARCHS(ZEN_4, ZEN_LATER), 0x1000060a0, 0,
	  "dispatch slots that went to the SMT sibling" },
	{ "de_src_op_disp.all", UARCHS(ZEN_4, ZEN_LATER), 0x07aa, 0, "operations dispatched" },
	{ "mem-loads", ANY_ZEN, OPERATIONS, USUAL_LATENCY, SLOW_LOADS },
	{ "ex_ret_ops", UARCHS(ZEN_4, ZEN_LATER), 0x00c1, 0, "operations retired" },
	{ 0 },
};
/* clang-format on */

static const struct field fields[] = {
	{ "event", EVENT_CODE }, { "umask", 0xff00 },	  { "edge", 1 << 18 },
	{ "inv", 1 << 23 },	 { "cmask", 0xff000000 }, { 0 },
};

/* Its units have counters of their own. The narrowest choice of each is taken. */
static uint64_t bulldozer_constraint(uint64_t config)
{
	uint64_t code = config & EVENT_CODE, row = code & 0xf0;

	if (row < 0x10)
		return 0x8;
	if (row < 0x20)
		return 0x38;
	if (code == 0xc0 || code == 0xc2 || code == 0xc3)
		return 0;
	return row >= 0x60 || code == 0x23 || code == 0x43 || code == 0x45 || code == 0x46 ||
			       code == 0x54 || code == 0x55 ?
		       0x7 :
		       0;
}

static void complete(const struct cpu *cpu, struct encoding *encoding)
{
	encoding->config &= ~CONTROL_BITS;
	encoding->precision = encoding->config == CYCLES || encoding->config == OPERATIONS ?
				      CAN_BE_PRECISE :
				      IMPRECISE;
	if (cpu->caps.cpu_family == FAMILY_BULLDOZER)
		encoding->counters = bulldozer_constraint(encoding->config);

	if (encoding->config == OPERATIONS &&
	    (encoding->extra ? encoding->extra == PMC_EXTRA_LOAD_LATENCY : encoding->extra_value))
		encoding->unavailable = ONLY_IF_PRECISE;
	else if (encoding->extra_value)
		encoding->unavailable = "this CPU has no extra registers";
	else if (cpu->uarch & FORMATS && (encoding->config & EVENT_CODE) == FLOPS_EVENT &&
		 !(encoding->config & FLOPS_OPERATIONS))
		encoding->unavailable =
			"its unit mask names no operation, so it would count nothing; try -M flops-by-width";
}

/* IBS picks among all operations, and the module keeps the slow loads. */
static void make_precise(const struct cpu *cpu, struct encoding *encoding)
{
	if (!encoding->unavailable)
		return;
	encoding->unavailable = NULL;
	encoding->extra = PMC_EXTRA_LOAD_LATENCY;
	encoding->has_address = true;
}

static const char *distribute(const struct cpu *cpu, struct encoding *encoding)
{
	return "only Intel's CPUs have it";
}

const struct vendor vendor_amd = {
	.generic = generic,
	.own = own,
	.fields = fields,
	.complete = complete,
	.make_precise = make_precise,
	.distribute = distribute,
	.precise_examples = "cycles or mem-loads",
};
