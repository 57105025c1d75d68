// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util.h"

void *must(void *allocation)
{
	if (!allocation)
		errx(EXIT_FAILURE, "out of memory");
	return allocation;
}

void *xcalloc(size_t n, size_t size)
{
	return must(calloc(n ? n : 1, size));
}

void *xreallocarray(void *array, size_t n, size_t size)
{
	return must(reallocarray(array, n, size));
}

char *xstrdup(const char *text)
{
	return must(strdup(text));
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;
	int len;

	va_start(args, format);
	len = vasprintf(&text, format, args);
	va_end(args);
	return must(len < 0 ? NULL : text);
}

char *trimmed(const char *text, size_t len)
{
	while (len && isspace((unsigned char)*text)) {
		text++;
		len--;
	}
	while (len && isspace((unsigned char)text[len - 1]))
		len--;
	return must(strndup(text, len));
}

bool parse_number(const char *text, uint64_t min, uint64_t max,
		  uint64_t *number)
{
	char *digits = trimmed(text, strlen(text)), *end;
	bool valid;

	errno = 0;
	*number = strtoull(digits, &end, 10);
	valid = isdigit((unsigned char)*digits) && !*end && !errno;
	free(digits);
	return valid && *number >= min && *number <= max;
}
