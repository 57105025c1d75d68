// SPDX-License-Identifier: GPL-2.0-only
/* The syntax of events, and their encodings on CPUs that the lab does not have. */
#include <stdio.h>

#include "tests/unit/support/lists.h"
#include "tests/unit/support/unit.h"

static const struct {
	const char *text, *error;
} mistakes[] = {
	{ "cycels", "unknown event 'cycels'; did you mean cycles?" },
	{ "LLC-lod-misses", "did you mean LLC-load-misses" },
	{ "mem_load_retired.l3_mis", "did you mean MEM_LOAD_RETIRED.L3_MISS" },
	{ "mem_load_retired", "did you mean MEM_LOAD_RETIRED." },
	{ "nothing:at_all", "tracepoint" },
	{ "r", "unknown event" },
	{ "r12345678123456789", "unknown event" },
	{ "cycles:x", "unknown modifier in 'cycles:x'" },
	{ "cpu/event=1/D", "unknown modifier" },
	{ "{cycles}u", "unknown modifier" },
	{ "faults:u", "drop the modifier" },
	{ " , ", "needs the name" },
	{ "{cycles,{branches}}", "the limit is one level" },
	{ "{cycles", "closing" },
	{ "cycles}", "stray brace" },
	{ "{ }", "at least one event" },
	{ "cpu/event=1", "two slashes" },
	{ "cpu/umask=1/", "no term says which event" },
	{ "cpu/event=0x100/", "event= takes at most 8 bits" },
	{ "cpu/event=zz/", "takes a number, not 'zz'" },
	{ "cpu/event/", "needs a value" },
	{ "cpu/event=1,colour=2/", "unknown term 'colour'; choose from event, umask" },
	{ "uncore_imc/event=4/", "and no 'uncore_imc'" },
	{ "cpu/r1,name='abc/", "closing quote" },
	{ "cpu/cs/", "takes no terms" },
	{ "cpu/r1,name=a/,cpu/r2,name=a/", "two events are named 'a'" },
	{ "cpu/r1,name=task-clock/", "another event's name" },
};

LOOP_TEST(mistakes_are_named, ARRAY_SIZE(mistakes))
{
	const char *error;

	choose_cpu("skx", 0);
	error = resolve(mistakes[_i].text, NULL);
	assert_contains(error, mistakes[_i].error);
}

static const struct {
	const char *piece, *error;
} floods[] = {
	{ "cycles,", "the limit is 48" },
	{ "{r1},", "the limit is 48" },
	{ "{", "the limit is one level" },
	{ "a:", "the limit is 400 characters" },
};

LOOP_TEST(a_flood_is_refused_at_once, ARRAY_SIZE(floods))
{
	uint64_t began = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	char *text, *error;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	for (int i = 0; i < 10000; i++)
		fputs(floods[_i].piece, out);
	fclose(out);
	error = events_parse(&list, text);
	assert_contains(error, floods[_i].error);
	ck_assert_uint_lt(strlen(error), 200);
	ck_assert_uint_lt(clock_ns(CLOCK_THREAD_CPUTIME_ID) - began, NSEC_PER_SEC / 4);
	free(error);
	free(text);
}

TEST(case_spaces_and_repeats_do_not_matter)
{
	choose_cpu("skx", 0);
	ck_assert_ptr_null(resolve(
		" CPU-Cycles:U ,,R0x41Ae:kG\r\ncs,cs\r\n CPU/ Event = 0X3C , INV , cmask=2 / uppp",
		NULL));
	ck_assert_str_eq(list.events[0].name, "CPU-Cycles:U");
	ck_assert_uint_eq(request.events[0].config, 0x3c);
	ck_assert_uint_eq(request.events[0].modes, PMC_MODE_USER);
	ck_assert_uint_eq(request.events[0].domains, PMC_DOMAIN_ALL);
	ck_assert_uint_eq(request.events[1].config, 0x41ae);
	ck_assert_uint_eq(request.events[1].domains, 1U << PMC_GUEST);
	ck_assert_uint_eq(request.events[2].config, PMC_SW_SWITCHES);
	ck_assert_uint_eq(request.events[3].config, 0x280003c);
	ck_assert_uint_eq(request.events[3].modes, PMC_MODE_USER);
}

