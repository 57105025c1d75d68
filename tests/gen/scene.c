// SPDX-License-Identifier: GPL-2.0-only
/*
 * scene FILE: a recording of one second, in which all that an export should show is
 * known. Its user code is this program's own. Times are in milliseconds from its start.
 */
#include <err.h>
#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "recorder.h"
#include "stream/elf-id.h"
#include "stream/synthesize.h"

#define AT(ms) (STUDIO_START + (ms)*NSEC_PER_MSEC)
#define NOT_INLINED __attribute__((noinline))

#define ODD_NAME "=\"a,\\\n\033[1m\377"
#define KERNEL_TEXT 0xffffffff9a000000
#define MODULE_TEXT 0xffffffffc0100000
#define GUEST_TEXT 0xffffffff85000000
#define SVM_HLT 0x78

enum pid {
	APP = 100,
	CHILD,
	ODD = 200,
	WEB = 300, /* each VMM's vCPU is its next thread */
	ODD_VM = 400,
	REBUILT = 500,
};

static void put_samples(struct pmc_record_sample sample, unsigned int n, const uint64_t *values,
			unsigned int nr_values, int cpu)
{
	sample.header.type = PMC_RECORD_SAMPLE;
	sample.tid = sample.vm_id ? sample.pid + 1 : sample.pid;
	sample.vcpu = sample.vm_id ? 0 : PMC_NO_VCPU;
	for (; n--; sample.time += 1000)
		studio_put(&sample, sizeof(sample), values, nr_values, cpu);
}

/* At the instruction after the call of this, with the stack that it has. */
static NOT_INLINED void sample_here(uint64_t ms, enum pid pid, unsigned int n, uint64_t period)
{
	uint64_t frames[MAX_STUDIO_VALUES] = { 0 };
	int depth = backtrace((void **)frames, MAX_STUDIO_VALUES);

	put_samples(
		(struct pmc_record_sample){
			.time = AT(ms), .ip = frames[1], .period = period, .pid = pid },
		n, frames + 2, (unsigned int)depth - 2, 0);
}

/* Keeps the call before it from becoming a jump. */
static void stay(void)
{
	__asm__ volatile("");
}

static NOT_INLINED void sixty(void)
{
	sample_here(20, APP, 600, 1000);
	stay();
}

/* Throttled: half as many samples, of twice the period. */
static NOT_INLINED void thirty(void)
{
	struct pmc_record_throttle throttle = {
		{ .type = PMC_RECORD_THROTTLE }, AT(100), CYCLES, 2
	};

	studio_put(&throttle, sizeof(throttle), NULL, 0, 0);
	sample_here(101, APP, 150, 2000);
	throttle.time = AT(110);
	throttle.factor = 1;
	studio_put(&throttle, sizeof(throttle), NULL, 0, 0);
}

static NOT_INLINED void ninety(void)
{
	sixty();
	thirty();
	stay();
}

/* In a child, which has its mappings only by the fork. */
static NOT_INLINED void ten(void)
{
	studio_task(PMC_RECORD_FORK, AT(290), CHILD, APP, "app");
	sample_here(310, CHILD, 100, 1000);
	studio_task(PMC_RECORD_EXIT, AT(390), CHILD, APP, "app");
}

/* With the file's build id; and again for a process that had another build there. */
static void put_map(const struct pmc_record *record, int cpu, void *data)
{
	struct {
		struct pmc_record_map map;
		struct pmc_file_id id;
		char path[PATH_MAX];
	} draft = { .map = *(const struct pmc_record_map *)record };
	int fd = open_regular(pmc_text(record));
	struct elf_id identity;

	if (fd < 0)
		return;
	if (elf_id_read(&identity, fd))
		draft.id = identity.id;
	close(fd);
	draft.map.header.misc |= PMC_MAP_HAS_FILE_ID;
	draft.map.header.size = sizeof(draft.map) + sizeof(draft.id);
	snprintf(draft.path, sizeof(draft.path), "%s", pmc_text(record));
	record_end_with_text(&draft.map.header, draft.path, strlen(draft.path));
	studio_sink.fn(&draft.map.header, -1, NULL);
	draft.map.pid = draft.map.tid = REBUILT;
	draft.id.bytes[0]++;
	studio_sink.fn(&draft.map.header, -1, NULL);
}

