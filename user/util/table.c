// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "table.h"

void table_put(struct table_line *line, char *text, int width)
{
	size_t room = (size_t)abs(width), spare = room - MIN(room, text_width(text));

	if (width > 0)
		line->gap += spare;
	for (; *text && line->gap; line->gap--)
		fputc_unlocked(' ', line->out);
	fputs_unlocked(text, line->out);
	line->gap += line->spacing + (width < 0 ? spare : 0);
	free(text);
}

void table_end_line(struct table_line *line)
{
	fputc_unlocked('\n', line->out);
	line->gap = 0;
}
