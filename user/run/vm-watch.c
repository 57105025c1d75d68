// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "host/numa.h"
#include "host/quota.h"
#include "util/text.h"
#include "vm-watch.h"

/* Each kind of reading takes at most one part in so many of a CPU; more if it was asked for. */
#define COST_FACTOR 1000
#define ASKED_COST_FACTOR 100
#define LONGEST_PAUSE (60 * NSEC_PER_SEC)
#define NUMA_PAUSE (10 * NSEC_PER_SEC)
#define USUAL_PAUSE (900 * NSEC_PER_MSEC)

char *vm_watch_start(struct vm_watch *watch, const struct options *options)
{
	bool changed;
	char *error;

	*watch = (struct vm_watch){ .filter = &options->filter,
				    .explains = options->behaviour.explains,
				    .labels.path = options->labels,
				    .resctrl.root = RESCTRL_ROOT };
	error = label_file_refresh(&watch->labels, true, &changed);
	if (error && !options->labels) {
		notice("%s", error);
		free(error);
		error = NULL;
	}
	watch->cgroup_mount = cgroups_mount();
	own_groups_remove_stale(RESCTRL_ROOT);
	return error || !options->resctrl ? error : own_groups_start(&watch->groups, RESCTRL_ROOT);
}

void vm_watch_label(const struct vm_watch *watch, struct dispatch *dispatch, const struct vm *vm)
{
	if (vm->died == VM_ALIVE)
		label_file_apply(&watch->labels, vm, clock_ns(CLOCK_MONOTONIC), sink_of(dispatch));
}

static void refresh_labels(struct vm_watch *watch, struct dispatch *dispatch,
			   bool even_if_unchanged)
{
	const struct vms *vms = &dispatch->model.vms;
	bool changed;
	char *error autofree = label_file_refresh(&watch->labels, even_if_unchanged, &changed);

	if (error)
		notice("%s; the labels stay as they were", error);
	for (size_t i = 0; changed && i < vms->nr_current; i++)
		vm_watch_label(watch, dispatch, vms->current[i]);
}

void vm_watch_reload(struct vm_watch *watch, struct dispatch *dispatch)
{
	refresh_labels(watch, dispatch, true);
}

static uint64_t next_due(uint64_t began, uint64_t cpu_ns, uint64_t least_pause, uint64_t factor)
{
	uint64_t pause = factor * (clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns);

	return began + MAX(least_pause, MIN(pause, LONGEST_PAUSE));
}

static void set_groups(struct vm_watch *watch, const struct vms *vms)
{
	uint32_t *pids autofree = xcalloc(vms->nr_current + 1, sizeof(*pids));
	size_t n = 0;

	for (size_t i = 0; i < vms->nr_current; i++) {
		const struct vm *vm = vms->current[i];

		if (vm->described && vm->died == VM_ALIVE && vm_filter_matches(watch->filter, vm))
			pids[n++] = vm->pid;
	}
	own_groups_set(&watch->groups, pids, n);
}

/* A bandwidth needs two readings, so the second comes as soon as it can. */
static void read_resctrl(struct vm_watch *watch, struct dispatch *dispatch, uint64_t now)
{
	uint64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	uint32_t before = watch->resctrl.groups.n;

	if (watch->groups.child)
		set_groups(watch, &dispatch->model.vms);
	resctrl_read(&watch->resctrl, &dispatch->model.vms, clock_ns(CLOCK_MONOTONIC),
		     sink_of(dispatch));
	watch->resctrl_due =
		!before && watch->resctrl.groups.n ?
			now :
			next_due(now, cpu_ns, USUAL_PAUSE,
				 watch->groups.child ? ASKED_COST_FACTOR : COST_FACTOR);
}

static void read_numa(struct vm_watch *watch, struct dispatch *dispatch, uint64_t now)
{
	const struct vms *vms = &dispatch->model.vms;
	uint64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);

	for (size_t i = 0; watch->cgroup_mount && i < vms->nr_current; i++)
		if (vms->current[i]->died == VM_ALIVE)
			numa_read(watch->cgroup_mount, vms->current[i], now, sink_of(dispatch));
	watch->numa_due = next_due(now, cpu_ns, NUMA_PAUSE, COST_FACTOR);
}

/* Only a VM that waits for a twentieth of a CPU can have been throttled much. */
static void read_quotas(struct vm_watch *watch, struct dispatch *dispatch, uint64_t now)
{
	const struct model *model = &dispatch->model;
	uint64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	bool any = false;

	for (size_t i = 0; watch->cgroup_mount && i < model->vms.nr_current; i++) {
		const struct vm *vm = model->vms.current[i];

		if (vm->died != VM_ALIVE || !vm->stats ||
		    20 * vm->stats->wait.ns.closed[SPAN_INTERVAL] <= model->to - model->from)
			continue;
		quota_read(watch->cgroup_mount, vm, clock_ns(CLOCK_MONOTONIC), sink_of(dispatch));
		any = true;
	}
	if (any)
		watch->quota_due = next_due(now, cpu_ns, USUAL_PAUSE, COST_FACTOR);
}

void vm_watch_update(struct vm_watch *watch, struct dispatch *dispatch, bool last)
{
	uint64_t now = clock_ns(CLOCK_MONOTONIC);

	if (!dispatch->model.vms.nr_current && !watch->groups.child && !watch->labels.path)
		return;
	refresh_labels(watch, dispatch, false);
	if (last || now >= watch->resctrl_due)
		read_resctrl(watch, dispatch, now);
	if (watch->explains && (last || now >= watch->quota_due))
		read_quotas(watch, dispatch, now);
	if (now >= watch->numa_due && dispatch->header.topology.nr_nodes > 1)
		read_numa(watch, dispatch, now);
}

void vm_watch_free(struct vm_watch *watch)
{
	own_groups_stop(&watch->groups);
	resctrl_free(&watch->resctrl);
	label_file_free(&watch->labels);
	free(watch->cgroup_mount);
}
