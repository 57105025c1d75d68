// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "live.h"
#include "model/proc.h"
#include "util/util.h"

/* A second flush follows a drain, and so almost always finds room. */
#define FLUSH_ATTEMPTS 4

static void feed(const struct pmc_record *record, int cpu, void *data)
{
	struct live *live = data;

	model_feed(record, cpu, &live->model);
	if (live->tap)
		live->tap(record, cpu, live->tap_data);
}

int live_open(struct live *live)
{
	live->session = must(pmc_session_new());
	return pmc_open(live->session, &live->caps);
}

int live_start(struct live *live, struct options *options,
	       struct pmc_request *request)
{
	static const enum pmc_key keys[] = {
		[BY_VM] = PMC_KEY_VM,	      [BY_NOTHING] = PMC_KEY_NONE,
		[BY_CPU] = PMC_KEY_NONE,      [BY_THREAD] = PMC_KEY_THREAD,
		[BY_CGROUP] = PMC_KEY_CGROUP,
	};
	int ret;

	request->key = keys[options->grouping];
	request->cpus = options->cpus_given ? &options->cpus : NULL;
	request->ring_size = options->ring_size;
	request->pids = (struct pmc_ids){ options->pids.ids, options->pids.n };
	request->tids = (struct pmc_ids){ options->tids.ids, options->tids.n };
	ret = pmc_start(live->session, request, &live->grant);
	if (ret)
		return ret;

	events_apply_grant(&options->events, &live->grant);
	topology_read(&live->topology, "/sys/devices", &live->grant.cpus);
	if (options->grouping == BY_CGROUP)
		live->cgroup_mount = cgroups_mount();
	live->model = (struct model){
		.events = &options->events,
		.grouping = options->grouping,
		.targeted = has_targets(options),
		.topology = &live->topology,
		.get_cmdline = proc_read_cmdline,
	};
	model_init(&live->model, &live->grant.cpus);
	return live_drain(live);
}

int live_drain(struct live *live)
{
	return pmc_read(live->session, PMC_READ_ALL, feed, live);
}

static int make_up_for_losses(struct live *live)
{
	uint64_t lost = pmc_lost(live->session), now;
	int ret;

	if (lost == live->lost)
		return 0;
	live->lost = lost;

	now = clock_ns(CLOCK_MONOTONIC);
	ret = pmc_announce(live->session);
	if (!ret)
		ret = live_drain(live);
	if (!ret && pmc_lost(live->session) == lost)
		vms_bury_unannounced(&live->model.vms, now);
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
		ret = pmc_read(live->session, sequence, feed, live);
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
	if (live->model.grouping == BY_CGROUP)
		cgroups_name(&live->model.subjects, live->cgroup_mount);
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
	topology_free(&live->topology);
	free(live->cgroup_mount);
	pmc_session_free(live->session);
	memset(live, 0, sizeof(*live));
}
