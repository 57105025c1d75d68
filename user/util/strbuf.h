/* SPDX-License-Identifier: GPL-2.0-only */
/* Text that grows. stdio's memory streams take too long to open, for a field or a row. */
#ifndef PMCREAD_UTIL_STRBUF_H
#define PMCREAD_UTIL_STRBUF_H

#include <string.h>

#include "util.h"

/* All zero at first. Once anything has been added, @text ends with a NUL, and is to be freed. */
struct strbuf {
	char *text;
	size_t len, room;
};

static inline void strbuf_add_bytes(struct strbuf *buffer, const char *bytes, size_t n)
{
	if (buffer->len + n >= buffer->room) {
		buffer->room = 2 * (buffer->len + n) + 64;
		buffer->text = xreallocarray(buffer->text, buffer->room, 1);
	}
	*(char *)mempcpy(buffer->text + buffer->len, bytes, n) = '\0';
	buffer->len += n;
}

static inline void strbuf_add(struct strbuf *buffer, const char *text)
{
	strbuf_add_bytes(buffer, text, strlen(text));
}

#endif /* PMCREAD_UTIL_STRBUF_H */
