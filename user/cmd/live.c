// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <time.h>

#include "live.h"
#include "util/util.h"

/* A second flush follows a drain, and so almost always finds room. */
#define FLUSH_ATTEMPTS 4

int live_start(struct live *live, struct options *options)
{
	struct pmc_request request = {
		.key = PMC_KEY_VM,
		.cpus = options->cpus_given ? &options->cpus : NULL,
		.ring_size = options->ring_size,
	};
	int ret;

	*live = (struct live){ .session = must(pmc_session_new()) };
	ret = pmc_open(live->session, &live->caps);
	if (ret)
		return ret;

	events_encode(&options->events, &live->caps, &request);
	ret = pmc_start(live->session, &request, &live->grant);
	if (ret)
		return ret;

	events_apply_grant(&options->events, &live->grant);
	model_init(&live->model, &options->events, &live->grant.cpus,
		   proc_read_cmdline);
	return live_drain(live);
}

int live_drain(struct live *live)
{
	return pmc_read(live->session, PMC_READ_ALL, model_feed, &live->model);
}

static int make_up_for_losses(struct live *live)
{
	uint64_t lost = pmc_lost(live->session);
	struct timespec now;
	int ret;

	if (lost == live->lost)
		return 0;
	live->lost = lost;

	clock_gettime(CLOCK_MONOTONIC, &now);
	ret = pmc_announce(live->session);
	if (!ret)
		ret = live_drain(live);
	if (!ret && pmc_lost(live->session) == lost)
		model_bury_unannounced(&live->model,
				       (uint64_t)now.tv_sec * NSEC_PER_SEC +
					       (uint64_t)now.tv_nsec);
	return ret;
}

static int flush_once(struct live *live, bool *closed)
{
	uint64_t sequence;
	int ret;

	ret = live_drain(live);
	if (!ret && !live->stopped)
		ret = make_up_for_losses(live);
	if (!ret)
		ret = pmc_flush(live->session, &sequence);
	if (!ret)
		ret = pmc_read(live->session, sequence, model_feed,
			       &live->model);
	*closed = !ret && model_close_interval(&live->model, sequence);
	return ret == -ENOBUFS ? 0 : ret;
}

/* An interval that cannot be closed now just goes on, and loses nothing. */
int live_close_interval(struct live *live, bool *closed)
{
	int ret = 0;

	*closed = false;
	for (int i = 0; i < FLUSH_ATTEMPTS && !ret && !*closed; i++)
		ret = flush_once(live, closed);
	return ret;
}

/* Nothing new arrives after this, so the next interval is sure to close. */
int live_stop(struct live *live)
{
	int ret = live_drain(live);

	if (!ret)
		ret = make_up_for_losses(live);
	live->stopped = true;
	return ret ? ret : pmc_stop(live->session);
}

void live_free(struct live *live)
{
	model_free(&live->model);
	pmc_session_free(live->session);
}
