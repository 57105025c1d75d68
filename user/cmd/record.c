// SPDX-License-Identifier: GPL-2.0-only
/* pmcread record */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "count/record-filter.h"
#include "output/stall.h"
#include "run/backlog.h"
#include "run/notices.h"
#include "run/profile-options.h"
#include "run/run.h"
#include "stream/flight-recorder.h"
#include "symbol/embed.h"
#include "symbol/sample-dedup.h"
#include "util/text.h"

#define USUAL_INTERVAL_MS 250
#define USUAL_RING_SIZE (256 * 1024)
/* A reader that waits for its CPU for some ticks must not miss a switch. */
#define TRACE_RING_SIZE (2 << 20)
#define LATENCY_RECORDS (PMC_SIDE_WAKEUPS | PMC_SIDE_INTERRUPTS)
#define MAX_COMPRESSION 22
#define USUAL_FLIGHT_SIZE (64ULL << 20)
#define MAX_FLIGHT_SIZE (64ULL << 30)
#define LONGEST_FLIGHT_INTERVAL_MS 1000

struct record_options {
	struct profile_options profile; /* for the guests' kernels */
	int compression; /* zstd's level, or 0 */
	bool latency;
	uint64_t flight_size; /* 0 without --overwrite */
};

static struct record_options *own(struct options *options)
{
	return (struct record_options *)options;
}

/* A recording while it is written. */
struct recording {
	struct pmc_writer *writer;
	struct loss_stats stats;
	struct sample_dedup dedup;
	struct maps maps;
	struct embedder embedder;
};

struct recorder {
	struct run run; /* first, so that one leads to the other */
	struct selection selection;
	struct backlog backlog;
	struct recording *recording;
	struct flight_recorder flight; /* with --overwrite, the recording gets it at the end */
	bool selects; /* VMs, or the samples of one type of core */
	bool span_told;
	bool has_vm; /* one that was asked for, even if it is forgotten by now */
};

static void complain(const char *subject, const char *why)
{
	notice("no symbols are recorded for %s: %s", subject, why);
}

static void complain_of_guest(const char *vm, const char *why)
{
	notice("inspecting %s: %s", vm, why);
}

static struct recording *recording_new(struct recorder *recorder, FILE *file)
{
	struct options *options = recorder->run.options;
	struct recording *recording = xcalloc(1, sizeof(*recording));

	recording->writer = must(pmc_writer_new(fileno(file), own(options)->compression));
	recording->dedup.sink = (struct sink){ embedder_take, &recording->embedder };
	maps_init(&recording->maps);
	embedder_init(&recording->embedder, &recorder->backlog.capture, &recording->maps);
	recording->embedder.kernels = &own(options)->profile.choice.paths.kernels;
	recording->embedder.complain = complain;
	recording->embedder.is_replay = recorder->flight.limit;
	return recording;
}

/* The writer remembers a failure until the next flush asks. */
static void recording_add(const struct pmc_record *record, int cpu, void *data)
{
	struct recording *recording = data;

	pmc_write(recording->writer, record, cpu);
	dedup_take(&recording->dedup, record, cpu);
	loss_stats_record(&recording->stats, record, cpu);
}

static void write_symbol(const struct pmc_record *record, int cpu, void *data)
{
	pmc_write(data, record, cpu);
}

static int recording_end(struct recording *recording)
{
	/* The symbols take a while, and the samples should not have to wait for them. */
	pmc_writer_flush(recording->writer);
	embedder_send(&recording->embedder, UINT64_MAX,
		      (struct sink){ write_symbol, recording->writer });
	return pmc_writer_end(recording->writer);
}

static void recording_free(struct recording *recording)
{
	if (!recording)
		return;
	embedder_free(&recording->embedder);
	maps_free(&recording->maps);
	pmc_writer_free(recording->writer);
	free(recording);
}

static const char *name_of(const char *path)
{
	return strcmp(path, "-") != 0 ? path : "standard output";
}

static char *cut_off(const char *path, int error)
{
	return xasprintf("cannot write to %s: %s; the recording can be read up to there",
			 name_of(path), stall_strerror(-error));
}

