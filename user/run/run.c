// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "source.h"

bool run_init(struct run *run)
{
	if (run->options->format != FORMAT_TABLE)
		run->view = run->options->format == FORMAT_CSV ? view_csv : view_json;
	run->dispatch.tap = (struct sink){ run->tap, run };
	run->timer = -1;
	run->workload = (struct workload){ .fd = -1, .gate = -1 };
	run->source = run->options->input ? &file_source : &live_source;
	return run->source->init(run);
}

bool run_start(struct run *run)
{
	return run->source->start(run);
}

bool run_finish(struct run *run)
{
	return run->source->finish(run);
}

int run_free(struct run *run)
{
	run_close_screen(run);
	workload_abandon(&run->workload);
	run_close_output(run);
	if (run->timer >= 0)
		close(run->timer);
	live_free(&run->live);
	replay_free(&run->replay);
	dispatch_free(&run->dispatch);
	targets_free(&run->targets);
	catalog_close(&run->catalog);
	return run->status;
}
