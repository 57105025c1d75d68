// SPDX-License-Identifier: GPL-2.0-only
/* Files that root reads while their owner, as in a container, may change them. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "symbol/perf-map.h"
#include "tests/unit/support/unit.h"

#define MAP "perf-7.map"
#define RACE_NS NSEC_PER_SEC

static char directory[] = "/tmp/foreign-XXXXXX";

static int make_file(const char *name, const char *text)
{
	int fd = open(name, O_WRONLY | O_CREAT, 0600);

	ck_assert_int_gt(dprintf(fd, "%s", text), 0);
	return fd;
}

static struct sandbox_route make_home(void)
{
	ck_assert(mkdtemp(directory) && !chdir(directory));
	make_file(MAP, "1000 10 own\n");
	return (struct sandbox_route){ .fd = open(".", O_PATH) };
}

static void remove_home(void)
{
	unlink(MAP);
	unlink("other");
	unlink("secret");
	ck_assert_int_eq(rmdir(directory), 0);
}

static pid_t keep_swapping(void)
{
	pid_t child = fork();

	if (child)
		return child;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	while (!renameat2(AT_FDCWD, MAP, AT_FDCWD, "other", RENAME_EXCHANGE))
		continue;
	_exit(EXIT_FAILURE);
}

/* @look returns 0 if it is refused, 1 for the right file, and 2 for the wrong one. */
static void race(struct sandbox_route home, int (*look)(struct sandbox_route home))
{
	uint64_t end = clock_ns(CLOCK_MONOTONIC) + RACE_NS;
	unsigned int seen[3] = { 0 };
	pid_t child = keep_swapping();

	while (!seen[2] && (!seen[0] || !seen[1] || clock_ns(CLOCK_MONOTONIC) < end))
		seen[look(home)]++;
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	remove_home();
	ck_assert_uint_eq(seen[2], 0);
}

static int read_map(struct sandbox_route home)
{
	struct symtab table = { 0 };
	int found;

	free(jit_read_map(&table, (struct jit){ .own_pid = 7 }, home, NULL));
	found = !table.n ? 0 : symtab_find(&table, 0x1000) ? 1 : 2;
	symtab_free(&table);
	return found;
}

TEST(a_map_that_becomes_a_link_is_not_followed)
{
	struct sandbox_route home = make_home();

	make_file("secret", "2000 10 secret\n");
	ck_assert_int_eq(symlink("secret", "other"), 0);
	race(home, read_map);
}

static int open_program(struct sandbox_route home)
{
	int fd = open_regular(MAP);
	struct stat file;

	if (fd < 0)
		return 0;
	fstat(fd, &file);
	close(fd);
	return S_ISREG(file.st_mode) ? 1 : 2;
}

TEST(a_program_that_becomes_a_device_is_not_opened)
{
	struct sandbox_route home = make_home();

	ck_assert_int_eq(symlink("/dev/null", "other"), 0);
	race(home, open_program);
}
