// SPDX-License-Identifier: GPL-2.0-only
/* Who can open the device, and that nobody else gets at a session. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "abi.h"

#define DEVICE "/dev/" PMC_DEVICE_NAME
#define NOBODY 65534

static const struct user {
	const char *name;
	uint64_t capabilities;
	bool own_namespace, admitted;
} users[] = {
	{ "nobody", 0, false, false },
	{ "CAP_NET_ADMIN", 1ULL << CAP_NET_ADMIN, false, false },
	{ "root of a user namespace", 0, true, false },
	{ "CAP_PERFMON", 1ULL << CAP_PERFMON, false, true },
	{ "CAP_SYS_ADMIN", 1ULL << CAP_SYS_ADMIN, false, true },
};

static void become(const struct user *user)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	const __u32 low = (__u32)user->capabilities, high = user->capabilities >> 32;
	struct __user_cap_data_struct data[] = { { low, low, 0 }, { high, high, 0 } };

	if (prctl(PR_SET_KEEPCAPS, 1) || setgid(NOBODY) || setuid(NOBODY) ||
	    syscall(SYS_capset, &header, data) || (user->own_namespace && unshare(CLONE_NEWUSER)))
		err(1, "cannot become %s", user->name);
}

static void check(const struct user *user, const char *what, long long actual, long long expected)
{
	char text[100];

	snprintf(text, sizeof(text), "%s: %s", user->name, what);
	is(text, actual, expected);
}

/* How many of the commands end with @error, in an order in which all can succeed. */
static int commands_ending(int error, int descriptor)
{
	static const int others[] = { PMC_CMD_GET_CAPS, PMC_CMD_FLUSH,	   PMC_CMD_ANNOUNCE,
				      PMC_CMD_READ_VMS, PMC_CMD_GET_STATS, PMC_CMD_STOP };
	const struct attr fd = { PMC_ATTR_FD, 4, (uint64_t)descriptor };
	int n = send_raw(PMC_CMD_START, ATTRS(fd, { PMC_ATTR_KEY, 4, 0 }),
			 ATTRS({ PMC_EVENT_ATTR_TYPE, 4, PMC_EVENT_SOFTWARE },
			       { PMC_EVENT_ATTR_CONFIG, 8, PMC_SW_TIME })) == error;

	for (size_t i = 0; i < COUNT(others); i++)
		n += send_raw(others[i], ATTRS(fd), NULL) == error;
	return n;
}

static int map_error(int fd)
{
	return mmap(NULL, (size_t)sysconf(_SC_PAGESIZE), PROT_READ, MAP_SHARED, fd,
		    PMC_MMAP_TAILS) == MAP_FAILED ?
		       errno :
		       0;
}

/* @roots is the number of a session's descriptor in the parent. */
static void try_user(const struct user *user, int roots)
{
	int fd;

	close(roots);
	become(user);
	check(user, "commands for another's session", commands_ending(EBADF, roots), 7);

	fd = open(DEVICE, O_RDWR);
	check(user, "open", fd < 0 ? errno : 0, user->admitted ? 0 : EPERM);
	/* This needs no right, since the module never hears of it. */
	if (!user->admitted)
		fd = open(DEVICE, O_PATH);
	check(user, "commands", commands_ending(user->admitted ? 0 : EBADF, fd), 7);
	check(user, "mmap", map_error(fd), user->admitted ? 0 : EBADF);
}

void test_privileges(void)
{
	struct pmc_session *session = start_session(0);

	for (size_t i = 0; i < COUNT(users); i++) {
		pid_t child = fork();

		if (!child) {
			try_user(&users[i], pmc_fd(session));
			_exit(0);
		}
		check(&users[i], "status", status_of(child), 0);
	}
	is("root's session has run all the while", pmc_stop(session), 0);
	pmc_session_free(session);
}
