// SPDX-License-Identifier: GPL-2.0-only
/*
 * churn STEP...: makes life hard for a profiler. It takes its steps in order.
 *
 *   bpf=NAME      loads a BPF program, runs it, and waits until it has been freed
 *   hang=FILE     maps FILE, which then hangs whoever opens it, for as long as a
 *                 child lives; prints that one's pid
 */
#include <err.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <stdio.h>
#include <string.h>
#include <sys/fanotify.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "work.h"

#define BPF_LENGTH 2000
#define BPF_RUNS 5000
#define FREEING_MS 500

static void run_bpf(const char *name)
{
	static struct bpf_insn code[BPF_LENGTH];
	static char packet[64];
	union bpf_attr attr;
	long fd;

	for (int i = 0; i < BPF_LENGTH; i++)
		code[i] = (struct bpf_insn){ .code = BPF_ALU64 | BPF_MOV | BPF_K, .imm = i };
	code[BPF_LENGTH - 1] = (struct bpf_insn){ .code = BPF_JMP | BPF_EXIT };
	memset(&attr, 0, sizeof(attr));
	attr.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
	attr.insns = (uintptr_t)code;
	attr.insn_cnt = BPF_LENGTH;
	attr.license = (uintptr_t) "GPL";
	snprintf(attr.prog_name, sizeof(attr.prog_name), "%s", name);
	fd = syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof(attr));

	memset(&attr, 0, sizeof(attr));
	attr.test.prog_fd = (uint32_t)fd;
	attr.test.data_in = (uintptr_t)packet;
	attr.test.data_size_in = sizeof(packet);
	attr.test.repeat = BPF_RUNS;
	if (fd < 0 || syscall(SYS_bpf, BPF_PROG_TEST_RUN, &attr, sizeof(attr)))
		err(1, "cannot run a BPF program");
	close((int)fd);
	sleep_ms(FREEING_MS);
}

/* Each opening waits for a permission that never comes. */
static void hang(const char *path)
{
	int fd = open(path, O_RDONLY);
	int judge = fanotify_init(FAN_CLASS_CONTENT, O_RDONLY);
	pid_t child;

	if (judge < 0 || fanotify_mark(judge, FAN_MARK_ADD, FAN_OPEN_PERM, AT_FDCWD, path))
		err(1, "cannot watch %s", path);
	if (mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_SHARED, fd, 0) == MAP_FAILED)
		err(1, "mmap");
	child = fork();
	if (!child)
		_exit(pause());
	printf("%d\n", child);
}

static void take_step(const char *step)
{
	if (arg_text(step, "bpf"))
		run_bpf(arg_text(step, "bpf"));
	else if (arg_text(step, "hang"))
		hang(arg_text(step, "hang"));
	else
		errx(2, "%s: unknown; see docs/dev/lab.md", step);
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		take_step(argv[i]);
	return 0;
}
