// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "event-list.h"
#include "util/csv.h"
#include "util/json-writer.h"
#include "util/text.h"

#define LINE_WIDTH 79
#define INDENT 6

/* An event's numbers as text, each NULL or to be freed. */
struct details {
	char *encoding, *config, *extra, *counters;
	bool precise;
};

static const char *pmu_of(const struct encoding *encoding)
{
	static const char *const names[NR_CORE_TYPES] = { "cpu", "cpu_core", "cpu_atom" };

	return names[encoding->core];
}

/* Packs the bits of @config that @mask selects. */
static uint64_t extract(uint64_t config, uint64_t mask)
{
	uint64_t value = 0;

	for (unsigned int bit = 0; mask; mask &= mask - 1, bit++)
		value |= (uint64_t) !!(config & mask & -mask) << bit;
	return value;
}

/* As -e takes it. */
static char *spell(const struct vendor *vendor, const struct encoding *encoding)
{
	uint64_t left = encoding->config;
	const char *comma = "";
	char *text;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	fprintf(out, "%s/", pmu_of(encoding));
	for (const struct field *field = vendor->fields; field->name; field++) {
		if (left & field->mask || !*comma)
			fprintf(out, "%s%s=0x%" PRIx64, comma, field->name,
				extract(left, field->mask));
		left &= ~field->mask;
		comma = ",";
	}
	if (encoding->extra)
		fprintf(out, ",%s=%#" PRIx64,
			encoding->extra == PMC_EXTRA_OFFCORE ? "offcore_rsp" : "frontend",
			encoding->extra_value);
	fputc('/', out);
	if (encoding->addend)
		fprintf(out, " + cpu/event=%#" PRIx64 "/", encoding->addend);
	fclose(out);
	return text;
}

static char *list_counters(uint64_t counters)
{
	char *list = NULL, number[8];

	for (; counters; counters &= counters - 1) {
		snprintf(number, sizeof(number), "%d", __builtin_ctzll(counters));
		append_item(&list, number);
	}
	return list;
}

static struct details details_of(const struct listing *listing, const struct list_entry *entry)
{
	const struct encoding *encoding = entry->encoding;
	struct details details = { 0 };

	if (entry->formula)
		details.encoding = trimmed(entry->formula, strlen(entry->formula));
	if (!encoding || encoding->unavailable || encoding->type != PMC_EVENT_HARDWARE)
		return details;

	details.encoding = spell(listing->catalog->vendor, encoding);
	details.config = xasprintf("%#" PRIx64, encoding->config);
	if (encoding->extra)
		details.extra = xasprintf("%#" PRIx64, encoding->extra_value);
	details.counters = list_counters(encoding->counters);
	details.precise = encoding->precision == CAN_BE_PRECISE;
	return details;
}

static void put_paragraph(FILE *out, const char *lead, const char *raw)
{
	char *joined autofree = xasprintf("%s%s", lead, raw ?: ""), *text, *rest;
	size_t column = 0;

	for (char *at = joined; (at = strpbrk(at, "\t\r\n"));)
		*at = ' ';
	rest = text = text_for_terminal(joined);
	while (raw && rest) {
		const char *word = strsep(&rest, " ");

		if (!*word)
			continue;
		if (column && column + 1 + text_width(word) > LINE_WIDTH) {
			fputc('\n', out);
			column = 0;
		}
		fprintf(out, "%*s%s", column ? 1 : INDENT, "", word);
		column += (column ? 1 : INDENT) + text_width(word);
	}
	if (column)
		fputc('\n', out);
	free(text);
}

static void put_plain(FILE *out, const struct list_entry *entry, const struct details *details)
{
	char *name autofree = text_for_terminal(entry->name);

	fprintf(out, "%s  [%s%s]\n", name, entry->source,
		details->precise ? ", can be precise" : "");
	put_paragraph(out, "", entry->description);
	put_paragraph(out, "Here: ", entry->caveat);
	put_paragraph(out,
		      entry->unavailable && !strcmp(entry->unavailable, ONLY_IF_PRECISE) ?
			      "Not for stat or --vm: " :
			      "Not available: ",
		      entry->unavailable);
	put_paragraph(out, entry->formula ? "= " : "", details->encoding);
	put_paragraph(out, "Only on counters ", details->counters);
}

void listing_put(struct listing *listing, const struct list_entry *entry)
{
	struct details details = details_of(listing, entry);
	const struct {
		const char *key, *text;
	} fields[] = {
		{ "kind", entry->kind },	  { "name", entry->name },
		{ "source", entry->source },	  { "config", details.config },
		{ "extra", details.extra },	  { "counters", details.counters },
		{ "encoding", details.encoding }, { "unavailable", entry->unavailable },
		{ "caveat", entry->caveat },	  { "description", entry->description },
	};
	struct json_writer line = json_begin(listing->out);
	FILE *out = listing->out;

	if (listing->format == FORMAT_TABLE) {
		put_plain(out, entry, &details);
	} else if (listing->format == FORMAT_JSON) {
		for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
			json_put_text(&line, fields[i].key, fields[i].text);
		json_put_bool(&line, "precise", details.precise);
		json_end(&line);
	} else {
		struct csv csv = { .out = out, .separator = "," };

		if (!listing->nr_entries) {
			for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
				csv_put_word(&csv, fields[i].key);
			csv_put_word(&csv, "precise");
			csv_end_row(&csv);
		}
		for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
			csv_put_text(&csv, fields[i].text);
		csv_put_word(&csv, details.precise ? "true" : "false");
		csv_end_row(&csv);
	}
	listing->nr_entries++;
	free(details.encoding);
	free(details.config);
	free(details.extra);
	free(details.counters);
}
