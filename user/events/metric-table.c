// SPDX-License-Identifier: GPL-2.0-only
/* The metrics, as data. metrics.h explains the columns. */
#include <stddef.h>

#include "metrics.h"

#define VM_RATIO (AUTO_VM | AUTO_STAT | ALWAYS_IN_VM)
#define VM_OWN (AUTO_VM | ALWAYS_IN_VM | ONLY_IN_VM)

#define NO_EVENT "this CPU has no event for it"
#define NO_FLOPS "pmcread knows no event that counts FLOPs on this CPU"
#define NO_PRECISION \
	"this CPU does not tell single from double precision, or counts no FLOPs; try -M flops"
#define NO_TOPDOWN \
	"pmcread knows top-down events only for Intel's Xeons and Cores with no efficient cores, and from Zen 4 on"
#define NO_WIDTH "this CPU does not count that vector width apart; try -M flops"

/* clang-format off */
#define FLOPS(name, title, text, missing) \
	{ name, FORM_SUM, STYLE_COUNT, 0, 1, title, "FLOPs", text, missing }
#define SHARE(name, flags, title, unit, text) \
	{ name, FORM_RATIO, STYLE_PERCENT, flags, 1, title, unit, text, NO_EVENT }

#define TOPDOWN(name, title, unit, text) \
	{ "topdown-" name, FORM_EXPRESSION, STYLE_PERCENT, 0, 1, title, unit, text, NO_TOPDOWN }

