// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "table.h"

void table_put_bytes(struct table_line *line, const char *text, size_t len, size_t columns,
		     int width)
{
	size_t room = (size_t)abs(width), spare = room - MIN(room, columns);

	if (width > 0)
		line->gap += spare;
	for (; len && line->gap; line->gap--)
		fputc_unlocked(' ', line->out);
	put_bytes(line->out, text, len);
	line->gap += line->spacing + (width < 0 ? spare : 0);
}

void table_put(struct table_line *line, char *text, int width)
{
	table_put_bytes(line, text, strlen(text), text_width(text), width);
	free(text);
}

void table_end_line(struct table_line *line)
{
	fputc_unlocked('\n', line->out);
	line->gap = 0;
}
