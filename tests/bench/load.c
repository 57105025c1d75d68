// SPDX-License-Identifier: GPL-2.0-only
/*
 * load KEY=VALUE...: work that does one thing many times, and times itself.
 *
 *   yields=N      each thread gives the CPU to the next N times
 *   processes=N   so many do that, with
 *   threads=N     so many threads in each, and
 *   vms=1         a VM in each
 *   entries=1     which a single thread enters before each yield
 *   kernel-exits=N    and whose guest then exits N times to KVM alone; x86 only
 *   sleepers=N    further threads, which never run
 *   exits=N       instead, a guest exits to it N times
 *   instructions= misses= ...    instead, as for "work"
 *   profile=1     on the lab's QEMU with --icount: writes the kernel's instructions in
 *                 that time to the file "blocks", as lines of an address and a count
 *
 * It writes its pids to the file "pids". For each line from the FIFO "go" it then does
 * the work, and answers on the FIFO "done" with the nanoseconds, and the number of
 * switches or exits. All runs on one CPU under SCHED_FIFO, so each yield is exactly one
 * switch, and no collector runs in the time.
 */
#include <err.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "tests/lab/qemu/common/lab-profile.h"
#include "tests/lab/workloads/registers.h"
#include "tests/lab/workloads/vm.h"

static uint64_t yields, processes = 1, threads = 1, vms, entries, sleepers, exits, kernel_exits,
			profile;
static int registers;
static struct work work;
static struct vm vm;
static sem_t *start;

static void own_the_cpu(void)
{
	const struct sched_param param = { .sched_priority = 1 };
	cpu_set_t cpu;

	CPU_ZERO(&cpu);
	CPU_SET(sched_getcpu(), &cpu);
	check(sched_setaffinity(0, sizeof(cpu), &cpu), "sched_setaffinity");
	check(sched_setscheduler(0, SCHED_FIFO, &param), "sched_setscheduler");
}

static void yield_all(void)
{
	for (uint64_t i = 0; i < yields; i++) {
		if (entries)
			vcpu_run(&vm.vcpus[0]);
		sched_yield();
	}
}

static void *follow(void *unused)
{
	while (!sem_wait(start))
		yield_all();
	err(1, "sem_wait");
}

static void *sleep_for_good(void *unused)
{
	pause();
	return NULL;
}

static void start_threads(uint64_t n, void *(*fn)(void *))
{
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);
	pthread_attr_setguardsize(&small, 0);
	while (n--)
		if (pthread_create(&thread, &small, fn, NULL))
			errx(1, "cannot start a thread");
}

static void furnish_process(void)
{
	if (vms || exits) {
		vm_create(&vm);
		vm_add_vcpu(&vm, 0);
	}
	if (entries)
		vcpu_load(&vm.vcpus[0], guest_exiting,
			  &(struct guest_work){ .exits = INT32_MAX, .kernel_exits = kernel_exits });
	start_threads(threads - 1, follow);
}

static void start_processes(void)
{
	FILE *pids = fopen("pids.new", "w");

	if (!pids)
		err(1, "pids.new");
	fprintf(pids, "%d", getpid());
	for (uint64_t i = 1; i < processes; i++) {
		pid_t pid = check(fork(), "fork");

		if (!pid) {
			prctl(PR_SET_PDEATHSIG, SIGKILL);
			furnish_process();
			follow(NULL);
		}
		fprintf(pids, ",%d", pid);
	}
	furnish_process();
	start_threads(sleepers, sleep_for_good);
	sched_yield(); /* each of the others runs until it waits */
	fclose(pids);
	check(rename("pids.new", "pids"), "pids");
}

/* In the last lap, the others go back to waiting. */
static uint64_t take_turns(void)
{
	for (uint64_t i = 1; i < processes * threads; i++)
		sem_post(start);
	yield_all();
	sched_yield();
	return processes * threads * (yields + 1);
}

static uint64_t run_guest(void)
{
	vcpu_load(&vm.vcpus[0], guest_start, &(struct guest_work){ .exits = exits });
	while (vcpu_run(&vm.vcpus[0]) != GUEST_DONE)
		;
	return exits + 1;
}

static uint64_t run(void)
{
	if (yields)
		return take_turns();
	if (exits)
		return run_guest();
	do_work(&work);
	return 0;
}

static uint64_t read_register(uint32_t reg)
{
	uint64_t value = 0;

	if (profile && !registers_transfer(registers, reg, &value, false))
		err(1, "the emulator keeps no profile");
	return value;
}

static void write_blocks(void)
{
	FILE *blocks = fopen("blocks", "w");
	uint64_t count;

	if (!blocks)
		err(1, "blocks");
	while ((count = read_register(LAB_REG_PROFILE_NEXT)))
		fprintf(blocks, "%016" PRIx64 " %" PRIu64 "\n",
			read_register(LAB_REG_PROFILE_ADDRESS), count);
	fclose(blocks);
}

static void answer(void)
{
	FILE *fifo = fopen("go", "r");
	uint64_t began, ended, n;

	if (!fifo)
		err(1, "go");
	while (getc(fifo) != EOF)
		;
	fclose(fifo);
	sleep_ms(50); /* for whoever asked to fall asleep */

	read_register(LAB_REG_PROFILE_CUT);
	began = now_us();
	n = run();
	ended = now_us();
	read_register(LAB_REG_PROFILE_CUT);
	if (profile)
		write_blocks();

	fifo = fopen("done", "w");
	if (!fifo)
		err(1, "done");
	fprintf(fifo, "%" PRIu64 " %" PRIu64 "\n", 1000 * (ended - began), n);
	fclose(fifo);
}

int main(int argc, char **argv)
{
	uint64_t instructions = 0;

	for (int i = 1; i < argc; i++)
		if (!arg_work(argv[i], &work, &instructions) &&
		    !arg_number(argv[i], "yields", &yields) &&
		    !arg_number(argv[i], "processes", &processes) &&
		    !arg_number(argv[i], "threads", &threads) &&
		    !arg_number(argv[i], "vms", &vms) &&
		    !arg_number(argv[i], "entries", &entries) &&
		    !arg_number(argv[i], "kernel-exits", &kernel_exits) &&
		    !arg_number(argv[i], "sleepers", &sleepers) &&
		    !arg_number(argv[i], "profile", &profile) &&
		    !arg_number(argv[i], "exits", &exits))
			errx(2, "%s: unknown; see tests/bench/load.c", argv[i]);
	work_fill(&work, instructions, work_overhead(&work));

	start = mmap(NULL, sizeof(*start), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	if (start == MAP_FAILED || sem_init(start, 1, 0))
		err(1, "cannot share a semaphore");
	own_the_cpu();
	if (profile)
		registers = check(registers_open(0), "the CPU's registers");
	start_processes();
	for (;;)
		answer();
}
