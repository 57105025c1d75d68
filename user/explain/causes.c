// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "causes.h"
#include "count/report.h"
#include "util/text.h"

/* In CPUs. Less than this says nothing of a VM's speed. */
#define LEAST_BUSY 0.1

#define LEAST_WAIT_SHARE 0.1
/* Others must have had its CPUs for this much of what it waited, to be the cause. */
#define LEAST_EXPLAINED 0.25

#define LEAST_THROTTLED 0.4

#define LEAST_EXIT_SHARE 0.25
#define LEAST_EXIT_RATE 1000

#define LEAST_SIBLING_SHARE 0.5

#define SENSITIVE_MPKI 1
#define HOG_MPKI 15
#define HOG_MISS_RATE 10e6
#define LEAST_MISS_SHARE 0.05

#define LEAST_REMOTE_SHARE 0.6
#define CACHE_LINE 64
#define HOG_BANDWIDTH 16e9
#define LEAST_BANDWIDTH_SHARE 0.4

/* One VM, as the rules see it. */
struct vm_facts {
	const struct usage *usage;
	const struct vm *vm;
	const struct tenant *tenant;
	const struct vm_stats *stats; /* or NULL */
	double seconds, busy; /* the second in CPUs */
	double mpki; /* or NAN */
};

#define SHORT(value) format_short((char[NUMBER_SIZE]){ 0 }, value, 1000)

static int percent(double share)
{
	return (int)lround(100 * share);
}

static double mpki_of(const struct usage *usage, const struct vm *vm)
{
	const struct event_list *events = usage->model->events;

	for_each_metric(metric, events) {
		struct value misses, instructions;

		if (metric->unavailable || strcmp(metric->info->name, "llc-mpki") != 0)
			continue;
		misses = event_value(&vm->whole, usage->span,
				     &events->events[metric->over.terms[0].event], PMC_GUEST);
		instructions = event_value(&vm->whole, usage->span,
					   &events->events[metric->under.terms[0].event],
					   PMC_GUEST);
		if (misses.quality.state != STATE_NOT_COUNTED &&
		    instructions.quality.state != STATE_NOT_COUNTED && instructions.n)
			return 1000 * (double)misses.n / (double)instructions.n;
	}
	return NAN;
}

static void blame_itself_for_waits(const struct vm_facts *it, struct finding *found,
				   const char *waits, bool cpus_are_full)
{
	found->suspect = it->tenant;
	found->text = xasprintf(
		"%s. Hardly anyone else used its CPUs, %s.", waits,
		cpus_are_full ? "but its own threads fill them" :
				"and they were not full, which is consistent with a CPU quota");
	found->next = cpus_are_full ?
			      xasprintf("Let it use more CPUs; see: taskset -acp %u", it->vm->pid) :
			      xasprintf("Look at cpu.max and cpu.stat in its cgroup%s%s",
					it->vm->cgroup ? ", " : "", it->vm->cgroup ?: "");
}

