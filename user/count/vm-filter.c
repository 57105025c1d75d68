// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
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

static const char *parse_label(struct vm_filter_term *term, const char *label)
{
	size_t len = strcspn(label, "=");

	term->kind = TERM_LABEL;
	term->key = trimmed(label, len);
	term->value = trimmed(label + len + !!label[len], strlen(label + len + !!label[len]));
	return label[len] && label_key_is_valid(term->key) ? NULL :
							     "a label, as in label:project=shop";
}

/* Returns NULL, or what it should have been. */
static const char *parse_term(struct vm_filter_term *term)
{
	char *pid autofree = value_after(term->text, "pid:");
	char *uuid autofree = value_after(term->text, "uuid:");
	char *label autofree = value_after(term->text, "label:");
	uint64_t number;

	if (label)
		return parse_label(term, label);
	if (pid) {
		term->kind = TERM_PID;
		if (!parse_number(pid, 1, INT32_MAX, &number))
			return "a process id, as in pid:4211";
		term->pid = (uint32_t)number;
		return NULL;
	}
	if (uuid) {
		term->kind = TERM_UUID;
		return uuid_parse(term->uuid, uuid) ? NULL :
						      "a UUID of 8-4-4-4-12 hexadecimal digits";
	}
	term->value = value_after(term->text, "id:");
	if (term->value) {
		term->kind = TERM_ID;
		return *term->value ? NULL : "a manager's id for a VM, as in id:116";
	}
	uuid_parse(term->uuid, term->text);
	return *term->text ? NULL : "the name of a VM";
}

static void free_term(struct vm_filter_term *term)
{
	free(term->text);
	free(term->key);
	free(term->value);
}

char *vm_filter_add(struct vm_filter *filter, const char *text)
{
	struct vm_filter_term term = { .text = name_cut(trimmed(text, strlen(text)),
							LONGEST_VM_NAME) };
	const char *expected = parse_term(&term);

	if (expected) {
		free_term(&term);
		return xasprintf("'%s' is not %s", text, expected);
	}
	filter->terms = grow(filter->terms, filter->n, sizeof(*filter->terms));
	filter->terms[filter->n++] = term;
	return NULL;
}

/* A name may itself have the characters of a glob. */
static bool text_matches(const char *pattern, const char *text)
{
	size_t len = strlen(pattern);

	if (!text)
		return false;
	text += strspn(text, WHITE_SPACE);
	if (!strncasecmp(pattern, text, len) && !text[len + strspn(text + len, WHITE_SPACE)])
		return true;
	return strpbrk(pattern, "*?[") && !fnmatch(pattern, text, FNM_CASEFOLD);
}

bool vm_filter_term_matches(const struct vm_filter_term *term, const struct vm *vm)
{
	if (*term->uuid && !strcmp(term->uuid, vm->label.uuid))
		return true;
	switch (term->kind) {
	case TERM_NAME:
		return text_matches(term->text, vm->label.name);
	case TERM_PID:
		return term->pid == vm->pid;
	case TERM_ID:
		return !strcmp(term->value, vm->label.id);
	case TERM_LABEL:
		return text_matches(term->value, vm_labels_get(&vm->labels, term->key));
	default:
		return false;
	}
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
		if (filter->terms[i].kind != TERM_PID)
			return MATCH_UNDECIDED;
	return MATCH_NO;
}

void vm_filter_free(struct vm_filter *filter)
{
	while (filter->n)
		free_term(&filter->terms[--filter->n]);
	free(filter->terms);
	filter->terms = NULL;
}