TEST(a_groups_modifiers_are_its_members)
{
	choose_cpu("skx", 0);
	ck_assert_ptr_null(
		resolve("r1, { cycles:G, cpu/event=2,name='my own'/ }:k, {r1,r3}", NULL));
	events_multiplex(&list);
	ck_assert_ptr_null(events_request(&list, &catalog, &request));

	ck_assert_str_eq(list.events[1].name, "cycles:G:k");
	ck_assert_str_eq(list.events[2].name, "my own");
	ck_assert_uint_eq(request.events[1].domains, 1U << PMC_GUEST);
	ck_assert_uint_eq(request.events[2].modes, PMC_MODE_KERNEL);
	ck_assert_uint_eq(request.events[1].group, request.events[2].group);
	ck_assert_uint_eq(request.events[3].group, request.events[4].group);
	ck_assert_uint_ne(request.events[3].group, request.events[0].group);
	ck_assert_uint_ne(request.events[3].group, request.events[1].group);
	ck_assert(!event_is_shown(&list, &list.events[3]));
}

#define OLD_ATOM "GenuineIntel-6-86"
#define NEWEST "GenuineIntel-19-1"

/* From Linux's drivers and the vendors' manuals. */
static const struct {
	const char *cpu, *name;
	uint64_t config, counters, extra;
} encodings[] = {
	{ "skx", "llc-misses", 0x412e, 0, 0 },
	{ "skx", "r5300c0", 0x00c0, 0, 0 },
	{ "skx", "r20d1", 0x20d1, 0xf, 0 },
	{ "skx", "Mem_Load_Retired:L3_Miss:u", 0x20d1, 0xf, 0 },
	{ "skx", "uops_issued.any:c=1:i:k", 0x180010e, 0, 0 },
	{ "skx", "uops_issued.any/cmask=1,inv/", 0x180010e, 0, 0 },
	{ "skx", "cpu/edge,uops_issued.any/", 0x4010e, 0, 0 },
	{ "skx", "inst_retired.prec_dist", 0x01c0, 0x2, 0 },
	{ "skx", "l1d-read-miss", 0x0151, 0, 0 },
	{ "skx", "LLC-load-misses", 0x01b7, 0xf, 0x3ffc020001 },
	{ "skx", "cpu/event=0xbb,umask=1,offcore_rsp=0x10001/", 0x01b7, 0xf, 0x10001 },
	{ "skx", "frontend_retired.dsb_miss", 0x01c6, 0xf, 0x11 },
	{ "hsx", "l1d_pend_miss.pending", 0x0148, 0x4, 0 },
	{ "icx", "inst_retired.any", 0x00c0, 0, 0 },
	{ "icx", "topdown.slots", 0x0400, 0, 0 },
	{ "spr", "OCR.DEMAND_DATA_RD.ANY_RESPONSE", 0x012a, 0xf, 0x10001 },
	{ "spr", "r01b7", 0x01b7, 0, 0 },
	{ "snb", "FP_COMP_OPS_EXE.SSE_SCALAR_SINGLE", 0x2010, 0, 0 },
	{ "jaketown", "fp_comp_ops_exe:sse_packed_double", 0x1010, 0, 0 },
	{ NEWEST, "branch-misses", 0x00c5, 0, 0 },
	{ NEWEST, "ref-cycles", 0x0300, 0, 0 },
	{ NEWEST, "r20d1", 0x20d1, 0xf, 0 },
	{ OLD_ATOM, "r10001cd", 0x10001cd, 0xf, 0 },
	{ OLD_ATOM, "r01c6", 0x01c6, 0xf, 0 },
	{ OLD_ATOM, "cpu/event=0x24,umask2=1/", 0x10000000024, 0xf, 0 },
	{ "srf", "r01c6", 0x01c6, 0, 0 },
	{ "cwf", "LLC-load-misses", 0x01b7, 0, 0x33fbfc00001 },
	{ "zen2", "llc-misses", 0x4843, 0, 0 },
	{ "HygonGenuine-24-7", "llc-misses", 0x4843, 0, 0 },
	{ "zen3", "llc-misses", 0x4844, 0, 0 },
	{ "zen3", "LLC-load-misses", 0x4843, 0, 0 },
	{ "zen3", "cache-misses", 0x0964, 0, 0 },
	{ "zen4", "cpu/event=0x1a0,umask=0x1e/", 0x100001ea0, 0, 0 },
	{ "zen4", "retired_instructions", 0x00c0, 0, 0 },
	{ "AuthenticAMD-27-0", "cycles", 0x0076, 0, 0 },
	{ "AuthenticAMD-16-2", "cache-misses", 0x077e, 0, 0 },
	{ "AuthenticAMD-21-2", "cycles", 0x0076, 0x7, 0 },
	{ "power8", "llc-misses", 0x300fe, 0, 0 },
	{ "power8", "cache-misses", 0x3e054, 0, 0 },
	{ "power8", "cpu/pmcxsel=0x42,unit=0xc,pmc=4/", 0x4c042, 0, 0 },
};

