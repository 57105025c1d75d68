// SPDX-License-Identifier: GPL-2.0-only
/* The order and the lines of pmcread dump. */
#include "dump/fields.h"
#include "stream/ordered-records.h"
#include "tests/unit/support/unit.h"

static void note_cpu(const struct pmc_record *record, int cpu, void *data)
{
	fprintf(data, "%d", cpu);
}

TEST(the_queue_sorts_and_holds_back_what_is_too_new)
{
	static const uint64_t times[] = { 30, 50, 10, 30, 41, 40 };
	struct pmc_record_throttle record = { .header.size = sizeof(record) };
	struct ordered_records queue = { 0 };
	char order[16] = "";
	FILE *out = fmemopen(order, sizeof(order), "w");

	for (int cpu = 0; cpu < (int)ARRAY_SIZE(times); cpu++) {
		record.time = times[cpu];
		ordered_add(&queue, &record.header, cpu);
	}
	ordered_flush(&queue, 40, note_cpu, out);
	fputc(' ', out);
	record.time = 45;
	ordered_add(&queue, &record.header, 6);
	ordered_flush(&queue, UINT64_MAX, note_cpu, out);
	fclose(out);
	ck_assert_str_eq(order, "2035 461");
	ordered_free(&queue);
}

LOOP_TEST(a_name_cannot_pass_for_other_fields, 2)
{
	static const char *const expected[] = {
		"12.000000034 counts cpu=1 vm=\"a ip=1\\u000a\\\"\" comm=\"-\" ip=- stack=0x1,0xffffffffffffffff \"x y\"=7\n",
		"{\"time\":12.000000034,\"type\":\"counts\",\"cpu\":1,\"vm\":\"a ip=1\\u000a\\\"\",\"comm\":\"-\",\"ip\":null,\"stack\":[\"0x1\",\"0xffffffffffffffff\"],\"counts\":{\"x y\":7}}\n",
	};
	static const __u64 stack[] = { 1, ~0ULL };
	char text[300];
	FILE *out = fmemopen(text, sizeof(text), "w");
	struct fields line = fields_begin(out, _i, 12000000034, "counts", 1), counts;

	field_text(&line, "vm", "a ip=1\n\"");
	field_text(&line, "comm", "-");
	field_unknown(&line, "ip");
	field_addresses(&line, "stack", stack, ARRAY_SIZE(stack));
	counts = fields_nest(&line, "counts");
	field_number(&counts, "x y", 7);
	fields_end(&counts);
	fields_end(&line);
	fclose(out);
	ck_assert_str_eq(text, expected[_i]);
}