/* From L1, from L3, and from this socket's memory past both TLBs. Perf has decoded the first. */
static void put_loads(void)
{
	static const uint64_t loads[][3] = {
		{ 0x1000, PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVL, HIT), 31 },
		{ 0x2000, 0x04, 70 },
		{ 0x3000, 0x1a, 250ULL << 32 | 260 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(loads); i++)
		put_samples((struct pmc_record_sample){ .header.misc = PMC_SAMPLE_HAS_ADDRESS |
								       PMC_SAMPLE_HAS_SOURCE |
								       PMC_SAMPLE_HAS_LATENCY,
							.time = AT(200 + i),
							.ip = (uintptr_t)put_loads,
							.period = 1000,
							.pid = APP,
							.event = LOADS,
							.flags = PMC_SAMPLE_EXACT |
								 (i ? 0 : PMC_SAMPLE_PERF_SOURCE) },
			    1, loads[i], 3, 0);
}

/* The outermost frame is no address, as a corrupt stack may have. */
static void put_kernel(void)
{
	const uint64_t frames[] = { KERNEL_TEXT + 0x2010, 0x1234, UINT64_MAX };
	struct pmc_record_sample sample = { .time = AT(560),
					    .ip = KERNEL_TEXT + 0x1010,
					    .period = 1000,
					    .pid = ODD,
					    .mode = PMC_SAMPLE_KERNEL,
					    .nr_kernel_frames = 1 };
	const struct pmc_record_symbol text = { { .type = PMC_RECORD_SYMBOL },
						AT(750),
						.start = KERNEL_TEXT };
	const union {
		char text[8];
		uint64_t word;
	} name = { "_text" };
	char modules[] = "driver 4096 0 - Live 0xffffffffc0100000";

	studio_put(&text, sizeof(text), &name.word, 1, -1);
	synthesize_modules_from(modules, AT(0), studio_sink);
	studio_task(PMC_RECORD_EXEC, AT(555), ODD, 1, ODD_NAME);
	put_samples(sample, 40, frames, ARRAY_SIZE(frames), 0);
	sample.time = AT(570);
	sample.ip = MODULE_TEXT + 0x10;
	put_samples(sample, 10, frames, ARRAY_SIZE(frames), 0);
}

static void put_vm(uint64_t id, enum pid pid, const char *name)
{
	const struct pmc_record_vm vm = {
		{ .type = PMC_RECORD_VM }, AT(0), id, .pid = pid, .comm = "qemu"
	};
	struct info *info = info_begin("vm-name", AT(0));

	studio_task(PMC_RECORD_TASK, AT(0), pid, 1, "qemu");
	studio_put(&vm, sizeof(vm), NULL, 0, -1);
	info_put_number(info, "vm_id", id);
	info_put_text(info, "vm", name);
	info_send(info, studio_sink);
}

static void put_guests(void)
{
	put_vm(1, WEB, "web");
	put_vm(2, ODD_VM, ODD_NAME " is longer than a comm");
	put_samples((struct pmc_record_sample){ .time = AT(30),
						.ip = GUEST_TEXT + 0x1010,
						.period = 1000,
						.vm_id = 1,
						.pid = WEB,
						.mode = PMC_SAMPLE_GUEST_KERNEL },
		    300, NULL, 0, 1);
	/* The host has code at this address too. */
	put_samples((struct pmc_record_sample){ .time = AT(30),
						.ip = (uintptr_t)sixty,
						.period = 1000,
						.vm_id = 2,
						.pid = ODD_VM,
						.mode = PMC_SAMPLE_GUEST_USER },
		    90, NULL, 0, 2);
	put_samples((struct pmc_record_sample){ .time = AT(40),
						.period = 1000,
						.vm_id = 2,
						.pid = ODD_VM,
						.mode = PMC_SAMPLE_GUEST_UNKNOWN,
						.flags = PMC_SAMPLE_NO_IP },
		    10, NULL, 0, 2);
}

