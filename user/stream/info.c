// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "info.h"
#include "util/util.h"

#define LONGEST_KEY 32

static void put(struct info *info, const char *key, const char *mark, const char *value)
{
	size_t room = sizeof(info->text) - info->len;

	if (room > 4 * LONGEST_KEY)
		info->len += 1 + (size_t)sprintf(info->text + info->len, "%s%s%.*s", key, mark,
						 (int)(room / 2), value);
}

struct info *info_begin(const char *kind, uint64_t time)
{
	struct info *info = must(malloc(sizeof(*info)));

	info->record =
		(struct pmc_record_info){ { .type = PMC_RECORD_INFO, .size = sizeof(info->record) },
					  time };
	info->len = 0;
	put(info, kind, "", "");
	return info;
}

void info_put_text(struct info *info, const char *key, const char *text)
{
	if (text)
		put(info, key, "=", text);
}

void info_put_number(struct info *info, const char *key, uint64_t n)
{
	char digits[24];

	snprintf(digits, sizeof(digits), "%" PRIu64, n);
	put(info, key, "#", digits);
}

void record_end_with_text(struct pmc_record *header, char *text, size_t len)
{
	size_t size = roundup(len + 1, sizeof(__u64));

	memset(text + len, 0, size - len);
	header->nr_values = (uint16_t)(size / sizeof(__u64));
	header->size += (uint16_t)size;
}

void info_send(struct info *info, struct sink sink)
{
	record_end_with_text(&info->record.header, info->text, info->len - 1);
	sink.fn(&info->record.header, -1, sink.data);
	free(info);
}

bool info_is(const struct pmc_record *record, const char *kind)
{
	return record->type == PMC_RECORD_INFO && !strcmp(pmc_text(record), kind);
}

const char *info_next(const struct pmc_record *record, const char *field)
{
	field += strlen(field) + 1;
	return field < (const char *)record + record->size && *field ? field : NULL;
}

static const char *find(const struct pmc_record *record, const char *key, char mark)
{
	const char *field = pmc_text(record);
	size_t len = strlen(key);

	while ((field = info_next(record, field)))
		if (!strncmp(field, key, len) && field[len] == mark)
			return field + len + 1;
	return NULL;
}

const char *info_text(const struct pmc_record *record, const char *key)
{
	return find(record, key, '=');
}

uint64_t info_number(const struct pmc_record *record, const char *key, uint64_t otherwise)
{
	const char *digits = find(record, key, '#');
	uint64_t n;

	return digits && parse_number(digits, 0, UINT64_MAX, &n) ? n : otherwise;
}
