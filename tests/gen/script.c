// SPDX-License-Identifier: GPL-2.0-only
/*
 * script OUTPUT [--bare|--no-loads|--latency|--off-cpu]: a recording of what standard input
 * describes, a record a line. Its mappings get their ids as in pmcread record, unless it is to be bare
 * of them. With --no-loads, only cycles sample. With --latency, it has a side band,
 * and with --off-cpu also samples of sleeps.
 *
 *   task|fork|exec|exit PID PARENT COMM
 *   map PID ADDRESS OFFSET SIZE [PATH]
 *   user UID                               who makes the code of later anonymous mappings
 *   vm ID NAME
 *   sample COUNT PID MODE IP [FRAME]...    of 1,000 cycles; MODE as in dump
 *   guest COUNT VM MODE IP                 a VM's pid is 1,000 more than its id
 *   inspected VM PID OFFSET FILE           a sample in a guest's copy of it, /opt/PID/app
 *   sleep COUNT PID MODE IP [FRAME]...     after its switch
 *   load PID pebs|perf SOURCE LATENCY      whose code that source is
 *   symbol START SIZE NAME                 of the host's kernel
 *   lose COUNT
 *   pass MICROSECONDS                      besides a nanosecond for each line
 *   wake PID
 *   switch CPU PID COMM preempted|sleeps PID COMM
 *   irq KIND NUMBER MICROSECONDS [NAME]    ends on CPU 0
 *   lose-switch
 *   vm-exit VM REASON SUBJECT VALUE        under SVM
 *   interval                               ends one
 *
 * Numbers are as in C. A name may have \n for a line end.
 */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "count/raw-values.h"
#include "recorder.h"
#include "stream/synthesize.h"
#include "symbol/dso-capture.h"

#define VM_PIDS 1000
#define TRACES (PMC_SIDE_ALL_SWITCHES | PMC_SIDE_EXITS | PMC_SIDE_WAKEUPS | PMC_SIDE_INTERRUPTS)

static struct dso_capture capture;
static bool bare;
static uint32_t user;
static uint64_t now = STUDIO_START, intervals;
static char *rest;

static const char *word(void)
{
	const char *next = strsep(&rest, " ");

	if (!next)
		errx(1, "a line ends early");
	return next;
}

static uint64_t number(void)
{
	return strtoull(word(), NULL, 0);
}

static const char *name(void)
{
	char *end;

	while (rest && (end = strstr(rest, "\\n"))) {
		*end = '\n';
		memmove(end + 1, end + 2, strlen(end + 1));
	}
	return rest ? rest : "";
}

static void put_task(unsigned int type)
{
	uint32_t pid = (uint32_t)number(), parent = (uint32_t)number();

	studio_task(type, now, pid, parent, name());
}

/* The capture sees a mapping at the real time, and the studio has a time of its own. */
static void put_identified(const struct pmc_record *record, int cpu, void *data)
{
	struct pmc_record_map *map = (void *)record;
	struct pmc_file_id *id = (void *)pmc_map_file_id(map);

	map->time = now;
	if (id && id->flags & PMC_FILE_HAS_MAKER)
		*id = (struct pmc_file_id){ .flags = id->flags, .maker.uid = user };
	studio_sink.fn(record, cpu, NULL);
}

static void identify(const struct pmc_record *record, int cpu, void *data)
{
	if (bare)
		put_identified(record, cpu, NULL);
	else if (dso_capture_take(&capture, record, cpu))
		dso_capture_flush(&capture, (struct sink){ put_identified, NULL });
}

static void put_map(void)
{
	uint32_t pid = (uint32_t)number();
	uint64_t start = number(), offset = number(), size = number();
	struct stat file = { 0 };
	char *line;

	stat(name(), &file);
	line = xasprintf("%" PRIx64 "-%" PRIx64 " r-xp %" PRIx64 " %x:%x %ju %s", start,
			 start + size, offset, major(file.st_dev), minor(file.st_dev),
			 (uintmax_t)file.st_ino, name());
	synthesize_maps_from(line, pid, clock_ns(CLOCK_MONOTONIC), (struct sink){ identify, NULL });
	free(line);
}

static void put_vm(void)
{
	struct pmc_record_vm vm = { .header.type = PMC_RECORD_VM, .time = now, .vm_id = number() };
	struct info *info = info_begin("vm-name", now);

	vm.pid = VM_PIDS + (uint32_t)vm.vm_id;
	studio_put(&vm, sizeof(vm), NULL, 0, -1);
	info_put_number(info, "vm_id", vm.vm_id);
	info_put_text(info, "vm", name());
	info_send(info, studio_sink);
}

