// SPDX-License-Identifier: GPL-2.0-only
/*
 * fleet CPUS VCPUS EVENTS <SCRIPT >RECORDING: the stream of a host larger than any in
 * the lab. Every 8 CPUs share a cache. Each line of the script is one of:
 *
 *   start N    starts N VMs. They are numbered from 1, and named "vmNUMBER"
 *   name TEXT  renames the newest; TEXT is in hexadecimal
 *   unread N   the name of VM N could not be read
 *   stop N     stops the N oldest
 *   work N     the N newest work once
 *   flush N    N seconds pass, and an interval ends
 *   lose N     N lifetime records were lost
 *
 * To work, vCPU v of VM n runs on CPU (n * VCPUS + v) % CPUS: for 1 ms in the guest,
 * where the e-th hardware event, from 1, counts 1000 * e + n, and for 1 us on the
 * host, where it counts e.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "stream/header.h"
#include "util/util.h"

#define CPUS_PER_LLC 8
#define FIRST_PID 1000
#define LONGEST_OPERAND 60000
#define MAX_WIDTH (2 * PMC_MAX_EVENTS)

static struct stream_header header;
static struct event_list events;
static struct pmc_writer *writer;
static uint64_t nr_cpus, nr_vcpus, oldest = 1, next_id = 1, sequence;
static uint64_t now = NSEC_PER_SEC;
static uint64_t (*totals)[PMC_NR_DOMAINS][MAX_WIDTH];

static void emit(const struct pmc_record *record, int cpu, void *data)
{
	if (pmc_write(writer, record, cpu))
		errx(EXIT_FAILURE, "cannot write the recording");
}

static const struct sink sink = { emit, NULL };

static void check(const char *error)
{
	if (error)
		errx(EXIT_FAILURE, "%s", error);
}

static void describe_cpus(void)
{
	topology_init(&header.topology);
	for (unsigned int cpu = 0; cpu < nr_cpus; cpu++)
		pmc_cpus_add(&header.grant.cpus, cpu);
	for (unsigned int first = 0; first < nr_cpus; first += CPUS_PER_LLC) {
		struct pmc_cpus sharers = { 0 };

		for (unsigned int cpu = first; cpu < MIN(nr_cpus, first + CPUS_PER_LLC); cpu++)
			pmc_cpus_add(&sharers, cpu);
		topology_add_llc(&header.topology, &sharers, &header.grant.cpus);
	}
}

/* Every event has a counter all the time. */
static void describe(const char *names)
{
	struct pmc_request request = { 0 };
	struct catalog catalog;
	struct cpu cpu;

	check(cpu_from_name(&cpu, "icelake"));
	check(catalog_open(&catalog, &cpu, NULL));
	check(events_parse(&events, names));
	check(events_resolve(&events, &catalog));
	check(events_request(&events, &catalog, &request));
	for (unsigned int i = 0; i < request.nr_events; i++) {
		header.grant.events[i].domains = PMC_DOMAIN_ALL;
		header.grant.events[i].turns[PMC_HOST] = 1;
		header.grant.events[i].turns[PMC_GUEST] = 1;
	}
	header.grant.flags = PMC_START_PMU_SHARED | PMC_START_WAITS;
	events_apply_grant(&events, &header.grant);
	header.caps = cpu.caps;
	header.key = PMC_KEY_VM;
	describe_cpus();
	header_send(&header, &events, now, sink);
}

static struct pmc_record header_of(uint16_t type, size_t size, size_t nr_values)
{
	return (struct pmc_record){ type, (uint16_t)(size + nr_values * sizeof(uint64_t)),
				    (uint16_t)nr_values, 0 };
}

static size_t record_width(void)
{
	return events.layout.nr_values + events.layout.nr_waits;
}

static void markers(void)
{
	size_t n = record_width();
	struct {
		struct pmc_record_marker marker;
		uint64_t values[PMC_NR_DOMAINS * MAX_WIDTH];
	} record = { .marker = { header_of(PMC_RECORD_MARKER, sizeof(record.marker), 2 * n),
				 .time = now, .sequence = sequence } };

	for (unsigned int cpu = 0; cpu < nr_cpus; cpu++) {
		record.marker.cpu = cpu;
		for (int d = 0; d < PMC_NR_DOMAINS; d++)
			memcpy(record.values + d * n, totals[cpu][d], n * sizeof(uint64_t));
		emit(&record.marker.header, (int)cpu, NULL);
	}
}

static void send_info(const char *kind, const char *key, uint64_t n)
{
	struct info *info = info_begin(kind, now);

	info_put_number(info, key, n);
	info_send(info, sink);
}

static void send_name(uint64_t id, const char *name)
{
	struct info *info = info_begin("vm-name", now);
	char *uuid = xasprintf("00000000-0000-4000-8000-%012" PRIu64, id);

	info_put_number(info, "vm_id", id);
	info_put_text(info, "vm", name);
	info_put_text(info, "uuid", uuid);
	info_send(info, sink);
	free(uuid);
}

