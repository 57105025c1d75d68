// SPDX-License-Identifier: GPL-2.0-only
/* Takes records in, checks that they add up, and closes intervals. */
#include <stdlib.h>
#include <string.h>

#include "model.h"
#include "util/util.h"

#define SUMS_DISAGREE "the records do not add up to the counters' totals"
#define LOST_OWNERS \
	"some counts lost their owner; try a larger ring (-m), unless over 8,192 VMs run"

struct model_cpu {
	uint64_t sums[PMC_NR_DOMAINS][2 * PMC_MAX_EVENTS];
	struct pmc_record_marker marker; /* the latest */
	bool begun;
};

static unsigned int values_in_record(const struct model *model)
{
	return model->events->layout.nr_values + model->events->layout.nr_waits;
}

static struct aggr *get_aggr(struct model *model, uint64_t id, uint64_t start_time)
{
	struct aggr *aggr = aggr_table_get(&model->aggrs, (struct aggr_key){ id, start_time });

	if (aggr->account.layout)
		return aggr;
	account_init(&aggr->account, &model->events->layout);
	if (model->lost_owners)
		account_doubt(&aggr->account, LOST_OWNERS);
	return aggr;
}

void model_init(struct model *model, const struct pmc_cpus *cpus)
{
	const struct layout *layout = &model->events->layout;

	vms_init(&model->vms, layout, model->vm_needs);
	aggr_table_init(&model->aggrs);
	model->mode = pmu_mode_at_start(model->start_flags);
	account_init(&model->host, layout);
	account_init(&model->idle, layout);
	account_init(&model->unattributed, layout);
	if (model->grouping == BY_NOTHING)
		get_aggr(model, 0, 0);

	model->cpus = xcalloc(PMC_MAX_CPUS, sizeof(struct model_cpu *));
	for (unsigned int cpu = 0; cpu < PMC_MAX_CPUS; cpu++) {
		if (!pmc_cpus_has(cpus, cpu))
			continue;
		model->cpus[cpu] = xcalloc(1, sizeof(struct model_cpu));
		model->cpus_end = cpu + 1;
	}
}

void model_free(struct model *model)
{
	for (unsigned int cpu = 0; cpu < model->cpus_end; cpu++)
		free(model->cpus[cpu]);
	free(model->cpus);
	free(model->llc_misses.in);
	free(model->placement.uses);
	account_free(&model->host);
	account_free(&model->idle);
	account_free(&model->unattributed);
	aggr_table_free(&model->aggrs);
	vms_free(&model->vms);
}

static struct account *thread_account(struct model *model, const struct pmc_owner *owner)
{
	struct aggr *thread = get_aggr(model, owner->tid, owner->start_time);

	thread->pid = owner->pid;
	if (owner->comm_time >= thread->name_time) {
		free(thread->name);
		thread->name = must(strndup(owner->comm, sizeof(owner->comm)));
		thread->name_time = owner->comm_time;
	}
	return &thread->account;
}

static struct account *task_account(struct model *model, const struct pmc_record_counts *counts)
{
	const struct pmc_owner *owner = &counts->owner;

	if (model->grouping == BY_THREAD)
		return thread_account(model, owner);
	if (model->grouping == BY_CGROUP)
		return &get_aggr(model, owner->cgroup_id, 0)->account;
	return owner->vm_id ? vms_account_for(&model->vms, counts) : &model->host;
}

/* NULL for counts that are left out. A CPU has a row even if it has only those. */
static struct account *account_for(struct model *model, int cpu,
				   const struct pmc_record_counts *counts)
{
	enum pmc_owner_kind kind = counts->owner.kind;
	struct account *shared = NULL;

	if (!tells_tasks_apart(model->grouping))
		shared = &get_aggr(model, model->grouping == BY_CPU ? cpu : 0, 0)->account;
	if (model->targeted && (kind == PMC_OWNER_OTHER || kind == PMC_OWNER_IDLE))
		return NULL;
	if (shared)
		return shared;

	switch (kind) {
	case PMC_OWNER_TASK:
		return task_account(model, counts);
	case PMC_OWNER_OTHER:
		return &model->host;
	case PMC_OWNER_IDLE:
		return &model->idle;
	default:
		return &model->unattributed;
	}
}

/* The host's misses are part of the whole only if they are counted as often. */
static uint64_t misses_in(const struct layout *layout, const struct pmc_record_counts *counts)
{
	const uint32_t *turns = layout->values[MAX(layout->llc_misses, 0)].turns;

	if (layout->llc_misses < 0 || turns[counts->owner.domain] != turns[PMC_GUEST])
		return 0;
	return pmc_values(&counts->header)[layout->llc_misses];
}

