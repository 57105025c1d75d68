// SPDX-License-Identifier: GPL-2.0-only
/* A file's path, where preemption is off. */
#include <linux/fs_struct.h>
#include <linux/mount.h>
#include <linux/sched.h>

#include "module/core/compat.h"
#include "file-path.h"

#define DELETED " (deleted)"

/* Puts @name before @at, which is in @text. NULL if there is no room. */
static char *prepend(char *text, char *at, const char *name)
{
	size_t length = strnlen(name, NAME_MAX);

	if (!at || at - text < length)
		return NULL;
	return memcpy(at - length, name, length);
}

/*
 * d_path() may take a spinlock, which on PREEMPT_RT would sleep, and so does any
 * step from one mount to the next. This takes none, and so gets no further than
 * the task's root mount. A rename meanwhile can give a path that never was.
 */
static const char *walk_to_root(const struct path *path, char *text, size_t size)
{
	const struct dentry *dentry = path->dentry, *root;
	char *at = text + size - 1;

	if (!current->fs || path->mnt != READ_ONCE(current->fs->root.mnt))
		return NULL;
	root = READ_ONCE(current->fs->root.dentry);

	*at = '\0';
	if (d_unlinked(dentry))
		at = prepend(text, at, DELETED);
	for (; at && dentry != root; dentry = READ_ONCE(dentry->d_parent)) {
		if (IS_ROOT(dentry))
			return NULL;
		at = prepend(text, prepend(text, at, READ_ONCE(dentry->d_name.name)), "/");
	}
	return at;
}

/* As the current task sees it. Returns false if @text has only its last part. */
bool pmc_path_of(struct file *file, char *text, size_t size)
{
	const struct path *path = file_user_path(file);
	const char *whole;

	/* Dentries and their names are freed by RCU. */
	rcu_read_lock();
	whole = IS_ENABLED(CONFIG_PREEMPT_RT) ? walk_to_root(path, text, size) :
						d_path(path, text, size);
	if (IS_ERR_OR_NULL(whole))
		strscpy(text, READ_ONCE(path->dentry->d_name.name), NAME_MAX + 1);
	else
		memmove(text, whole, strlen(whole) + 1);
	rcu_read_unlock();
	return !IS_ERR_OR_NULL(whole);
}
