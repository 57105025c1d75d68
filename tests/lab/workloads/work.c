// SPDX-License-Identifier: GPL-2.0-only
/*
 * work [KEY=VALUE]...: a process with known counts, besides libc's start-up.
 *
 *   instructions= misses= hits= mispredicts= fmas= rounds=
 *                 in user mode, for each thread
 *   threads=N     N threads do that work; each prints its id
 *   await=FILE    each waits for that file first
 *   naps=N        then each sleeps N times
 *   faults=N      and touches N new pages
 *   hops=N        and moves between CPUs 0 and 1 N times
 *   fp-loads=N    and loads the floating-point environment N times
 *   callers=N     N calls deep, each with a frame pointer; prints where it works,
 *                 the return address of those calls, and the address that it misses
 *   yields=N      does the work N more times, and gives up the CPU before each
 *   moves=N       likewise, but moves between CPUs 0 and 1 before each
 *   timer=HZ      instead, wake HZ times a second until killed
 *   deadline=US   print each wake that is that late, in microseconds
 *   alarm=PID     and send that process SIGUSR2
 *   priority=N    run under SCHED_FIFO
 */
#include <err.h>
#include <fenv.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "work.h"

static struct work work;
static uint64_t naps, faults, hops, fp_loads, callers, yields, moves;
static uint64_t deadline_us, alarm_pid;
static const char *awaited;

static void touch_pages(void)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	char *pages = mmap(NULL, (faults + 1) * page, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		err(1, "mmap");
	madvise(pages, (faults + 1) * page, MADV_NOHUGEPAGE);
	for (uint64_t i = 0; i < faults; i++)
		pages[i * page] = 1;
}

static void hop(void)
{
	cpu_set_t other;

	CPU_ZERO(&other);
	CPU_SET(!sched_getcpu(), &other);
	if (sched_setaffinity(0, sizeof(other), &other))
		err(1, "sched_setaffinity");
}

/* Asking for the frame's address makes the compiler keep a frame pointer. */
static __attribute__((noinline)) void descend(uint64_t depth)
{
	const void *frame = __builtin_frame_address(0);

	if (depth) {
		descend(depth - 1);
	} else {
		dprintf(STDOUT_FILENO, "%#" PRIxPTR " %p %p\n", (uintptr_t)do_work,
			__builtin_return_address(0), (void *)&work);
		do_work(&work);
	}
	asm volatile("" : : "r"(frame)); /* neither is a tail call */
}

static void *run(void *announce)
{
	if (announce)
		dprintf(STDOUT_FILENO, "%d\n", gettid());
	while (awaited && access(awaited, F_OK))
		sleep_ms(20);
	if (callers)
		descend(callers);
	else
		do_work(&work);
	for (uint64_t i = 0; i < yields; i++) {
		sched_yield();
		do_work(&work);
	}
	for (uint64_t i = 0; i < moves; i++) {
		hop();
		do_work(&work);
	}
	for (uint64_t i = 0; i < naps; i++)
		usleep(500);
	touch_pages();
	for (uint64_t i = 0; i < hops; i++)
		hop();
	for (uint64_t i = 0; i < fp_loads; i++)
		fesetenv(FE_DFL_ENV);
	return NULL;
}

static void run_threads(uint64_t n)
{
	pthread_t *threads = calloc(n, sizeof(*threads));

	for (uint64_t i = 0; i < n; i++)
		if (!threads || pthread_create(&threads[i], NULL, run, threads))
			errx(1, "cannot start a thread");
	for (uint64_t i = 0; i < n; i++)
		pthread_join(threads[i], NULL);
	free(threads);
}

/* Sleeps with no slack: each ends in a timer interrupt and a switch. */
static void tick(uint64_t hz)
{
	uint64_t period = 1000000 / hz;

	prctl(PR_SET_TIMERSLACK, 1);
	for (;;) {
		uint64_t due = now_us() + period, late;

		usleep((useconds_t)period);
		late = now_us() - due;
		if (!deadline_us || late < deadline_us)
			continue;
		dprintf(STDOUT_FILENO, "%" PRIu64 "\n", late);
		if (alarm_pid)
			kill((pid_t)alarm_pid, SIGUSR2);
	}
}

static void become_real_time(uint64_t priority)
{
	const struct sched_param param = { .sched_priority = (int)priority };

	if (sched_setscheduler(0, SCHED_FIFO, &param))
		err(1, "sched_setscheduler");
}

int main(int argc, char **argv)
{
	uint64_t instructions = 0, threads = 0, timer = 0, priority = 0;

	for (int i = 1; i < argc; i++)
		if (arg_text(argv[i], "await"))
			awaited = arg_text(argv[i], "await");
		else if (!arg_work(argv[i], &work, &instructions) &&
			 !arg_number(argv[i], "threads", &threads) &&
			 !arg_number(argv[i], "naps", &naps) &&
			 !arg_number(argv[i], "faults", &faults) &&
			 !arg_number(argv[i], "hops", &hops) &&
			 !arg_number(argv[i], "fp-loads", &fp_loads) &&
			 !arg_number(argv[i], "callers", &callers) &&
			 !arg_number(argv[i], "yields", &yields) &&
			 !arg_number(argv[i], "moves", &moves) &&
			 !arg_number(argv[i], "deadline", &deadline_us) &&
			 !arg_number(argv[i], "alarm", &alarm_pid) &&
			 !arg_number(argv[i], "priority", &priority) &&
			 !arg_number(argv[i], "timer", &timer))
			errx(2, "%s: unknown; see docs/dev/lab.md", argv[i]);
	work_fill(&work, instructions, work_overhead(&work));

	if (priority)
		become_real_time(priority);
	if (timer)
		tick(timer);
	if (threads)
		run_threads(threads);
	else
		run(NULL);
	return 0;
}
