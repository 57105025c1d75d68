// SPDX-License-Identifier: GPL-2.0-only
/* Event names, and their encodings on CPUs that the lab does not have. */
#include "events/events.h"
#include "unit.h"

static struct event_list list;

static const struct {
	const char *text, *error;
} mistakes[] = {
	{ "cycels", "unknown event 'cycels'; choose from cycles," },
	{ "r", "unknown event" },
	{ "rNNNN", "unknown event" },
	{ "r12345678123456789", "unknown event" },
	{ "cycles:p", "unknown modifier in 'cycles:p'" },
	{ "cycles:h", "unknown modifier" },
	{ "faults:u", "drop the modifier" },
	{ " , ", "needs the name" },
	{ "r1,r2,r3,r4,r5,r6,r7,r8,r9,ra,rb,rc,rd,re,rf,r10,r11,r12,r13,r14,r15,r16,r17",
	  "at most 22" },
};

LOOP_TEST(mistakes_are_named, ARRAY_SIZE(mistakes))
{
	char *error = events_parse(&list, mistakes[_i].text);

	assert_contains(error, mistakes[_i].error);
	free(error);
}

TEST(case_spaces_and_repeats_do_not_matter)
{
	ck_assert_ptr_null(
		events_parse(&list, " CPU-Cycles:U ,,R0x41Ae:kG\r\ncs,cs\r\n"));
	ck_assert_uint_eq(list.n, 3);
	ck_assert_str_eq(list.events[0].name, "CPU-Cycles:U");
	ck_assert_int_eq(list.events[0].id, EVENT_CYCLES);
	ck_assert_uint_eq(list.events[0].request.modes, PMC_MODE_USER);
	ck_assert_uint_eq(list.events[0].request.domains, PMC_DOMAIN_ALL);
	ck_assert_uint_eq(list.events[1].request.config, 0x41ae);
	ck_assert_uint_eq(list.events[1].request.domains, 1U << PMC_GUEST);
	ck_assert_uint_eq(list.events[2].request.config, PMC_SW_SWITCHES);
}

#define INTEL(...)                                 \
	{                                          \
		.kind = PMC_PMU_INTEL, __VA_ARGS__ \
	}
#define AMD(family)                                         \
	{                                                   \
		.kind = PMC_PMU_AMD, .cpu_family = (family) \
	}

/* From Linux's tables and its JSON event lists. Config 0: withheld. */
static const struct {
	const char *name;
	struct pmc_caps caps;
	uint64_t config, counters;
} encodings[] = {
	{ "llc-misses", INTEL(), 0x412e, 0 },
	{ "llc-misses", INTEL(.missing_events = 1 << 4), 0, 0 },
	{ "llc-misses", INTEL(.flags = PMC_PMU_F_HYBRID), 0x412e, 0 },
	{ "r20d1", INTEL(.flags = PMC_PMU_F_HYBRID), 0, 0 },
	{ "r20d1", INTEL(), 0x20d1, 0x70000000f },
	{ "r01b7", INTEL(), 0, 0 },
	{ "ref-cycles", INTEL(.counters = 0x70000000f), 0x0300, 0 },
	{ "ref-cycles", INTEL(.counters = 0xf), 0, 0 },
	{ "llc-misses", AMD(0x19), 0x4843, 0 },
	{ "llc-misses", AMD(0x10), 0, 0 },
	{ "cache-misses", AMD(0x17), 0x0964, 0 },
	{ "cache-misses", AMD(0x10), 0x077e, 0 },
	{ "cycles", AMD(0x15), 0x0076, 0x7 },
	{ "cycles", { .kind = PMC_PMU_NONE, .name = "none" }, 0, 0 },
};

LOOP_TEST(encodings_by_cpu, ARRAY_SIZE(encodings))
{
	struct pmc_request request = { 0 };

	ck_assert_ptr_null(events_parse(&list, encodings[_i].name));
	events_encode(&list, &encodings[_i].caps, &request);
	ck_assert_uint_eq(request.events[0].config, encodings[_i].config);
	ck_assert_uint_eq(request.events[0].counters, encodings[_i].counters);
	ck_assert_int_eq(!list.events[0].withheld[PMC_GUEST],
			 !!encodings[_i].config);
}

TEST(power8_adds_hits_and_misses_and_asks_for_uncounted_time)
{
	const struct pmc_caps caps = { .kind = PMC_PMU_POWER8,
				       .flags = PMC_PMU_F_BORROWS };
	struct pmc_request request;

	ck_assert_ptr_null(events_parse(&list, "llc-references:u"));
	events_encode(&list, &caps, &request);
	ck_assert_uint_eq(request.nr_events, 2 + NR_UNCOUNTED);
	ck_assert_uint_eq(request.events[0].config, 0x4c042);
	ck_assert_uint_eq(request.events[1].config, 0x300fe);
	ck_assert_uint_eq(request.events[1].modes, PMC_MODE_USER);
	ck_assert_uint_eq(request.events[4].config, PMC_SW_UNCOUNTED_TOO_LONG);
}
