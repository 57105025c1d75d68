// SPDX-License-Identifier: GPL-2.0-only
/* --events-dir: the files that it takes, and what the kernel's tables show. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/unit/support/lists.h"
#include "tests/unit/support/machines.h"
#include "tests/unit/support/unit.h"

#define SNOW_RIDGE "GenuineIntel-6-86"
#define SIERRA_FOREST "GenuineIntel-6-AF"

static const char *const servers[] = {
	"sandybridge-ep", "ivybridge-ep", "haswell-x",	    "broadwell-x",   "skylake-x",
	"cascadelake-x",  "icelake-x",	  "sapphirerapids", "emeraldrapids", "graniterapids",
	"zen1",		  "zen2",	  "zen3",	    "zen4",	     "zen5",
	"power8",	  SNOW_RIDGE,	  SIERRA_FOREST,
};

static void open_both(const char *name, struct catalog *tabled, struct catalog *bare)
{
	const char *dir = getenv("PMU_EVENTS");
	struct cpu cpu;

	ck_assert_msg(dir, "PMU_EVENTS must name the kernel's tables");
	ck_assert_ptr_null(cpu_from_name(&cpu, name));
	ck_assert_pstr_eq(catalog_open(tabled, &cpu, dir), NULL);
	ck_assert_ptr_null(catalog_open(bare, &cpu, NULL));
}

static bool encodes(const struct catalog *in, const char *name, struct encoding *encoding)
{
	bool known = catalog_find(in, name, CORE_ANY, encoding);

	if (known)
		ck_assert_ptr_null(catalog_encode(in, name, encoding, NULL));
	return known && !encoding->unavailable;
}

/* A name means one event, whether libpfm4, pmcread or the table explains it. */
LOOP_TEST(other_sources_agree_with_the_tables, ARRAY_SIZE(servers))
{
	struct catalog tabled, bare;
	struct encoding theirs, ours;
	char *wrong = NULL;

	open_both(servers[_i], &tabled, &bare);
	for (size_t i = 0; i < tabled.tables.n; i++) {
		const char *name = tabled.tables.events[i].name;

		if (encodes(&tabled, name, &theirs) && encodes(&bare, name, &ours) &&
		    !same_encoding(&theirs, &ours))
			append_item(&wrong, name);
	}
	ck_assert_msg(!wrong, "%s: %.300s", servers[_i], wrong);
	catalog_close(&tabled);
}

LOOP_TEST(built_in_constraints_are_no_wider_than_the_tables, ARRAY_SIZE(servers))
{
	struct catalog tabled, bare;
	struct encoding theirs;
	char *wrong = NULL;

	open_both(servers[_i], &tabled, &bare);
	for (size_t i = 0; i < tabled.tables.n; i++) {
		const char *name = tabled.tables.events[i].name;
		uint64_t ours;

		if (!encodes(&tabled, name, &theirs) || !theirs.counters)
			continue;
		ours = intel_constraint(&bare.cpu, theirs.config);
		if ((ours ? ours : bare.cpu.caps.counters) & ~theirs.counters & 0xff)
			append_item(&wrong, name);
	}
	ck_assert_msg(!wrong, "%s: %.300s", servers[_i], wrong);
	catalog_close(&tabled);
}

LOOP_TEST(the_module_takes_all_that_is_not_refused, ARRAY_SIZE(servers))
{
	struct catalog tabled, bare;
	struct encoding encoding;
	unsigned int taken = 0;

	open_both(servers[_i], &tabled, &bare);
	for (size_t i = 0; i < tabled.tables.n; i++) {
		const char *name = tabled.tables.events[i].name;
		struct pmc_error error = { .text = "" };
		struct pmc_plan plan = { .constraints.counters = ~0ULL };
		struct pmc_event event;

		if (!encodes(&tabled, name, &encoding))
			continue;
		event = (struct pmc_event){
			.type = PMC_EVENT_HARDWARE,
			.config = encoding.config,
			.counters = encoding.counters ? encoding.counters : ~0ULL,
			.extra = encoding.extra,
			.extra_value = encoding.extra_value,
			.second_config = encoding.second_config,
			.modes = PMC_MODE_ALL,
			.domains = PMC_DOMAIN_ALL,
		};
		ck_assert_msg(!machine_like(&bare.cpu.caps)->plan(&plan, &event, 1, &error),
			      "%s %s: %s", servers[_i], name, error.text);
		taken++;
	}
	ck_assert_uint_gt(taken, 100);
	catalog_close(&tabled);
}

static const char *const zens[] = { "zen3", "zen4", "zen5" };

/* The two terms of AMD's l1_data_cache_fills_from_memory. */
LOOP_TEST(zens_llc_misses_are_all_fills_from_memory, ARRAY_SIZE(zens))
{
	struct encoding near, far, ours;
	struct catalog tabled, bare;

	open_both(zens[_i], &tabled, &bare);
	ck_assert(encodes(&tabled,
			  _i ? "ls_any_fills_from_sys.dram_io_near" :
			       "ls_any_fills_from_sys.mem_io_local",
			  &near));
	ck_assert(encodes(&tabled,
			  _i ? "ls_any_fills_from_sys.dram_io_far" :
			       "ls_any_fills_from_sys.mem_io_remote",
			  &far));
	ck_assert(encodes(&bare, "llc-misses", &ours));
	ck_assert_uint_eq(ours.config, near.config | far.config);
	catalog_close(&tabled);
}

