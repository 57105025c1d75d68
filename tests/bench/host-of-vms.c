// SPDX-License-Identifier: GPL-2.0-only
/*
 * For "--vm": VMs whose vCPUs all work in each interval. Their VMMs are real
 * processes that sleep, so that they can be asked their names.
 */
#include <err.h>
#include <limits.h>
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

static uint32_t start_vmm(void)
{
	pid_t pid = fork();

	if (pid < 0)
		err(EXIT_FAILURE, "cannot start a VMM");
	if (pid)
		return (uint32_t)pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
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
		owners[vcpu.vcpu] = (struct pmc_owner){ .vm_id = id,
							.pid = vm.pid,
							.tid = (uint32_t)(VCPUS * id + vcpu.vcpu),
							.vcpu = vcpu.vcpu,
							.kind = PMC_OWNER_TASK };
		post(RING_LIFETIMES, &vcpu.header);
	}
}

static void start(const struct pmc_request *request)
{
	for (uint64_t i = 0; i < VMS; i++)
		start_vm(i + 1, &vcpus[i * VCPUS]);
}

/* The module's records come in the order of its hash tables. */
static size_t scattered(size_t i, size_t n)
{
	return i * 1237 % n;
}

static uint64_t post_interval(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(vcpus); i++) {
		struct pmc_owner *vcpu = &vcpus[scattered(i, ARRAY_SIZE(vcpus))];

		vcpu->domain = PMC_GUEST;
		post_counts(vcpu, 100000 + 100 * vcpu->vm_id);
		vcpu->domain = PMC_HOST;
		post_counts(vcpu, 1000);
	}
	return 1;
}

static uint64_t post_readings(void)
{
	static uint64_t readings;
	struct {
		struct pmc_record_vm_stats stats;
		uint64_t values[PMC_NR_VM_STATS];
	} vm = { .stats = { { PMC_RECORD_VM_STATS, sizeof(vm), PMC_NR_VM_STATS, PMC_VM_HAS_WAITS },
			    .time = clock_ns(CLOCK_MONOTONIC),
			    .resident = 1ULL << 32,
			    .valid = (1U << PMC_VM_STAT_EXITS_TIMER) - 1 } };

	readings++;
	vm.values[PMC_VM_STAT_POLL_SUCCESS_NS] = 3000000 * readings;
	vm.values[PMC_VM_STAT_EXITS] = 9000 * readings;
	vm.values[PMC_VM_STAT_EXITS_HALT] = 2000 * readings;
	vm.values[PMC_VM_STAT_EXITS_INTERRUPT] = 1000 * readings;
	vm.values[PMC_VM_STAT_EXITS_MMIO] = 100 * readings;
	for (size_t i = 0; i < ARRAY_SIZE(vcpus); i++) {
		const struct pmc_owner *vcpu =
			&vcpus[scattered(i / VCPUS, VMS) * VCPUS + i % VCPUS];
		struct pmc_record_wait wait = { { PMC_RECORD_WAIT, sizeof(wait), 0, 0 },
						.time = vm.stats.time,
						.vm_id = vcpu->vm_id,
						.wait_ns = 1234567 * readings,
						.tid = vcpu->tid,
						.vcpu = vcpu->vcpu };

		vm.stats.vm_id = wait.vm_id;
		if (!wait.vcpu)
			post(RING_LIFETIMES, &vm.stats.header);
		post(RING_LIFETIMES, &wait.header);
	}
	return 0;
}

const struct scenario host_of_vms = {
	.unit = "intervals",
	.start = start,
	.before_flush = post_interval,
	.read_vms = post_readings,
	.warm_up = 2,
	.length = 8,
};