/* Counts must add up, and a task may only later turn out to be a VM's. */
static bool can_be_left_out(const struct pmc_record *record)
{
	return record->type == PMC_RECORD_SAMPLE || record->type == PMC_RECORD_VM_ENTRY ||
	       record->type == PMC_RECORD_VM_EXIT || record->type == PMC_RECORD_WAKEUP;
}

static void keep(const struct pmc_record *record, int cpu, void *data)
{
	struct recorder *recorder = data;

	if (recorder->flight.limit)
		flight_feed(record, cpu, &recorder->flight);
	else
		recording_add(record, cpu, recorder->recording);
}

static void take(const struct pmc_record *record, int cpu, void *data)
{
	struct recorder *recorder = data;
	bool selected =
		!recorder->selects ||
		is_selected(&recorder->selection, &recorder->run.dispatch.model, record, cpu);

	if (!selected && can_be_left_out(record))
		return;
	recorder->has_vm |= selected && record->type == PMC_RECORD_VM;
	if (record->type == PMC_RECORD_MAP)
		dedup_expect(&recorder->recording->dedup, (const void *)record);
	if (record->type == PMC_RECORD_SAMPLE && !has_stack_copy(record) &&
	    !recorder->run.options->inspect)
		keep(record, cpu, recorder);
	else
		backlog_pass(&recorder->backlog, record, cpu);
}

/* Only where every sample goes straight to the recording. */
static void take_batch(const struct pmc_record_sample *samples, size_t n, int cpu, void *data)
{
	struct recording *recording = ((struct recorder *)data)->recording;

	pmc_write_batch(recording->writer, samples, n, cpu);
	dedup_take_batch(&recording->dedup, samples, n, cpu);
	recording->stats.samples += n;
}

static bool open_recording(struct run *run)
{
	struct recorder *recorder = (struct recorder *)run;
	struct options *options = run->options;
	char size[NUMBER_SIZE];

	recorder->selects = recorder->selection.vms;
	for_each_event(event, &options->events)
		recorder->selects |= event->samples && event->encoding.core;
	if (!recorder->selects && !recorder->flight.limit && !options->inspect)
		run->dispatch.on_batch = take_batch;
	recorder->recording = recording_new(recorder, run->output.file);
	if (own(options)->flight_size)
		notice("keeping the latest %sB in memory; for a dump, run: kill -USR2 %d",
		       format_short(size, (double)own(options)->flight_size, 1024), getpid());
	return true;
}

static bool end_interval(struct run *run)
{
	struct recorder *recorder = (struct recorder *)run;
	const struct flight_recorder *flight = &recorder->flight;
	int ret = pmc_writer_flush(recorder->recording->writer);
	char span[NUMBER_SIZE];

	if (flight->full && !recorder->span_told)
		notice("at this rate, that holds %s seconds",
		       format_decimal(span, seconds(flight->to - flight->from), 1));
	recorder->span_told = flight->full;
	return !ret || run_check(run, cut_off(run->options->output, ret));
}

static void sum_up(const struct recorder *recorder, const struct recording *recording,
		   const char *name)
{
	const struct model *model = &recorder->run.dispatch.model;
	const struct flight_recorder *flight = &recorder->flight;
	uint64_t from = flight->full ? flight->from : model->start_time;
	char size[NUMBER_SIZE], span[NUMBER_SIZE];

	if (recorder->run.options->quiet && !loss_stats_any(&recording->stats))
		return;
	notice("wrote %s%s seconds to %s, in %sB", flight->full ? "the last " : "",
	       format_decimal(span, seconds(model->to - from), 3), name_of(name),
	       format_short(size, (double)pmc_writer_size(recording->writer), 1024));
	notice_losses(&recording->stats, model);
	embedder_check_kernels(&recording->embedder);
}

static char *write_dump(struct recorder *recorder, struct output_file *to)
{
	struct recording *recording = recording_new(recorder, to->file);
	char *error;
	int ret;

	backlog_begin(&recorder->backlog);
	flight_play(&recorder->flight, (struct sink){ recording_add, recording });
	ret = recording_end(recording);
	error = output_file_commit_numbered(to);
	if (!error && ret)
		error = cut_off(to->path, ret);
	if (!error)
		sum_up(recorder, recording, to->path);
	recording_free(recording);
	backlog_end(&recorder->backlog);
	return error;
}

