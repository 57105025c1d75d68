// SPDX-License-Identifier: GPL-2.0-only
/*
 * crowd [KEY=N]... >RECORDING: a host on which VMs and processes come and go, with
 * every kind of record that they leave. Each key scales one thing:
 *
 *   intervals  of 250 ms
 *   cpus
 *   vms        that live throughout; VM n is named "vmN"
 *   starts     more VMs in each interval, which end in it
 *   vcpus      of each VM
 *   tasks      processes that live throughout
 *   forks      more processes in each interval, which end in it
 *   samples    of each vCPU and process, in each interval
 *   depth      of a process's stacks
 *
 * In each interval of its life, a vCPU's guest or a process runs 1,000 instructions.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "recorder.h"

#define INSTRUCTIONS_EACH 1000
#define FIRST_PID 1000
#define KERNEL_TEXT 0xffffffff81000000
#define FUNCTIONS 2000
#define FUNCTION_SIZE 64

static uint64_t intervals = 4, cpus = STUDIO_CPUS, vms, starts, vcpus = 1, tasks, forks,
		samples = 1, depth = 4;

static const struct {
	const char *key;
	uint64_t *value, least, most;
} keys[] = {
	{ "intervals=", &intervals, 1, UINT32_MAX },
	{ "cpus=", &cpus, 1, PMC_MAX_CPUS },
	{ "vms=", &vms, 0, UINT32_MAX },
	{ "starts=", &starts, 0, UINT32_MAX },
	{ "vcpus=", &vcpus, 1, UINT32_MAX },
	{ "tasks=", &tasks, 0, UINT32_MAX },
	{ "forks=", &forks, 0, UINT32_MAX },
	{ "samples=", &samples, 0, UINT32_MAX },
	{ "depth=", &depth, 0, MAX_STUDIO_VALUES },
};

static uint64_t now = STUDIO_START;
static uint32_t next_pid = FIRST_PID, interval;

#define PUT(record, cpu) studio_put(&(record), sizeof(record), NULL, 0, cpu)

static int cpu_of(uint32_t tid)
{
	return (int)(tid % cpus);
}

static uint64_t some_address(void)
{
	static unsigned short state[3] = { 1, 2, 3 };

	return KERNEL_TEXT + 1 + (uint64_t)nrand48(state) % FUNCTIONS * FUNCTION_SIZE;
}

static void put_samples(struct pmc_owner owner)
{
	struct pmc_record_sample sample = {
		.header.type = PMC_RECORD_SAMPLE,
		.period = 1000,
		.vm_id = owner.vm_id,
		.pid = owner.pid,
		.tid = owner.tid,
		.vcpu = owner.vcpu,
		.mode = owner.vm_id ? PMC_SAMPLE_GUEST_KERNEL : PMC_SAMPLE_KERNEL,
		.nr_kernel_frames = owner.vm_id ? 0 : (uint8_t)depth,
	};
	uint64_t frames[MAX_STUDIO_VALUES];

	for (uint64_t i = 0; i < samples; i++) {
		sample.time = ++now;
		sample.ip = some_address();
		for (unsigned int at = 0; at < sample.nr_kernel_frames; at++)
			frames[at] = some_address();
		studio_put(&sample, sizeof(sample), frames, sample.nr_kernel_frames,
			   cpu_of(owner.tid));
	}
}

static void work(struct pmc_owner owner)
{
	const uint64_t values[NR_STUDIO_VALUES] = { [CLOCK] = 1 };
	struct pmc_record_switch leave = {
		{ .type = PMC_RECORD_SWITCH }, .pid = owner.pid, .tid = owner.tid, .comm = "job"
	};

	owner.kind = PMC_OWNER_TASK;
	strcpy(owner.comm, leave.comm);
	put_samples(owner);
	leave.time = ++now;
	studio_put(&leave, sizeof(leave), values, NR_STUDIO_VALUES, cpu_of(owner.tid));
	studio_counts(cpu_of(owner.tid), owner, INSTRUCTIONS_EACH, 1000);
}

static uint32_t start_process(uint64_t threads)
{
	uint32_t pid = next_pid;

	next_pid += (uint32_t)threads;
	studio_task(PMC_RECORD_FORK, ++now, pid, 1, "job");
	return pid;
}

static void run_process(uint32_t pid)
{
	work((struct pmc_owner){ .pid = pid, .tid = pid, .vcpu = PMC_NO_VCPU });
}

static void end_process(uint32_t pid)
{
	studio_task(PMC_RECORD_EXIT, ++now, pid, 1, "job");
}

/* Returns the pid of its VMM, whose threads run the vCPUs. */
static uint32_t start_vm(uint64_t id)
{
	uint32_t pid = start_process(vcpus);
	struct pmc_record_vm vm = { { .type = PMC_RECORD_VM }, now, id, now, pid, .comm = "qemu" };
	struct pmc_record_vcpu vcpu = { { .type = PMC_RECORD_VCPU }, now, .vm_id = id };
	struct info *info = info_begin("vm-name", now);
	char name[32];

	PUT(vm, -1);
	snprintf(name, sizeof(name), "vm%" PRIu64, id);
	info_put_number(info, "vm_id", id);
	info_put_text(info, "vm", name);
	info_send(info, studio_sink);
	for (; vcpu.vcpu < vcpus; vcpu.vcpu++)
		PUT(vcpu, -1);
	return pid;
}

