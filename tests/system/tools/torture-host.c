// SPDX-License-Identifier: GPL-2.0-only
/* What the host does meanwhile. $KVM_MODULE is the one to reload. */
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "tests/lab/workloads/work.h"
#include "torture.h"

#define MAX_GUESTS 3
#define MAX_FORKS 40

static const char *errors_of(pid_t pid)
{
	static char name[32];

	sprintf(name, "errors-%d", pid);
	return name;
}

/* True if it ran to its end. */
static bool finish_job(const struct job *job)
{
	int status = status_of(job->pid), fd = open(errors_of(job->pid), O_RDONLY);
	char text[200] = "";

	if (fd >= 0) {
		if (read(fd, text, sizeof(text) - 1) < 0)
			fault("cannot read a job's errors: %m");
		close(fd);
		unlink(errors_of(job->pid));
	}
	if (!status)
		board->jobs[board->nr_jobs++ % MAX_JOBS] = *job;
	else if (status != 128 + SIGKILL)
		fault("a job ended with status %d: %s", status, text);
	return !status;
}

static __attribute__((noreturn)) void run(const char *command)
{
	char *words[16], *text = strdup(command);
	size_t n = 0;

	while ((words[n] = strsep(&text, " ")))
		n++;
	dup2(creat(errors_of(getpid()), 0600), STDERR_FILENO);
	execvp(words[0], words);
	_exit(127);
}

static struct job start_guest(void)
{
	const unsigned int vcpus = 1 + draw(3), misses = 1 + draw(5000), lives = 1 + ONE_IN(3);
	const unsigned int spins = draw(10000000), exits = draw(100);
	const char *how = ONE_IN(2) ? "run" : "run-serial";
	struct job job = { spawn(), PMC_GUEST, (uint64_t)lives * vcpus * misses };
	char command[200];
	int n;

	if (job.pid)
		return job;
	n = sprintf(command, "minivm vcpus=%u misses=%u instructions=%u exits=%u %s", vcpus, misses,
		    100000 + spins, exits, how);
	if (lives == 2)
		sprintf(command + n, " destroy vcpus=%u %s", vcpus, how);
	run(command);
}

/* Keeps KVM loaded, or with LOCK_EX unused, until it is closed. */
static int lock_kvm(int how)
{
	int fd = open("kvm-lock", O_RDWR | O_CREAT | O_CLOEXEC, 0600);

	if (flock(fd, how))
		fault("cannot lock KVM: %m");
	return fd;
}

/* A VM's end may take a moment longer than its VMM's. */
static void reload_kvm(void)
{
	int lock = lock_kvm(LOCK_EX);

	if (system("for module in $KVM_MODULE kvm; do"
		   " for _ in $(seq 200); do rmmod $module 2>/dev/null && break; usleep 50000; done;"
		   "done; [ ! -e /sys/module/kvm/refcnt ] && modprobe $KVM_MODULE"))
		fault("KVM cannot be loaded anew");
	board->reloads++;
	close(lock);
}

void step_guests(void)
{
	const unsigned int n = 1 + draw(MAX_GUESTS);
	struct job jobs[MAX_GUESTS];

	if (access("/dev/kvm", F_OK))
		return;
	for (unsigned int i = 0; i < n; i++)
		jobs[i] = start_guest();
	if (ONE_IN(3)) {
		sleep_ms(draw(400));
		kill(jobs[0].pid, SIGKILL);
	}
	for (unsigned int i = 0; i < n; i++)
		finish_job(&jobs[i]);
	if (ONE_IN(6))
		reload_kvm();
}

/* Those of a guest's counters that fit beside the watchdog and perf's users. */
static int sure_counters(void)
{
	return __builtin_popcount((uint32_t)caps.counters) - 1 - PERF_USERS;
}

/* KVM may count the OUT that ends the run, which it completes itself. */
static void check_readings(uint64_t instructions, int counters)
{
	FILE *file = fopen("readings", "re");
	uint64_t reading;
	int i;

	for (i = 0; file && fscanf(file, "%" SCNu64, &reading) == 1; i++)
		if (reading > instructions + 1 || (reading < instructions && i < sure_counters()))
			fault("in mode %d, a guest's counter %d has %" PRIu64
			      " instructions, not %" PRIu64,
			      board->mode, i, reading, instructions);
	if (i < counters)
		fault("a guest has read %d counters of %d", i, counters);
	if (file)
		fclose(file);
	board->tenants++;
}

/* It works before it starts some or all of its counters, meanwhile, and afterwards. */
static struct job start_tenant(uint64_t instructions, int counters)
{
	const unsigned int misses = 1 + draw(5000), exits = draw(100), ms = draw(200);
	struct job job = { spawn(), PMC_GUEST, 3ULL * misses };
	char command[300], how_many[16] = "all";

	if (job.pid)
		return job;
	if (counters)
		sprintf(how_many, "%d", counters);
	dup2(creat("readings", 0600), STDOUT_FILENO);
	sprintf(command,
		"minivm misses=%u exits=%u user-instructions=%" PRIu64
		" run-serial start-counters=%s sleep=%u run-serial"
		" print-counters stop-counters run-serial",
		misses, exits, instructions, how_many, ms);
	run(command);
}

/* A guest with counters of its own. On x86 they are perf's, and compete with ours. */
void step_tenant(void)
{
	const uint64_t began = now_ms(), instructions = 1000 + draw(10000000);
	const int counters = ONE_IN(2) ? 0 : 1 + (int)draw(4);
	const unsigned int life_ms = ONE_IN(4) ? 1 + draw(600) : 0;
	struct job job;
	int lock;

	if (caps.kind >= PMC_PMU_POWER8 || !perf_has_driver())
		return;
	lock = lock_kvm(LOCK_SH);
	if (!access("/dev/kvm", F_OK)) {
		job = start_tenant(instructions, counters);
		sleep_ms(life_ms);
		if (life_ms)
			kill(job.pid, SIGKILL);
		if (finish_job(&job) && !claimed_since(began))
			check_readings(instructions, counters ?: 4);
	}
	close(lock);
}

static struct job start_task(void)
{
	const unsigned int misses = 1 + draw(1000), threads = ONE_IN(5) ? 1 + draw(4) : 0;
	struct job job = { spawn(), PMC_HOST, (uint64_t)misses * (1 + threads) };
	char command[100];

	if (job.pid)
		return job;
	do_work(&(struct work){ .misses = misses });
	if (!threads)
		_exit(0);
	dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
	sprintf(command, "work threads=%u misses=%u naps=3", threads, misses);
	run(command);
}

void step_forks(void)
{
	const unsigned int n = 1 + draw(MAX_FORKS);
	struct job jobs[MAX_FORKS];

	for (unsigned int i = 0; i < n; i++) {
		jobs[i] = start_task();
		if (ONE_IN(10))
			kill(jobs[i].pid, SIGKILL);
	}
	for (unsigned int i = 0; i < n; i++)
		finish_job(&jobs[i]);
}

static void set_online(unsigned int cpu, bool online)
{
	char path[64];
	int fd;

	sprintf(path, "/sys/devices/system/cpu/cpu%u/online", cpu);
	fd = open(path, O_WRONLY);
	if (write(fd, online ? "1" : "0", 1) != 1)
		fault("cannot write %d to %s: %m", online, path);
	close(fd);
}

void step_hotplug(void)
{
	unsigned int cpu = 1 + draw((unsigned int)sysconf(_SC_NPROCESSORS_CONF) - 1);

	set_online(cpu, false);
	sleep_ms(draw(300));
	set_online(cpu, true);
	board->hotplugs++;
}