/* A dump that fails is no reason to stop: the next may not. */
static bool dump_flight(struct run *run)
{
	struct output_file to;
	char *error = output_file_open_numbered(&to, run->options->output);

	if (!error)
		error = write_dump((struct recorder *)run, &to);
	if (error)
		notice("%s", error);
	free(error);
	output_file_free(&to);
	return true;
}

static void record(struct recorder *recorder)
{
	struct run *run = &recorder->run;
	const char *path = run->options->output;
	bool finished;
	int ret;

	if (!run_start(run) || !backlog_start(&recorder->backlog))
		return;
	/* KVM's modules will be sampled. Reading their names later would take from the guests. */
	if (run->options->inspect && !recorder->flight.limit) {
		backlog_begin(&recorder->backlog);
		embedder_read_kernel(&recorder->recording->embedder, run->live.started);
		backlog_end(&recorder->backlog);
	}
	/* The description gets a block of its own, which a later cut cannot spoil. */
	pmc_writer_flush(recorder->recording->writer);
	finished = run_finish(run);
	backlog_flush(&recorder->backlog);
	flight_play(&recorder->flight, (struct sink){ recording_add, recorder->recording });
	if (!finished) {
		pmc_writer_flush(recorder->recording->writer);
		return;
	}
	ret = recording_end(recorder->recording);
	if (ret) {
		run_check(run, cut_off(path, ret));
		return;
	}
	if (!run_close_output(run))
		return;
	sum_up(recorder, recorder->recording, path);
	if (recorder->selection.vms && !recorder->has_vm)
		notice_missing_vms(&run->dispatch.model, recorder->selection.vms, true);
}

static bool is_standard_output(const char *path)
{
	struct stat ours, named;

	return !strcmp(path, "-") ||
	       (!fstat(STDOUT_FILENO, &ours) && !stat(path, &named) && !S_ISCHR(ours.st_mode) &&
		ours.st_dev == named.st_dev && ours.st_ino == named.st_ino);
}

static int record_main(struct options *options)
{
	struct recorder *recorder autofree = xcalloc(1, sizeof(*recorder));
	struct run *run = &recorder->run;

	run->options = options;
	run->on_record = take;
	run->open = open_recording;
	run->on_interval = end_interval;
	run->on_sigusr2 = own(options)->flight_size ? dump_flight : NULL;
	recorder->selection.vms = options->grouping == BY_VM ? &options->filter : NULL;
	recorder->selection.undecided_too = true;
	flight_init(&recorder->flight, own(options)->flight_size);
	backlog_init(&recorder->backlog, run, keep);
	recorder->backlog.capture.complain = complain;
	recorder->backlog.inspector.repeats = own(options)->flight_size;
	recorder->backlog.inspector.complain = complain_of_guest;

	if (run_init(run)) {
		run->workload.output_taken = is_standard_output(options->output);
		record(recorder);
	}
	recording_free(recorder->recording);
	flight_free(&recorder->flight);
	backlog_free(&recorder->backlog);
	return run_free(run);
}

static char *parse_flight_size(struct options *options, const char *text)
{
	own(options)->flight_size = USUAL_FLIGHT_SIZE;
	if (!text || parse_size(text, 1 << 20, MAX_FLIGHT_SIZE, &own(options)->flight_size))
		return NULL;
	return xasprintf("--overwrite takes a size such as 256M, up to %lluG; not '%s'",
			 MAX_FLIGHT_SIZE >> 30, text);
}

static char *parse_compression(struct options *options, const char *text)
{
	uint64_t level = 1;

	if (text && !parse_number(text, 1, MAX_COMPRESSION, &level))
		return xasprintf("-z takes a level from 1 to %d, not '%s'", MAX_COMPRESSION, text);
	own(options)->compression = (int)level;
	if (pmc_can_compress())
		return NULL;
	return xstrdup(
		"this pmcread was built without zstd; install libzstd-dev (apt) or libzstd-devel (dnf) and build it again, or drop -z");
}

