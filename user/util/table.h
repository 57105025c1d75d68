/* SPDX-License-Identifier: GPL-2.0-only */
/* Lining up a table's columns. No line ends in spaces. */
#ifndef PMCREAD_UTIL_TABLE_H
#define PMCREAD_UTIL_TABLE_H

#include "text.h"

struct table_line {
	FILE *out;
	size_t spacing; /* between columns */
	size_t gap; /* spaces that are due if anything follows */
};

/* Frees @text. A negative @width aligns it to the left. */
void table_put(struct table_line *line, char *text, int width);
/* The same for @len bytes that stay the caller's, and take @columns. */
void table_put_bytes(struct table_line *line, const char *text, size_t len, size_t columns,
		     int width);
void table_end_line(struct table_line *line);

/* What is wider than @most sticks out of its own row, and pads no other. */
static inline void table_widen(size_t *room, size_t width, size_t most)
{
	if (width > *room && width <= most)
		*room = width;
}

#endif /* PMCREAD_UTIL_TABLE_H */
