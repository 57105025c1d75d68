// SPDX-License-Identifier: GPL-2.0-only
#include "json-writer.h"
#include "text.h"

static void open_object(struct json_writer *object)
{
	if (object->parent)
		json_put_key(object->parent, object->key);
	fputc_unlocked('{', object->out);
	object->open = true;
}

void json_put_key(struct json_writer *object, const char *key)
{
	if (!object->open)
		open_object(object);
	if (object->filled)
		putc_unlocked(',', object->out);
	object->filled = true;
	put_json_text(object->out, key);
	putc_unlocked(':', object->out);
}

struct json_writer json_begin(FILE *out)
{
	return (struct json_writer){ .out = out };
}

struct json_writer json_nest(struct json_writer *parent, const char *key, bool always)
{
	if (always) {
		json_put_key(parent, key);
		putc_unlocked('{', parent->out);
	}
	return (struct json_writer){
		.out = parent->out, .parent = parent, .key = key, .open = always
	};
}

void json_end(struct json_writer *object)
{
	if (object->open)
		put_bytes(object->out, "}\n", object->parent ? 1 : 2);
}

/* Returns whether a value is to follow. */
static bool put_key_or_null(struct json_writer *object, const char *key, bool known)
{
	json_put_key(object, key);
	if (!known)
		put_bytes(object->out, "null", strlen("null"));
	return known;
}

void json_put_text(struct json_writer *object, const char *key, const char *text)
{
	if (put_key_or_null(object, key, text))
		put_json_text(object->out, text);
}

void json_put_integer(struct json_writer *object, const char *key, bool known, uint64_t n)
{
	if (put_key_or_null(object, key, known))
		put_whole(object->out, n);
}

void json_put_decimal(struct json_writer *object, const char *key, bool known, double number,
		      int places)
{
	if (put_key_or_null(object, key, known))
		put_decimal(object->out, number, places);
}

void json_put_bool(struct json_writer *object, const char *key, bool value)
{
	json_put_key(object, key);
	fputs_unlocked(value ? "true" : "false", object->out);
}