/* An exit has the number of its entry. */
static void put_run(uint64_t from_ms, uint64_t to_ms, uint32_t number)
{
	struct pmc_record_crossing crossing = {
		{ .type = PMC_RECORD_VM_ENTRY }, AT(from_ms), 1, 0, WEB + 1, number, 0
	};

	studio_put(&crossing, sizeof(crossing), NULL, 0, 1);
	crossing.header = (struct pmc_record){ .type = PMC_RECORD_VM_EXIT, .misc = PMC_EXIT_SVM };
	crossing.time = AT(to_ms);
	crossing.reason = SVM_HLT;
	studio_put(&crossing, sizeof(crossing), NULL, 0, 1);
}

/* The scheduler's clock is a little slow. */
static void put_switch(uint64_t ms, uint64_t ran_ms, uint32_t pid, const char *comm, uint32_t next)
{
	const uint64_t values[NR_STUDIO_VALUES] = {
		[INSTRUCTIONS] = ran_ms * 1000, [CLOCK] = ran_ms * 999900
	};
	struct pmc_record_switch change = { { .type = PMC_RECORD_SWITCH,
					      .misc = pid == APP ? PMC_SWITCH_PREEMPTED : 0 },
					    AT(ms),
					    pid,
					    pid,
					    next,
					    next,
					    "",
					    "" };

	memcpy(change.comm, comm, strlen(comm));
	studio_put(&change, sizeof(change), values, NR_STUDIO_VALUES, 0);
}

/* CPU 1 never switches. The runs numbered 3 and 4 are lost, and two switches after 400. */
static void put_timeline(void)
{
	put_switch(10, 10, 0, "swapper/0", APP);
	put_switch(300, 290, APP, "app", CHILD);
	put_switch(400, 100, CHILD, "app", ODD);
	put_switch(600, 50, ODD, ODD_NAME, 0);
	put_run(10, 110, 1);
	put_run(120, 220, 2);
	put_run(500, 600, 5);
}

/* In the last, someone else has programmed the PMU. */
static void put_intervals(void)
{
	const struct pmc_owner guest = { .vm_id = 1,
					 .pid = WEB,
					 .tid = WEB + 1,
					 .kind = PMC_OWNER_TASK,
					 .domain = PMC_GUEST,
					 .comm = "vcpu" };

	for (uint64_t i = 1; i <= 4; i++) {
		studio_counts(1, guest, i * 1000000, STUDIO_INTERVAL / 2);
		if (i == 2) {
			studio_markers[0].samples_lost_full = 7;
			studio_markers[0].switches_lost = 2;
			studio_markers[1].exits_lost = 4;
		}
		studio_markers[1].flags = i == 4 ? PMC_MARKER_PMU_TAKEN : 0;
		studio_end_interval();
	}
}

int main(int argc, char **argv)
{
	size_t len;
	char *maps = must(read_file(AT_FDCWD, "/proc/self/maps", &len));

	if (argc != 2)
		errx(2, "usage: scene FILE");
	studio_open(argv[1], PMC_SIDE_ALL_SWITCHES | PMC_SIDE_EXITS);
	studio_task(PMC_RECORD_TASK, AT(0), APP, 1, "app");
	studio_task(PMC_RECORD_TASK, AT(0), REBUILT, 1, "rebuilt");
	synthesize_maps_from(maps, APP, AT(0), (struct sink){ put_map, NULL });
	free(maps);
	ninety();
	ten();
	sample_here(700, REBUILT, 5, 1000);
	put_loads();
	put_kernel();
	put_guests();
	put_timeline();
	put_intervals();
	studio_close();
	return 0;
}