static void run_vm(uint64_t id, uint32_t pid)
{
	for (uint32_t vcpu = 0; vcpu < vcpus; vcpu++) {
		struct pmc_record_crossing crossing = { { .type = PMC_RECORD_VM_ENTRY },
							++now,
							id,
							vcpu,
							pid + vcpu,
							.number = interval };

		PUT(crossing, cpu_of(crossing.tid));
		crossing.header.type = PMC_RECORD_VM_EXIT;
		crossing.time = ++now;
		PUT(crossing, cpu_of(crossing.tid));
		work((struct pmc_owner){ .vm_id = id,
					 .pid = pid,
					 .tid = crossing.tid,
					 .vcpu = vcpu,
					 .domain = PMC_GUEST });
	}
}

static void end_vm(uint64_t id, uint32_t pid)
{
	struct pmc_record_vm_end end = { { .type = PMC_RECORD_VM_END }, ++now, id };

	PUT(end, -1);
	end_process(pid);
}

static void put_symbols(void)
{
	for (unsigned int i = 0; i < FUNCTIONS; i++) {
		struct {
			struct pmc_record_symbol symbol;
			char name[16];
		} draft = { .symbol = { { PMC_RECORD_SYMBOL, sizeof(draft.symbol), 0,
					  PMC_SYMBOL_KERNEL },
					.time = now,
					.start = KERNEL_TEXT + (uint64_t)i * FUNCTION_SIZE,
					.size = FUNCTION_SIZE } };

		record_end_with_text(&draft.symbol.header, draft.name,
				     (size_t)sprintf(draft.name, "f%u", i));
		studio_sink.fn(&draft.symbol.header, -1, NULL);
	}
}

static void set(const char *arg)
{
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (!strncmp(arg, keys[i].key, strlen(keys[i].key)) &&
		    parse_number(arg + strlen(keys[i].key), keys[i].least, keys[i].most,
				 keys[i].value))
			return;
	errx(2, "cannot set %s; usage: crowd [KEY=N]... >RECORDING", arg);
}

static void play_interval(uint64_t *next_vm)
{
	for (uint64_t i = 0; i < vms; i++)
		run_vm(1 + i, (uint32_t)(FIRST_PID + i * vcpus));
	for (uint64_t i = 0; i < tasks; i++)
		run_process((uint32_t)(FIRST_PID + vms * vcpus + i));
	for (uint64_t i = 0; i < starts; i++, ++*next_vm) {
		uint32_t pid = start_vm(*next_vm);

		run_vm(*next_vm, pid);
		end_vm(*next_vm, pid);
	}
	for (uint64_t i = 0; i < forks; i++) {
		uint32_t pid = start_process(1);

		run_process(pid);
		end_process(pid);
	}
	studio_end_interval();
	now = STUDIO_START + ++interval * STUDIO_INTERVAL;
}

int main(int argc, char **argv)
{
	uint64_t next_vm = 1;

	while (*++argv)
		set(*argv);
	studio_cpus = (int)cpus;
	studio_without_loads = true;
	studio_open("-", PMC_SIDE_SWITCHES | PMC_SIDE_EXITS);
	while (next_vm <= vms)
		start_vm(next_vm++);
	for (uint64_t i = 0; i < tasks; i++)
		start_process(1);
	while (interval < intervals)
		play_interval(&next_vm);
	put_symbols();
	studio_close();
	return 0;
}
