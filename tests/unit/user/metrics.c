// SPDX-License-Identifier: GPL-2.0-only
/* Metrics: their events on each CPU, and their weights. */
#include "tests/unit/support/lists.h"
#include "tests/unit/support/unit.h"

static const char *const cpus[] = {
	"snb",
	"ivb",
	"hsx",
	"bdx",
	"skl",
	"skx",
	"icx",
	"spr",
	"gnr",
	"zen1",
	"zen2",
	"zen3",
	"zen4",
	"zen5",
	"zen6",
	"srf",
	"cwf",
	"power8",
	"power9",
	"power10",
	"GenuineIntel-19-1",
	"AuthenticAMD-16-2",
};

LOOP_TEST(every_metric_fits_and_every_event_of_flops_is_known, ARRAY_SIZE(cpus))
{
	choose_cpu(cpus[_i], 0);
	for (const struct metric_info *info = metric_infos; info->name; info++) {
		events_free(&list);
		list = (struct event_list){ 0 };
		ck_assert_ptr_null(resolve(NULL, info->name));
		grant();
	}
	for (const struct formula *f = formulas; f->name; f++) {
		if (!(f->uarchs & catalog.cpu.uarch) || !strstr(f->name, "flops"))
			continue;
		events_free(&list);
		list = (struct event_list){ 0 };
		ck_assert_ptr_null(resolve(NULL, f->name));
		ck_assert_pstr_eq(metric_named(f->name)->unavailable, NULL);
	}
}

/* What a metric's events add up to, if each counts one of @config's instructions. */
static unsigned int weight_for(const char *metric, uint64_t config, uint64_t mask)
{
	const struct sum *sum = &metric_named(metric)->over;
	unsigned int weight = 0;

	for (unsigned int i = 0; i < sum->n; i++) {
		uint64_t its = list.events[sum->terms[i].event].encoding.config;

		if ((its & mask) == (config & mask) && (its & config) == config)
			weight += sum->terms[i].weight;
	}
	return weight;
}

/* The SDM's unit masks, and the lanes of each. */
static const struct {
	unsigned int umask, lanes;
	const char *precision, *width;
} shapes[] = {
	{ 0x01, 1, "flops-double", "flops-double-scalar" },
	{ 0x02, 1, "flops-single", "flops-single-scalar" },
	{ 0x04, 2, "flops-double", "flops-double-128" },
	{ 0x08, 4, "flops-single", "flops-single-128" },
	{ 0x10, 4, "flops-double", "flops-double-256" },
	{ 0x20, 8, "flops-single", "flops-single-256" },
	{ 0x40, 8, "flops-double", "flops-double-512" },
	{ 0x80, 16, "flops-single", "flops-single-512" },
};

static const char *const arith_cpus[] = { "bdx", "skl", "skx", "icx", "spr", "gnr" };

LOOP_TEST(intel_weighs_each_shape_by_its_lanes, 2 * ARRAY_SIZE(arith_cpus))
{
	size_t n = _i / 2 < 2 ? 6 : 8;
	bool by_width = _i % 2;

	choose_cpu(arith_cpus[_i / 2], 0);
	ck_assert_ptr_null(resolve(NULL, by_width ? "flops-by-width" : " FLOPS "));
	for (size_t i = 0; i < n; i++) {
		uint64_t config = shapes[i].umask << 8 | 0xc7;

		ck_assert_uint_eq(weight_for("flops", config, 0xff), shapes[i].lanes);
		if (!by_width)
			continue;
		ck_assert_uint_eq(weight_for(shapes[i].precision, config, 0xff), shapes[i].lanes);
		ck_assert_uint_eq(weight_for(shapes[i].width, config, 0xff), shapes[i].lanes);
	}
	/* Besides time and exits: no event twice, and a total alone takes fewer. */
	ck_assert_uint_eq(list.n - 2, by_width ? n : n / 2 + 1);
}