/* Guest and host are told apart only where that may be wanted: it takes counters. */
static char *complete(struct options *options)
{
	char *error = options_complete_sampling(options);

	if (error)
		return error;
	if (!options->output)
		options->output = RECORD_FILE;
	if (own(options)->flight_size && !strcmp(options->output, "-"))
		return xstrdup("--overwrite writes a file for each dump; give -o a name");
	if (own(options)->flight_size && options->interval_ms > LONGEST_FLIGHT_INTERVAL_MS)
		return xasprintf("--overwrite lets go of whole intervals; keep -I at %d or less",
				 LONGEST_FLIGHT_INTERVAL_MS);
	if (own(options)->latency && options->cpus_given)
		return xstrdup(
			"a task can be woken from any CPU; give -C to report --latency instead");
	if (own(options)->latency || (own(options)->flight_size && !options->cpus_given))
		options->side_band |= LATENCY_RECORDS | PMC_SIDE_ALL_SWITCHES;
	if (!options->interval_ms)
		options->interval_ms = USUAL_INTERVAL_MS;
	if (!options->ring_size)
		options->ring_size = own(options)->latency || options->events.sampling.off_cpu ?
					     TRACE_RING_SIZE :
					     USUAL_RING_SIZE;
	options->side_band |= PMC_SIDE_TASKS | PMC_SIDE_CODE | PMC_SIDE_PROGRAM |
			      (own(options)->flight_size ? PMC_SIDE_ALL_SWITCHES : 0);
	options->events.layout.merged = has_targets(options);
	options->behaviour.streams = !own(options)->flight_size;
	return NULL;
}

/* Sampling by the timer alone leaves the PMU to others, unless it is for VMs. */
static char *add_events(struct options *options, const struct pmc_caps *caps)
{
	struct event_list *events = &options->events;
	bool vms = options->grouping == BY_VM;

	samplers_add_default(events, caps);
	if (events->nr_typed || events->asked_metrics || events->optional_metrics ||
	    events->other_metrics)
		return NULL;
	if (!vms)
		events_parse(events, "task-clock,context-switches,page-faults");
	return samplers_add_counts(events, VM_EVENTS, vms);
}

/* clang-format off */
static const struct option_def record_options[] = {
	OPTIONS_SAMPLING,
	OPTIONS_TRACING,
	OPT_BOOLEAN(0, "latency", struct record_options, latency, "add wake-ups, switches and interrupts, for report --latency"),
	OPT_BOOLEAN(0, "off-cpu", struct options, events.sampling.off_cpu, "add the stack of each sleep, for report --off-cpu; implies -g"),
	OPTION_METRICS("count what these need. Without this or --also-count:\n"
		       "the sampled events, cycles, instructions and llc-misses"),
	OPTION_INTERVAL("write the counts every MS milliseconds; default 250"),
	OPTION_OUTPUT("default " RECORD_FILE ", or - for standard output;\n"
		      "an earlier FILE is kept, as FILE.old"),
	OPT_CALLBACK('z', "zstd", "[=LEVEL]", parse_compression, "compress, at a level from 1 (default) to 22"),
	OPT_CALLBACK(0, "compression-level", "[=LEVEL]", parse_compression, NULL),
	OPT_BOOLEAN('q', "quiet", struct options, quiet, "say nothing, unless something is lost or fails"),
	OPT_CALLBACK(0, "overwrite", "[=SIZE]", parse_flight_size,
	  "keep only the latest SIZE (64M), as with --latency;\n"
	  "SIGUSR2 dumps that to FILE.1, FILE.2 and so on"),
	OPTION_INSPECT,
	OPTIONS_GUEST_SYMBOLS,
	OPTIONS_VM_WATCH,
	OPTION_RING_SIZE("256K"),
	{ 0 },
};

const struct cmd cmd_record = {
	.name = "record",
	.usage = "[OPTION]... [COMMAND...]",
	.summary = "sample and count into a file, which the others read with -i",
	.description =
		"Sample COMMAND and its children into a file, which other commands read with -i.\n"
		SAMPLING_TARGETS_HELP,
	.needs = NEEDS_MODULE,
	.options = record_options,
	.size = sizeof(struct record_options),
	.behaviour = { .content = CONTENT_RECORDING, .keep_vms = KEEP_NONE,
		       .reads_vms = true, .explains = true, .reads_memory = true, .add_events = add_events },
	.takes_command = true,
	.complete = complete,
	.free = profile_options_free,
	.run = record_main,
};
/* clang-format on */
