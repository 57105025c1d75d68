// SPDX-License-Identifier: GPL-2.0-only
/* A cgroup's id is the inode number of its directory. */
#include <fcntl.h>
#include <fts.h>
#include <glob.h>
#include <inttypes.h>
#include <mntent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "aggr-table.h"
#include "util/util.h"

char *cgroups_mount(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;
	char *path = NULL;

	while (mounts && !path && (mount = getmntent(mounts)))
		if (!strcmp(mount->mnt_type, "cgroup2"))
			path = xstrdup(mount->mnt_dir);
	if (mounts)
		endmntent(mounts);
	return path;
}

/* The unified hierarchy has the number 0. */
bool cgroups_have_v1(const char *memberships)
{
	for (const char *line = memberships; *line; line += strcspn(line, "\n"), line += !!*line)
		if (*line != '0')
			return true;
	return false;
}

/* Only the true root lacks this file. In a cgroup namespace, the mount has it too. */
bool cgroups_are_populated(const char *mount)
{
	char *pattern autofree = xasprintf("%s/{,*/}cgroup.events", mount);
	bool populated = false;
	glob_t found = { 0 };

	glob(pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &found);
	for (size_t i = 0; !populated && i < found.gl_pathc; i++) {
		char *events autofree = read_file(AT_FDCWD, found.gl_pathv[i], NULL);

		populated = events && strstr(events, "populated 1");
	}
	globfree(&found);
	return populated;
}

bool cgroup_exists(const struct aggr *aggr, const void *mount)
{
	char *path autofree = mount ? joined(mount, aggr->name, "") : NULL;
	struct stat dir;

	return path && !stat(path, &dir) && dir.st_ino == aggr->key.id;
}

static size_t count_unnamed(const struct aggr_table *aggrs)
{
	size_t n = 0;

	for (size_t i = 0; i < aggrs->closed.n; i++)
		n += !aggrs->closed.of[i]->name;
	return n;
}

static void walk(struct aggr_table *aggrs, const char *mount, size_t unnamed)
{
	char *roots[] = { xstrdup(mount), NULL };
	FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_XDEV | FTS_NOCHDIR | FTS_NOSTAT, NULL);
	const FTSENT *entry;

	while (tree && unnamed && (entry = fts_read(tree))) {
		const char *path = entry->fts_path + strlen(mount);
		struct aggr *aggr = NULL;

		if (entry->fts_info == FTS_D)
			aggr = aggr_table_find(aggrs, (struct aggr_key){ entry->fts_ino, 0 });
		if (aggr && aggr->last_interval && !aggr->name) {
			aggr->name = xstrdup(*path ? path : "/");
			unnamed--;
		}
	}
	if (tree)
		fts_close(tree);
	free(roots[0]);
}

/* One that is not found has been removed, or is outside our cgroup namespace. */
void cgroups_name(struct aggr_table *aggrs, const char *mount)
{
	size_t unnamed = count_unnamed(aggrs);

	if (unnamed && mount)
		walk(aggrs, mount, unnamed);
	for (size_t i = 0; i < aggrs->closed.n; i++) {
		struct aggr *aggr = aggrs->closed.of[i];

		if (!aggr->name)
			aggr->name = xasprintf("cgroup-%" PRIu64, aggr->key.id);
	}
}
