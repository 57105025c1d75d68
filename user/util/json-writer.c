// SPDX-License-Identifier: GPL-2.0-only
#include "json-writer.h"
#include "text.h"

static void open_object(struct object *object)
{
	if (object->open)
		return;
	if (object->parent)
		object_key(object->parent, object->key);
	fputc_unlocked('{', object->out);
	object->open = true;
}

void object_key(struct object *object, const char *key)
{
	open_object(object);
	if (object->filled)
		fputc_unlocked(',', object->out);
	object->filled = true;
	put_json_text(object->out, key);
	fputc_unlocked(':', object->out);
}

struct object object_begin(FILE *out)
{
	return (struct object){ .out = out };
}

struct object object_nest(struct object *parent, const char *key, bool always)
{
	struct object object = { .out = parent->out,
				 .parent = parent,
				 .key = key };

	if (always)
		open_object(&object);
	return object;
}

void object_end(struct object *object)
{
	if (object->open)
		fputs_unlocked(object->parent ? "}" : "}\n", object->out);
}

static void put_bare(struct object *object, const char *key, const char *value)
{
	object_key(object, key);
	fputs_unlocked(value ? value : "null", object->out);
}

void object_text(struct object *object, const char *key, const char *text)
{
	put_bare(object, key, text ? "" : NULL);
	if (text)
		put_json_text(object->out, text);
}

void object_integer(struct object *object, const char *key, bool known,
		    uint64_t n)
{
	char buffer[NUMBER_SIZE];

	put_bare(object, key, known ? format_whole(buffer, n) : NULL);
}

void object_decimal(struct object *object, const char *key, bool known,
		    double number, int places)
{
	char buffer[NUMBER_SIZE];

	put_bare(object, key,
		 known ? format_decimal(buffer, number, places) : NULL);
}

void object_bool(struct object *object, const char *key, bool value)
{
	put_bare(object, key, value ? "true" : "false");
}
