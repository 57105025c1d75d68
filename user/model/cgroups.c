// SPDX-License-Identifier: GPL-2.0-only
/* A cgroup's id is the inode number of its directory. */
#include <fts.h>
#include <inttypes.h>
#include <mntent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "subjects.h"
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

static size_t count_unnamed(const struct subjects *subjects)
{
	size_t n = 0;

	for (size_t i = 0; i < subjects->n; i++)
		n += !subjects->all[i]->name;
	return n;
}

static void walk(struct subjects *subjects, const char *mount, size_t unnamed)
{
	char *roots[] = { xstrdup(mount), NULL };
	FTS *tree = fts_open(roots,
			     FTS_PHYSICAL | FTS_XDEV | FTS_NOCHDIR | FTS_NOSTAT,
			     NULL);
	const FTSENT *entry;

	while (tree && unnamed && (entry = fts_read(tree))) {
		const char *path = entry->fts_path + strlen(mount);
		struct subject *subject = NULL;

		if (entry->fts_info == FTS_D)
			subject = subjects_find(
				subjects,
				(struct subject_key){ entry->fts_ino, 0 });
		if (subject && !subject->name) {
			subject->name = xstrdup(*path ? path : "/");
			unnamed--;
		}
	}
	if (tree)
		fts_close(tree);
	free(roots[0]);
}

/* One that is not found has been removed, or is outside our cgroup namespace. */
void cgroups_name(struct subjects *subjects, const char *mount)
{
	size_t unnamed = count_unnamed(subjects);

	if (unnamed && mount)
		walk(subjects, mount, unnamed);
	for (size_t i = 0; i < subjects->n; i++)
		if (!subjects->all[i]->name)
			subjects->all[i]->name = xasprintf(
				"cgroup-%" PRIu64, subjects->all[i]->key.id);
}
