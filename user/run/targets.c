// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>

#include "stream/header.h"
#include "targets.h"
#include "util/procfs.h"
#include "util/util.h"

struct target {
	uint32_t id;
	bool whole; /* a process */
	uint64_t start_time;
};

static void watch(struct targets *targets, const struct id_list *list, bool whole)
{
	for (unsigned int i = 0; i < list->n; i++) {
		struct proc_thread thread;

		if (!proc_read_thread(list->ids[i], &thread))
			continue;
		targets->all = grow(targets->all, targets->n, sizeof(*targets->all));
		targets->all[targets->n++] =
			(struct target){ list->ids[i], whole, thread.start_time };
	}
}

void targets_watch(struct targets *targets, const struct options *options)
{
	*targets = (struct targets){ .watched = !options->command && has_targets(options) };
	if (!targets->watched)
		return;
	watch(targets, &options->pids, true);
	watch(targets, &options->tids, false);
}

bool targets_have_ended(struct targets *targets)
{
	for (; targets->n; targets->n--) {
		const struct target *last = &targets->all[targets->n - 1];

		if (proc_lives(last->id, last->start_time, last->whole))
			return false;
	}
	return targets->watched;
}

void targets_free(struct targets *targets)
{
	free(targets->all);
}

static char *describe_ids(const char *noun, const struct id_list *list)
{
	char *ids autofree = NULL, number[16];

	for (unsigned int i = 0; i < list->n; i++) {
		snprintf(number, sizeof(number), "%u", list->ids[i]);
		append_item(&ids, number);
	}
	return ids ? xasprintf("%s %s", noun, ids) : NULL;
}

/* So that header_title() can tell where the program's name ends. */
static void put_command(FILE *out, char **command)
{
	fputc('\'', out);
	for (const char *at = *command; *at; at++)
		fprintf(out, "%s%c", *at == ' ' || *at == '\\' ? "\\" : "", *at);
	while (*++command)
		fprintf(out, " %s", *command);
	fputc('\'', out);
}

char *options_describe(const struct options *options)
{
	char *pids autofree = describe_ids("process", &options->pids);
	char *tids autofree = describe_ids("thread", &options->tids), *text;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	if (counts_command(options))
		put_command(out, options->command);
	else if (pids || tids)
		fprintf(out, "%s%s%s", pids ?: "", pids && tids ? " and " : "", tids ?: "");
	else
		fputs("all tasks", out);
	if (options->filter.n)
		fputs(", with samples of only some VMs", out);
	if (options->cpus_given)
		fputs(ON_SOME_CPUS, out);
	fclose(out);
	return text;
}
