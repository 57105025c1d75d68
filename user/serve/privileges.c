// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <grp.h>
#include <linux/capability.h>
#include <mntent.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "privileges.h"
#include "util/util.h"

/* Also where there is no /etc/passwd, as in a small container. */
#define NOBODY 65534

static const struct passwd *user_named(char *name)
{
	const struct passwd *entry = getpwnam(name);

	for (char *letter = name; !entry && *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	return entry ? entry : getpwnam(name);
}

char *identity_find(struct identity *identity, const char *user)
{
	const struct passwd *entry;
	uint64_t uid;
	char *name;

	*identity = (struct identity){ NOBODY, NOBODY, user };
	if (!user)
		return NULL;
	if (parse_number(user, 0, UINT32_MAX - 1, &uid)) {
		identity->uid = (uid_t)uid;
		entry = getpwuid(identity->uid);
		identity->gid = entry ? entry->pw_gid : NOBODY;
		return NULL;
	}
	name = trimmed(user, strlen(user));
	entry = user_named(name);
	free(name);
	if (!entry)
		return xasprintf(
			"there is no user '%s'; give --user a name from getent passwd, or a number",
			user);
	identity->uid = entry->pw_uid;
	identity->gid = entry->pw_gid;
	return NULL;
}

/* With hidepid, /proc shows others' processes to one group, which is 0 unless named. */
static bool proc_needs_group(gid_t *gid)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;
	bool hidden = false;

	while (mounts && (mount = getmntent(mounts))) {
		const char *option = hasmntopt(mount, "gid");

		if (strcmp(mount->mnt_dir, "/proc") != 0)
			continue;
		hidden = hasmntopt(mount, "hidepid");
		*gid = option ? (gid_t)strtoul(option + strlen("gid="), NULL,
					       10) :
				0;
	}
	if (mounts)
		endmntent(mounts);
	return hidden;
}

static bool become(const struct identity *identity)
{
	gid_t group = 0, gid = identity->gid;
	size_t nr_groups = proc_needs_group(&group);
	uid_t uid = identity->uid;

	return !setgroups(nr_groups, &group) && !setresgid(gid, gid, gid) &&
	       !setresuid(uid, uid, uid);
}

/* The ambient set goes with these. One call is not worth libcap. */
static bool clear_capabilities(void)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3,
						   0 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };

	return !syscall(SYS_capset, &header, none);
}

/*
 * Root in a container may lack CAP_SETUID and CAP_SETPCAP. It then stays root, with no
 * capability and, by no_new_privs, no way to get one back.
 */
char *privileges_drop(const struct identity *identity)
{
	for (unsigned long cap = 0; !prctl(PR_CAPBSET_DROP, cap, 0, 0, 0);)
		cap++;
	if ((!geteuid() || identity->demanded) && !become(identity) &&
	    identity->demanded && geteuid() != identity->uid)
		return xasprintf(
			"cannot become user %u: %s; start as root, or drop --user",
			identity->uid, strerror(errno));
	if (clear_capabilities() && !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		return NULL;
	return xasprintf(
		"cannot drop privileges: %s; allow capset and prctl in the sandbox",
		strerror(errno));
}