static void send_no_name(uint64_t id)
{
	struct info *info = info_begin("vm-name", now);

	info_put_number(info, "vm_id", id);
	info_put_text(info, "vm", "qemu");
	info_put_number(info, "unread", 1);
	info_send(info, sink);
}

static void rename_newest(const char *hex)
{
	static char name[LONGEST_OPERAND / 2 + 1];

	memset(name, 0, sizeof(name));

	for (size_t i = 0; i + 1 < sizeof(name) && hex[0] && hex[1]; i++, hex += 2)
		name[i] = (char)strtoul((char[]){ hex[0], hex[1], 0 }, NULL, 16);
	send_name(next_id - 1, name);
}

static void start(uint64_t id)
{
	struct pmc_record_vm vm = { header_of(PMC_RECORD_VM, sizeof(vm), 0),
				    .time = now,
				    .vm_id = id,
				    .start_time = now,
				    .pid = (uint32_t)(FIRST_PID + id),
				    .comm = "qemu" };
	struct pmc_record_vcpu vcpu = { header_of(PMC_RECORD_VCPU, sizeof(vcpu), 0), .time = now,
					.vm_id = id };
	char name[32];

	emit(&vm.header, -1, NULL);
	snprintf(name, sizeof(name), "vm%" PRIu64, id);
	send_name(id, name);
	for (; vcpu.vcpu < nr_vcpus; vcpu.vcpu++)
		emit(&vcpu.header, -1, NULL);
}

static void stop(uint64_t id)
{
	struct pmc_record_vm_end end = { header_of(PMC_RECORD_VM_END, sizeof(end), 0), now, id };

	emit(&end.header, -1, NULL);
}

static void count(uint64_t id, uint32_t vcpu, enum pmc_domain domain)
{
	const struct layout *layout = &events.layout;
	uint64_t cpu = (id * nr_vcpus + vcpu) % nr_cpus;
	bool guest = domain == PMC_GUEST;
	struct {
		struct pmc_record_counts counts;
		uint64_t values[MAX_WIDTH];
	} record = { .counts = {
			     header_of(PMC_RECORD_COUNTS, sizeof(record.counts), record_width()),
			     now,
			     { .vm_id = id,
			       .pid = (uint32_t)(FIRST_PID + id),
			       .tid = (uint32_t)(id * nr_vcpus + vcpu),
			       .vcpu = vcpu,
			       .kind = PMC_OWNER_TASK,
			       .domain = domain },
		     } };

	for (unsigned int e = 1; layout->values[e - 1].hardware; e++)
		record.values[e - 1] = guest ? 1000 * e + id : e;
	record.values[layout->clock] = guest ? NSEC_PER_MSEC : 1000;
	for (unsigned int i = 0; i < layout->nr_values; i++)
		totals[cpu][domain][i] += record.values[i];
	emit(&record.counts.header, (int)cpu, NULL);
}

static void work(uint64_t id)
{
	for (uint32_t vcpu = 0; vcpu < nr_vcpus; vcpu++) {
		count(id, vcpu, PMC_GUEST);
		count(id, vcpu, PMC_HOST);
	}
}

static void flush(uint64_t seconds)
{
	now += seconds * NSEC_PER_SEC;
	sequence++;
	markers();
	send_info("interval", "sequence", sequence);
	pmc_writer_flush(writer);
}

static void obey(const char *verb, const char *operand)
{
	uint64_t n = strtoull(operand, NULL, 10);

	now++;
	if (!strcmp(verb, "start")) {
		while (n--)
			start(next_id++);
	} else if (!strcmp(verb, "stop") && n <= next_id - oldest) {
		while (n--)
			stop(oldest++);
	} else if (!strcmp(verb, "work") && n <= next_id - oldest) {
		while (n)
			work(next_id - n--);
	} else if (!strcmp(verb, "name")) {
		rename_newest(operand);
	} else if (!strcmp(verb, "unread")) {
		send_no_name(n);
	} else if (!strcmp(verb, "flush")) {
		flush(n);
	} else if (!strcmp(verb, "lose")) {
		send_info("lost", "lifetimes", n);
	} else {
		errx(EXIT_FAILURE, "cannot %s %s", verb, operand);
	}
}

int main(int argc, char **argv)
{
	static char verb[16], operand[LONGEST_OPERAND + 1];

	if (argc != 4 || !parse_number(argv[1], 1, PMC_MAX_CPUS, &nr_cpus) ||
	    !parse_number(argv[2], 1, 1024, &nr_vcpus))
		errx(EXIT_FAILURE, "usage: fleet CPUS VCPUS EVENTS <SCRIPT >RECORDING");
	totals = xcalloc(nr_cpus, sizeof(*totals));
	writer = must(pmc_writer_new(STDOUT_FILENO, 0));
	describe(argv[3]);
	markers();
	pmc_writer_flush(writer);
	while (scanf("%15s %60000s", verb, operand) == 2)
		obey(verb, operand);
	return pmc_writer_end(writer) ? EXIT_FAILURE : EXIT_SUCCESS;
}
