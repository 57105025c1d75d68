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
#include "run/run.h"
#include "stream/flight-recorder.h"
#include "symbol/embed.h"
#include "symbol/sample-dedup.h"
#include "util/text.h"

/* A recording while it is written. */
struct recording {
	struct pmc_writer *writer;
	struct loss_stats stats;
	struct sample_dedup dedup;
	struct embedder embedder;
};

struct recorder {
	struct run run; /* first, so that one leads to the other */
	struct selection selection;
	struct dso_capture capture;
	struct backlog backlog;
	struct recording *recording;
	struct flight_recorder
		flight; /* with --overwrite, the recording gets it at the end */
	bool span_told;
	bool has_vm; /* one that was asked for, even if it is forgotten by now */
};

static void complain(const char *subject, const char *why)
{
	notice("no symbols are recorded for %s: %s", subject, why);
}

static void embedder_record(const struct pmc_record *record, int cpu,
			    void *embedder)
{
	embedder_take(embedder, record, cpu);
}

static struct recording *recording_new(struct recorder *recorder, FILE *file)
{
	const struct options *options = recorder->run.options;
	struct recording *recording = xcalloc(1, sizeof(*recording));

	recording->writer =
		must(pmc_writer_new(fileno(file), options->compression));
	recording->dedup.sink =
		(struct sink){ embedder_record, &recording->embedder };
	embedder_init(&recording->embedder, &recorder->capture);
	recording->embedder.kernels = &options->profile.choice.paths.kernels;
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
	pmc_writer_free(recording->writer);
	free(recording);
}

static const char *name_of(const char *path)
{
	return strcmp(path, "-") != 0 ? path : "standard output";
}

static char *cut_off(const char *path, int error)
{
	return xasprintf(
		"cannot write to %s: %s; the recording can be read up to there",
		name_of(path), stall_strerror(-error));
}

/* Counts must add up, and a task may only later turn out to be a VM's. */
static bool can_be_left_out(const struct pmc_record *record)
{
	return record->type == PMC_RECORD_SAMPLE ||
	       record->type == PMC_RECORD_VM_ENTRY ||
	       record->type == PMC_RECORD_VM_EXIT;
}

static void keep(const struct pmc_record *record, int cpu, void *data)
{
	struct recorder *recorder = data;

	if (recorder->flight.limit)
		flight_feed(record, cpu, &recorder->flight);
	else
		recording_add(record, cpu, recorder->recording);
}

static void flush_mappings(struct run *run)
{
	backlog_flush(&((struct recorder *)run)->backlog, keep);
}

static void take(const struct pmc_record *record, int cpu, void *data)
{
	struct recorder *recorder = data;
	bool selected = !recorder->selection.vms ||
			is_selected(&recorder->selection,
				    &recorder->run.dispatch.model, record, cpu);

	if (!selected && can_be_left_out(record))
		return;
	recorder->has_vm |= selected && record->type == PMC_RECORD_VM;
	if (record->type == PMC_RECORD_MAP)
		dedup_expect(&recorder->recording->dedup, (const void *)record);
	if (record->type == PMC_RECORD_SAMPLE)
		keep(record, cpu, recorder);
	else
		backlog_pass(&recorder->backlog, record, cpu, keep);
}

/* Only where every sample goes straight to the recording. */
static void take_batch(const struct pmc_record_sample *samples, size_t n,
		       int cpu, void *data)
{
	struct recording *recording = ((struct recorder *)data)->recording;

	pmc_write_batch(recording->writer, samples, n, cpu);
	dedup_take_batch(&recording->dedup, samples, n, cpu);
	recording->stats.samples += n;
}

static bool open_recording(struct run *run)
{
	struct recorder *recorder = (struct recorder *)run;
	const struct options *options = run->options;
	char size[NUMBER_SIZE];

	recorder->recording = recording_new(recorder, run->output.file);
	if (options->flight_size)
		notice("keeping the latest %sB in memory; for a dump, run: kill -USR2 %d",
		       format_short(size, (double)options->flight_size, 1024),
		       getpid());
	return true;
}

