// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "label-file.h"

#define LARGEST_FILE (4 << 20)

static void free_rules(struct label_rules *rules)
{
	for (size_t i = 0; i < rules->vms.n; i++) {
		free(rules->labels[i].key);
		free(rules->labels[i].value);
	}
	free(rules->labels);
	vm_filter_free(&rules->vms);
}

static bool is_quoted(const char *text)
{
	size_t len = strlen(text);

	return len >= 2 && strchr("\"'", *text) && text[len - 1] == *text;
}

/* An editor may have made it a curly one: U+2018 to U+201F. */
static bool has_opening_quote(const char *text)
{
	return *text == '"' || *text == '\'' ||
	       (!strncmp(text, "\xe2\x80", 2) && (text[2] & 0xf8) == 0x98);
}

/* In place. */
static char *unquoted(char *text)
{
	size_t len = strlen(text);

	if (!is_quoted(text))
		return text;
	text[len - 1] = '\0';
	return memmove(text, text + 1, len - 1);
}

/* A VM's name may have spaces, so the key is the last word before the first "=". */
static char *parse_line(struct label_rules *rules, const char *line)
{
	const char *equals = strchr(line, '=');
	char *head autofree = trimmed(line, equals ? (size_t)(equals - line) : 0);
	char *key = head + strlen(head), *vm autofree = NULL, *value autofree = NULL, *error;

	while (key > head && !strchr(WHITE_SPACE, key[-1]))
		key--;
	if (!equals || key == head)
		return xstrdup("write a VM and one label, as in: web project=shop");
	if (!label_key_is_valid(key))
		return xasprintf(
			"'%.70s' cannot be a label's key; use up to %d letters, digits and _, begin with a letter, and avoid vm, uuid, incarnation, id, cgroup, job and instance",
			key, LONGEST_LABEL_KEY);
	value = trimmed(equals + 1, strlen(equals + 1));
	if (!is_quoted(value) && strpbrk(value + strcspn(value, WHITE_SPACE), "=#"))
		return xstrdup(
			"give each label and each comment a line of its own, or put the value in quotes");
	if (!is_quoted(value) && has_opening_quote(value))
		return xstrdup("put the same straight quote at both ends of the value");
	if (strlen(unquoted(value)) > LONGEST_LABEL_VALUE)
		return xasprintf("the value has over %d bytes; shorten it", LONGEST_LABEL_VALUE);
	vm = unquoted(trimmed(head, (size_t)(key - head)));
	error = vm_filter_add(&rules->vms, vm);
	if (error)
		return error;
	rules->labels = grow(rules->labels, rules->vms.n - 1, sizeof(*rules->labels));
	rules->labels[rules->vms.n - 1] = (struct vm_label){ xstrdup(key), xstrdup(value) };
	return NULL;
}

static char *parse_rules(struct label_rules *rules, const char *path)
{
	size_t len, number = 0;
	char *text autofree = read_text_file(path, &len), *rest = text;

	if (!text)
		return xasprintf("cannot read %s: %s", path, strerror(errno));
	if (strlen(text) != len)
		return xasprintf("%s is not plain text; save it as UTF-8", path);
	while (rest) {
		size_t end = strcspn(rest, "\r\n");
		char *line autofree = trimmed(rest, end);
		char *error autofree = *line && *line != '#' ? parse_line(rules, line) : NULL;

		number++;
		if (error)
			return xasprintf("%s:%zu: %s", path, number, error);
		rest = rest[end] ? rest + end + 1 + !strncmp(rest + end, "\r\n", 2) : NULL;
	}
	return NULL;
}

static bool is_same(const struct stat *a, const struct stat *b)
{
	return a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       ns_of_timespec(a->st_ctim) == ns_of_timespec(b->st_ctim);
}

char *label_file_refresh(struct label_file *file, bool even_if_unchanged, bool *changed)
{
	const char *path = file->path ?: USUAL_LABEL_FILE;
	struct label_rules rules = { 0 };
	struct stat now = { 0 };
	int failure = stat(path, &now) ? errno : 0;
	char *error = NULL;

	*changed = false;
	if (!even_if_unchanged && is_same(&now, &file->seen))
		return NULL;
	file->seen = now;
	if (failure && (file->path || failure != ENOENT))
		error = xasprintf("cannot read %s: %s; name a file of labels with --labels", path,
				  strerror(failure));
	else if (!failure && (!S_ISREG(now.st_mode) || now.st_size > LARGEST_FILE))
		error = xasprintf("%s cannot hold labels; name a plain file of up to %dM", path,
				  LARGEST_FILE >> 20);
	else if (!failure)
		error = parse_rules(&rules, path);
	*changed = !error;
	free_rules(error ? &rules : &file->rules);
	if (!error)
		file->rules = rules;
	return error;
}

/* A later line overrides an earlier one. */
void label_file_apply(const struct label_file *file, const struct vm *vm, uint64_t time,
		      struct sink sink)
{
	const struct label_rules *rules = &file->rules;
	struct vm_labels labels = { 0 };

	for (size_t i = 0; i < rules->vms.n; i++)
		if (vm_filter_term_matches(&rules->vms.terms[i], vm))
			vm_labels_set(&labels, rules->labels[i].key, rules->labels[i].value);
	if (!vm_labels_equal(&labels, &vm->labels))
		vm_labels_send(&labels, vm->id, time, sink);
	vm_labels_free(&labels);
}

void label_file_free(struct label_file *file)
{
	free_rules(&file->rules);
}