LOOP_TEST(encodings_by_cpu, ARRAY_SIZE(encodings))
{
	choose_cpu(encodings[_i].cpu, 0);
	ck_assert_pstr_eq(resolve(encodings[_i].name, NULL), NULL);
	ck_assert_pstr_eq(list.events[0].withheld[PMC_GUEST], NULL);
	ck_assert_uint_eq(request.events[0].config, encodings[_i].config);
	ck_assert_uint_eq(request.events[0].counters, encodings[_i].counters);
	ck_assert_uint_eq(request.events[0].extra_value, encodings[_i].extra);
}

static const struct {
	const char *cpu, *name, *reason;
} refusals[] = {
	{ "skx", "r01b7", "needs a value for offcore_rsp" },
	{ "skx", "cpu/event=0xc4,offcore_rsp=1/", "does not use that extra register" },
	{ "skx", "cpu/event=0x3c,any/", "other thread" },
	{ "skx", "cpu/event=0xcd,umask=1,ldlat=4/", "only be sampled" },
	{ "skx", "r400", "no counter that pmcmod uses" },
	{ "skx", "cycles:h", "no hypervisor mode" },
	{ "skx", "alignment-faults", "only perf" },
	{ "skx", "stalled-cycles-backend", "no such event" },
	{ "skx", "cpu/event=0x24,umask2=1/", "selector bits" },
	{ OLD_ATOM, "r05d0", "only be sampled" },
	{ "srf", "mem-loads", "only be sampled" },
	{ NEWEST, "LLC-loads", "no such event" },
	{ "zen5", "ra003", "names no operation" },
	{ "AuthenticAMD-16-2", "llc-misses", "no such event" },
	{ "power8", "r218082", "MMCRC" },
};

LOOP_TEST(what_cannot_be_counted_says_why, ARRAY_SIZE(refusals))
{
	choose_cpu(refusals[_i].cpu, 0);
	ck_assert_pstr_eq(resolve(refusals[_i].name, NULL), NULL);
	assert_contains(event_never_counted(&list.events[0]), refusals[_i].reason);
	ck_assert_int_eq(list.events[0].value_index, -1);
}

TEST(a_hybrids_efficient_cores_have_the_atom_lines_rules)
{
	choose_cpu("GenuineIntel-6-97", PMC_PMU_F_HYBRID);
	ck_assert_ptr_null(resolve("cpu_atom/r1cd/,cpu_core/r1cd/", NULL));
	ck_assert_ptr_null(event_never_counted(&list.events[0]));
	ck_assert_ptr_nonnull(event_never_counted(&list.events[1]));
}

