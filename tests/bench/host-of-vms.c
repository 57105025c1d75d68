// SPDX-License-Identifier: GPL-2.0-only
/*
 * For "--vm": VMs whose vCPUs all work in each interval. Their VMMs are real
 * processes that sleep, so that reading /proc costs what it does.
 */
#include <err.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "stand-in.h"
#include "util/procfs.h"
#include "util/util.h"

#define VMS 1000
#define VCPUS 4

static struct pmc_owner vcpus[VMS * VCPUS];
static int tids[2];

static void *be_vcpu(void *unused)
{
	uint32_t tid = (uint32_t)gettid();

	if (write(tids[1], &tid, sizeof(tid)) == sizeof(tid))
		pause();
	_exit(EXIT_FAILURE);
}

static uint32_t start_vmm(void)
{
	pid_t pid = fork();
	pthread_t thread;

	if (pid < 0)
		err(EXIT_FAILURE, "cannot start a VMM");
	if (pid)
		return (uint32_t)pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (int i = 0; i < VCPUS; i++)
		if (pthread_create(&thread, NULL, be_vcpu, NULL)) {
			warnx("cannot start a thread; raise ulimit -u");
			kill(getppid(), SIGKILL);
		}
	pause();
	_exit(EXIT_FAILURE);
}

static void start_vm(uint64_t id, struct pmc_owner *owners)
{
	struct pmc_record_vm vm = { { PMC_RECORD_VM, sizeof(vm), 0, 0 },
				    .time = clock_ns(CLOCK_MONOTONIC),
				    .vm_id = id,
				    .pid = start_vmm(),
				    .comm = "qemu" };
	struct pmc_record_vcpu vcpu = { { PMC_RECORD_VCPU, sizeof(vcpu), 0, 0 },
					.time = vm.time,
					.vm_id = id };
	struct proc_thread vmm = { 0 };

	proc_read_thread(vm.pid, &vmm);
	vm.start_time = vmm.start_time;
	post(RING_LIFETIMES, &vm.header);
	for (; vcpu.vcpu < VCPUS; vcpu.vcpu++) {
		uint32_t tid;

		if (read(tids[0], &tid, sizeof(tid)) != sizeof(tid))
			err(EXIT_FAILURE, "no word from a vCPU");
		owners[vcpu.vcpu] = (struct pmc_owner){ .vm_id = id,
							.pid = vm.pid,
							.tid = tid,
							.vcpu = vcpu.vcpu,
							.kind = PMC_OWNER_TASK };
		post(RING_LIFETIMES, &vcpu.header);
	}
}

static void start(const struct pmc_request *request)
{
	if (pipe(tids))
		err(EXIT_FAILURE, "pipe");
	for (uint64_t i = 0; i < VMS; i++)
		start_vm(i + 1, &vcpus[i * VCPUS]);
}

static uint64_t post_interval(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(vcpus); i++) {
		vcpus[i].domain = PMC_GUEST;
		post_counts(&vcpus[i], 1000000 + 1000 * vcpus[i].vm_id);
		vcpus[i].domain = PMC_HOST;
		post_counts(&vcpus[i], 1000);
	}
	return 1;
}

const struct scenario host_of_vms = {
	.unit = "intervals",
	.start = start,
	.before_flush = post_interval,
	.warm_up = 2,
	.length = 8,
};