static uint8_t mode(void)
{
	const char *wanted = word();

	for (unsigned int i = 0; i <= PMC_SAMPLE_GUEST_UNKNOWN; i++)
		if (!strcmp(wanted, mode_name(i)))
			return (uint8_t)i;
	errx(1, "no mode is called %s", wanted);
}

static void put_samples(bool of_vm, uint8_t event)
{
	struct pmc_record_sample sample = {
		.header.type = PMC_RECORD_SAMPLE, .time = now, .period = 1000, .event = event
	};
	uint64_t count = number(), owner = number(), frames[MAX_STUDIO_VALUES];
	unsigned int n = 0;

	sample.vm_id = of_vm ? owner : 0;
	sample.pid = sample.tid = (uint32_t)owner + (of_vm ? VM_PIDS : 0);
	sample.mode = mode();
	sample.vcpu = sample.mode >= PMC_SAMPLE_GUEST_USER ? 0 : PMC_NO_VCPU;
	sample.ip = number();
	while (rest && n < ARRAY_SIZE(frames)) {
		frames[n] = number();
		sample.nr_kernel_frames += frames[n++] > INT64_MAX;
	}
	while (count--)
		studio_put(&sample, sizeof(sample), frames, n, 0);
}

static void put_inspected(void)
{
	struct pmc_record_guest_map map = { .header.type = PMC_RECORD_GUEST_MAP,
					    .time = now,
					    .vm_id = number(),
					    .process.kernel = 1,
					    .size = UINT32_MAX };
	struct {
		struct pmc_record_sample sample;
		struct pmc_guest_sample guest;
		struct pmc_guest_task task;
	} record = { .sample = { .header.type = PMC_RECORD_SAMPLE,
				 .time = now,
				 .period = 1000,
				 .vm_id = map.vm_id,
				 .mode = PMC_SAMPLE_GUEST_USER },
		     .task = { .leader = 1, .comm = "app" } };
	struct elf_id identity;
	uint64_t path[4] = { 0 };
	int file autoclose = -1;

	map.owner = map.process.pid = (uint32_t)number();
	record.task.process = map.process;
	record.sample.ip = number();
	file = open(name(), O_RDONLY);
	if (!elf_id_read(&identity, file))
		errx(1, "%s is no ELF file", name());
	map.id = identity.id;
	snprintf((char *)path, sizeof(path), "/opt/%u/app", map.process.pid);
	studio_put(&map, sizeof(map), path, ARRAY_SIZE(path), -1);
	studio_put(&record, sizeof(record), NULL, 0, 0);
}

static void put_load(void)
{
	struct pmc_record_sample sample = {
		.header = { .type = PMC_RECORD_SAMPLE,
			    .misc = PMC_SAMPLE_HAS_ADDRESS | PMC_SAMPLE_HAS_SOURCE |
				    PMC_SAMPLE_HAS_LATENCY },
		.time = now,
		.period = 1000,
		.vcpu = PMC_NO_VCPU,
		.event = LOADS,
	};
	uint64_t values[3] = { 0x1000 };

	sample.pid = sample.tid = (uint32_t)number();
	sample.flags = strcmp(word(), "perf") ? 0 : PMC_SAMPLE_PERF_SOURCE;
	values[1] = number();
	values[2] = number();
	studio_put(&sample, sizeof(sample), values, ARRAY_SIZE(values), 0);
}

static void put_symbol(void)
{
	struct pmc_record_symbol symbol = { .header.type = PMC_RECORD_SYMBOL, .time = now };
	uint64_t text[8] = { 0 };

	symbol.start = number();
	symbol.size = number();
	snprintf((char *)text, sizeof(text), "%s", name());
	studio_put(&symbol, sizeof(symbol), text, ARRAY_SIZE(text), -1);
}

static void put_wakeup(void)
{
	struct pmc_record_wakeup wakeup = { .header.type = PMC_RECORD_WAKEUP, .time = now };

	wakeup.pid = wakeup.tid = (uint32_t)number();
	studio_put(&wakeup, sizeof(wakeup), NULL, 0, 0);
}