/* Returns the error, if any. */
static char *sample_by(const char *cpu, const char *events)
{
	char *error;

	choose_cpu(cpu, PMC_PMU_F_SAMPLES);
	catalog.cpu.caps.precision = PMC_PRECISE_EXACT;
	catalog.cpu.caps.pebs_format = 4;
	ck_assert_ptr_null(samplers_parse(&list, events));
	ck_assert_ptr_null(events_resolve(&list, &catalog));
	error = samplers_settle(&list, &catalog);
	return error ? error : events_request(&list, &catalog, &request);
}

#define FIXED_0 (1ULL << 32)

/* From pebs_aliases() and get_event_constraints() of each model in Linux. */
static const struct {
	const char *cpu, *name;
	uint64_t config, counters;
	bool distributed;
} precise[] = {
	{ "snb", "INST_RETIRED.PREC_DIST", 0x01c0, 0x2, true },
	{ "snb", "cycles:P", 0x108001c2, 0, false },
	{ "ivb", "cycles:ppp", 0x108001c0, 0x2, true },
	{ "bdx", "instructions:ppp", 0x01c0, 0x2, true },
	{ "skx", "cycles:pp", 0x108000c0, 0, false },
	{ "skx", "{cycles:p}:pp", 0x108001c0, 0x2, true },
	{ "skx", "cycles:P", 0x108001c0, 0x2, true },
	{ "skx", "r20d1:P", 0x20d1, 0xf, false },
	{ "icx", "instructions:pp", 0x00c0, 0, false },
	{ "icx", "instructions:ppp", 0x00c0, FIXED_0, true },
	{ "icx", "inst_retired.prec_dist:p", 0x00c0, FIXED_0, true },
	{ "icx", "r100:p", 0x00c0, FIXED_0, true },
	{ "icx", "cycles:P", 0x003c, 0, false },
	{ "spr", "instructions:P", 0x00c0, FIXED_0, true },
	{ "spr", "cycles:ppp", 0x003c, 0x1, true },
	{ "spr", "mem-loads:P", 0x01cd, 0xfe, false },
	{ "gnr", "r20d1:ppp", 0x20d1, 0x1, true },
	{ "srf", "mem-loads:pp", 0x05d0, 0x3, false },
	{ "cwf", "mem-loads:pp", 0x05d0, 0, false },
	{ "srf", "cycles:ppp", 0x003c, 0x1, true },
	{ OLD_ATOM, "instructions:ppp", 0x00c0, 0x1, true },
};

LOOP_TEST(the_precise_distribution_has_its_counter, ARRAY_SIZE(precise))
{
	ck_assert_pstr_eq(sample_by(precise[_i].cpu, precise[_i].name), NULL);
	ck_assert_uint_eq(request.events[0].config, precise[_i].config);
	ck_assert_uint_eq(request.events[0].counters, precise[_i].counters);
	ck_assert(request.events[0].flags & PMC_EVENT_F_PRECISE);
	ck_assert(!(request.events[0].flags & PMC_EVENT_F_DISTRIBUTED) == !precise[_i].distributed);
}

static const struct {
	const char *cpu, *name, *reason;
} undistributed[] = {
	{ "snb", "cycles:ppp", "only for INST_RETIRED.PREC_DIST" },
	{ "skx", "branches:ppp", "only for cycles and instructions" },
	{ "icx", "cycles:ppp", "only for instructions" },
	{ "spr", "mem-loads:ppp", "cannot count this event" },
	{ NEWEST, "cycles:ppp", "does not know" },
};

LOOP_TEST(or_is_refused, ARRAY_SIZE(undistributed))
{
	char *error = sample_by(undistributed[_i].cpu, undistributed[_i].name);

	assert_contains(error, undistributed[_i].reason);
	free(error);
}

TEST(only_a_capital_p_gives_the_distribution_up)
{
	ck_assert_ptr_null(sample_by("skx", "cycles:P,instructions:ppp"));
	ck_assert(samplers_shed_distribution(&list));
	ck_assert(!samplers_shed_distribution(&list));
	ck_assert_ptr_null(events_request(&list, &catalog, &request));
	ck_assert_uint_eq(request.events[0].config, 0x108000c0);
	ck_assert_uint_eq(request.events[0].flags, PMC_EVENT_F_PRECISE);
	ck_assert_uint_eq(request.events[1].config, 0x01c0);
}

