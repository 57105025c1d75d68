// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/audit.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <mntent.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "privileges.h"
#include "util.h"

/* Also where there is no /etc/passwd, as in a small container. */
#define NOBODY 65534

static const struct passwd *user_named(char *name)
{
	const struct passwd *entry = getpwnam(name);

	for (char *letter = name; !entry && *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	return entry ?: getpwnam(name);
}

char *credentials_find(struct credentials *identity, const char *user)
{
	const struct passwd *entry;
	uint64_t uid;
	char *name;

	*identity = (struct credentials){ NOBODY, NOBODY, user };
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
		*gid = option ? (gid_t)strtoul(option + strlen("gid="), NULL, 10) : 0;
	}
	if (mounts)
		endmntent(mounts);
	return hidden;
}

static bool become(const struct credentials *identity, bool reads_proc)
{
	gid_t group = 0, gid = identity->gid;
	size_t nr_groups = reads_proc && proc_needs_group(&group);
	uid_t uid = identity->uid;

	return !setgroups(nr_groups, &group) && !setresgid(gid, gid, gid) &&
	       !setresuid(uid, uid, uid);
}

/* The ambient set goes with these. One call is not worth libcap. */
static bool clear_capabilities(void)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };

	return !syscall(SYS_capset, &header, none);
}

/*
 * Root in a container may lack CAP_SETUID and CAP_SETPCAP. It then stays root, with no
 * capability and, by no_new_privs, no way to get one back.
 */
static char *drop(const struct credentials *identity, bool reads_proc)
{
	for (unsigned long cap = 0; !prctl(PR_CAPBSET_DROP, cap, 0, 0, 0);)
		cap++;
	if ((!geteuid() || identity->demanded) && !become(identity, reads_proc) &&
	    identity->demanded && geteuid() != identity->uid)
		return xasprintf("cannot become user %u: %s; start as root, or drop --user",
				 identity->uid, strerror(errno));
	if (clear_capabilities() && !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		return NULL;
	return xasprintf("cannot drop privileges: %s; allow capset and prctl in the sandbox",
			 strerror(errno));
}

char *privileges_drop(const struct credentials *identity)
{
	return drop(identity, true);
}

#if defined(__x86_64__)
#define OUR_ARCH AUDIT_ARCH_X86_64
#elif defined(__powerpc64__)
#define OUR_ARCH AUDIT_ARCH_PPC64LE
#endif

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define PERMIT BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define REFUSE BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM)
#define UNLESS(test, value) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 1, 0)
#define CALL(name) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1), PERMIT

/* libdw opens the file that dwz has moved shared parts to. Not every kernel has seccomp. */
static void filter_calls(void)
{
#ifdef OUR_ARCH
	/* clang-format off */
	struct sock_filter code[] = {
		LOAD(arch), UNLESS(BPF_JEQ, OUR_ARCH), REFUSE,
		LOAD(nr),
		CALL(recvmsg), CALL(sendmsg), CALL(poll), CALL(ppoll),
		CALL(read), CALL(pread64), CALL(lseek), CALL(dup), CALL(close),
		CALL(fstat), CALL(newfstatat), CALL(readlink),
		CALL(brk), CALL(mmap), CALL(mremap), CALL(munmap),
		CALL(mprotect), CALL(madvise), CALL(sysinfo), CALL(futex),
		CALL(clock_gettime), CALL(restart_syscall), CALL(exit_group),
		UNLESS(BPF_JEQ, SYS_openat), REFUSE,
		LOAD(args[2]),
		UNLESS(BPF_JSET, O_ACCMODE | O_CREAT | O_TRUNC), PERMIT,
		REFUSE,
	};
	/* clang-format on */

	prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ ARRAY_SIZE(code), code });
#endif
}

/* If the host runs out first, this is the process to kill, and no VM. */
static void limit_memory(uint64_t more)
{
	int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
	char *pages autofree = read_proc_file(AT_FDCWD, "/proc/self/statm");
	uint64_t size = pages ? strtoull(pages, NULL, 10) * (uint64_t)getpagesize() : 0;
	struct rlimit limit;

	getrlimit(RLIMIT_AS, &limit);
	limit.rlim_cur = limit.rlim_max = MIN(limit.rlim_cur, size + more);
	setrlimit(RLIMIT_AS, &limit);
	if (score < 0)
		return;
	dprintf(score, "1000");
	close(score);
}

/* A change of user resets what prctl() sets here. */
bool privileges_confine(uint64_t memory)
{
	char *error;

	limit_memory(memory);
	error = drop(&(struct credentials){ NOBODY, NOBODY, false }, false);
	if (error) {
		free(error);
		return false;
	}
	prctl(PR_SET_DUMPABLE, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	filter_calls();
	return true;
}
