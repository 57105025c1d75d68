/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing CSV, field by field. What is NULL or not known is an empty field. */
#ifndef PMCREAD_UTIL_CSV_H
#define PMCREAD_UTIL_CSV_H

#include "text.h"

struct csv {
	FILE *out;
	const char *separator;
	bool in_row;
};

/* For text of our own, which is written as it is. */
void csv_put_word(struct csv *csv, const char *word);
/* For anyone's, which is quoted if need be, and is no formula to a spreadsheet. */
void csv_put_text(struct csv *csv, const char *text);
void csv_put_integer(struct csv *csv, bool known, uint64_t n);
void csv_put_decimal(struct csv *csv, bool known, double number, int places);
void csv_put_empty(struct csv *csv, unsigned int n);
void csv_end_row(struct csv *csv);

#endif /* PMCREAD_UTIL_CSV_H */
