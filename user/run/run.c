// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "source.h"

bool run_init(struct run *run)
{
	if (run->options->format != FORMAT_TABLE)
		run->view = run->options->format == FORMAT_CSV ? view_csv : view_json;
	run->dispatch.sink = (struct sink){ run->on_record, run };
	off_cpu_init(&run->off_cpu);
	run->timer = -1;
	run->workload = (struct workload){ .fd = -1, .gate = -1 };
	run->source = run->options->input ? &file_source : &live_source;
	return run->source->init(run);
}

bool run_start(struct run *run)
{
	return run->source->start(run);
}

void run_queue(const struct pmc_record *record, int cpu, void *run)
{
	ordered_add(&((struct run *)run)->queue, record, cpu);
}

static void catch_up(struct run *run, uint64_t time, struct sink sink)
{
	const struct event_list *events = &run->options->events;

	if (!sink.fn)
		return;
	if (run->times_sleeps && events->sampling.off_cpu) {
		run->off_cpu.event = (unsigned int)samplers_off_cpu(events)->value_index;
		run->off_cpu.sink = sink;
		sink = (struct sink){ off_cpu_feed, &run->off_cpu };
	}
	ordered_flush(&run->queue, time, sink.fn, sink.data);
}

void run_pass_interval(struct run *run, struct sink sink)
{
	catch_up(run, run->dispatch.model.to, sink);
	off_cpu_settle(&run->off_cpu, run->dispatch.model.to);
}

/* Every CPU has answered a flush since, so nothing older is still to come. */
bool run_end_interval(struct run *run)
{
	catch_up(run, run->dispatch.model.to, run->in_order);
	return !run->on_interval || run->on_interval(run);
}

bool run_finish(struct run *run)
{
	if (!run->source->finish(run))
		return false;
	catch_up(run, UINT64_MAX, run->in_order);
	off_cpu_settle(&run->off_cpu, run->dispatch.model.to);
	return true;
}

int run_free(struct run *run)
{
	run_close_screen(run);
	workload_abandon(&run->workload);
	run_close_output(run);
	if (run->timer >= 0)
		close(run->timer);
	ordered_free(&run->queue);
	off_cpu_free(&run->off_cpu);
	live_free(&run->live);
	vm_watch_free(&run->watch);
	replay_free(&run->replay);
	dispatch_free(&run->dispatch);
	targets_free(&run->targets);
	catalog_close(&run->catalog);
	return run->status;
}
