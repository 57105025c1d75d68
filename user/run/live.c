// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "live.h"
#include "stream/synthesize.h"
#include "util/sandbox.h"
#include "util/text.h"

/* A second flush follows a drain, and so almost always finds room. */
#define FLUSH_ATTEMPTS 4
/* A quarter of a second of most programs' stacks, at the usual rate. */
#define COPIES_RING_SIZE (2U << 20)

static bool has_tasks(const struct live *live)
{
	return live->dispatch->header.grant.side_band & PMC_SIDE_TASKS;
}

static void announce_name(const struct vm *vm, void *data)
{
	struct live *live = data;

	if (live->dispatch->sink.fn)
		vm_send_name(vm, live->dispatch->sink);
	if (live->watch)
		vm_watch_label(live->watch, live->dispatch, vm);
}

/* The model asks for a VM's name at once, while its process is there. */
static void take_other(struct live *live, const struct pmc_record *record, int cpu)
{
	const struct pmc_record_counts *counts = (const void *)record;
	const struct pmc_record_vm *vm = (const void *)record;
	struct dispatch *dispatch = live->dispatch;

	dispatch_record(record, cpu, dispatch);
	if (record->type == PMC_RECORD_VM)
		announce_name(vms_get(&dispatch->model.vms, vm->vm_id, vm->time), live);
	if (record->type == PMC_RECORD_COUNTS && live->ran.item_size && counts->owner.pid)
		hashmap_add(&live->ran, &counts->owner.pid);
	if (has_tasks(live))
		resync_watch(&live->resync, record);
}

/* Samples come by the million, and are only added up on their way to the sink. */
static void take(const struct pmc_record *record, int cpu, void *data)
{
	struct live *live = data;
	struct sink sink = live->dispatch->sink;

	if (record->type != PMC_RECORD_SAMPLE || !sink.fn) {
		take_other(live, record, cpu);
		return;
	}
	model_add_samples(&live->dispatch->model, (const void *)record, 1);
	sink.fn(record, cpu, sink.data);
}

static void take_batch(const struct pmc_record_sample *samples, size_t n, int cpu, void *data)
{
	struct dispatch *dispatch = ((struct live *)data)->dispatch;

	model_add_samples(&dispatch->model, samples, n);
	dispatch->on_batch(samples, n, cpu, dispatch->sink.data);
}

static int read_up_to(struct live *live, uint64_t sequence)
{
	return pmc_read_batches(live->session, sequence, take,
				live->dispatch->on_batch ? take_batch : NULL, live);
}

int live_open(struct live *live, struct dispatch *dispatch)
{
	live->dispatch = dispatch;
	live->session = must(pmc_session_new());
	return pmc_open(live->session, &dispatch->header.caps);
}

int live_start(struct live *live, struct options *options, struct pmc_request *request)
{
	struct stream_header *header = &live->dispatch->header;
	int ret;

	request->key = options_key(options);
	request->cpus = options->cpus_given ? &options->cpus : NULL;
	request->ring_size = options->ring_size;
	request->stack_copy = options->events.sampling.stack_copy;
	if (request->stack_copy)
		request->sample_ring_size = MAX(options->ring_size, COPIES_RING_SIZE);
	request->pids = ids_of(&options->pids);
	request->tids = ids_of(&options->tids);
	request->pmu_mode = options->pmu_mode;
	request->online_rings = true;
	request->side_band = options->side_band;
	live->started = clock_ns(CLOCK_MONOTONIC);
	ret = pmc_start(live->session, request, &header->grant);
	if (ret)
		return ret;
	/* At once: counts have begun, and waits begin only with this. */
	if (options->behaviour.reads_vms)
		live->lacks_readings = pmc_read_vms(live->session, &live->cursor) == -EOPNOTSUPP;

	events_apply_grant(&options->events, &header->grant);
	topology_read(&header->topology, "/sys/devices", &header->grant.cpus);
	if (options->behaviour.reads_vms && !has_targets(options))
		topology_read_placement(&header->topology, "/sys/devices", &header->grant.cpus);
	header->key = request->key;
	header->targeted = has_targets(options);
	header->interval_ns = options->interval_ms * NSEC_PER_MSEC;
	header->what = options_describe(options);
	if (options->grouping == BY_CGROUP)
		live->cgroup_mount = cgroups_mount();
	dispatch_begin(live->dispatch, options);
	return 0;
}

int live_drain(struct live *live)
{
	vms_read_due_names(&live->dispatch->model.vms, announce_name, live);
	live->drained_at = clock_ns(CLOCK_MONOTONIC);
	return read_up_to(live, PMC_READ_ALL);
}

static bool drain_meanwhile(void *live)
{
	return !live_drain(live);
}

/* As of @time, so that the records of any change since then come after it. */
static int synthesize(struct live *live, uint64_t time)
{
	bool first = !live->resync.last;
	size_t n, unreadable = 0;
	uint32_t *ids autofree = resync_take(&live->resync, time, live->stopped, &n);
	int ret = 0;

	if (live->resync.last == time) {
		struct info *info = info_begin("snapshot", time);

		info_put_number(info, "whole", !live->resync.targeted);
		info_send(info, sink_of(live->dispatch));
		synthesize_modules(time, sink_of(live->dispatch));
	}
	if (!live->stopped)
		sandbox_while_waiting(&(struct sandbox_wait){
			.fd = pmc_fd(live->session), .on_input = drain_meanwhile, .data = live });
	for (size_t i = 0; !ret && i < n; i++) {
		unreadable += !synthesize_process(ids[i], time, sink_of(live->dispatch));
		if (!live->stopped)
			ret = live_drain(live);
	}
	sandbox_while_waiting(NULL);
	if (unreadable && first)
		notice("the mappings of %zu running processes may not be read; run as root, or with CAP_SYS_PTRACE too",
		       unreadable);
	return ret;
}