static const struct {
	const char *cpu, *metric;
	uint64_t config;
	unsigned int weight;
	const char *caveat;
} weights[] = {
	{ "snb", "flops", 0x0211, 4, "speculation" },
	{ "ivb", "flops-single", 0x4010, 4, "speculation" },
	{ "srf", "flops", 0x03c8, 1, NULL },
	{ "cwf", "flops-single", 0x02c8, 1, NULL },
	{ "zen1", "flops-double", 0xf003, 1, "x87" },
	{ "zen2", "flops", 0xff03, 1, "x87" },
	{ "zen3", "flops", 0xff03, 1, "x87" },
	{ "zen4", "flops", 0x1f03, 1, "bfloat16" },
	{ "zen6", "flops", 0x0f03, 1, "bfloat16" },
	{ "zen6", "flops-double", 0xaf03, 1, "half precision" },
	{ "zen5", "flops", 0x0f03, 1, "bfloat16" },
	{ "zen5", "flops-double", 0xaf03, 1, "x87" },
	{ "power8", "flops", 0xa0a6, 16, "division" },
};

LOOP_TEST(other_cpus_have_their_own_events, ARRAY_SIZE(weights))
{
	choose_cpu(weights[_i].cpu, 0);
	ck_assert_ptr_null(resolve(NULL, weights[_i].metric));
	ck_assert_uint_eq(weight_for(weights[_i].metric, weights[_i].config, ~0ULL),
			  weights[_i].weight);
	if (weights[_i].caveat)
		assert_contains(metric_named(weights[_i].metric)->caveat, weights[_i].caveat);
}

TEST(what_a_cpu_lacks_is_said_if_named_and_left_out_of_a_group)
{
	choose_cpu("hsx", 0);
	ck_assert_ptr_null(resolve(NULL, "flops-by-width,flops-double"));
	assert_contains(metric_named("flops")->unavailable, "no event that counts FLOPs");
	assert_contains(metric_named("flops-double")->unavailable, "counts no FLOPs");
	ck_assert_ptr_null(metric_named("flops-single"));
}

TEST(mistakes_are_named)
{
	const char *error;

	choose_cpu("skx", 0);
	error = resolve(NULL, "ipc,flop");
	assert_contains(error, "unknown metric 'flop'; did you mean flops");
	list.layout.merged = true;
	error = resolve(NULL, "host-share");
	assert_contains(error, "use pmcread --vm");
}

static uint32_t turns_of(const struct sum *sum)
{
	return list.layout.values[list.events[sum->terms[0].event].value_index].turns[PMC_GUEST];
}

static const char *const crowded[] = { "skx", "zen2", "power8" };

LOOP_TEST(a_ratios_operands_share_their_turns, ARRAY_SIZE(crowded))
{
	static const char *const ratios[] = { "ipc", "llc-mpki", "llc-miss-ratio",
					      "branch-miss-ratio" };

	choose_cpu(crowded[_i], 0);
	ck_assert_ptr_null(resolve(
		"branches,r11,{cycles,r12},r13,llc-misses,r14,r15,branch-misses,r16,llc-references,instructions",
		NULL));
	grant();
	ck_assert_uint_gt(list.layout.nr_waits, 0);
	for (size_t i = 0; i < ARRAY_SIZE(ratios); i++) {
		const struct metric *metric = metric_named(ratios[i]);

		ck_assert_ptr_null(metric->unavailable);
		ck_assert_uint_eq(turns_of(&metric->over), turns_of(&metric->under));
	}
}

TEST(events_that_fit_need_no_copies)
{
	choose_cpu("skx", 0);
	ck_assert_ptr_null(resolve("cycles,instructions,llc-misses", "llc-mpki"));
	grant();
	ck_assert_uint_eq(request.nr_events, 5);
	ck_assert_uint_eq(list.layout.nr_waits, 0);
}

TEST(a_ratio_is_of_events_that_are_narrowed_alike)
{
	choose_cpu("skx", 0);
	ck_assert_ptr_null(resolve("instructions:k,cycles:u,instructions:u,llc-misses", NULL));
	ck_assert_uint_eq(metric_named("ipc")->over.terms[0].event, 2);
	ck_assert_ptr_nonnull(metric_named("llc-mpki")->unavailable);
}
