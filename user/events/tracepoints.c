// SPDX-License-Identifier: GPL-2.0-only
/* Tracepoints, and the probes of perf probe, by the names that tracefs has for them. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "catalog.h"
#include "util/suggest.h"
#include "util/text.h"

#define TRACEFS "/sys/kernel/tracing"
#define EVENTS TRACEFS "/events/"

static size_t system_length(const char *text)
{
	size_t len = strcspn(text, ":/.");

	return text[len] == ':' && !strchr(text, '/') ? len : 0;
}

bool tracepoint_has_system(const char *text)
{
	size_t len = system_length(text);
	char *path autofree = xasprintf(EVENTS "%.*s", (int)len, text);

	return len && !access(path, F_OK);
}

char *tracefs_problem(void)
{
	if (!access(EVENTS, R_OK | X_OK))
		return NULL;
	if (errno == ENOENT)
		return xstrdup("tracepoints need tracefs; run: mount -t tracefs tracefs " TRACEFS);
	return xasprintf("the names of tracepoints are in " TRACEFS ": %s; run as root",
			 strerror(errno));
}

/* Only those with an id can be attached to. */
void tracepoints_walk(const char *pattern, tracepoint_fn *fn, void *data)
{
	size_t len = system_length(pattern);
	char *paths autofree = xasprintf(EVENTS "%.*s/%s/id", (int)len, pattern, pattern + len + 1);
	glob_t found;

	if (!len || glob(paths, 0, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char *name = found.gl_pathv[i] + strlen(EVENTS);
		struct encoding encoding = { .type = PMC_EVENT_TRACEPOINT };
		char *id autofree = read_proc_file(AT_FDCWD, found.gl_pathv[i]);

		if (!id)
			continue;
		encoding.config = strtoull(id, NULL, 10);
		*strrchr(name, '/') = '\0';
		*strchr(name, '/') = ':';
		fn(name, &encoding, data);
	}
	globfree(&found);
}

static void take(const char *name, const struct encoding *encoding, void *to)
{
	*(struct encoding *)to = *encoding;
}

static void consider(const char *name, const struct encoding *encoding, void *nearest)
{
	suggest_consider(nearest, name);
}

char *tracepoint_encode(const char *name, struct encoding *encoding)
{
	char *all autofree = xasprintf("%.*s:*", (int)system_length(name), name);
	struct suggestions nearest = { .typed = name };
	char *advice autofree = NULL;

	*encoding = (struct encoding){ 0 };
	tracepoints_walk(name, take, encoding);
	if (encoding->type == PMC_EVENT_TRACEPOINT)
		return NULL;
	tracepoints_walk(all, consider, &nearest);
	advice = suggest_finish(&nearest);
	return xasprintf("unknown tracepoint '%s'; %ssee pmcread list '%s'", name, advice, all);
}