static bool waits_for_cpu(const struct vm_facts *it, struct finding *found)
{
	const struct vm_stats *stats = it->vm->stats;
	double wait =
		stats ? seconds(wait_value(it->vm, &stats->wait, it->usage->span).n) / it->seconds :
			0;
	double share = wait / (wait + it->busy), throttled;
	char *waits autofree = NULL, *name autofree = NULL;
	struct neighbours on_cpus;

	if (wait < LEAST_BUSY || share < LEAST_WAIT_SHARE)
		return false;
	on_cpus = usage_neighbours(it->usage, it->tenant, SAME_CPU, NULL);
	waits = xasprintf("It waits for a CPU for %d%% of the time in which it is ready to run",
			  percent(share));
	*found = (struct finding){ .measured = true,
				   .weight = share,
				   .figures = { { "wait_cpus", wait }, { "wait_share", share } } };
	throttled = MIN(throttled_rate(stats, it->usage->span) / wait, 1);
	if (throttled >= LEAST_THROTTLED) {
		found->suspect = it->tenant;
		found->reason = "quota";
		found->figures[2].key = "throttled_share";
		found->figures[2].value = throttled;
		found->text = xasprintf("%s. A CPU quota holds it back for %d%% of that.", waits,
					percent(throttled));
		found->next = xasprintf("Raise cpu.max in, above or below its cgroup, %s",
					it->vm->cgroup ?: "-");
		return true;
	}
	if (!on_cpus.top || on_cpus.of_others < LEAST_EXPLAINED * share) {
		blame_itself_for_waits(it, found, waits, on_cpus.own + on_cpus.of_others > 0.9);
		return true;
	}
	name = tenant_name(on_cpus.top);
	found->suspect = on_cpus.top;
	found->weight *= on_cpus.of_top / on_cpus.of_others;
	found->figures[2].key = "suspect_share";
	found->figures[2].value = on_cpus.of_top / on_cpus.of_others;
	found->text = xasprintf("%s. Of the time that others had on its CPUs, %s had %d%%.", waits,
				name, percent(found->figures[2].value));
	found->next =
		on_cpus.top->vm || on_cpus.top->key.pid ?
			xasprintf("Pin the two to different CPUs, or limit or move %s", name) :
			xstrdup("Find the host's process: ask live, or record with -a");
	return true;
}

static const char *remedy_for(enum pmc_vm_stat reason)
{
	switch (reason) {
	case PMC_VM_STAT_EXITS_IO:
	case PMC_VM_STAT_EXITS_MMIO:
		return "An emulated device is busy; use virtio, and kvm-clock as the guest's clock";
	case PMC_VM_STAT_EXITS_HALT:
		return "It sleeps and wakes often; try cpuidle-haltpoll in the guest";
	case PMC_VM_STAT_EXITS_INTERRUPT:
	case PMC_VM_STAT_EXITS_TIMER:
		return "The host interrupts it; move interrupts off its CPUs";
	case PMC_VM_STAT_EXITS_FAULT:
		return "The host has to map its memory; look for swapping, ballooning, NUMA balancing or a migration";
	default:
		return "Find the exact reason";
	}
}

/* Halt polling is the guest's idle time. */
static bool exits_too_much(const struct vm_facts *it, struct finding *found)
{
	enum span span = it->usage->span;
	double polled, handling, rate, share, of_top;
	enum pmc_vm_stat top;

	if (!it->stats)
		return false;
	polled = seconds(halt_poll_ns(it->stats, span)) / it->seconds;
	handling = it->tenant->exit_ns / NSEC_PER_SEC / it->seconds - polled;
	share = handling / (it->busy - polled);
	rate = (double)all_exits(it->stats, span) / it->seconds;
	if (handling < LEAST_BUSY || share < LEAST_EXIT_SHARE || rate < LEAST_EXIT_RATE)
		return false;
	top = top_exit_reason(it->stats, span);
	of_top = (double)it->stats->counts[top].closed[span] / it->seconds / rate;
	*found = (struct finding){
		.suspect = it->tenant,
		.measured = true,
		.weight = share,
		.reason = exit_reason_name(top),
		.figures = { { "exits_per_second", rate },
			     { "host_share", share },
			     { "reason_share", of_top } },
	};
	found->text = xasprintf(
		"It exits %s times a second, which takes %d%% of its time. %d%% of the exits are for '%s'.",
		SHORT(rate), percent(share), percent(of_top), found->reason);
	found->next = xasprintf("%s. For more: pmcread top --vm=pid:%u --exits", remedy_for(top),
				it->vm->pid);
	return true;
}

/* A large VM misses often because it works much. A hog misses on much of what it does. */
static bool is_cache_hog(const struct usage *usage, const struct tenant *tenant,
			 const struct vm *victim)
{
	double mpki = tenant->vm ? mpki_of(usage, tenant->vm) : NAN;

	if (tenant->misses / usage_seconds(usage, tenant->vm) < HOG_MISS_RATE)
		return false;
	if (isnan(mpki))
		return tenant->misses / tenant->ns * NSEC_PER_SEC >= 3 * HOG_MISS_RATE;
	return mpki >= HOG_MPKI && mpki >= 2 * mpki_of(usage, victim);
}