TEST(an_offcore_event_has_the_registers_that_its_table_names)
{
	struct catalog tabled, bare;
	struct encoding encoding;

	open_both(SNOW_RIDGE, &tabled, &bare);
	ck_assert(encodes(&tabled, "OCR.DEMAND_RFO.DRAM", &encoding));
	ck_assert_uint_eq(encoding.second_config, 0x02b7);
	ck_assert(encodes(&tabled, "OCR.DEMAND_RFO.OUTSTANDING", &encoding));
	ck_assert_uint_eq(encoding.second_config, 0);
	catalog_close(&tabled);
}

static void put_file(const char *path, const char *text)
{
	FILE *file = fopen(path, "w");

	ck_assert(file && fputs(text, file) >= 0 && !fclose(file));
}

/* Tables of our own, in a directory that goes with the process. */
static char *open_made(const char *cpu_name, const char *mapfile, const char *json, const char *dir)
{
	char top[] = "/tmp/pmcread-tables-XXXXXX", *error;
	struct cpu cpu;

	ck_assert(mkdtemp(top) && !chdir(top) && !mkdir("model", 0700));
	if (mapfile)
		put_file("mapfile.csv", mapfile);
	put_file("model/core.json", json);
	ck_assert_ptr_null(cpu_from_name(&cpu, cpu_name));
	error = catalog_open(&catalog, &cpu, dir);

	unlink("mapfile.csv");
	ck_assert(!unlink("model/core.json") && !rmdir("model") && !rmdir(top));
	return error;
}

#define NEWEST "GenuineIntel-19-1"
#define ONE_EVENT "[{\"EventName\": \"A.B\", \"EventCode\": \"0x11\", \"UMask\": \"0x22\"}]"

TEST(intels_own_layout_serves_a_cpu_that_nothing_else_knows)
{
	ck_assert_pstr_eq(
		open_made(
			NEWEST,
			"\xef\xbb\xbf"
			"Family-model,Version,Filename,EventType\r\n"
			"GenuineIntel-19-1, V1, /model/uncore.json, uncore\r\n"
			"GenuineIntel-19-1, V1, /model/core.json, core\r\n",
			"\xef\xbb\xbf{\"Header\": {}, \"Events\": [\r\n"
			"{\"EventName\": \"A.B\", \"EventCode\": \"0x11\", \"UMask\": \"0x22\","
			" \"CounterMask\": 3, \"Counter\": \"5\", \"Precise\": \"1\"},"
			"{\"EventName\": \"OCR.X\", \"EventCode\": \"0x2A,0x2B\", \"UMask\": \"0x01\","
			" \"MSRIndex\": \"0x1a6,0x1a7\", \"MSRValue\": \"0x10001\"},"
			"{\"EventName\": \"WIDE\", \"EventCode\": \"0x1\", \"UMaskExt\": \"0x1\"},"
			"{\"EventName\": \"ODD\", \"EventCode\": \"0x1\", \"UMask\": \"0x1G\"}]}",
			"."),
		NULL);
	ck_assert_ptr_null(resolve("a:b,ocr.x,wide,odd,r2211", NULL));
	ck_assert_uint_eq(request.events[0].config, 0x3002211);
	ck_assert_uint_eq(request.events[0].counters, 1 << 5);
	ck_assert_int_eq(list.events[0].encoding.precision, CAN_BE_PRECISE);
	ck_assert_uint_eq(request.events[1].second_config, 0x012b);
	ck_assert_uint_eq(request.events[1].extra_value, 0x10001);
	ck_assert_uint_eq(request.events[2].config, 0x10000000001);
	assert_contains(list.events[3].withheld[0], "no encoding");
	ck_assert_uint_eq(request.events[3].counters, 1 << 5);
}

static const struct {
	const char *cpu, *mapfile, *json, *dir, *error;
} mistakes[] = {
	{ NEWEST, NULL, "[\n{", "model", "core.json, line 2" },
	{ NEWEST, NULL, "[]", "model", "no core events in model" },
	{ NEWEST, NULL, ONE_EVENT, "nowhere", "cannot read the directory" },
	{ NEWEST, "GenuineIntel-6-8F,v1,model,core", ONE_EVENT, ".",
	  "no line for GenuineIntel-19-1-0" },
	{ "spr", "GenuineIntel-6-8F,v1,rapids,core", ONE_EVENT, "model", "is for another CPU" },
};

LOOP_TEST(mistakes_are_named, ARRAY_SIZE(mistakes))
{
	char *error = open_made(mistakes[_i].cpu, mistakes[_i].mapfile, mistakes[_i].json,
				mistakes[_i].dir);

	assert_contains(error, mistakes[_i].error);
	free(error);
}

TEST(a_table_does_not_change_a_metric)
{
	ck_assert_ptr_null(open_made(
		"zen4", NULL,
		"[{\"EventName\": \"fp_ret_sse_avx_ops.all\", \"EventCode\": \"0x11\"}]", "model"));
	ck_assert_ptr_null(resolve(NULL, "flops"));
	ck_assert_uint_eq(list.events[metric_named("flops")->over.terms[0].event].encoding.config,
			  0x1f03);
}
