// SPDX-License-Identifier: GPL-2.0-only
#include "json-writer.h"
#include "text.h"

static void open_object(struct json_writer *object)
{
	if (object->open)
		return;
	if (object->parent)
		json_put_key(object->parent, object->key);
	fputc_unlocked('{', object->out);
	object->open = true;
}

void json_put_key(struct json_writer *object, const char *key)
{
	open_object(object);
	if (object->filled)
		fputc_unlocked(',', object->out);
	object->filled = true;
	put_json_text(object->out, key);
	fputc_unlocked(':', object->out);
}

struct json_writer json_begin(FILE *out)
{
	return (struct json_writer){ .out = out };
}

struct json_writer json_nest(struct json_writer *parent, const char *key, bool always)
{
	struct json_writer object = { .out = parent->out, .parent = parent, .key = key };

	if (always)
		open_object(&object);
	return object;
}

void json_end(struct json_writer *object)
{
	if (object->open)
		fputs_unlocked(object->parent ? "}" : "}\n", object->out);
}

static void put_bare(struct json_writer *object, const char *key, const char *value)
{
	json_put_key(object, key);
	fputs_unlocked(value ?: "null", object->out);
}

void json_put_text(struct json_writer *object, const char *key, const char *text)
{
	put_bare(object, key, text ? "" : NULL);
	if (text)
		put_json_text(object->out, text);
}

void json_put_integer(struct json_writer *object, const char *key, bool known, uint64_t n)
{
	char buffer[NUMBER_SIZE];

	put_bare(object, key, known ? format_whole(buffer, n) : NULL);
}

void json_put_decimal(struct json_writer *object, const char *key, bool known, double number,
		      int places)
{
	char buffer[NUMBER_SIZE];

	put_bare(object, key, known ? format_decimal(buffer, number, places) : NULL);
}

void json_put_bool(struct json_writer *object, const char *key, bool value)
{
	put_bare(object, key, value ? "true" : "false");
}