static int finish_reading(struct live *live)
{
	int ret = live_drain(live);

	while (!ret && live->cursor)
		ret = pmc_read_vms(live->session, &live->cursor) ?: live_drain(live);
	return ret;
}

static int read_vms(struct live *live, bool last)
{
	if (!live->watch || live->stopped)
		return 0;
	vms_prefetch(&live->dispatch->model.vms);
	vm_watch_update(live->watch, live->dispatch, last);
	if (live->lacks_readings)
		return 0;
	return pmc_read_vms(live->session, &live->cursor) ?: finish_reading(live);
}

static void begin_readings(struct live *live, const struct options *options)
{
	if (live->lacks_readings) {
		notice("the loaded module is too old to tell waits, memory and exits' reasons; load the pmcmod.ko that came with this pmcread");
		return;
	}
	info_send(info_begin("baseline", clock_ns(CLOCK_MONOTONIC)), sink_of(live->dispatch));
	vm_watch_update(live->watch, live->dispatch, false);
	if (options->behaviour.reads_memory)
		live->ran = (struct hashmap){ .item_size = sizeof(uint32_t),
					      .key_size = sizeof(uint32_t) };
}

static int read_memory(struct live *live)
{
	struct hashmap ran = live->ran;
	int ret = 0;

	live->ran = (struct hashmap){ .item_size = ran.item_size, .key_size = ran.key_size };
	for (uint32_t i = 0; !ret && !live->stopped && i < ran.n; i += PMC_MAX_TARGETS)
		ret = pmc_read_memory(live->session, (struct pmc_ids){ hashmap_at(&ran, i), MIN(ran.n - i, PMC_MAX_TARGETS) }) ?:
			      live_drain(live);
	hashmap_free(&ran);
	return ret;
}

int live_begin(struct live *live, const struct options *options, struct vm_watch *watch)
{
	struct dispatch *dispatch = live->dispatch;
	int ret;

	if (dispatch->sink.fn)
		header_send(&dispatch->header, &options->events, live->started, dispatch->sink);
	/* Not before: serve has only now dropped its privileges. */
	if (dispatch->model.vm_needs.get_cmdline)
		sandbox_start_brief();
	live->resync.targeted = dispatch->header.targeted;
	live->watch = options->behaviour.reads_vms ? watch : NULL;
	ret = finish_reading(live);
	if (!ret && live->watch)
		begin_readings(live, options);
	if (ret || !has_tasks(live))
		return ret;

	for (unsigned int i = 0; i < options->pids.n; i++)
		resync_add(&live->resync, options->pids.ids[i]);
	for (unsigned int i = 0; i < options->tids.n; i++)
		resync_add(&live->resync, options->tids.ids[i]);
	live->resync.due = true;
	return synthesize(live, live->started);
}

static int make_up_for_losses(struct live *live)
{
	uint64_t lost = pmc_lost(live->session), now;
	struct info *info;
	int ret;

	if (lost == live->lost)
		return 0;
	now = clock_ns(CLOCK_MONOTONIC);
	info = info_begin("lost", now);
	info_put_number(info, "lifetimes", lost - live->lost);
	info_send(info, sink_of(live->dispatch));
	live->lost = lost;
	live->resync.due = true;

	ret = pmc_announce(live->session);
	if (!ret)
		ret = live_drain(live);
	if (!ret && pmc_lost(live->session) == lost)
		vms_end_unannounced(&live->dispatch->model.vms, now, sink_of(live->dispatch));
	return ret;
}

static int flush_once(struct live *live, bool *closed)
{
	struct model *model = &live->dispatch->model;
	uint64_t sequence;
	struct info *info;
	int ret;

	ret = live_drain(live);
	if (!ret && !live->stopped)
		ret = make_up_for_losses(live);
	if (!ret)
		ret = pmc_flush(live->session, &sequence);
	if (!ret)
		ret = read_up_to(live, sequence);
	*closed = !ret && model_close_interval(model, sequence);
	if (*closed) {
		info = info_begin("interval", model->to);
		info_put_number(info, "sequence", sequence);
		if (live->held_back)
			info_put_number(info, "before_release", 1);
		info_send(info, sink_of(live->dispatch));
	}
	return ret == -ENOBUFS ? 0 : ret;
}

/* An interval that cannot be closed now just goes on, and loses nothing. */
int live_close_interval(struct live *live, bool *closed)
{
	struct model *model = &live->dispatch->model;
	int ret;

	*closed = false;
	ret = read_vms(live, false);
	for (int i = 0; i < FLUSH_ATTEMPTS && !ret && !*closed; i++)
		ret = flush_once(live, closed);
	if (model->grouping == BY_CGROUP)
		cgroups_name(&model->aggrs, live->cgroup_mount);
	if (!*closed)
		return ret;
	return read_memory(live) ?: has_tasks(live) ? synthesize(live, model->to) : 0;
}

/* Nothing new arrives after this, so the next interval is sure to close. */
int live_stop(struct live *live)
{
	int ret = live_drain(live);

	if (live->stopped)
		return ret;
	if (!ret)
		ret = make_up_for_losses(live) ?: read_vms(live, true);
	live->stopped = true;
	return ret ?: pmc_stop(live->session);
}

void live_free(struct live *live)
{
	resync_free(&live->resync);
	hashmap_free(&live->ran);
	free(live->cgroup_mount);
	pmc_session_free(live->session);
	memset(live, 0, sizeof(*live));
}
