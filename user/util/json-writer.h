/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing JSON objects, member by member. */
#ifndef PMCREAD_UTIL_JSON_WRITER_H
#define PMCREAD_UTIL_JSON_WRITER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct json_writer {
	FILE *out;
	struct json_writer *parent;
	const char *key; /* in its parent */
	bool open; /* its brace has been written */
	bool filled;
};

/* One line of its own. */
struct json_writer json_begin(FILE *out);
/* Unless @always, it appears only once it gets a member. */
struct json_writer json_nest(struct json_writer *parent, const char *key, bool always);
void json_end(struct json_writer *object);

/* The caller then writes the value. */
void json_put_key(struct json_writer *object, const char *key);

/* What is NULL or not known becomes null. */
void json_put_text(struct json_writer *object, const char *key, const char *text);
void json_put_integer(struct json_writer *object, const char *key, bool known, uint64_t n);
void json_put_decimal(struct json_writer *object, const char *key, bool known, double number,
		      int places);
void json_put_bool(struct json_writer *object, const char *key, bool value);

#endif /* PMCREAD_UTIL_JSON_WRITER_H */
