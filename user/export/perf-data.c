// SPDX-License-Identifier: GPL-2.0-only
/* export --to perf: the events, and which of perf's records each of ours becomes. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "perf-internal.h"
#include "stream/elf-id.h"
#include "util/text.h"

void perf_send(struct perf_export *perf, uint32_t type, uint16_t misc)
{
	const struct perf_event_header header = {
		type, misc, (uint16_t)(perf->nr_words * sizeof(*perf->words))
	};

	memcpy(perf->words, &header, sizeof(header));
	fwrite_unlocked(perf->words, header.size, 1, perf->file.out);
	perf->nr_words = 1;
}

/*
 * perf would want a tracepoint's format, and its fields in each sample. So that passes for
 * a program's output, as perf's own offcpu-time does; its name is the right one.
 */
static uint64_t software_config(const struct event *event)
{
	static const uint8_t configs[PMC_NR_SW_EVENTS] = {
		[PMC_SW_TIME] = PERF_COUNT_SW_CPU_CLOCK,
		[PMC_SW_SWITCHES] = PERF_COUNT_SW_CONTEXT_SWITCHES,
		[PMC_SW_MIGRATIONS] = PERF_COUNT_SW_CPU_MIGRATIONS,
		[PMC_SW_FAULTS] = PERF_COUNT_SW_PAGE_FAULTS,
		[PMC_SW_MINOR_FAULTS] = PERF_COUNT_SW_PAGE_FAULTS_MIN,
		[PMC_SW_MAJOR_FAULTS] = PERF_COUNT_SW_PAGE_FAULTS_MAJ,
	};
	const struct encoding *encoding = &event->encoding;

	if (encoding->type != PMC_EVENT_SOFTWARE || encoding->off_cpu ||
	    encoding->config >= PMC_NR_SW_EVENTS)
		return PERF_COUNT_SW_BPF_OUTPUT;
	return configs[encoding->config];
}

static struct perf_event_attr attr_of(const struct event *event)
{
	bool hardware = event_is_hardware(event);

	return (struct perf_event_attr){
		.type = hardware ? PERF_TYPE_RAW : PERF_TYPE_SOFTWARE,
		.config = hardware ? event->encoding.config : software_config(event),
		.config1 = event->encoding.extra_value,
		.sample_type = PERF_SAMPLE_ORIGIN | PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD,
		.exclude_user = !(event->modes & PMC_MODE_USER),
		.exclude_kernel = !(event->modes & PMC_MODE_KERNEL),
		.exclude_host = !(event->domains & 1U << PMC_HOST),
		.exclude_guest = !(event->domains & 1U << PMC_GUEST),
		.precise_ip = event->precision,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
}

static void add_events(struct perf_export *perf, const struct event_list *list)
{
	struct perf_file *file = &perf->file;

	for_each_event(event, list) {
		if (!event->samples)
			continue;
		for (unsigned int i = 0; i < PMC_MAX_EVENTS; i++)
			if (sampler_at(list, i) == event)
				perf->events[i] = &file->events[file->nr_events];
		file->events[file->nr_events++] =
			(struct perf_file_event){ .attr = attr_of(event), .name = event->name };
	}
}

/* A recording that does not say whether it has stacks may have some. */
static void take_session(struct perf_export *perf, const struct pmc_record *record)
{
	uint64_t frequency = info_number(record, "frequency", 0);
	struct perf_file *file = &perf->file;

	file_id_parse(&perf->kernel, info_text(record, "kernel_build_id") ?: "");
	file->host = info_text(record, "host");
	file->kernel = info_text(record, "kernel");
	file->machine = info_text(record, "machine");
	file->pmu = info_text(record, "pmu");
	file->realtime_ns = info_number(record, "realtime_ns", 0);
	file->monotonic_ns = pmc_time(record);
	for (unsigned int i = 0; i < file->nr_events; i++) {
		struct perf_event_attr *attr = &file->events[i].attr;

		attr->freq = !!frequency;
		attr->sample_period = frequency ?: info_number(record, "period", 0);
		if (info_number(record, "stacks", 1))
			attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	}
}

static void *begin(const struct export_job *job)
{
	struct perf_export *perf = xcalloc(1, sizeof(*perf));

	perf->job = job;
	perf->nr_words = 1;
	perf_begin_guests(perf);
	perf->file.out = job->out;
	cpu_from_caps(&perf->cpu, &job->header->caps);
	for (unsigned int cpu = 0; cpu < PMC_MAX_CPUS; cpu++) {
		if (job->header->topology.llc_of[cpu] < 0 &&
		    !pmc_cpus_has(&job->header->grant.cpus, cpu))
			continue;
		perf->file.nr_cpus = cpu + 1;
		perf->file.nr_cpus_online++;
	}
	add_events(perf, job->model->events);
	take_session(perf, job->header->session);
	perf_file_begin(&perf->file);
	perf_send_preamble(perf);
	return perf;
}

static void convert(const struct pmc_record *record, int cpu, void *data)
{
	struct perf_export *perf = data;
	const void *body = record;

	perf->time = pmc_time(record);
	perf->on_cpu = cpu;
	switch (record->type) {
	case PMC_RECORD_SAMPLE:
		perf_send_sample(perf, body);
		break;
	case PMC_RECORD_THROTTLE:
		perf_send_throttle(perf, body);
		break;
	case PMC_RECORD_MARKER:
		perf_send_losses(perf, body);
		break;
	case PMC_RECORD_FORK ... PMC_RECORD_COMM:
	case PMC_RECORD_TASK:
		perf_send_task(perf, body);
		break;
	case PMC_RECORD_MAP:
		perf_send_map(perf, body);
		break;
	case PMC_RECORD_MODULE:
		perf_send_module(perf, body);
		break;
	case PMC_RECORD_SYMBOL:
		perf_place_kernel(perf, body);
		break;
	case PMC_RECORD_SWITCH:
		perf_send_switch(perf, body);
		break;
	case PMC_RECORD_INFO:
		/* Without these, perf would sort the whole file in memory. */
		if (info_is(record, "interval"))
			perf_send(perf, PERF_FINISHED_ROUND, 0);
		break;
	}
}

static void notice_doubts(const struct perf_export *perf)
{
	if (perf->kernel_samples && !perf->kernel.size)
		notice("the recording does not say which kernel it is of, so perf will use the one that is running; unless that is the same boot, give it that boot's /proc/kallsyms with --kallsyms");
	if (perf->modes_unknown)
		notice("%" PRIu64
		       " samples of guests have no known mode; perf shows them in user mode",
		       perf->modes_unknown);
	if (perf->strays)
		notice("%" PRIu64 " samples are of no event that samples, and were left out",
		       perf->strays);
}

static char *end(void *data)
{
	struct perf_export *perf = data;
	char *error = NULL;

	if (!perf_file_end(&perf->file))
		error = xasprintf("cannot finish the file: %s; choose another place with -o",
				  strerror(errno));
	else if (!perf->file.nr_events)
		error = xstrdup(
			"the recording has no event that samples; make one with pmcread record");
	else
		notice_doubts(perf);
	hashmap_free(&perf->guest_threads);
	free(perf);
	return error;
}

const struct exporter export_perf = {
	.name = "perf",
	.file = "perf.data",
	.output = EXPORT_SEEKING,
	.begin = begin,
	.record = convert,
	.end = end,
};