static double seconds(uint64_t ns)
{
	return (double)ns / NSEC_PER_SEC;
}

static bool end_interval(struct run *run)
{
	struct recorder *recorder = (struct recorder *)run;
	const struct flight_recorder *flight = &recorder->flight;
	int ret = pmc_writer_flush(recorder->recording->writer);
	char span[NUMBER_SIZE];

	if (flight->full && !recorder->span_told)
		notice("at this rate, that holds %s seconds",
		       format_decimal(span, seconds(flight->to - flight->from),
				      1));
	recorder->span_told = flight->full;
	return !ret ||
	       run_fail(run, EXIT_FAILURE, cut_off(run->options->output, ret));
}

static void sum_up(const struct recorder *recorder,
		   const struct recording *recording, const char *name)
{
	const struct model *model = &recorder->run.dispatch.model;
	const struct flight_recorder *flight = &recorder->flight;
	uint64_t from = flight->full ? flight->from : model->start_time;
	char size[NUMBER_SIZE], span[NUMBER_SIZE];

	notice("wrote %s%s seconds to %s, in %sB",
	       flight->full ? "the last " : "",
	       format_decimal(span, seconds(model->to - from), 3),
	       name_of(name),
	       format_short(size, (double)pmc_writer_size(recording->writer),
			    1024));
	notice_losses(&recording->stats, model);
	embedder_check_kernels(&recording->embedder);
}

static char *write_dump(struct recorder *recorder, struct output_file *to)
{
	struct recording *recording = recording_new(recorder, to->file);
	char *error;
	int ret;

	backlog_begin(&recorder->backlog);
	flight_play(&recorder->flight,
		    (struct sink){ recording_add, recording });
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

	if (!run_start(run))
		return;
	flush_mappings(run);
	/* The description gets a block of its own, which a later cut cannot spoil. */
	pmc_writer_flush(recorder->recording->writer);
	finished = run_finish(run);
	flush_mappings(run);
	flight_play(&recorder->flight,
		    (struct sink){ recording_add, recorder->recording });
	if (!finished) {
		pmc_writer_flush(recorder->recording->writer);
		return;
	}
	ret = recording_end(recorder->recording);
	if (ret) {
		run_fail(run, EXIT_FAILURE, cut_off(path, ret));
		return;
	}
	if (!run_close_output(run))
		return;
	sum_up(recorder, recorder->recording, path);
	if (recorder->selection.vms && !recorder->has_vm)
		notice_missing_vms(&run->dispatch.model,
				   recorder->selection.vms, true);
}

static bool is_standard_output(const char *path)
{
	struct stat ours, named;

	return !strcmp(path, "-") ||
	       (!fstat(STDOUT_FILENO, &ours) && !stat(path, &named) &&
		!S_ISCHR(ours.st_mode) && ours.st_dev == named.st_dev &&
		ours.st_ino == named.st_ino);
}

int cmd_record(struct options *options)
{
	struct recorder *recorder = xcalloc(1, sizeof(*recorder));
	struct run *run = &recorder->run;
	int status;

	run->options = options;
	run->tap = take;
	run->open = open_recording;
	run->on_interval = end_interval;
	run->after_drain = flush_mappings;
	run->on_sigusr2 = options->flight_size ? dump_flight : NULL;
	recorder->selection.vms =
		options->grouping == BY_VM ? &options->filter : NULL;
	recorder->selection.undecided_too = true;
	recorder->flight.limit = options->flight_size;
	if (!recorder->selection.vms && !recorder->flight.limit)
		run->dispatch.batch_tap = take_batch;
	dso_capture_init(&recorder->capture);
	recorder->capture.complain = complain;
	recorder->backlog =
		(struct backlog){ .run = run, .capture = &recorder->capture };

	if (run_init(run)) {
		run->workload.output_taken =
			is_standard_output(options->output);
		record(recorder);
	}
	recording_free(recorder->recording);
	flight_free(&recorder->flight);
	dso_capture_free(&recorder->capture);
	status = run_free(run);
	free(recorder);
	return status;
}
