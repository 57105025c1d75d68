// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "text.h"

#define NOT_UTF8 UINT32_MAX

struct character {
	uint32_t code;
	int len;
};

/* By hand: mbrtowc() depends on a locale, which a small host may not have. */
static struct character decode(const char *text)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	static const struct character bad = { NOT_UTF8, 1 };
	const unsigned char *bytes = (const unsigned char *)text;
	struct character c = { *bytes, 1 };

	if (*bytes < 0x80)
		return c;
	if (*bytes < 0xc0 || *bytes >= 0xf8)
		return bad;

	c.len = *bytes >= 0xf0 ? 4 : *bytes >= 0xe0 ? 3 : 2;
	c.code = *bytes & (0x7fU >> c.len);
	for (int i = 1; i < c.len; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return bad;
		c.code = c.code << 6 | (bytes[i] & 0x3fU);
	}
	if (c.code < least[c.len] || c.code > 0x10ffff || (c.code >= 0xd800 && c.code <= 0xdfff))
		return bad;
	return c;
}

/* Controls, line separators, and what reverses the direction of a line. */
static bool is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

/* The length of its beginning that no format treats specially. Most text is all that. */
static size_t plain_length(const char *text)
{
	static const bool plain[256] = { [' ' ... '!'] = true,
					 ['#' ... '['] = true,
					 [']' ... '~'] = true };
	const char *at = text;

	while (plain[(unsigned char)*at])
		at++;
	return (size_t)(at - text);
}

/* Returns the rest. */
static inline const char *put_plain(FILE *out, const char *text)
{
	size_t len = plain_length(text);

	put_bytes(out, text, len);
	return text + len;
}

static void put_visibly(FILE *out, const char *text, struct character c)
{
	if (c.code != NOT_UTF8 && !is_control(c.code)) {
		fwrite(text, 1, (size_t)c.len, out);
		return;
	}
	for (int i = 0; i < c.len; i++)
		fprintf(out, "\\x%02x", (unsigned char)text[i]);
}

