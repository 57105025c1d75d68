/* SPDX-License-Identifier: GPL-2.0-only */
/* What the live view shows: its rows in their order, and each one's past. */
#ifndef PMCREAD_TUI_VM_LIST_H
#define PMCREAD_TUI_VM_LIST_H

#include "print/vm-columns.h"

#define HISTORY_LENGTH 12
#define PATTERN_SIZE 64

/* A row, from one interval to the next. */
struct row_key {
	uint64_t vm_id;
	uint32_t kind, vcpu;
};

struct track {
	struct row_key key;
	bool unfolded;
	uint64_t seen; /* in which update it had a row last */
	/* A VM's vCPUs and threads. Most rows are such, and few are ever looked at. */
	struct report members;
	uint64_t members_seen;
	float past[]; /* HISTORY_LENGTH for each column, oldest first; or NAN */
};

struct board_line {
	struct row *row;
	struct track *track;
};

struct board {
	struct report report; /* without rows for vCPUs */
	struct columns columns;
	size_t sorted_by;
	bool reversed;
	bool unfolded; /* a VM that is new */
	char pattern[PATTERN_SIZE]; /* a part of the names to show */

	struct board_line *lines;
	size_t nr_lines;
	size_t top, selected, height; /* lines; the caller sets the last */
	struct row_key selected_key; /* all zero: whatever is first */

	struct track **tracks; /* by key */
	size_t nr_tracks;
	uint64_t updates;
};

/* Takes in the interval closed last. Reads /proc for the lines in view. */
void board_update(struct board *board, const struct model *model,
		  const struct filter *filter);
/* After a change of the order, the pattern or the height. */
void board_arrange(struct board *board);
void board_move(struct board *board, long lines);
void board_toggle(struct board *board);
void board_free(struct board *board);

/* As the screen shows it: counts per second, and times as shares of a CPU. */
struct cell board_cell(const struct board *board, size_t column,
		       const struct row *row);
/* The column whose past is drawn. */
size_t board_history_column(const struct board *board);

#endif /* PMCREAD_TUI_VM_LIST_H */
