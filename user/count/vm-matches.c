// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/util.h"
#include "vm-filter.h"

#define MOST_LISTED 10

static void add_to_roll(struct roll *roll, const char *item)
{
	if (roll->n <= MOST_LISTED)
		append_item(&roll->text, roll->n < MOST_LISTED ? item : "...");
	roll->n++;
}

void matches_add(struct matches *matches, const struct filter *filter,
		 const struct vm *vm)
{
	char pid[16];

	add_to_roll(&matches->all, vm->label.name);
	if (!matches->terms)
		matches->terms = xcalloc(filter->n, sizeof(bool));
	for (size_t i = 0; i < filter->n; i++)
		matches->terms[i] |= filter_term_matches(&filter->terms[i], vm);
	if (vm->pid && filter_judge(filter, vm) == MATCH_UNDECIDED) {
		snprintf(pid, sizeof(pid), "pid:%u", vm->pid);
		add_to_roll(&matches->undecided, pid);
	}
}

static struct roll copy_roll(struct roll roll)
{
	return (struct roll){ roll.n, roll.n ? xstrdup(roll.text) : NULL };
}

struct matches matches_copy(const struct matches *matches,
			    const struct filter *filter)
{
	struct matches copy = { copy_roll(matches->all),
				copy_roll(matches->undecided),
				xcalloc(filter->n, sizeof(bool)) };

	if (matches->terms)
		memcpy(copy.terms, matches->terms, filter->n * sizeof(bool));
	return copy;
}

void matches_free(struct matches *matches)
{
	free(matches->all.text);
	free(matches->undecided.text);
	free(matches->terms);
}
