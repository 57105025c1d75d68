// SPDX-License-Identifier: GPL-2.0-only
/* A run over a recording. */
#include <stdlib.h>

#include "notices.h"
#include "source.h"
#include "util/text.h"

static bool start(struct run *run)
{
	if (!run_check(run, replay_open(&run->replay, &run->dispatch, run->options)))
		return false;
	notice_replay(&run->dispatch, run->options);
	return run_show_output(run);
}

static bool finish(struct run *run)
{
	const struct options *options = run->options;
	const struct model *model = &run->dispatch.model;
	bool counts = options->behaviour.rows;
	uint64_t ms = counts ? options->interval_ms : 0;
	bool harmless;
	char *trouble;

	if (!run_begin(run))
		return false;
	run->progress = progress_begin(run->doing, replay_size(&run->replay));
	while (replay_interval(&run->replay, ms)) {
		if ((ms || !counts) && !run_end_interval(run))
			return false;
		progress_update(&run->progress, replay_position(&run->replay));
	}
	progress_clear(&run->progress);
	notice_mode(&run->dispatch);
	trouble = replay_trouble(&run->replay, &harmless);
	if (trouble)
		notice("%s", trouble);
	run->damaged = trouble && !harmless;
	run->status = run->damaged ? EXIT_FAILURE : EXIT_SUCCESS;
	free(trouble);
	if (model->to == model->start_time && counts)
		return run_fail(
			run,
			"no interval of it is whole, so there are no counts; pmcread dump -i shows what there is");
	model_settle(&run->dispatch.model);
	return true;
}

const struct run_source file_source = { run_open_output, start, finish };
