// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host-stream.h"
#include "lib/recording.h"
#include "util/util.h"

struct stream_header header;
struct event_list events;
uint64_t now = NSEC_PER_SEC;
static struct pmc_writer *writer;
static uint64_t nr_cpus, sequence;
static uint64_t (*totals)[PMC_NR_DOMAINS][MAX_WIDTH];

static void emit(const struct pmc_record *record, int cpu, void *data)
{
	if (pmc_write(writer, record, cpu))
		errx(EXIT_FAILURE, "cannot write the recording");
}

const struct sink sink = { emit, NULL };

static void check(const char *error)
{
	if (error)
		errx(EXIT_FAILURE, "%s", error);
}

void host_init(unsigned int cpus, unsigned int cpus_per_llc)
{
	nr_cpus = cpus;
	totals = xcalloc(nr_cpus, sizeof(*totals));
	writer = must(pmc_writer_new(STDOUT_FILENO, 0));
	topology_init(&header.topology);
	for (unsigned int cpu = 0; cpu < nr_cpus; cpu++)
		pmc_cpus_add(&header.grant.cpus, cpu);
	for (unsigned int first = 0; first < nr_cpus; first += cpus_per_llc) {
		struct pmc_cpus sharers = { 0 };

		for (unsigned int cpu = first; cpu < MIN(nr_cpus, first + cpus_per_llc); cpu++)
			pmc_cpus_add(&sharers, cpu);
		topology_add_llc(&header.topology, &sharers, &header.grant.cpus);
	}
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

void host_begin(const char *names)
{
	struct pmc_request request = { 0 };
	struct catalog catalog;
	struct cpu cpu;

	check(cpu_from_name(&cpu, "icelake"));
	check(catalog_open(&catalog, &cpu, NULL));
	check(events_parse(&events, names));
	check(events_resolve(&events, &catalog));
	for_each_event(event, &events)
		event->group = events.nr_groups = 1;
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
	header_send(&header, &events, now, sink);
	markers();
	pmc_writer_flush(writer);
}

void host_info(const char *kind, const char *key, uint64_t n)
{
	struct info *info = info_begin(kind, now);

	info_put_number(info, key, n);
	info_send(info, sink);
}

void host_name_vm(uint64_t id, const char *name)
{
	struct info *info = info_begin("vm-name", now);
	char *uuid = xasprintf("00000000-0000-4000-8000-%012" PRIu64, id);

	info_put_number(info, "vm_id", id);
	info_put_text(info, "vm", name);
	info_put_text(info, "uuid", uuid);
	info_send(info, sink);
	free(uuid);
}

void host_start_vm(uint64_t id, uint32_t nr_vcpus)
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
	host_name_vm(id, name);
	for (; vcpu.vcpu < nr_vcpus; vcpu.vcpu++)
		emit(&vcpu.header, -1, NULL);
}

void host_count(unsigned int cpu, struct pmc_owner owner, const uint64_t *values)
{
	struct {
		struct pmc_record_counts counts;
		uint64_t values[MAX_WIDTH];
	} record = { .counts = {
			     header_of(PMC_RECORD_COUNTS, sizeof(record.counts), record_width()),
			     now, owner } };

	for (unsigned int i = 0; i < events.layout.nr_values; i++) {
		record.values[i] = values[i];
		totals[cpu][owner.domain][i] += values[i];
	}
	emit(&record.counts.header, (int)cpu, NULL);
}

void host_vm_stats(uint64_t id, uint64_t resident, const uint64_t values[PMC_NR_VM_STATS])
{
	struct {
		struct pmc_record_vm_stats stats;
		uint64_t values[PMC_NR_VM_STATS];
	} record = { .stats = {
			     header_of(PMC_RECORD_VM_STATS, sizeof(record.stats), PMC_NR_VM_STATS),
			     now, id, resident, (1U << PMC_VM_STAT_EXITS_TIMER) - 1 } };

	record.stats.header.misc = PMC_VM_HAS_WAITS;
	memcpy(record.values, values, sizeof(record.values));
	emit(&record.stats.header, -1, NULL);
}

void host_wait(uint64_t id, uint32_t vcpu, unsigned int cpu, uint64_t wait_ns)
{
	struct pmc_record_wait wait = { header_of(PMC_RECORD_WAIT, sizeof(wait), 0),
					.time = now,
					.vm_id = id,
					.wait_ns = wait_ns,
					.started = now,
					.tid = host_tid(id, vcpu),
					.vcpu = vcpu,
					.cpu = cpu };

	emit(&wait.header, -1, NULL);
}

void host_flush(void)
{
	sequence++;
	markers();
	host_info("interval", "sequence", sequence);
	pmc_writer_flush(writer);
}

int host_end(void)
{
	return pmc_writer_end(writer) ? EXIT_FAILURE : EXIT_SUCCESS;
}
