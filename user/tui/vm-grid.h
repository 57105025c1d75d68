/* SPDX-License-Identifier: GPL-2.0-only */
/* The live view's table: as many of the list's columns as a width holds. */
#ifndef PMCREAD_TUI_VM_GRID_H
#define PMCREAD_TUI_VM_GRID_H

#include "print/footnotes.h"
#include "vm-list.h"

struct grid {
	const struct vm_list *list;
	bool unicode;
	size_t widths[MAX_COLUMNS]; /* 0: left out */
	size_t history; /* its width, likewise */
};

void grid_init(struct grid *grid, const struct vm_list *list, size_t width, bool unicode);
/* To be freed. */
char *grid_header(const struct grid *grid);
char *grid_line(const struct grid *grid, const struct vm_list_line *line, struct notes *notes);

#endif /* PMCREAD_TUI_VM_GRID_H */