static bool is_sensitive(const struct vm_facts *it)
{
	return it->busy >= LEAST_BUSY && it->mpki >= SENSITIVE_MPKI;
}

static bool shares_cache(const struct vm_facts *it, struct finding *found)
{
	struct neighbours in_cache = { 0 };
	char *name autofree = NULL, *held autofree = NULL;
	double share, rate;

	if (is_sensitive(it))
		in_cache = usage_neighbours(it->usage, it->tenant, SAME_CACHE, is_cache_hog);
	share = in_cache.of_top / (in_cache.of_others + in_cache.own);
	if (!in_cache.top || share < LEAST_MISS_SHARE || in_cache.of_top < in_cache.own / 2)
		return false;
	name = tenant_name(in_cache.top);
	rate = in_cache.top->misses / usage_seconds(it->usage, in_cache.top->vm);
	*found = (struct finding){
		.suspect = in_cache.top,
		.weight = share / 2,
		.figures = { { "mpki", it->mpki },
			     { "suspect_misses_per_second", rate },
			     { "suspect_share", share } },
	};
	if (in_cache.top->vm && vm_occupancy(in_cache.top->vm) != NOT_KNOWN) {
		found->figures[3].key = "suspect_occupancy_bytes";
		found->figures[3].value = (double)vm_occupancy(in_cache.top->vm);
		held = xasprintf(" It holds %sB of that.",
				 format_short((char[NUMBER_SIZE]){ 0 }, found->figures[3].value,
					      1024));
	}
	found->text = xasprintf(
		"Its %s misses per 1000 instructions are consistent with a fight for the last-level cache. %s misses %s times a second, and has %d%% of the misses in its cache.%s",
		format_decimal((char[NUMBER_SIZE]){ 0 }, it->mpki, 1), name, SHORT(rate),
		percent(share), held ?: "");
	found->next = xasprintf("Pin %s to another cache, limit its share with resctrl, or move it",
				name);
	return true;
}

static bool shares_core(const struct vm_facts *it, struct finding *found)
{
	const struct vm_placement *place = &it->vm->placement;
	enum span span = it->usage->span;
	char *name autofree = NULL;
	struct neighbours beside;

	if (it->busy < LEAST_BUSY ||
	    (double)place->sibling_ns.closed[span] <
		    LEAST_SIBLING_SHARE * (double)place->ns.closed[span] / 8)
		return false;
	beside = usage_neighbours(it->usage, it->tenant, SAME_CORE, NULL);
	if (beside.of_top < LEAST_SIBLING_SHARE)
		return false;
	name = tenant_name(beside.top);
	beside.of_top = MIN(beside.of_top, 1);
	*found = (struct finding){ .suspect = beside.top,
				   .weight = beside.of_top / 4,
				   .figures = { { "suspect_share", beside.of_top } } };
	found->text = xasprintf(
		"%s runs on its SMT siblings about %d%% of the time, which is consistent with a fight for the core.",
		name, percent(beside.of_top));
	found->next = xstrdup("Give each VM whole cores, or turn on core scheduling");
	return true;
}

/* By its traffic where resctrl knows that, and else by its pages. Or NAN. */
static double remote_share(const struct vm_facts *it)
{
	const struct vm_memory *memory = it->vm->memory;
	enum span span = it->usage->span;
	uint64_t all = vm_bandwidth(it->vm, span, false), local = vm_bandwidth(it->vm, span, true);
	double bytes = 0, near = 0;

	if (known_sum(all, local) != NOT_KNOWN && all)
		return 1 - MIN((double)local / (double)all, 1);
	for (size_t node = 0; memory && node < memory->nr_nodes; node++) {
		bytes += (double)memory->node_bytes[node];
		near += (double)memory->node_bytes[node] *
			(double)span_counts_get(&it->vm->placement.node_ns, node, span);
	}
	return bytes > 0 ? 1 - near / bytes / (double)it->vm->placement.ns.closed[span] : NAN;
}