static size_t width_of(struct character c)
{
	static locale_t utf8;
	int columns = 1;

	if (c.len > 1 && !utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	if (c.len > 1 && utf8) {
		locale_t previous = uselocale(utf8);

		columns = wcwidth((wchar_t)c.code);
		uselocale(previous);
	}
	return columns < 0 ? 1 : (size_t)columns;
}

/* The columns that the result of text_for_terminal() takes. */
size_t text_width(const char *text)
{
	struct character c;
	size_t width = plain_length(text);

	for (text += width; *text; text += c.len) {
		c = decode(text);
		width += width_of(c);
	}
	return width;
}

char *text_fit(const char *text, size_t width, bool unicode)
{
	struct character c;
	char *result;
	size_t size = plain_length(text);
	FILE *out;

	if (!text[size])
		return must(strndup(text, width));
	out = must(open_memstream(&result, &size));
	for (; *text; text += c.len) {
		size_t needed;

		c = decode(text);
		if (!unicode && c.len > 1)
			c = (struct character){ NOT_UTF8, 1 };
		needed = c.code == NOT_UTF8 ? strlen("\\xNN") : width_of(c);
		if (needed > width)
			break;
		put_visibly(out, text, c);
		width -= needed;
	}
	fclose(out);
	return result;
}

char *text_for_terminal(const char *text)
{
	return text_fit(text, INT_MAX, true);
}

/* As RFC 4180, with an apostrophe before what a spreadsheet would execute. */
void put_csv_text(FILE *out, const char *text, const char *separator)
{
	bool quoted = strpbrk(text, "\"\n;") || strstr(text, separator);
	char first = text[strspn(text, " \n")];
	struct character c;

	if (quoted)
		fputc('"', out);
	if (first && strchr("=+-@", first))
		fputc('\'', out);
	for (; *(text = put_plain(out, text)); text += c.len) {
		c = decode(text);
		if (c.code == '"')
			fputs("\"\"", out);
		else if (c.code == '\n')
			fputc('\n', out);
		else
			put_visibly(out, text, c);
	}
	if (quoted)
		fputc('"', out);
}

void put_json_text(FILE *out, const char *text)
{
	struct character c;

	fputc_unlocked('"', out);
	for (text = put_plain(out, text); *text; text = put_plain(out, text + c.len)) {
		c = decode(text);
		if (c.code == '"' || c.code == '\\' || c.code == NOT_UTF8)
			fputc('\\', out);
		if (is_control(c.code))
			fprintf(out, "\\u%04" PRIx32, c.code);
		else
			put_visibly(out, text, c);
	}
	fputc_unlocked('"', out);
}

/* Writes backwards from @end, at least @digits of them, and returns the first. */
static char *put_digits(char *end, uint64_t n, int digits)
{
	char *start = end;

	for (; n >= 10; n /= 100) {
		unsigned int pair = (unsigned int)(n % 100);

		*--start = (char)('0' + pair % 10);
		*--start = (char)('0' + pair / 10);
	}
	if (n)
		*--start = (char)('0' + n);
	while (start > end - digits)
		*--start = '0';
	return start;
}

const char *format_whole(char buffer[NUMBER_SIZE], uint64_t n)
{
	buffer[NUMBER_SIZE - 1] = '\0';
	return put_digits(&buffer[NUMBER_SIZE - 1], n, 1);
}

void put_whole(FILE *out, uint64_t n)
{
	char buffer[NUMBER_SIZE], *end = buffer + NUMBER_SIZE, *start = put_digits(end, n, 1);

	put_bytes(out, start, (size_t)(end - start));
}

const char *format_grouped(char buffer[NUMBER_SIZE], uint64_t n)
{
	char *start = buffer + NUMBER_SIZE - 1;

	*start = '\0';
	for (int digits = 0; n || !digits; digits++, n /= 10) {
		if (digits && digits % 3 == 0)
			*--start = ',';
		*--start = (char)('0' + n % 10);
	}
	return start;
}

/*
 * As printf, in a tenth of its time. Below 2^40 the product is off by less than 2^-13,
 * so it is rounded as the exact one would be, unless it is about half way. Writes
 * backwards from @end, and returns the start; or NULL.
 */
static char *put_fixed(char *end, double value, int places)
{
	static const uint64_t units[] = { 1, 10, 100, 1000, 10000, 100000, 1000000 };
	static const char zero[8] = "0.000000";
	double scaled;
	char *start;
	uint64_t n;

	if ((size_t)places >= ARRAY_SIZE(units) || signbit(value))
		return NULL;
	/* As are most of a pinned VM's shares of the caches. */
	if (value == 0 && places == 6)
		return memcpy(end - sizeof(zero), zero, sizeof(zero));
	scaled = value * (double)units[places];
	if (!(scaled < 0x1p40))
		return NULL;
	n = (uint64_t)(scaled + 0.5);
	if (fabs(scaled - (double)n) > 0.499)
		return NULL;

	start = put_digits(end, n, places + 1);
	if (!places)
		return start;
	for (char *digit = start; digit < end - places; digit++)
		digit[-1] = *digit;
	end[-places - 1] = '.';
	return start - 1;
}

const char *format_decimal(char buffer[NUMBER_SIZE], double value, int places)
{
	char *end = &buffer[NUMBER_SIZE - 1], *start = put_fixed(end, value, places);
	locale_t plain, previous;

	*end = '\0';
	if (start)
		return memmove(buffer, start, (size_t)(end - start) + 1);
	plain = must(newlocale(LC_ALL_MASK, "C", NULL));
	previous = uselocale(plain);
	snprintf(buffer, NUMBER_SIZE, "%.*f", places, value);
	uselocale(previous);
	freelocale(plain);
	return buffer;
}

void put_decimal(FILE *out, double value, int places)
{
	char buffer[NUMBER_SIZE], *end = buffer + NUMBER_SIZE,
				  *start = put_fixed(end, value, places);

	if (start)
		put_bytes(out, start, (size_t)(end - start));
	else
		fputs_unlocked(format_decimal(buffer, value, places), out);
}

const char *format_short(char buffer[NUMBER_SIZE], double value, int base)
{
	const char *unit = " KMGTP";
	int places;

	for (; value >= 999.5 && unit[1]; unit++)
		value /= base;
	places = value < 9.995 ? 2 : value < 99.95;
	format_decimal(buffer, value, *unit == ' ' ? 0 : places);
	if (*unit != ' ')
		sprintf(buffer + strlen(buffer), "%c", *unit);
	return buffer;
}

void notice(const char *format, ...)
{
	char *raw, *safe;
	va_list args;
	int len;

	va_start(args, format);
	len = vasprintf(&raw, format, args);
	va_end(args);
	safe = text_for_terminal(must(len < 0 ? NULL : raw));
	fprintf(stderr, "pmcread: %s\n", safe);
	free(safe);
	free(raw);
}
