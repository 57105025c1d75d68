// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "source.h"

bool run_init(struct run *run)
{
	if (run->options->format != FORMAT_TABLE)
		run->view = run->options->format == FORMAT_CSV ? view_csv : view_json;
	run->dispatch.sink = (struct sink){ run->on_record, run };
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

static void catch_up(struct run *run, uint64_t time)
{
	if (run->in_order.fn)
		ordered_flush(&run->queue, time, run->in_order.fn, run->in_order.data);
}

/* Every CPU has answered a flush since, so nothing older is still to come. */
bool run_end_interval(struct run *run)
{
	catch_up(run, run->dispatch.model.to);
	return !run->on_interval || run->on_interval(run);
}

bool run_finish(struct run *run)
{
	if (!run->source->finish(run))
		return false;
	catch_up(run, UINT64_MAX);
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
	live_free(&run->live);
	vm_watch_free(&run->watch);
	replay_free(&run->replay);
	dispatch_free(&run->dispatch);
	targets_free(&run->targets);
	catalog_close(&run->catalog);
	return run->status;
}
