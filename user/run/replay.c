// SPDX-License-Identifier: GPL-2.0-only
/*
 * An interval's records reach the model only once its end has been read, so that a
 * recording that is cut off gives exact counts for a shorter time.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "replay.h"
#include "util/util.h"

static char *cannot_read(const struct replay *replay, const char *why)
{
	return xasprintf("cannot read %s: %s", replay->name, why);
}

static bool needs_cpu(unsigned int type)
{
	return type == PMC_RECORD_COUNTS || type == PMC_RECORD_MARKER ||
	       type == PMC_RECORD_SAMPLE || type == PMC_RECORD_SWITCH ||
	       type == PMC_RECORD_INTERRUPT;
}

static bool has_place(const struct replay *replay, const struct pmc_record *record, int cpu)
{
	return cpu < 0 ? !needs_cpu(record->type) :
			 pmc_cpus_has(&replay->dispatch->header.grant.cpus, cpu);
}

/* NULL at the end. */
static const struct pmc_record *next_record(struct replay *replay, int *cpu)
{
	const struct pmc_record *record;

	if (replay->end == 1)
		replay->end = pmc_reader_next(replay->reader, &record, cpu);
	return replay->end == 1 ? record : NULL;
}

static bool hold(struct replay *replay, const struct pmc_record *record, int cpu)
{
	if (has_place(replay, record, cpu)) {
		record_buffer_add(record, cpu, &replay->pending);
		return true;
	}
	replay->nonsense = "it is damaged (a record is of no CPU of its session)";
	replay->end = -EBADMSG;
	return false;
}

static char *read_header(struct replay *replay, struct event_list *events)
{
	const struct pmc_record *record;
	const char *why;
	int cpu;

	while ((record = next_record(replay, &cpu)) && record->type == PMC_RECORD_INFO)
		record_buffer_add(record, -1, &replay->header);
	if (replay->end < 0)
		return cannot_read(replay, pmc_reader_error(replay->reader));
	why = header_read(&replay->dispatch->header, events, &replay->header);
	if (why)
		return cannot_read(replay, why);
	if (record)
		hold(replay, record, cpu);
	return NULL;
}

/* A metric of VMs that was recorded is no obstacle to stat. */
static char *view_counts(struct replay *replay, struct options *options, uint64_t typed_metrics)
{
	const struct stream_header *header = &replay->dispatch->header;
	struct event_list *events = &options->events;
	bool merged = !has_vm_rows(options);
	struct cpu cpu;
	char *error;

	if (options->grouping == BY_THREAD && header->key != PMC_KEY_THREAD)
		return xasprintf("%s tells only VMs apart; use pmcread --vm -i, or record with -a",
				 replay->name);
	for (unsigned int i = 0; merged && metric_infos[i].name; i++)
		if (metric_infos[i].flags & ONLY_IN_VM)
			events->asked_metrics &= ~(1ULL << i) | typed_metrics;

	cpu_from_caps(&cpu, &header->caps);
	cpu.smt = header->smt;
	cpu.local = false;
	error = catalog_open(&replay->catalog, &cpu, NULL);
	if (!error)
		error = events_view_recorded(events, &replay->catalog, &header->grant, merged);
	return error;
}

char *replay_open(struct replay *replay, struct dispatch *dispatch, struct options *options)
{
	uint64_t typed_metrics = options->events.asked_metrics;
	bool piped = !strcmp(options->input, "-");
	char *error;

	*replay = (struct replay){
		.dispatch = dispatch,
		.name = piped ? "standard input" : options->input,
		.fd = piped ? STDIN_FILENO : open(options->input, O_RDONLY | O_CLOEXEC),
		.end = 1,
	};
	if (replay->fd < 0)
		return xasprintf("cannot read %s: %s; name a file that pmcread record has written",
				 replay->name, strerror(errno));
	replay->reader = must(pmc_reader_new(replay->fd));
	if (isatty(replay->fd))
		return cannot_read(replay, "it is a terminal; pipe pmcread record -o - into it");

	error = read_header(replay, &options->events);
	if (!error && !options->behaviour.rows) {
		options->events.layout.merged = false;
		events_apply_grant(&options->events, &dispatch->header.grant);
	} else if (!error) {
		error = view_counts(replay, options, typed_metrics);
	}
	if (error)
		return error;
	dispatch_begin(dispatch, options);
	record_buffer_play(&replay->header, dispatch_record, dispatch);
	return NULL;
}

static bool close_interval(struct replay *replay)
{
	replay->unclosed = false;
	if (model_close_interval(&replay->dispatch->model, replay->sequence))
		return true;
	replay->nonsense = "it is damaged (an interval lacks its markers)";
	replay->end = -EBADMSG;
	return false;
}

/* Of an interval that has no end, the model takes only the VMs. */
static void feed_leftover(const struct pmc_record *record, int cpu, void *data)
{
	struct dispatch *dispatch = data;

	if (cpu < 0)
		dispatch_record(record, cpu, dispatch);
	else if (dispatch->sink.fn)
		dispatch->sink.fn(record, cpu, dispatch->sink.data);
}

static void play_pending(struct replay *replay, pmc_record_fn *fn)
{
	record_buffer_play(&replay->pending, fn, replay->dispatch);
	replay->pending.size = 0;
}

static bool is_due(const struct dispatch *dispatch, uint64_t time, uint64_t ms)
{
	return time + dispatch->header.interval_ns / 2 >= dispatch->model.to + ms * NSEC_PER_MSEC;
}

bool replay_interval(struct replay *replay, uint64_t ms)
{
	const struct pmc_record *record;
	int cpu;

	while ((record = next_record(replay, &cpu)) && hold(replay, record, cpu)) {
		if (!info_is(record, "interval"))
			continue;
		if (info_number(record, "before_release", 0)) {
			play_pending(replay, dispatch_uncounted);
			replay->released = true;
			continue;
		}
		play_pending(replay, dispatch_record);
		replay->sequence = info_number(record, "sequence", 0);
		replay->unclosed = true;
		if (is_due(replay->dispatch, pmc_time(record), ms) && close_interval(replay))
			return true;
	}
	if (replay->unclosed && close_interval(replay))
		return true;
	play_pending(replay, feed_leftover);

	/* A command's times are those of its whole run. */
	replay->dispatch->has_usage &= replay->released && !replay->end;
	return false;
}

char *replay_trouble(const struct replay *replay, bool *harmless)
{
	*harmless = replay->end == -ENODATA;
	if (!replay->end)
		return NULL;
	return xasprintf("%s ends early: %s; what came before that has been read", replay->name,
			 replay->nonsense ?: pmc_reader_error(replay->reader));
}

uint64_t replay_size(const struct replay *replay)
{
	struct stat file;

	if (fstat(replay->fd, &file) || !S_ISREG(file.st_mode))
		return 0;
	return (uint64_t)file.st_size;
}

uint64_t replay_position(const struct replay *replay)
{
	off_t position = lseek(replay->fd, 0, SEEK_CUR);

	return position < 0 ? 0 : (uint64_t)position;
}

void replay_free(struct replay *replay)
{
	if (replay->reader && replay->fd != STDIN_FILENO)
		close(replay->fd);
	pmc_reader_free(replay->reader);
	catalog_close(&replay->catalog);
	record_buffer_free(&replay->header);
	record_buffer_free(&replay->pending);
}