static bool has_remote_memory(const struct vm_facts *it, struct finding *found)
{
	double share = is_sensitive(it) ? remote_share(it) : NAN;
	size_t node = span_counts_top(&it->vm->placement.node_ns, it->usage->span);

	if (!(share >= LEAST_REMOTE_SHARE))
		return false;
	*found = (struct finding){ .weight = share / 4,
				   .figures = { { "remote_share", share }, { "mpki", it->mpki } } };
	found->text = xasprintf(
		"It runs mostly on NUMA node %zu, and %d%% of its memory is remote, which is consistent with slow misses.",
		node, percent(share));
	found->next = xasprintf("Bind its vCPUs and its memory to one node; see: numastat -p %u",
				it->vm->pid);
	return true;
}

/* Misses leave out write-backs and some prefetches, so resctrl's figure is the better. */
static double bandwidth_of(const struct usage *usage, const struct tenant *tenant)
{
	uint64_t measured = tenant->vm ? vm_bandwidth(tenant->vm, usage->span, false) : NOT_KNOWN;

	return measured != NOT_KNOWN ?
		       (double)measured :
		       CACHE_LINE * tenant->misses / usage_seconds(usage, tenant->vm);
}

static bool is_bandwidth_hog(const struct usage *usage, const struct tenant *tenant,
			     const struct vm *victim)
{
	return bandwidth_of(usage, tenant) >= HOG_BANDWIDTH && is_cache_hog(usage, tenant, victim);
}

static bool lacks_bandwidth(const struct vm_facts *it, struct finding *found)
{
	struct neighbours on_node = { 0 };
	char *name autofree = NULL;
	double share, bandwidth;

	if (is_sensitive(it))
		on_node = usage_neighbours(it->usage, it->tenant, SAME_NODE, is_bandwidth_hog);
	share = on_node.of_top / (on_node.of_others + on_node.own);
	if (!on_node.top || share < LEAST_BANDWIDTH_SHARE)
		return false;
	name = tenant_name(on_node.top);
	bandwidth = bandwidth_of(it->usage, on_node.top);
	*found = (struct finding){
		.suspect = on_node.top,
		.weight = share / 4,
		.figures = { { "mpki", it->mpki },
			     { "suspect_bytes_per_second", bandwidth },
			     { "suspect_share", share } },
	};
	found->text = xasprintf(
		"%s moves %sB a second, with %d%% of the misses on its NUMA node, which is consistent with a fight for memory bandwidth.",
		name, SHORT(bandwidth), percent(share));
	found->next = xasprintf(
		"Limit %s with resctrl's MB resource, or move it to another node or host", name);
	return true;
}

static const struct {
	const char *name;
	bool (*applies)(const struct vm_facts *it, struct finding *found);
} causes[] = {
	[CAUSE_CPU] = { "cpu", waits_for_cpu },
	[CAUSE_EXITS] = { "exits", exits_too_much },
	[CAUSE_CACHE] = { "cache", shares_cache },
	[CAUSE_CORE] = { "core", shares_core },
	[CAUSE_REMOTE_MEMORY] = { "remote-memory", has_remote_memory },
	[CAUSE_BANDWIDTH] = { "bandwidth", lacks_bandwidth },
	[CAUSE_NONE] = { "none", NULL },
};

const char *cause_name(enum cause cause)
{
	return causes[cause].name;
}

static void append(struct findings *findings, struct finding found, const struct vm *vm,
		   enum cause cause)
{
	found.vm = vm;
	found.cause = cause;
	findings->of = grow(findings->of, findings->n, sizeof(found));
	findings->of[findings->n++] = found;
}