TEST(haswells_memory_events_would_spoil_the_other_threads_counts)
{
	choose_cpu("hsx", 0);
	catalog.cpu.smt = true;
	ck_assert_ptr_null(resolve("L1-dcache-loads,r1d3,r1d4", NULL));
	assert_contains(event_never_counted(&list.events[0]), "turn SMT off");
	ck_assert_ptr_nonnull(event_never_counted(&list.events[1]));
	ck_assert_ptr_null(event_never_counted(&list.events[2]));
}

TEST(cpuid_can_deny_an_architectural_event)
{
	choose_cpu("skx", 0);
	catalog.cpu.caps.missing_events = 1 << 4;
	ck_assert_ptr_null(resolve("llc-misses,llc-references", NULL));
	ck_assert_ptr_nonnull(event_never_counted(&list.events[0]));
	ck_assert_ptr_null(event_never_counted(&list.events[1]));
}

TEST(without_a_pmu_any_hardware_event_is_just_not_counted)
{
	struct cpu cpu;

	cpu_from_caps(&cpu, &(struct pmc_caps){ .name = "none here" });
	catalog_open(&catalog, &cpu, NULL);
	ck_assert_ptr_null(resolve("cycles,r1,cpu/event=1/,a.b,LLC-loads", "ipc,flops"));
	for (int i = 0; i < 5; i++)
		ck_assert_str_eq(list.events[i].withheld[PMC_HOST], "none here");
	ck_assert_str_eq(metric_named("ipc")->unavailable, "none here");
	ck_assert_str_eq(metric_named("flops")->unavailable, "none here");
}

TEST(a_guest_kernel_on_power8_has_a_hypervisor_mode)
{
	choose_cpu("power8", PMC_PMU_F_HYPERVISOR_MODE);
	ck_assert_ptr_null(resolve("cycles:h,cycles:ukh", NULL));
	ck_assert_uint_eq(request.events[0].modes, PMC_MODE_HYPERVISOR);
	ck_assert_uint_eq(request.events[1].modes, PMC_MODE_ALL);
}

TEST(power8_adds_hits_and_misses_and_asks_for_uncounted_time)
{
	choose_cpu("power8", PMC_PMU_F_BORROWS);
	ck_assert_ptr_null(resolve("llc-references:u", NULL));
	ck_assert_uint_eq(request.nr_events, 4 + NR_UNCOUNTED);
	ck_assert_uint_eq(request.events[0].config, 0x4c042);
	ck_assert_uint_eq(request.events[1].config, 0x300fe);
	ck_assert_uint_eq(request.events[1].modes, PMC_MODE_USER);
	ck_assert_uint_eq(request.events[6].config, PMC_SW_UNCOUNTED_TOO_LONG);
}

static const struct {
	const char *typed, *name;
} models[] = {
	{ " Skylake_X\n", "skylake-x" },
	{ "GenuineIntel-6-55-4", "skylake-x" },
	{ "genuineintel-6-55-7", "cascadelake-x" },
	{ "Sapphire Rapids", "sapphirerapids" },
	{ "AuthenticAMD-23-31", "zen2" },
	{ "AuthenticAMD-25-1", "zen3" },
	{ "AuthenticAMD-25-A0", "zen4" },
	{ "AuthenticAMD-26-11", "zen5" },
	{ "AuthenticAMD-26-D7", "zen5" },
	{ "AuthenticAMD-26-50", "zen6" },
	{ "AuthenticAMD-26-D8", "zen6" },
	{ "AuthenticAMD-26-B0", NULL },
	{ "GenuineIntel-6-DD", "clearwaterforest" },
};

LOOP_TEST(models_by_name_and_number, ARRAY_SIZE(models))
{
	struct cpu cpu;

	ck_assert_ptr_null(cpu_from_name(&cpu, models[_i].typed));
	ck_assert_pstr_eq(cpu.name, models[_i].name);
}
