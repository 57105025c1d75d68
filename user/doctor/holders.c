// SPDX-License-Identifier: GPL-2.0-only
/* Names those who have the PMU. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "doctor.h"
#include "events/events.h"
#include "util/util.h"

#define PERF_EVENT_LINK "anon_inode:[perf_event]"
#define MAX_USERS_NAMED 5

static bool is_perf_event(const char *path)
{
	char link[sizeof(PERF_EVENT_LINK) + 1] = "";

	return readlink(path, link, sizeof(link) - 1) > 0 && !strcmp(link, PERF_EVENT_LINK);
}

static void add_user(char **users, long pid)
{
	char *path autofree = xasprintf("/proc/%ld/comm", pid);
	char *comm autofree = read_setting(path);
	char *user autofree = xasprintf("%s (pid %ld)", comm ?: "a process", pid);

	append_item(users, user);
}

/* A descriptor does not show whether its event is a hardware one. */
static char *name_perf_users(void)
{
	unsigned int named = 0;
	char *users = NULL;
	glob_t found = { 0 };
	long last = 0;

	glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc && named < MAX_USERS_NAMED; i++) {
		long pid = strtol(found.gl_pathv[i] + strlen("/proc/"), NULL, 10);

		if (pid == last || !is_perf_event(found.gl_pathv[i]))
			continue;
		add_user(&users, pid);
		last = pid;
		named++;
	}
	globfree(&found);
	return users;
}

char *with_perf_users(const char *message)
{
	int cause = (int)strcspn(message, ";");
	char *users autofree = NULL;

	if (strstr(message, "through perf") || strstr(message, "perf is using"))
		users = name_perf_users();
	if (!users)
		return xstrdup(message);
	return xasprintf("%.*s, and perf events are open in %s%s", cause, message, users,
			 message + cause);
}

static bool shuts_out(const struct pmc_session_info *info)
{
	return info->marker_flags && info->pmu_mode == PMC_PMU_DIRECT;
}

static void add_session(char **text, const struct pmc_session_info *info)
{
	char *item autofree =
		info->marker_flags ?
			xasprintf("%s (pid %u) in %s mode%s", info->comm, info->pid,
				  pmu_mode_name(info->marker_flags),
				  shuts_out(info) ? " by request" : "") :
			xasprintf("%s (pid %u) with no counters", info->comm, info->pid);

	append_item(text, item);
}

char *name_sessions(bool *shut_out)
{
	struct pmc_session *session = must(pmc_session_new());
	struct pmc_session_info all[PMC_MAX_SESSIONS];
	struct pmc_caps caps;
	unsigned int n = 0;
	char *text = NULL;

	if (!pmc_open(session, &caps))
		pmc_get_sessions(session, all, &n);
	pmc_session_free(session);

	*shut_out = false;
	for (unsigned int i = 0; i < n; i++) {
		add_session(&text, &all[i]);
		*shut_out |= shuts_out(&all[i]);
	}
	return text;
}