/* What matters to those who share its CPU, its core or its cache. */
static void add_use(struct model *model, int cpu, const struct pmc_record_counts *counts)
{
	const struct layout *layout = &model->events->layout;
	const struct pmc_owner *owner = &counts->owner;
	struct vm *vm = owner->vm_id ? vms_get(&model->vms, owner->vm_id, counts->time) : NULL;
	uint64_t misses = misses_in(layout, counts);
	int llc = model->topology->llc_of[cpu];
	struct cpu_use *use;

	if (misses && llc >= 0) {
		span_counts_add(&model->llc_misses, (size_t)llc, misses);
		if (vm && owner->domain == PMC_GUEST)
			span_counts_add(&vm->llc_misses, (size_t)llc, misses);
	}
	if (owner->kind == PMC_OWNER_IDLE)
		return;
	use = placement_add(&model->placement);
	use->vm = vm;
	use->ns = pmc_values(&counts->header)[layout->clock];
	use->misses = misses;
	use->pid = owner->pid;
	use->cpu = (uint16_t)cpu;
	use->kind = owner->domain == PMC_GUEST	     ? WORK_GUEST :
		    vm && owner->vcpu != PMC_NO_VCPU ? WORK_EXITS :
						       WORK_OTHER;
	memcpy(use->comm, owner->comm, sizeof(use->comm));
}

static void add_sampled(struct model *model, enum pmc_domain domain, const __u64 *values)
{
	const struct layout *layout = &model->events->layout;
	uint64_t time = values[layout->clock], waited = 0;

	for (unsigned int i = 0; i < layout->nr_values; i++)
		if (layout->values[i].samples && layout->values[i].wait &&
		    layout->values[i].turns[domain])
			waited = MAX(waited, values[layout->values[i].wait]);
	model->sampled[domain].enabled += time;
	model->sampled[domain].running += time - MIN(time, waited);
}

static unsigned int flags_of(const struct model *model, const struct pmc_owner *owner)
{
	if (model->markers_tell_mode || !model_is_bracketed(model))
		return owner->flags;
	return owner->domain == PMC_GUEST ? PMC_OWNER_F_BRACKETED : 0;
}

/* A record that is passed over here shows when the sums are checked. */
static void feed_counts(struct model *model, int cpu, const struct pmc_record_counts *counts)
{
	const __u64 *values = pmc_values(&counts->header);
	unsigned int domain = counts->owner.domain;
	struct account *account;

	if (counts->header.nr_values != values_in_record(model) || domain >= PMC_NR_DOMAINS)
		return;
	for (unsigned int i = 0; i < counts->header.nr_values; i++)
		model->cpus[cpu]->sums[domain][i] += values[i];

	account = account_for(model, cpu, counts);
	if (account)
		account_add(account, domain, model->topology->core_of[cpu],
			    flags_of(model, &counts->owner), values);
	if (account && model->events->layout.samples && counts->owner.kind != PMC_OWNER_IDLE)
		add_sampled(model, domain, values);
	if (model->grouping == BY_VM)
		add_use(model, cpu, counts);
}

/* Between two modes there is a moment of none. */
static void feed_mode(struct model *model, const struct pmc_record_marker *marker)
{
	uint32_t mode = marker->flags & (PMC_MARKER_DIRECT | PMC_MARKER_SHARED);

	model->markers_tell_mode |= mode;
	if (!mode || mode == model->mode || marker->time < model->mode_since)
		return;
	model->mode = mode;
	model->mode_since = marker->time;
}

/*
 * A CPU's first marker is where its counts start. A flight recorder's is not 0, and
 * that of a CPU which comes online later is.
 */
static void feed_marker(struct model *model, struct model_cpu *cpu,
			const struct pmc_record_marker *marker)
{
	const __u64 *totals = pmc_values(&marker->header);
	unsigned int n = values_in_record(model);
	bool first = !cpu->begun;

	if (marker->header.nr_values != PMC_NR_DOMAINS * n)
		return;
	cpu->marker = *marker;
	feed_mode(model, marker);
	if (first && (marker->sequence || !model->to))
		model->vms.start_time = model->start_time = model->to = marker->time;
	cpu->begun = true;
	if (marker->flags & PMC_MARKER_INCOMPLETE)
		return;

	for (int d = 0; d < PMC_NR_DOMAINS; d++, totals += n) {
		if (!first && memcmp(cpu->sums[d], totals, n * sizeof(*totals)) != 0)
			model->sums_disagree = true;
		memcpy(cpu->sums[d], totals, n * sizeof(*totals));
	}
}

void model_feed(const struct pmc_record *record, int cpu, void *data)
{
	struct model *model = data;

	if (cpu < 0)
		vms_feed(&model->vms, record);
	else if (record->type == PMC_RECORD_SAMPLE)
		model_add_samples(model, (const void *)record, 1);
	else if (record->type == PMC_RECORD_COUNTS)
		feed_counts(model, cpu, (const void *)record);
	else if (record->type == PMC_RECORD_MARKER)
		feed_marker(model, model->cpus[cpu], (const void *)record);
}

