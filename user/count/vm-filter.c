// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "util/util.h"
#include "vm-filter.h"

static char *value_after(const char *text, const char *prefix)
{
	size_t len = strlen(prefix);

	if (strncasecmp(text, prefix, len) != 0)
		return NULL;
	return trimmed(text + len, strlen(text + len));
}

static const char *parse_term(struct vm_filter_term *term)
{
	char *pid autofree = value_after(term->text, "pid:");
	char *uuid autofree = value_after(term->text, "uuid:");
	const char *expected = *term->text ? NULL : "the name of a VM";
	uint64_t number;

	if (pid && parse_number(pid, 1, INT32_MAX, &number))
		term->pid = (uint32_t)number;
	else if (pid)
		expected = "a process id, as in pid:4211";
	if (uuid && !uuid_parse(term->uuid, uuid))
		expected = "a UUID of 8-4-4-4-12 hexadecimal digits";
	return expected;
}

char *vm_filter_add(struct vm_filter *filter, const char *text)
{
	struct vm_filter_term term = { .text = name_cut(trimmed(text, strlen(text)),
							LONGEST_VM_NAME) };
	const char *expected = parse_term(&term);

	if (expected) {
		free(term.text);
		return xasprintf("'%s' is not %s", text, expected);
	}
	filter->terms = xreallocarray(filter->terms, filter->n + 1, sizeof(*filter->terms));
	filter->terms[filter->n++] = term;
	return NULL;
}

bool vm_filter_term_matches(const struct vm_filter_term *term, const struct vm *vm)
{
	char *name autofree = NULL;

	if (term->pid)
		return term->pid == vm->pid;
	if (*term->uuid)
		return !strcmp(term->uuid, vm->label.uuid);

	name = trimmed(vm->label.name, strlen(vm->label.name));
	return !strcasecmp(term->text, name);
}

bool vm_filter_matches(const struct vm_filter *filter, const struct vm *vm)
{
	for (size_t i = 0; i < filter->n; i++)
		if (vm_filter_term_matches(&filter->terms[i], vm))
			return true;
	return !filter->n;
}

enum match vm_filter_test(const struct vm_filter *filter, const struct vm *vm)
{
	if (vm_filter_matches(filter, vm))
		return MATCH_YES;
	for (size_t i = 0; !vm->named && i < filter->n; i++)
		if (!filter->terms[i].pid)
			return MATCH_UNDECIDED;
	return MATCH_NO;
}

void vm_filter_free(struct vm_filter *filter)
{
	while (filter->n)
		free(filter->terms[--filter->n].text);
	free(filter->terms);
	filter->terms = NULL;
}
