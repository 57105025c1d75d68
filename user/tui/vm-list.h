/* SPDX-License-Identifier: GPL-2.0-only */
/* What the live view shows: its rows in their order, and each one's past. */
#ifndef PMCREAD_TUI_VM_LIST_H
#define PMCREAD_TUI_VM_LIST_H

#include "explain/usage.h"
#include "print/vm-columns.h"

#define HISTORY_LENGTH 12
#define PATTERN_SIZE 64

/* A row, from one interval to the next. */
struct row_key {
	uint64_t vm_id;
	uint32_t kind, vcpu;
};

struct row_history {
	struct row_key key;
	bool unfolded;
	uint64_t seen; /* in which update it had a row last */
	/* A VM's vCPUs and threads. Most rows are such, and few are ever looked at. */
	struct report members;
	uint64_t members_seen;
	float past[]; /* a ring of HISTORY_LENGTH updates, each with all columns; or NAN */
};

struct vm_list_line {
	struct row *row;
	struct row_history *track;
};

struct vm_list {
	struct report report; /* without rows for vCPUs */
	struct usage usage; /* of the same interval */
	struct columns columns;
	size_t sorted_by;
	bool reversed;
	bool unfolded; /* a VM that is new */
	char pattern[PATTERN_SIZE]; /* a part of the names to show */

	struct vm_list_line *lines;
	size_t nr_lines;
	size_t top, selected, height; /* lines; the caller sets the last */
	struct row_key selected_key; /* all zero: whatever is first */

	struct hashmap tracks;
	uint64_t updates;
};

/* Takes in the interval closed last. */
void vm_list_update(struct vm_list *list, const struct model *model,
		    const struct vm_filter *filter);
/* After a change of the order, the pattern or the height. */
void vm_list_arrange(struct vm_list *list);
void vm_list_move(struct vm_list *list, long lines);
void vm_list_toggle(struct vm_list *list);
void vm_list_free(struct vm_list *list);

/*
 * As the screen shows it: counts per second, and times as shares of a CPU.
 * A VM's time includes the host's for it.
 */
struct cell vm_list_cell(const struct vm_list *list, size_t column, const struct row *row);
/* The figure of each column, @age updates ago. */
float *history_at(const struct vm_list *list, struct row_history *track, size_t age);
/* The column whose past is drawn. */
size_t vm_list_history_column(const struct vm_list *list);

#endif /* PMCREAD_TUI_VM_LIST_H */
