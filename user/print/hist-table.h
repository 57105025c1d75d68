/* SPDX-License-Identifier: GPL-2.0-only */
/* The tables of report, diff and top, in each format. docs/reference/output.md has them. */
#ifndef PMCREAD_PRINT_HIST_TABLE_H
#define PMCREAD_PRINT_HIST_TABLE_H

#include "footnotes.h"
#include "print.h"
#include "profile/annotation.h"
#include "profile/hist.h"
#include "profile/latency.h"

/* The caller fills in the first part. */
struct hist_printer {
	FILE *out;
	enum format format;
	uint64_t limit; /* of rows in each table, or 0 */
	double least_share; /* of a row that is shown */
	const struct notes *notes; /* for JSON; the others have them elsewhere */
	const struct loss_stats *stats;
	double time; /* of a live table, in seconds from the start; else 0 */

	bool has_header; /* CSV has only one */
};

/* For a table: its first line; to be freed. */
char *hist_table_title(const struct hist *hist);
/* For a table: the line of column names, and then the rows. */
void hist_table_print(struct hist_printer *printer, const struct hist *hist);

/* Above a table on the printer, and for the other formats on standard error. */
void hist_printer_note(const struct hist_printer *printer, const char *line);
void hist_printer_notes(const struct hist_printer *printer);
/* With its title, if the printer is a table. */
void hist_printer_put(struct hist_printer *printer, const struct hist *hist);

/* For a table, and for JSON. */
void hist_printer_title(const struct hist_printer *printer, const struct hist *hist);
void hist_printer_summary(const struct hist_printer *printer, const struct hist *hist);

/* call-graph.c: the tree of stacks in place of the rows. Returns its number of nodes. */
size_t call_graph_print(struct hist_printer *printer, const struct hist *hist, unsigned int event);

/* annotation.c: @hist needs no rows. */
void annotation_print(struct hist_printer *printer, const struct hist *hist,
		      const struct annotation *annotation);

/* latency-table.c */
void latency_print(struct hist_printer *printer, const struct latency *latency);

/* hist-warnings.c */
/* Its losses, and then its doubts. */
void notes_add_profile(struct notes *notes, const struct profile *profile, bool names);
/* If it has no samples: what may have left them out. */
void notes_add_emptiness(struct notes *notes, const struct profile *profile);
/* How far to trust its shares; and with @names, why some are missing. */
void notes_add_doubts(struct notes *notes, const struct profile *profile, bool names);

#endif /* PMCREAD_PRINT_HIST_TABLE_H */
