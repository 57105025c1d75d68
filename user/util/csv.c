// SPDX-License-Identifier: GPL-2.0-only
#include "csv.h"

static void begin_field(struct csv *csv)
{
	for (const char *at = csv->separator; csv->in_row && *at; at++)
		fputc_unlocked(*at, csv->out);
	csv->in_row = true;
}

void csv_put_word(struct csv *csv, const char *word)
{
	begin_field(csv);
	if (word)
		fputs_unlocked(word, csv->out);
}

void csv_put_text(struct csv *csv, const char *text)
{
	begin_field(csv);
	if (text && *text)
		put_csv_text(csv->out, text, csv->separator);
}

void csv_put_integer(struct csv *csv, bool known, uint64_t n)
{
	begin_field(csv);
	if (known)
		put_whole(csv->out, n);
}

void csv_put_decimal(struct csv *csv, bool known, double number, int places)
{
	begin_field(csv);
	if (known)
		put_decimal(csv->out, number, places);
}

void csv_put_empty(struct csv *csv, unsigned int n)
{
	while (n--)
		begin_field(csv);
}

void csv_end_row(struct csv *csv)
{
	fputc_unlocked('\n', csv->out);
	csv->in_row = false;
}
