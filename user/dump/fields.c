// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <string.h>

#include "fields.h"
#include "util/text.h"

static bool is_plain(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '-' && c <= ':') ||
	       c == '_';
}

/* Anything that could pass for another field, or for none, is quoted as in JSON. */
static void put_word(FILE *out, const char *text)
{
	size_t len = 0;

	while (is_plain(text[len]))
		len++;
	if (len && *text != '-' && !text[len])
		fwrite_unlocked(text, len, 1, out);
	else
		put_json_text(out, text);
}

/* Backwards from @end, and returns their start. printf() would take most of dump's time. */
static inline char *digits_before(char *end, uint64_t n, unsigned int base)
{
	do {
		*--end = "0123456789abcdef"[n % base];
		n /= base;
	} while (n);
	return end;
}

static FILE *put_key(struct fields *fields, const char *key)
{
	FILE *out = fields->object.out;

	if (fields->json) {
		json_put_key(&fields->object, key);
		return out;
	}
	fputc_unlocked(' ', out);
	if (fields->prefix)
		fprintf(out, "%s.", fields->prefix);
	put_word(out, key);
	fputc_unlocked('=', out);
	return out;
}

struct fields fields_begin(FILE *out, bool json, uint64_t time, const char *type, int cpu)
{
	struct fields fields = { json_begin(out), json, NULL };

	if (json)
		json_put_key(&fields.object, "time");
	fprintf(out, "%llu.%09llu", time / NSEC_PER_SEC, time % NSEC_PER_SEC);
	if (json)
		json_put_text(&fields.object, "type", type);
	else
		fprintf(out, " %s", type);
	if (cpu >= 0)
		field_number(&fields, "cpu", (uint64_t)cpu);
	return fields;
}

struct fields fields_nest(struct fields *parent, const char *key)
{
	return (struct fields){ json_nest(&parent->object, key, false), parent->json,
				parent->prefix };
}

void fields_end(struct fields *fields)
{
	if (fields->json)
		json_end(&fields->object);
	else if (!fields->object.parent)
		fputc('\n', fields->object.out);
}

void field_text(struct fields *fields, const char *key, const char *text)
{
	(fields->json ? put_json_text : put_word)(put_key(fields, key), text);
}

void field_number(struct fields *fields, const char *key, uint64_t n)
{
	char text[NUMBER_SIZE], *end = text + sizeof(text), *start = digits_before(end, n, 10);

	fwrite_unlocked(start, (size_t)(end - start), 1, put_key(fields, key));
}

void field_bound(struct fields *fields, const char *key, uint64_t n, bool upper)
{
	if (fields->json)
		fprintf(put_key(fields, key), "{\"at_%s\":%" PRIu64 "}", upper ? "most" : "least",
			n);
	else
		fprintf(put_key(fields, key), "%c=%" PRIu64, upper ? '<' : '>', n);
}

void field_unknown(struct fields *fields, const char *key)
{
	fputs(fields->json ? "null" : "-", put_key(fields, key));
}

static void put_address(struct fields *fields, uint64_t address, bool after_another)
{
	char text[sizeof(",\"0x0123456789abcdef\"")], *end = text + sizeof(text), *at = end;

	if (fields->json)
		*--at = '"';
	at = digits_before(at, address, 16);
	*--at = 'x';
	*--at = '0';
	if (fields->json)
		*--at = '"';
	if (after_another)
		*--at = ',';
	fwrite_unlocked(at, (size_t)(end - at), 1, fields->object.out);
}

void field_address(struct fields *fields, const char *key, uint64_t address)
{
	put_key(fields, key);
	put_address(fields, address, false);
}

void field_addresses(struct fields *fields, const char *key, const __u64 *addresses, size_t n)
{
	FILE *out;

	if (!n)
		return;
	out = put_key(fields, key);
	fputs(fields->json ? "[" : "", out);
	for (size_t i = 0; i < n; i++)
		put_address(fields, addresses[i], i);
	fputs(fields->json ? "]" : "", out);
}

void field_bytes(struct fields *fields, const char *key, const void *bytes, size_t n)
{
	const char *quote = fields->json ? "\"" : "";
	FILE *out = put_key(fields, key);

	fputs(quote, out);
	for (size_t i = 0; i < n; i++)
		fprintf(out, "%02x", ((const unsigned char *)bytes)[i]);
	fputs(quote, out);
}

void field_flag(struct fields *fields, const char *key, bool holds)
{
	if (holds)
		fputs("true", put_key(fields, key));
}
