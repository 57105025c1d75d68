// SPDX-License-Identifier: GPL-2.0-only
/*
 * Only sums over the span are kept. So two that used one CPU are taken to have met there,
 * in proportion to their times, for as long as both existed.
 */
#include <stdlib.h>
#include <string.h>

#include "usage.h"

struct usage_cell {
	struct {
		uint32_t tenant, cpu;
	} key;
	double ns, wait_ns, misses;
};

void usage_begin(struct usage *usage, const struct model *model, enum span span)
{
	if (!usage->model)
		*usage = (struct usage){ .tenants = HASHMAP_OF(struct tenant),
					 .cells = HASHMAP_OF(struct usage_cell) };
	usage->model = model;
	usage->span = span;
	hashmap_clear(&usage->tenants);
	hashmap_clear(&usage->cells);
}

static uint32_t add_tenant(struct usage *usage, const struct vm *vm, uint32_t pid)
{
	uint32_t number =
		hashmap_add(&usage->tenants, (uint64_t[]){ vm ? vm->id : 0, vm ? 0 : pid });

	((struct tenant *)hashmap_at(&usage->tenants, number))->vm = vm;
	return number;
}

static struct usage_cell *cell_of(struct usage *usage, uint32_t tenant, uint32_t cpu)
{
	return hashmap_get(&usage->cells, (uint32_t[]){ tenant, cpu });
}

/* A vCPU that starves has no counts to say where it is. */
static void add_waits(struct usage *usage, const struct vm *vm)
{
	if (!vm->present || !vm->stats || !vm->stats->wait.ns.closed[SPAN_INTERVAL])
		return;
	for (size_t i = 0; i < vm->nr_vcpus; i++) {
		const struct vcpu *vcpu = vm->vcpus[i];
		uint64_t ns = vcpu->wait.ns.closed[SPAN_INTERVAL];

		if (ns && vcpu->cpu < usage->model->cpus_end)
			cell_of(usage, add_tenant(usage, vm, 0), vcpu->cpu)->wait_ns += (double)ns;
	}
}

void usage_add_interval(struct usage *usage)
{
	const struct model *model = usage->model;
	struct usage_cell *cell = NULL;

	for (size_t i = 0; i < model->placement.n; i++) {
		const struct cpu_use *use = &model->placement.uses[i];
		struct tenant *tenant;

		/* A vCPU's time in the guest and on the host come one after the other. */
		if (!i || use->vm != use[-1].vm || use->pid != use[-1].pid ||
		    use->cpu != use[-1].cpu)
			cell = cell_of(usage, add_tenant(usage, use->vm, use->pid), use->cpu);
		tenant = hashmap_at(&usage->tenants, cell->key.tenant);
		memcpy(tenant->comm, use->comm, sizeof(use->comm));
		tenant->ns += (double)use->ns;
		tenant->exit_ns += use->kind == WORK_EXITS ? (double)use->ns : 0;
		tenant->misses += (double)use->misses;
		cell->ns += (double)use->ns;
		cell->misses += (double)use->misses;
	}
	for (size_t i = 0; i < model->vms.nr_current; i++)
		add_waits(usage, model->vms.current[i]);
}

void usage_free(struct usage *usage)
{
	hashmap_free(&usage->tenants);
	hashmap_free(&usage->cells);
}

const struct tenant *usage_find(const struct usage *usage, const struct vm *vm)
{
	return hashmap_find(&usage->tenants, (uint64_t[]){ vm->id, 0 });
}

static double seconds_of_both(const struct usage *usage, const struct vm *a, const struct vm *b)
{
	const struct model *model = usage->model;
	uint64_t from = usage->span == SPAN_TOTAL ? model->start_time : model->from, to = model->to;

	from = MAX(from, MAX(a ? a->born : 0, b ? b->born : 0));
	to = MIN(to, MIN(a ? a->died : to, b ? b->died : to));
	return seconds(to - MIN(to, from));
}

double usage_seconds(const struct usage *usage, const struct vm *vm)
{
	return MAX(seconds_of_both(usage, vm, NULL), 1e-3);
}

static unsigned int group_of(const struct topology *topology, enum resource resource,
			     unsigned int cpu)
{
	if (resource == SAME_CORE)
		return core_of_cpu(topology, cpu);
	if (resource == SAME_CACHE)
		return (unsigned int)(topology->llc_of[cpu] + 1);
	return resource == SAME_NODE ? topology->node_of[cpu] : cpu;
}

/* For each CPU, the share of the tenant's time in which it had @resource in common with that. */
static double *exposure_of(const struct usage *usage, uint32_t tenant, enum resource resource)
{
	const struct topology *topology = usage->model->topology;
	unsigned int n = usage->model->cpus_end;
	double *groups autofree =
		xcalloc(MAX(MAX(n, topology->nr_llcs), topology->nr_nodes) + 1, sizeof(double));
	double *exposure = xcalloc(n, sizeof(double)), all = 0;

	for (uint32_t cpu = 0; cpu < n; cpu++) {
		const struct usage_cell *cell =
			hashmap_find(&usage->cells, (uint32_t[]){ tenant, cpu });

		exposure[cpu] = !cell		     ? 0 :
				resource == SAME_CPU ? cell->ns + cell->wait_ns :
						       cell->ns;
		groups[group_of(topology, resource, cpu)] += exposure[cpu];
		all += exposure[cpu];
	}
	for (unsigned int cpu = 0; all > 0 && cpu < n; cpu++)
		exposure[cpu] = (groups[group_of(topology, resource, cpu)] -
				 (resource == SAME_CORE ? exposure[cpu] : 0)) /
				all;
	return exposure;
}

struct neighbours usage_neighbours(const struct usage *usage, const struct tenant *of,
				   enum resource resource, tenant_fn *eligible)
{
	const struct tenant *tenants = hashmap_at(&usage->tenants, 0);
	double *exposure autofree = exposure_of(usage, (uint32_t)(of - tenants), resource);
	double *sums autofree = xcalloc(usage->tenants.n, sizeof(double));
	struct neighbours found = { 0 };

	hashmap_for_each(const struct usage_cell, cell, &usage->cells)
		sums[cell->key.tenant] +=
			exposure[cell->key.cpu] *
			(resource >= SAME_CACHE ? cell->misses : cell->ns / NSEC_PER_SEC);
	hashmap_for_each(const struct tenant, tenant, &usage->tenants) {
		double rate = sums[tenant - tenants] / usage_seconds(usage, tenant->vm) *
			      seconds_of_both(usage, of->vm, tenant->vm) /
			      usage_seconds(usage, of->vm);

		if (tenant == of) {
			found.own = rate;
			continue;
		}
		found.of_others += rate;
		if (rate > found.of_top && (!eligible || eligible(usage, tenant, of->vm))) {
			found.top = tenant;
			found.of_top = rate;
		}
	}
	return found;
}

char *tenant_name(const struct tenant *tenant)
{
	if (tenant->vm)
		return xstrdup(tenant->vm->label.name);
	return tenant->key.pid ?
		       xasprintf("%s (pid %u)", tenant->comm, (unsigned int)tenant->key.pid) :
		       xstrdup("(host)");
}
