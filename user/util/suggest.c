// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "suggest.h"
#include "util.h"

#define MAX_LENGTH 128
/* For a name that begins with all that was typed. */
#define PREFIX_DISTANCE 2

static int fold(char c)
{
	return isalnum((unsigned char)c) ? tolower((unsigned char)c) : '-';
}

/* Levenshtein's, whatever the letter case and the punctuation. */
static size_t distance(const char *a, size_t a_len, const char *b, size_t b_len)
{
	size_t row[MAX_LENGTH + 1];

	for (size_t j = 0; j <= b_len; j++)
		row[j] = j;
	for (size_t i = 0; i < a_len; i++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= b_len; j++) {
			size_t change = diagonal + (fold(a[i]) != fold(b[j - 1]));

			diagonal = row[j];
			row[j] = MIN(change, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[b_len];
}

void suggest_consider(struct suggestions *nearest, const char *name)
{
	size_t typed = strlen(nearest->typed), len = strlen(name), d;
	int at = NR_SUGGESTIONS;

	if (typed > MAX_LENGTH || len > MAX_LENGTH)
		return;
	d = distance(nearest->typed, typed, name, len);
	if (typed > 3 && len > typed && !distance(nearest->typed, typed, name, typed))
		d = MIN(d, PREFIX_DISTANCE);
	if (d > 1 + typed / 4)
		return;

	for (int i = NR_SUGGESTIONS; i--;) {
		const char *other = nearest->best[i].name;

		if (other && !strcasecmp(other, name))
			return;
		if (!other || d < nearest->best[i].distance)
			at = i;
	}
	if (at == NR_SUGGESTIONS)
		return;
	free(nearest->best[NR_SUGGESTIONS - 1].name);
	memmove(&nearest->best[at + 1], &nearest->best[at],
		(size_t)(NR_SUGGESTIONS - 1 - at) * sizeof(*nearest->best));
	nearest->best[at].name = xstrdup(name);
	nearest->best[at].distance = d;
}

char *suggest_finish(struct suggestions *nearest)
{
	char *names autofree = NULL;

	for (int i = 0; i < NR_SUGGESTIONS && nearest->best[i].name; i++) {
		append_item(&names, nearest->best[i].name);
		free(nearest->best[i].name);
	}
	return names ? xasprintf("did you mean %s? Else ", names) : xstrdup("");
}
