// SPDX-License-Identifier: GPL-2.0-only
#include "backlog.h"
#include "util/text.h"

/* Four million samples. Beyond that the rings fill, and count what they lose. */
#define LARGEST_BACKLOG (256 << 20)

static bool unwinds(const struct backlog *backlog)
{
	return backlog->run->options->events.sampling.stack_copy;
}

void backlog_init(struct backlog *backlog, struct run *run, pmc_record_fn *fn)
{
	*backlog = (struct backlog){ .run = run, .next = { fn, run } };
	run->backlog = backlog;
	dso_capture_init(&backlog->capture);
	unwinder_init(&backlog->unwinder, &backlog->capture, backlog->next);
	if (unwinds(backlog))
		backlog->next = (struct sink){ unwinder_take, &backlog->unwinder };
	inspector_init(&backlog->inspector, backlog->next);
	if (run->options->inspect)
		backlog->next = (struct sink){ inspector_take, &backlog->inspector };
}

void backlog_free(struct backlog *backlog)
{
	if (backlog->inspector.targeted && !backlog->inspector.has_chosen && backlog->run->began &&
	    backlog->run->options->inspect)
		notice("no guest was among those tasks; add --vm to inspect the host's VMs while they run");
	inspector_free(&backlog->inspector);
	unwinder_free(&backlog->unwinder);
	dso_capture_free(&backlog->capture);
}

static void keep(const struct pmc_record *record, int cpu, void *data)
{
	struct backlog *backlog = data;

	dso_capture_note(&backlog->capture, record);
	if (has_stack_copy(record) && backlog->records.size >= MOST_WAITING_COPIES)
		drop_stack_copy(record, cpu, (struct sink){ record_buffer_add, &backlog->records });
	else
		record_buffer_add(record, cpu, &backlog->records);
}

/* The run meets any failure again at its own next drain. */
static bool drain(void *data)
{
	struct backlog *backlog = data;

	return run_stop_if_due(backlog->run) && !live_drain(&backlog->run->live) &&
	       backlog->records.size < LARGEST_BACKLOG;
}

void backlog_begin(struct backlog *backlog)
{
	struct dispatch *dispatch = &backlog->run->dispatch;

	backlog->sink = dispatch->sink;
	backlog->on_batch = dispatch->on_batch;
	dispatch->sink = (struct sink){ keep, backlog };
	dispatch->on_batch = NULL;
	sandbox_while_waiting(&(struct sandbox_wait){
		.fd = pmc_fd(backlog->run->live.session),
		.other_fd = backlog->run->began ? &backlog->run->workload.fd : NULL,
		.on_input = drain,
		.data = backlog,
		.hurried = backlog->hurried,
	});
}

void backlog_end(struct backlog *backlog)
{
	struct dispatch *dispatch = &backlog->run->dispatch;

	sandbox_while_waiting(NULL);
	dispatch->sink = backlog->sink;
	dispatch->on_batch = backlog->on_batch;
	record_buffer_play(&backlog->records, dispatch->sink.fn, dispatch->sink.data);
	record_buffer_free(&backlog->records);
}

static void flush(struct backlog *backlog, uint64_t time, bool ends_interval)
{
	dso_capture_flush(&backlog->capture, backlog->next);
	if (backlog->run->options->inspect)
		inspector_flush(&backlog->inspector, time, ends_interval);
	unwinder_flush(&backlog->unwinder, time);
}

void backlog_flush(struct backlog *backlog)
{
	uint64_t complete_to = backlog->run->live.drained_at;

	if (!backlog->capture.maps.size && !backlog->unwinder.waiting &&
	    !backlog->run->options->inspect)
		return;
	backlog_begin(backlog);
	flush(backlog, complete_to, false);
	backlog_end(backlog);
}

/* Kernels are found before a COMMAND runs, and a right that is lacking ends the run there. */
bool backlog_start(struct backlog *backlog)
{
	struct inspector *inspector = &backlog->inspector;
	struct run *run = backlog->run;

	inspector->session = run->live.session;
	inspector->vms = &run->dispatch.model.vms;
	inspector->filter = &run->options->filter;
	inspector->targeted = has_targets(run->options);
	inspector->pids = ids_of(&run->options->pids);
	inspector->stacks = run->options->events.sampling.stacks;
	if (run->options->inspect && !run_check(run, inspector_start(inspector)))
		return false;
	backlog_flush(backlog);
	if (!inspector->refusal)
		return true;
	inspector->complain = NULL;
	return run_fail(run, "%s", inspector->refusal);
}

void backlog_pass(struct backlog *backlog, const struct pmc_record *record, int cpu)
{
	if (dso_capture_take(&backlog->capture, record, cpu))
		return;
	if (!info_is(record, "interval")) {
		backlog->next.fn(record, cpu, backlog->next.data);
		return;
	}
	backlog_begin(backlog);
	flush(backlog, pmc_time(record), true);
	backlog->next.fn(record, cpu, backlog->next.data);
	backlog_end(backlog);
}