/* In the order of output. A total follows its parts, and so can use their events. */
const struct metric_info metric_infos[] = {
	{ "ipc", FORM_RATIO, STYLE_DECIMAL, VM_RATIO, 1, "IPC", "insn per cycle",
	  "instructions per cycle", NO_EVENT },
	{ "llc-mpki", FORM_RATIO, STYLE_DECIMAL, VM_RATIO, 1000, "MPKI", "per 1000 insn",
	  "last-level cache misses per thousand instructions", NO_EVENT },
	SHARE("llc-miss-ratio", VM_RATIO, "miss%", "of all LLC refs",
	      "share of last-level cache requests that miss"),
	{ "exits-per-second", FORM_PER_SECOND, STYLE_COUNT, VM_OWN, 1, "exits/s", "exits/sec",
	  "VM exits per second; with --vm", NULL },
	{ "host-share", FORM_HOST_SHARE, STYLE_PERCENT, VM_OWN, 1, "host%", "on the host",
	  "share of a VM's cycles that were spent on the host; with --vm", NO_EVENT },
	{ "cpus-utilized", FORM_PER_SECOND, STYLE_DECIMAL, AUTO_STAT, 1e-9, "CPUs", "CPUs utilized",
	  "time on a CPU over elapsed time", NULL },
	{ "ghz", FORM_RATIO, STYLE_DECIMAL, AUTO_STAT, 1, "GHz", "GHz",
	  "cycles per nanosecond on a CPU", NO_EVENT },
	SHARE("branch-miss-ratio", AUTO_VM | AUTO_STAT, "br-miss%", "of all branches",
	      "share of branches that are mispredicted"),
	SHARE("cache-miss-ratio", AUTO_STAT, "cache-miss%", "of all cache refs",
	      "cache-misses over cache-references, whose level differs by CPU"),
	SHARE("l1d-miss-ratio", AUTO_STAT, "L1d-miss%", "of all L1-dcache accesses",
	      "share of loads that miss the L1 data cache"),
	SHARE("llc-load-miss-ratio", AUTO_STAT, "load-miss%", "of all LL-cache accesses",
	      "share of last-level cache loads that miss"),
	SHARE("l1i-miss-ratio", AUTO_STAT, "L1i-miss%", "of all L1-icache accesses",
	      "share of fetches that miss the L1 instruction cache"),
	SHARE("dtlb-miss-ratio", AUTO_STAT, "dTLB-miss%", "of all dTLB cache accesses",
	      "dTLB-load-misses over dTLB-loads"),
	SHARE("itlb-miss-ratio", AUTO_STAT, "iTLB-miss%", "of all iTLB cache accesses",
	      "iTLB-load-misses over iTLB-loads"),
	SHARE("frontend-stall-share", AUTO_VM | AUTO_STAT, "front%", "frontend cycles idle",
	      "share of cycles in which the front end delivered nothing"),
	SHARE("backend-stall-share", AUTO_VM | AUTO_STAT, "back%", "backend cycles idle",
	      "share of cycles in which the back end was stalled"),

	TOPDOWN("retiring", "retire%", "of slots retiring", "share of pipeline slots that did useful work"),
	TOPDOWN("bad-speculation", "bad-spec%", "of slots bad speculation", "share of slots whose work was thrown away"),
	TOPDOWN("frontend-bound", "fe-bound%", "of slots frontend bound", "share of slots that the front end left empty"),
	TOPDOWN("backend-bound", "be-bound%", "of slots backend bound", "share of slots that the back end could not take"),
	{ "topdown-smt-contention", FORM_EXPRESSION, STYLE_PERCENT, 0, 1, "sibling%", "of slots SMT contention",
	  "share of slots that went to the SMT sibling", "only AMD's CPUs from Zen 4 on count that" },
	FLOPS("flops-single-scalar", "SP-scalar", "single-precision FLOPs, scalar", NO_WIDTH),
	FLOPS("flops-single-128", "SP-128", "single-precision FLOPs in 128-bit vectors", NO_WIDTH),
	FLOPS("flops-single-256", "SP-256", "single-precision FLOPs in 256-bit vectors", NO_WIDTH),
	FLOPS("flops-single-512", "SP-512", "single-precision FLOPs in 512-bit vectors", NO_WIDTH),
	FLOPS("flops-double-scalar", "DP-scalar", "double-precision FLOPs, scalar", NO_WIDTH),
	FLOPS("flops-double-128", "DP-128", "double-precision FLOPs in 128-bit vectors", NO_WIDTH),
	FLOPS("flops-double-256", "DP-256", "double-precision FLOPs in 256-bit vectors", NO_WIDTH),
	FLOPS("flops-double-512", "DP-512", "double-precision FLOPs in 512-bit vectors", NO_WIDTH),
	FLOPS("flops-single", "SP-FLOPs", "single-precision floating-point operations", NO_PRECISION),
	FLOPS("flops-double", "DP-FLOPs", "double-precision floating-point operations", NO_PRECISION),
	FLOPS("flops", "FLOPs", "floating-point operations; a fused multiply-add is two for each lane", NO_FLOPS),
	{ "flops-per-second", FORM_PER_SECOND, STYLE_COUNT, 0, 1, "FLOP/s", "FLOP/s",
	  "flops over elapsed time", NO_FLOPS },
	{ 0 },
};

const struct metric_group metric_groups[] = {
	{ "flops", " flops flops-per-second ", NULL },
	{ "flops-by-width",
	  " flops-single-scalar flops-single-128 flops-single-256 flops-single-512"
	  " flops-double-scalar flops-double-128 flops-double-256 flops-double-512"
	  " flops-single flops-double flops flops-per-second ",
	  "every measure of FLOPs that this CPU has" },
	{ "topdown",
	  " topdown-retiring topdown-bad-speculation topdown-frontend-bound topdown-backend-bound"
	  " topdown-smt-contention ",
	  "level 1 of the top-down analysis" },
	{ "stalls", " frontend-stall-share backend-stall-share ", "both stall shares" },
	{ 0 },
};

#define AVX_256		(BROADWELL | SKYLAKE)
#define ZENS		UARCHS(ZEN_1, ZEN_6)

#define ARITH		"FP_ARITH_INST_RETIRED."
#define ZEN_OPS		"fp_ret_sse_avx_ops."

#define SPECULATIVE	"this CPU counts operations as they are issued, so speculation and replays on cache misses inflate the figure, often several times over"
#define POWER_FLOPS "PM_1FLOP_CMPL + 2*PM_2FLOP_CMPL + 4*PM_4FLOP_CMPL + 8*PM_8FLOP_CMPL"
#define NO_X87		"x87 arithmetic is left out"
#define MASKED		"x87, half-precision and AMX arithmetic is left out, and lanes that AVX-512 masks off are counted"