static void put_switch(void)
{
	struct pmc_record_switch change = { .header.type = PMC_RECORD_SWITCH, .time = now };
	const uint64_t values[NR_STUDIO_VALUES] = { 0 };
	int cpu = (int)number();

	change.pid = change.tid = (uint32_t)number();
	snprintf(change.comm, sizeof(change.comm), "%s", word());
	change.header.misc = strcmp(word(), "preempted") ? 0 : PMC_SWITCH_PREEMPTED;
	change.next_pid = change.next_tid = (uint32_t)number();
	snprintf(change.next_comm, sizeof(change.next_comm), "%s", word());
	studio_put(&change, sizeof(change), values, NR_STUDIO_VALUES, cpu);
}

static void put_interrupt(void)
{
	struct pmc_record_interrupt irq = { .header.type = PMC_RECORD_INTERRUPT, .time = now };

	irq.header.misc = (uint16_t)number();
	irq.number = (uint32_t)number();
	irq.duration = number() * 1000;
	snprintf(irq.name, sizeof(irq.name), "%s", name());
	studio_put(&irq, sizeof(irq), NULL, 0, 0);
}

static void put_vm_exit(void)
{
	struct pmc_record_crossing crossing = {
		.header = { .type = PMC_RECORD_VM_EXIT, .misc = PMC_EXIT_SVM },
		.time = now,
		.vm_id = number(),
	};
	uint64_t values[2];

	crossing.reason = (uint32_t)number();
	values[0] = number();
	values[1] = number();
	studio_put(&crossing, sizeof(crossing), values, ARRAY_SIZE(values), 0);
}

static void obey(const char *verb)
{
	if (!strcmp(verb, "task")) {
		put_task(PMC_RECORD_TASK);
	} else if (!strcmp(verb, "fork") || !strcmp(verb, "exec")) {
		put_task(*verb == 'f' ? PMC_RECORD_FORK : PMC_RECORD_EXEC);
	} else if (!strcmp(verb, "exit")) {
		put_task(PMC_RECORD_EXIT);
	} else if (!strcmp(verb, "map")) {
		put_map();
	} else if (!strcmp(verb, "user")) {
		user = (uint32_t)number();
	} else if (!strcmp(verb, "vm")) {
		put_vm();
	} else if (!strcmp(verb, "sample") || !strcmp(verb, "guest")) {
		put_samples(*verb == 'g', CYCLES);
	} else if (!strcmp(verb, "inspected")) {
		put_inspected();
	} else if (!strcmp(verb, "sleep")) {
		put_samples(false, LOADS);
	} else if (!strcmp(verb, "load")) {
		put_load();
	} else if (!strcmp(verb, "symbol")) {
		put_symbol();
	} else if (!strcmp(verb, "lose")) {
		studio_markers[0].samples_lost_full += number();
	} else if (!strcmp(verb, "pass")) {
		now += number() * 1000;
	} else if (!strcmp(verb, "wake")) {
		put_wakeup();
	} else if (!strcmp(verb, "switch")) {
		put_switch();
	} else if (!strcmp(verb, "irq")) {
		put_interrupt();
	} else if (!strcmp(verb, "lose-switch")) {
		studio_markers[0].switches_lost++;
	} else if (!strcmp(verb, "vm-exit")) {
		put_vm_exit();
	} else if (!strcmp(verb, "interval")) {
		studio_end_interval();
		now = STUDIO_START + ++intervals * STUDIO_INTERVAL;
	} else {
		errx(1, "no line starts with '%s'", verb);
	}
}

int main(int argc, char **argv)
{
	char *line = NULL;
	size_t size;

	if (argc < 2)
		errx(2, "usage: script OUTPUT [--bare|--no-loads|--latency|--off-cpu] <LINES");
	bare = argc > 2 && !strcmp(argv[2], "--bare");
	studio_without_loads = argc > 2 && !strcmp(argv[2], "--no-loads");
	studio_with_sleeps = argc > 2 && !strcmp(argv[2], "--off-cpu");
	dso_capture_init(&capture);
	studio_open(argv[1],
		    studio_with_sleeps || (argc > 2 && !strcmp(argv[2], "--latency")) ? TRACES : 0);
	while (getline(&line, &size, stdin) > 0) {
		rest = line;
		rest[strcspn(rest, "\n")] = '\0';
		now++;
		obey(word());
	}
	studio_end_interval();
	studio_close();
	dso_capture_free(&capture);
	free(line);
	return 0;
}
