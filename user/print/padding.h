/* SPDX-License-Identifier: GPL-2.0-only */
/* The spaces that line up a table's columns. */
#ifndef PMCREAD_PRINT_PADDING_H
#define PMCREAD_PRINT_PADDING_H

#include <stdio.h>

static inline void put_spaces(FILE *out, size_t n)
{
	while (n--)
		fputc_unlocked(' ', out);
}

/* What is wider than @most sticks out of its own row, and pads no other. */
static inline void make_room_for(size_t *room, size_t width, size_t most)
{
	if (width > *room && width <= most)
		*room = width;
}

#endif /* PMCREAD_PRINT_PADDING_H */
