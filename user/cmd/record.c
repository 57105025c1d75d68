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
struct tape {
	struct pmc_writer *writer;
	struct tally tally;
	struct sieve sieve;
	struct annex annex;
};

struct recorder {
	struct run run; /* first, so that one leads to the other */
	struct selection selection;
	struct witness witness;
	struct backlog backlog;
	struct tape *tape;
	struct flight flight; /* with --overwrite, the tape gets it at the end */
	bool span_told;
	bool has_vm; /* one that was asked for, even if it is forgotten by now */
};

static void complain(const char *subject, const char *why)
{
	notice("no symbols are recorded for %s: %s", subject, why);
}

static void annex_record(const struct pmc_record *record, int cpu, void *annex)
{
	annex_take(annex, record, cpu);
}

static struct tape *tape_new(struct recorder *recorder, FILE *file)
{
	const struct options *options = recorder->run.options;
	struct tape *tape = xcalloc(1, sizeof(*tape));

	tape->writer = must(pmc_writer_new(fileno(file), options->compression));
	tape->sieve.sink = (struct sink){ annex_record, &tape->annex };
	annex_init(&tape->annex, &recorder->witness);
	tape->annex.kernels = &options->profile.choice.paths.kernels;
	tape->annex.complain = complain;
	tape->annex.is_replay = recorder->flight.limit;
	return tape;
}

/* The writer remembers a failure until the next flush asks. */
static void tape_add(const struct pmc_record *record, int cpu, void *data)
{
	struct tape *tape = data;

	pmc_write(tape->writer, record, cpu);
	sieve_take(&tape->sieve, record, cpu);
	tally_record(&tape->tally, record, cpu);
}

static void write_symbol(const struct pmc_record *record, int cpu, void *data)
{
	pmc_write(data, record, cpu);
}

static int tape_end(struct tape *tape)
{
	/* The symbols take a while, and the samples should not have to wait for them. */
	pmc_writer_flush(tape->writer);
	annex_send(&tape->annex, UINT64_MAX,
		   (struct sink){ write_symbol, tape->writer });
	return pmc_writer_end(tape->writer);
}

static void tape_free(struct tape *tape)
{
	if (!tape)
		return;
	annex_free(&tape->annex);
	pmc_writer_free(tape->writer);
	free(tape);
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
		tape_add(record, cpu, recorder->tape);
}

static void settle(struct run *run)
{
	backlog_settle(&((struct recorder *)run)->backlog, keep);
}

static void take(const struct pmc_record *record, int cpu, void *data)
{
	struct recorder *recorder = data;
	bool selected = !recorder->selection.vms ||
			is_selected(&recorder->selection,
				    &recorder->run.feed.model, record, cpu);

	if (!selected && can_be_left_out(record))
		return;
	recorder->has_vm |= selected && record->type == PMC_RECORD_VM;
	if (record->type == PMC_RECORD_MAP)
		sieve_expect(&recorder->tape->sieve, (const void *)record);
	if (record->type == PMC_RECORD_SAMPLE)
		keep(record, cpu, recorder);
	else
		backlog_pass(&recorder->backlog, record, cpu, keep);
}

/* Only where every sample goes straight to the tape. */
static void take_run(const struct pmc_record_sample *samples, size_t n, int cpu,
		     void *data)
{
	struct tape *tape = ((struct recorder *)data)->tape;

	pmc_write_run(tape->writer, samples, n, cpu);
	sieve_take_run(&tape->sieve, samples, n, cpu);
	tape->tally.samples += n;
}

static bool open_tape(struct run *run)
{
	struct recorder *recorder = (struct recorder *)run;
	const struct options *options = run->options;
	char size[NUMBER_SIZE];

	recorder->tape = tape_new(recorder, run->output.file);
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
	const struct flight *flight = &recorder->flight;
	int ret = pmc_writer_flush(recorder->tape->writer);
	char span[NUMBER_SIZE];

	if (flight->full && !recorder->span_told)
		notice("at this rate, that holds %s seconds",
		       format_decimal(span, seconds(flight->to - flight->from),
				      1));
	recorder->span_told = flight->full;
	return !ret ||
	       run_fail(run, EXIT_FAILURE, cut_off(run->options->output, ret));
}

static void sum_up(const struct recorder *recorder, const struct tape *tape,
		   const char *name)
{
	const struct model *model = &recorder->run.feed.model;
	const struct flight *flight = &recorder->flight;
	uint64_t from = flight->full ? flight->from : model->start_time;
	char size[NUMBER_SIZE], span[NUMBER_SIZE];

	notice("wrote %s%s seconds to %s, in %sB",
	       flight->full ? "the last " : "",
	       format_decimal(span, seconds(model->to - from), 3),
	       name_of(name),
	       format_short(size, (double)pmc_writer_size(tape->writer), 1024));
	notice_tally(&tape->tally, model);
	annex_check_kernels(&tape->annex);
}

static char *write_dump(struct recorder *recorder, struct destination *to)
{
	struct tape *tape = tape_new(recorder, to->file);
	char *error;
	int ret;

	backlog_begin(&recorder->backlog);
	flight_play(&recorder->flight, (struct sink){ tape_add, tape });
	ret = tape_end(tape);
	error = destination_commit_numbered(to);
	if (!error && ret)
		error = cut_off(to->path, ret);
	if (!error)
		sum_up(recorder, tape, to->path);
	tape_free(tape);
	backlog_end(&recorder->backlog);
	return error;
}

/* A dump that fails is no reason to stop: the next may not. */
static bool dump_flight(struct run *run)
{
	struct destination to;
	char *error = destination_open_numbered(&to, run->options->output);

	if (!error)
		error = write_dump((struct recorder *)run, &to);
	if (error)
		notice("%s", error);
	free(error);
	destination_free(&to);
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
	settle(run);
	/* The description gets a block of its own, which a later cut cannot spoil. */
	pmc_writer_flush(recorder->tape->writer);
	finished = run_finish(run);
	settle(run);
	flight_play(&recorder->flight,
		    (struct sink){ tape_add, recorder->tape });
	if (!finished) {
		pmc_writer_flush(recorder->tape->writer);
		return;
	}
	ret = tape_end(recorder->tape);
	if (ret) {
		run_fail(run, EXIT_FAILURE, cut_off(path, ret));
		return;
	}
	if (!run_close_output(run))
		return;
	sum_up(recorder, recorder->tape, path);
	if (recorder->selection.vms && !recorder->has_vm)
		notice_missing_vms(&run->feed.model, recorder->selection.vms,
				   true);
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
	run->open = open_tape;
	run->on_interval = end_interval;
	run->after_drain = settle;
	run->on_sigusr2 = options->flight_size ? dump_flight : NULL;
	recorder->selection.vms =
		options->grouping == BY_VM ? &options->filter : NULL;
	recorder->selection.undecided_too = true;
	recorder->flight.limit = options->flight_size;
	if (!recorder->selection.vms && !recorder->flight.limit)
		run->feed.run_tap = take_run;
	witness_init(&recorder->witness);
	recorder->witness.complain = complain;
	recorder->backlog =
		(struct backlog){ .run = run, .witness = &recorder->witness };

	if (run_init(run)) {
		run->ending.output_taken = is_standard_output(options->output);
		record(recorder);
	}
	tape_free(recorder->tape);
	flight_free(&recorder->flight);
	witness_free(&recorder->witness);
	status = run_free(run);
	free(recorder);
	return status;
}
