/* SPDX-License-Identifier: GPL-2.0-only */
/* The live view's text, for a terminal of a given size. It needs no terminal. */
#ifndef PMCREAD_TUI_FRAME_H
#define PMCREAD_TUI_FRAME_H

#include "vm-list.h"

enum look {
	LOOK_PLAIN,
	LOOK_HEADER,
	LOOK_SELECTED,
	LOOK_FAINT,
};

struct frame_line {
	char *text; /* NULL or no wider than the frame */
	enum look look;
};

/* The caller fills in the first part. */
struct frame {
	size_t width, height;
	bool unicode;
	bool typing; /* the list's pattern */
	bool help;
	bool explaining; /* the chosen VM, in place of the table */

	struct frame_line *lines; /* @height of them */
};

/* How many of the list's lines fit, beside all else. */
size_t frame_room(const struct frame *frame, const struct model *model);
void frame_compose(struct frame *frame, const struct vm_list *list);
void frame_free(struct frame *frame);

#endif /* PMCREAD_TUI_FRAME_H */
