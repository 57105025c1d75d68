/* SPDX-License-Identifier: GPL-2.0-only */
/* The tables of report, diff and top, in each format. docs/profiles.md has them. */
#ifndef PMCREAD_PRINT_HIST_TABLE_H
#define PMCREAD_PRINT_HIST_TABLE_H

#include "footnotes.h"
#include "print.h"
#include "profile/hist.h"

/* The caller fills in the first part. */
struct printout {
	FILE *out;
	enum format format;
	uint64_t limit; /* of rows in each table, or 0 */
	const struct notes *notes; /* for JSON; the others have them elsewhere */
	const struct tally *tally;
	double time; /* of a live table, in seconds from the start; else 0 */

	bool has_header; /* CSV has only one */
};

/* For a table: its first line; to be freed. */
char *ranks_title(const struct ranking *ranking);
/* For a table: the line of column names, and then the rows. */
void ranks_print(struct printout *printout, const struct ranking *ranking);

/* Above a table on the printout, and for the other formats on standard error. */
void printout_note(const struct printout *printout, const char *line);
void printout_notes(const struct printout *printout);
/* With its title, if the printout is a table. */
void printout_put_ranking(struct printout *printout,
			  const struct ranking *ranking);

/* hist-warnings.c */
/* Its tally, and then its doubts. */
void notes_add_profile(struct notes *notes, const struct profile *profile,
		       bool names);
/* If it has no samples: what may have left them out. */
void notes_add_emptiness(struct notes *notes, const struct profile *profile);
/* How far to trust its shares; and with @names, why some are missing. */
void notes_add_doubts(struct notes *notes, const struct profile *profile,
		      bool names);

#endif /* PMCREAD_PRINT_HIST_TABLE_H */
