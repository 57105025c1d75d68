// SPDX-License-Identifier: GPL-2.0-only
/* What the host does meanwhile. $KVM_MODULE is the one to reload. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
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

static void finish_job(const struct job *job)
{
	int status = status_of(job->pid),
	    fd = open(errors_of(job->pid), O_RDONLY);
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
	const unsigned int vcpus = 1 + draw(3), misses = 1 + draw(5000),
			   lives = 1 + ONE_IN(3);
	const unsigned int spins = draw(10000000), exits = draw(100);
	const char *how = ONE_IN(2) ? "run" : "run-serial";
	struct job job = { spawn(), PMC_GUEST,
			   (uint64_t)lives * vcpus * misses };
	char command[200];
	int n;

	if (job.pid)
		return job;
	n = sprintf(command,
		    "minivm vcpus=%u misses=%u instructions=%u exits=%u %s",
		    vcpus, misses, 100000 + spins, exits, how);
	if (lives == 2)
		sprintf(command + n, " destroy vcpus=%u %s", vcpus, how);
	run(command);
}

/* A VM's end may take a moment longer than its monitor's. */
static void reload_kvm(void)
{
	if (system("for module in $KVM_MODULE kvm; do"
		   " for _ in $(seq 200); do rmmod $module 2>/dev/null && break; usleep 50000; done;"
		   "done; [ ! -e /sys/module/kvm/refcnt ] && modprobe $KVM_MODULE"))
		fault("KVM cannot be loaded anew");
	board->reloads++;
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

static struct job start_task(void)
{
	const unsigned int misses = 1 + draw(1000),
			   threads = ONE_IN(5) ? 1 + draw(4) : 0;
	struct job job = { spawn(), PMC_HOST,
			   (uint64_t)misses * (1 + threads) };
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
	unsigned int cpu =
		1 + draw((unsigned int)sysconf(_SC_NPROCESSORS_CONF) - 1);

	set_online(cpu, false);
	sleep_ms(draw(300));
	set_online(cpu, true);
	board->hotplugs++;
}

/* A user of perf, who gets a counter unless a direct session has them all. */
void step_perf(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_CPU_CYCLES,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);

	sleep_ms(draw(300));
	if (fd >= 0)
		close(fd);
}