#define SLOTS_CPUS	(ICE_LAKES | RAPIDS)
#define UNDELIVERED	"IDQ_UOPS_NOT_DELIVERED.CORE"
#define WASTED		"(UOPS_ISSUED.ANY - UOPS_RETIRED.RETIRE_SLOTS + 4 * INT_MISC.RECOVERY_CYCLES)"
#define PER_THREAD	"slots that go to a busy SMT sibling count as backend bound"
#define NO_DISPATCH	"de_no_dispatch_per_slot."
#define ZEN_TOPDOWN(uarch, width) \
	{ "topdown-retiring", uarch, "ex_ret_ops / (" width " * cycles)", NULL, NULL }, \
	{ "topdown-bad-speculation", uarch, "max(de_src_op_disp.all - ex_ret_ops, 0) / (" width " * cycles)", NULL, NULL }, \
	{ "topdown-frontend-bound", uarch, NO_DISPATCH "no_ops_from_frontend / (" width " * cycles)", NULL, NULL }, \
	{ "topdown-backend-bound", uarch, NO_DISPATCH "backend_stalls / (" width " * cycles)", NULL, NULL }, \
	{ "topdown-smt-contention", uarch, NO_DISPATCH "smt_contention / (" width " * cycles)", NULL, NULL }

/* Of several for one CPU, the first stands, unless a later one needs no new event. */
const struct formula formulas[] = {
	{ "ipc",		ANY_CPU, "instructions", "cycles", NULL },
	{ "llc-mpki",		ANY_CPU, "llc-misses", "instructions", NULL },
	{ "llc-miss-ratio",	ANY_CPU, "llc-misses", "llc-references", NULL },
	{ "exits-per-second",	ANY_CPU, "exits", NULL, NULL },
	{ "host-share",		ANY_CPU, "cycles", NULL, NULL },
	{ "cpus-utilized",	ANY_CPU, "task-clock", NULL, NULL },
	{ "ghz",		ANY_CPU, "cycles", "task-clock", NULL },
	{ "branch-miss-ratio",	ANY_CPU, "branch-misses", "branches", NULL },
	{ "cache-miss-ratio",	ANY_CPU, "cache-misses", "cache-references", NULL },
	{ "l1d-miss-ratio",	ANY_CPU, "L1-dcache-load-misses", "L1-dcache-loads", NULL },
	{ "llc-load-miss-ratio", ANY_POWER, "LLC-load-misses", "LLC-loads + LLC-load-misses", NULL },
	{ "llc-load-miss-ratio", ANY_INTEL | ANY_AMD, "LLC-load-misses", "LLC-loads", NULL },
	{ "l1i-miss-ratio",	ANY_CPU, "L1-icache-load-misses", "L1-icache-loads", NULL },
	{ "dtlb-miss-ratio",	ANY_CPU, "dTLB-load-misses", "dTLB-loads", NULL },
	{ "itlb-miss-ratio",	ANY_CPU, "iTLB-load-misses", "iTLB-loads", NULL },

	{ "frontend-stall-share", BRIDGES | ANY_AMD | POWER8 | POWER9, "stalled-cycles-frontend", "cycles", NULL },
	{ "frontend-stall-share", UARCHS(HASWELL, GRANITE_RAPIDS),
	  "IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE", "cycles", NULL },
	{ "backend-stall-share", SANDY_BRIDGE | AMD_BEFORE_ZEN | ZEN_1 | POWER8 | POWER9,
	  "stalled-cycles-backend", "cycles", NULL },
	{ "backend-stall-share", UARCHS(IVY_BRIDGE, GRANITE_RAPIDS), "CYCLE_ACTIVITY.STALLS_TOTAL", "cycles",
	  "cycles in which nothing was executed, for whatever reason" },
	{ "backend-stall-share", ZEN_4, "de_no_dispatch_per_slot.backend_stalls", "6*cycles",
	  "a share of dispatch slots, not of whole cycles" },
	{ "backend-stall-share", ZEN_5 | ZEN_6, "de_no_dispatch_per_slot.backend_stalls", "8*cycles",
	  "a share of dispatch slots, not of whole cycles" },

	{ "topdown-retiring", UP_TO_SKYLAKE, "UOPS_RETIRED.RETIRE_SLOTS / (4 * cycles)", NULL, NULL },
	{ "topdown-bad-speculation", UP_TO_SKYLAKE, "max(" WASTED ", 0) / (4 * cycles)", NULL, NULL },
	{ "topdown-frontend-bound", UP_TO_SKYLAKE, UNDELIVERED " / (4 * cycles)", NULL, NULL },
	{ "topdown-backend-bound", UP_TO_SKYLAKE,
	  "max(1 - (UOPS_RETIRED.RETIRE_SLOTS + " WASTED " + " UNDELIVERED ") / (4 * cycles), 0)", NULL, PER_THREAD },
	{ "topdown-retiring", SLOTS_CPUS, "UOPS_RETIRED.SLOTS / TOPDOWN.SLOTS_P", NULL, NULL },
	{ "topdown-bad-speculation", SLOTS_CPUS,
	  "max(1 - (UOPS_RETIRED.SLOTS + " UNDELIVERED " + TOPDOWN.BACKEND_BOUND_SLOTS) / TOPDOWN.SLOTS_P, 0)", NULL, NULL },
	{ "topdown-frontend-bound", SLOTS_CPUS, UNDELIVERED " / TOPDOWN.SLOTS_P", NULL, NULL },
	{ "topdown-backend-bound", SLOTS_CPUS, "TOPDOWN.BACKEND_BOUND_SLOTS / TOPDOWN.SLOTS_P", NULL, NULL },
	ZEN_TOPDOWN(ZEN_4, "6"),
	ZEN_TOPDOWN(UARCHS(ZEN_5, ZEN_LATER), "8"),

	{ "flops-single-scalar", BRIDGES,  "FP_COMP_OPS_EXE.SSE_SCALAR_SINGLE", NULL, SPECULATIVE },
	{ "flops-single-128",	 BRIDGES,  "4*FP_COMP_OPS_EXE.SSE_PACKED_SINGLE", NULL, SPECULATIVE },
	{ "flops-single-256",	 BRIDGES,  "8*SIMD_FP_256.PACKED_SINGLE", NULL, SPECULATIVE },
	{ "flops-double-scalar", BRIDGES,  "FP_COMP_OPS_EXE.SSE_SCALAR_DOUBLE", NULL, SPECULATIVE },
	{ "flops-double-128",	 BRIDGES,  "2*FP_COMP_OPS_EXE.SSE_PACKED_DOUBLE", NULL, SPECULATIVE },
	{ "flops-double-256",	 BRIDGES,  "4*SIMD_FP_256.PACKED_DOUBLE", NULL, SPECULATIVE },

	/* These events count a fused multiply-add twice by themselves. */
	{ "flops-single-scalar", FP_ARITH, ARITH "SCALAR_SINGLE", NULL, NULL },
	{ "flops-single-128",	 FP_ARITH, "4*" ARITH "128B_PACKED_SINGLE", NULL, NULL },
	{ "flops-single-256",	 FP_ARITH, "8*" ARITH "256B_PACKED_SINGLE", NULL, NULL },
	{ "flops-single-512",	 AVX_512,  "16*" ARITH "512B_PACKED_SINGLE", NULL, NULL },
	{ "flops-double-scalar", FP_ARITH, ARITH "SCALAR_DOUBLE", NULL, NULL },
	{ "flops-double-128",	 FP_ARITH, "2*" ARITH "128B_PACKED_DOUBLE", NULL, NULL },
	{ "flops-double-256",	 FP_ARITH, "4*" ARITH "256B_PACKED_DOUBLE", NULL, NULL },
	{ "flops-double-512",	 AVX_512,  "8*" ARITH "512B_PACKED_DOUBLE", NULL, NULL },

	{ "flops-single-scalar", ZEN_5 | ZEN_6, ZEN_OPS "scalar_single", NULL, NULL },
	{ "flops-double-scalar", ZEN_5 | ZEN_6, ZEN_OPS "scalar_double", NULL, NULL },

	{ "flops-single", BRIDGES | AVX_256,
	  "flops-single-scalar + flops-single-128 + flops-single-256", NULL, NULL },
	{ "flops-double", BRIDGES | AVX_256,
	  "flops-double-scalar + flops-double-128 + flops-double-256", NULL, NULL },
	{ "flops-single", AVX_512,
	  "flops-single-scalar + flops-single-128 + flops-single-256 + flops-single-512", NULL, MASKED },
	{ "flops-double", AVX_512,
	  "flops-double-scalar + flops-double-128 + flops-double-256 + flops-double-512", NULL, MASKED },
	{ "flops-single", ZEN_1, ZEN_OPS "single", NULL, NO_X87 },
	{ "flops-double", ZEN_1, ZEN_OPS "double", NULL, NO_X87 },
	{ "flops-single", ZEN_5 | ZEN_6, "flops-single-scalar + " ZEN_OPS "packed_single", NULL, NO_X87 },
	{ "flops-double", ZEN_5, "flops-double-scalar + " ZEN_OPS "packed_double", NULL, NO_X87 },
	{ "flops-double", ZEN_6, "flops-double-scalar + " ZEN_OPS "packed_double", NULL,
	  NO_X87 ", and the vendor's table has the same unit mask for half precision" },
	{ "flops-single", FORESTS, "FP_FLOPS_RETIRED.FP32", NULL, NULL },
	{ "flops-double", FORESTS, "FP_FLOPS_RETIRED.FP64", NULL, NULL },

	/* Unit masks of equal weight share a counter. */
	{ "flops", AVX_256,
	  ARITH "SCALAR + 2*" ARITH "128B_PACKED_DOUBLE + 4*" ARITH "4_FLOPS + 8*" ARITH "256B_PACKED_SINGLE",
	  NULL, NO_X87 },
	{ "flops", AVX_512,
	  ARITH "SCALAR + 2*" ARITH "128B_PACKED_DOUBLE + 4*" ARITH "4_FLOPS + 8*" ARITH "8_LANES + 16*" ARITH "512B_PACKED_SINGLE",
	  NULL, MASKED },
	{ "flops", ZEN_1 | ZEN_2 | ZEN_3, ZEN_OPS "all", NULL, NO_X87 },
	{ "flops", UARCHS(ZEN_4, ZEN_6), ZEN_OPS "all", NULL, "x87 arithmetic is left out, and bfloat16 is counted" },
	{ "flops", FORESTS, "FP_FLOPS_RETIRED.ALL", NULL, NULL },
	{ "flops", BRIDGES | AVX_512, "flops-single + flops-double", NULL, NULL },
	{ "flops", FORESTS, "flops-single + flops-double", NULL, NULL },
	{ "flops", AVX_256 | ZEN_1, "flops-single + flops-double", NULL, NO_X87 },
	{ "flops", POWER8,
	  "PM_VSU0_1FLOP + PM_VSU1_1FLOP + 2*PM_VSU0_2FLOP + 2*PM_VSU1_2FLOP + 4*PM_VSU0_4FLOP + 4*PM_VSU1_4FLOP"
	  " + 8*PM_VSU0_8FLOP + 8*PM_VSU1_8FLOP + 16*PM_VSU0_16FLOP + 16*PM_VSU1_16FLOP",
	  NULL, "a division or square root counts as four, and a comparison or change of sign as one" },
	{ "flops", POWER9, POWER_FLOPS, NULL, "a comparison or change of sign counts as one" },
	{ "flops", POWER10, POWER_FLOPS, NULL, "the matrix engine (MMA) is left out, and a comparison or change of sign counts as one" },
	{ "flops-per-second", BRIDGES | FP_ARITH | FORESTS | ZENS | ANY_POWER, "flops", NULL, NULL },
	{ 0 },
};
/* clang-format on */
