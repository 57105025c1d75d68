/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing JSON objects, member by member. */
#ifndef PMCREAD_UTIL_JSON_WRITER_H
#define PMCREAD_UTIL_JSON_WRITER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct object {
	FILE *out;
	struct object *parent;
	const char *key; /* in its parent */
	bool open; /* its brace has been written */
	bool filled;
};

/* One line of its own. */
struct object object_begin(FILE *out);
/* Unless @always, it appears only once it gets a member. */
struct object object_nest(struct object *parent, const char *key, bool always);
void object_end(struct object *object);

/* The caller then writes the value. */
void object_key(struct object *object, const char *key);

/* What is NULL or not known becomes null. */
void object_text(struct object *object, const char *key, const char *text);
void object_integer(struct object *object, const char *key, bool known,
		    uint64_t n);
void object_decimal(struct object *object, const char *key, bool known,
		    double number, int places);
void object_bool(struct object *object, const char *key, bool value);

#endif /* PMCREAD_UTIL_JSON_WRITER_H */
