// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/util.h"
#include "vm-filter.h"

#define MOST_LISTED 10

static void name_list_add(struct name_list *names, const char *item)
{
	if (names->n <= MOST_LISTED)
		append_item(&names->text, names->n < MOST_LISTED ? item : "...");
	names->n++;
}

void matches_add(struct vm_matches *matches, const struct vm_filter *filter, const struct vm *vm)
{
	char pid[16];

	name_list_add(&matches->all, vm->label.name);
	if (!matches->terms)
		matches->terms = xcalloc(filter->n, sizeof(bool));
	for (size_t i = 0; i < filter->n; i++)
		matches->terms[i] |= vm_filter_term_matches(&filter->terms[i], vm);
	if (vm->pid && vm_filter_test(filter, vm) == MATCH_UNDECIDED) {
		snprintf(pid, sizeof(pid), "pid:%u", vm->pid);
		name_list_add(&matches->undecided, pid);
	}
}

static struct name_list name_list_copy(struct name_list names)
{
	return (struct name_list){ names.n, names.n ? xstrdup(names.text) : NULL };
}

struct vm_matches matches_copy(const struct vm_matches *matches, const struct vm_filter *filter)
{
	struct vm_matches copy = { name_list_copy(matches->all), name_list_copy(matches->undecided),
				   xcalloc(filter->n, sizeof(bool)) };

	if (matches->terms)
		memcpy(copy.terms, matches->terms, filter->n * sizeof(bool));
	return copy;
}

void matches_free(struct vm_matches *matches)
{
	free(matches->all.text);
	free(matches->undecided.text);
	free(matches->terms);
}
