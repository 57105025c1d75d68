/* SPDX-License-Identifier: GPL-2.0-only */
/* The marks on values that are not exact, and the lines that explain them. */
#ifndef PMCREAD_PRINT_FOOTNOTES_H
#define PMCREAD_PRINT_FOOTNOTES_H

#include <stdio.h>

#include "count/report.h"
#include "stream/loss-stats.h"
#include "vm-columns.h"

#define MAX_NOTES 32

struct notes {
	char *lines[MAX_NOTES];
	size_t n;
	/* By state, what has its line already: thousands of cells may say the same. */
	struct {
		bool noted, estimate;
		const char *reason;
	} qualities[STATE_NOT_COUNTED + 1];
};

/* What stands before such a number. */
const char *quality_mark(struct quality quality);
/* In percent. An estimate never rounds to 100, nor a sample to 0. */
double quality_percent(struct quality quality, int places);

/* Each adds a line, unless there is such a one. */
void notes_add(struct notes *notes, char *line); /* takes it over; it may be NULL */
#define notes_printf(notes, ...) notes_add(notes, xasprintf(__VA_ARGS__))
void notes_add_quality(struct notes *notes, struct quality quality);
void notes_add_unsampled(struct notes *notes, const struct model *model);
/* Whom the live session keeps off the PMU, to be freed; or NULL. */
char *shutout_text(const struct model *model);
void notes_add_withheld(struct notes *notes, const struct event_list *events);
/* With @columns, only of the metrics among them. */
void notes_add_caveats(struct notes *notes, const struct report *report,
		       const struct columns *columns);
/* Its first line is the number of samples, and of those lost. */
void notes_add_losses(struct notes *notes, const struct loss_stats *stats);

void notes_print(FILE *out, const struct notes *notes);
void notes_free(struct notes *notes);
/* Prints them on standard error, and frees them. */
void notice_notes(struct notes *notes);

#endif /* PMCREAD_PRINT_FOOTNOTES_H */