size_t findings_add(struct findings *findings, const struct usage *usage, const struct vm *vm)
{
	struct vm_facts it = { usage,
			       vm,
			       usage_find(usage, vm),
			       vm_stats_of(vm, usage->span),
			       .seconds = usage_seconds(usage, vm),
			       .mpki = mpki_of(usage, vm) };
	size_t before = findings->n;
	struct finding found;

	it.busy = it.tenant ? it.tenant->ns / NSEC_PER_SEC / it.seconds : 0;
	for (enum cause cause = 0; it.tenant && cause < CAUSE_NONE; cause++)
		if (causes[cause].applies(&it, &found))
			append(findings, found, vm, cause);
	return findings->n - before;
}

/* What could not be looked at has not been ruled out. */
void findings_add_none(struct findings *findings, const struct usage *usage, const struct vm *vm)
{
	const struct model *model = usage->model;
	const struct layout *layout = &model->events->layout;
	const struct tenant *tenant = vm ? usage_find(usage, vm) : NULL;
	const struct vm_stats *stats = vm ? vm_stats_of(vm, usage->span) : NULL;
	double polled =
		stats ? seconds(halt_poll_ns(stats, usage->span)) / usage_seconds(usage, vm) : 0;
	double busy =
		tenant ? MAX(tenant->ns / NSEC_PER_SEC / usage_seconds(usage, vm) - polled, 0) : 0;
	char *unknown autofree = NULL, *verdict autofree = NULL;
	char *polls autofree =
		polled < LEAST_BUSY ? NULL :
				      xasprintf(", and the host polls for %d%% more while it halts",
						percent(polled));
	struct finding found = { .figures = { { vm ? "busy_cpus" : NULL, busy } } };

	if (!model->vms.has_baseline || (vm && (!stats || !stats->has_waits)))
		append_item(&unknown, "waits and exits");
	if (layout->llc_misses < 0 || !layout->values[layout->llc_misses].turns[PMC_GUEST] ||
	    (vm && busy >= LEAST_BUSY && isnan(mpki_of(usage, vm))))
		append_item(&unknown, "cache misses");
	if (vm && model->topology->nr_nodes > 1 && !vm->memory)
		append_item(&unknown, "where its memory is");
	verdict = !vm ? xstrdup("Nothing on the host slows any VM.") :
			xasprintf("Nothing on the host explains it. It uses %d%% of a CPU%s.",
				  percent(busy), polls ?: "");
	found.text = unknown ? xasprintf("%s Not known: %s.", verdict, unknown) : xstrdup(verdict);
	found.next =
		vm && busy >= LEAST_BUSY ?
			xasprintf("Look inside the guest: pmcread top --vm=pid:%u", vm->pid) :
			xstrdup("Look at disks, the network and the guest itself; or ask again while it is slow");
	append(findings, found, vm, CAUSE_NONE);
}

struct ranked_finding {
	struct finding finding;
	double harm; /* of all that have its source */
	size_t first; /* of those */
};

static int by_harm(const void *left, const void *right)
{
	const struct ranked_finding *a = left, *b = right;

	return cmp_int(b->finding.measured, a->finding.measured) ?:
		       cmp_int(b->harm, a->harm)		 ?:
		       cmp_int(a->first, b->first)		 ?:
		       cmp_int(b->finding.weight, a->finding.weight);
}

void findings_sort(struct findings *findings)
{
	struct ranked_finding *ranked autofree = xcalloc(findings->n + 1, sizeof(*ranked));

	for (size_t i = 0; i < findings->n; i++) {
		size_t first = 0;

		while (!have_same_source(&findings->of[first], &findings->of[i]))
			first++;
		ranked[i] = (struct ranked_finding){ .finding = findings->of[i], .first = first };
		ranked[first].harm += findings->of[i].weight;
	}
	for (size_t i = 0; i < findings->n; i++)
		ranked[i].harm = ranked[ranked[i].first].harm;
	qsort(ranked, findings->n, sizeof(*ranked), by_harm);
	for (size_t i = 0; i < findings->n; i++)
		findings->of[i] = ranked[i].finding;
}

void findings_free(struct findings *findings)
{
	for (size_t i = 0; i < findings->n; i++) {
		free(findings->of[i].text);
		free(findings->of[i].next);
	}
	free(findings->of);
	*findings = (struct findings){ 0 };
}