void model_skip(const struct pmc_record *record, int cpu, void *data)
{
	struct model *model = data;

	if (record->type == PMC_RECORD_MARKER)
		model->cpus[cpu]->begun = false;
	if (record->type != PMC_RECORD_COUNTS)
		model_feed(record, cpu, model);
}

static const char *why_void(const struct model *model, unsigned int value, uint32_t flags)
{
	if (model->sums_disagree)
		return SUMS_DISAGREE;
	if (flags & PMC_MARKER_KVM_UNSEEN)
		return "the module could not follow KVM's guests";
	if (flags & PMC_MARKER_PMU_TAKEN && model->events->layout.values[value].hardware)
		return flags & PMC_MARKER_MEDIATED ? MEDIATED_PMU : "PMU taken";
	return NULL;
}

static void judge(const struct model *model, uint32_t flags, struct interval_quality *doubts)
{
	memset(doubts, 0, sizeof(*doubts));
	for (unsigned int i = 0; i < model->events->layout.nr_values; i++) {
		const char *why = why_void(model, i, flags);
		struct quality quality = { STATE_NOT_COUNTED, why, 0, 0 };

		if (!why && flags & PMC_MARKER_CPU_MISSED)
			quality = (struct quality){ STATE_PARTIAL, CPU_MISSED, 0, 0 };
		for (int d = 0; quality.reason && d < PMC_NR_DOMAINS; d++)
			doubts->of[d][i] = quality;
	}
}

/* Counts without an owner may be any task's. The host's and idle's never get lost. */
static void doubt_tasks(struct model *model, struct interval_quality *doubts)
{
	static const struct quality partial = { STATE_PARTIAL, LOST_OWNERS, 0, 0 };

	for (int d = 0; d < PMC_NR_DOMAINS; d++) {
		for (unsigned int i = 0; i < model->events->layout.nr_values; i++) {
			struct value lost =
				account_value(&model->unattributed, SPAN_INTERVAL, d, (int)i);

			if (doubts->of[d][i].reason ||
			    (!lost.n && lost.quality.state == STATE_EXACT))
				continue;
			doubts->of[d][i] = partial;
			model->lost_owners = true;
			model->missing[i] = LOST_OWNERS;
		}
	}
}

static enum state worst_of(const struct interval_quality *doubts)
{
	enum state worst = STATE_EXACT;

	for (int d = 0; d < PMC_NR_DOMAINS; d++)
		for (int i = 0; i < PMC_MAX_EVENTS; i++)
			worst = MAX(worst, doubts->of[d][i].state);
	return worst;
}

/* Until after the latest flush. */
static bool was_offline(const struct model *model, const struct model_cpu *cpu)
{
	return !cpu->marker.sequence && cpu->marker.time != model->start_time;
}

/*
 * Every ring has been read up to the marker @sequence and no further. Returns
 * false if that flush was not complete; the interval then stays open.
 */
bool model_close_interval(struct model *model, uint64_t sequence)
{
	struct interval_quality doubts;
	uint32_t flags = 0;
	uint64_t time = 0;

	for (unsigned int i = 0; i < model->cpus_end; i++) {
		const struct model_cpu *cpu = model->cpus[i];

		if (!cpu || was_offline(model, cpu))
			continue;
		if (cpu->marker.sequence != sequence)
			return false;
		flags |= cpu->marker.flags;
		time = cpu->marker.time;
	}
	if (!time || flags & PMC_MARKER_INCOMPLETE)
		return false;

	model->from = model->to;
	model->to = time;
	judge(model, flags, &doubts);
	for (int i = 0; model->sums_disagree && i < PMC_MAX_EVENTS; i++)
		model->missing[i] = SUMS_DISAGREE;
	model->sums_disagree = false;

	account_close(&model->host, &doubts);
	account_close(&model->idle, &doubts);
	account_close(&model->unattributed, &doubts);
	span_counts_close(&model->llc_misses);
	doubt_tasks(model, &doubts);
	model->worst = worst_of(&doubts);
	placement_close(&model->placement, model->topology, model->cpus_end,
			model->to - model->from);
	vms_close_interval(&model->vms, model->from, model->to, &doubts);
	/* CPUs have their rows whether or not anything ran. */
	for (size_t i = 0; !tells_tasks_apart(model->grouping) && i < model->aggrs.all.n; i++)
		aggr_table_get(&model->aggrs, aggr_table_at(&model->aggrs, i)->key);
	aggr_table_close_interval(&model->aggrs, &doubts);
	return true;
}

void model_settle(struct model *model)
{
	account_settle(&model->host);
	account_settle(&model->idle);
	account_settle(&model->unattributed);
	vms_settle(&model->vms);
	for (size_t i = 0; i < model->aggrs.all.n; i++) {
		struct account *account = &aggr_table_at(&model->aggrs, i)->account;

		account_settle(account);
		account_doubt_values(account, model->missing);
	}
}
