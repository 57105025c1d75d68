/* SPDX-License-Identifier: GPL-2.0-only */
/* A record as one line: KEY=VALUE pairs, or a JSON object with the same keys. */
#ifndef PMCREAD_DUMP_FIELDS_H
#define PMCREAD_DUMP_FIELDS_H

#include <linux/types.h>

#include "util/json-writer.h"

struct fields {
	struct json_writer object;
	bool json;
	const char *prefix; /* of its keys in text, or NULL */
};

/* @cpu is left out if it is negative. */
struct fields fields_begin(FILE *out, bool json, uint64_t time, const char *type, int cpu);
void fields_end(struct fields *fields);

void field_text(struct fields *fields, const char *key, const char *text);
void field_number(struct fields *fields, const char *key, uint64_t n);
/* A lower bound: >=N, or in JSON {"at_least":N}. */
void field_bound(struct fields *fields, const char *key, uint64_t n, bool upper);
void field_unknown(struct fields *fields, const char *key);
/* In JSON they are strings, since most parsers would round them as numbers. */
void field_address(struct fields *fields, const char *key, uint64_t address);
void field_addresses(struct fields *fields, const char *key, const __u64 *addresses, size_t n);
/* In hexadecimal, in the order of memory. */
void field_bytes(struct fields *fields, const char *key, const void *bytes, size_t n);
/* Left out unless it holds. */
void field_flag(struct fields *fields, const char *key, bool holds);

/* In JSON, an object under @key. In text, more fields of the same line. */
struct fields fields_nest(struct fields *parent, const char *key);

#endif /* PMCREAD_DUMP_FIELDS_H */
