/* SPDX-License-Identifier: GPL-2.0-only */
/* Follows the path of an output, but through no link of another user's. */
#ifndef PMCREAD_OUTPUT_SAFE_PATH_H
#define PMCREAD_OUTPUT_SAFE_PATH_H

#include <stdbool.h>
#include <sys/stat.h>

/* Where a path ends. The directory is held, so nobody can change where it leads. */
struct safe_path {
	int dir;
	bool owns_dir;
	char *name;
	struct stat found; /* st_mode is 0 if there is nothing of that name */
	bool through_proc; /* the name is a link such as /proc/self/fd/1 to what was found */
};

/* These return NULL, or the cause of a refusal, which the caller frees. */

/* @dir is as for openat(), and must last. Without @follow, the last name may be a link. */
char *safe_path_resolve(struct safe_path *resolved, int dir, const char *path, bool follow);
/* Whether another user may have put there what was found. */
char *safe_path_check(const struct safe_path *resolved);

/* A regular file under a name of its own, or nothing yet. */
static inline bool safe_path_is_plain(const struct safe_path *resolved)
{
	return !resolved->found.st_mode ||
	       (S_ISREG(resolved->found.st_mode) && !resolved->through_proc);
}

void safe_path_free(struct safe_path *resolved);

#endif /* PMCREAD_OUTPUT_SAFE_PATH_H */
