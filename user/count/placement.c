// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "placement.h"
#include "vms.h"

static void reopen(struct placement *placement)
{
	if (placement->closed)
		placement->n = 0;
	placement->closed = false;
}

struct cpu_use *placement_add(struct placement *placement)
{
	reopen(placement);
	if (placement->n == placement->room) {
		placement->room = 2 * placement->room + 64;
		placement->uses =
			xreallocarray(placement->uses, placement->room, sizeof(struct cpu_use));
	}
	return &placement->uses[placement->n++];
}

/* For each CPU, the mean share of the interval in which its siblings were busy. To be freed. */
static double *siblings_busy(const struct placement *placement, const struct topology *topology,
			     unsigned int cpus_end, uint64_t interval_ns)
{
	struct core {
		double ns;
		unsigned int threads;
	} *cores autofree = xcalloc(cpus_end, sizeof(*cores));
	double *busy = xcalloc(cpus_end, sizeof(*busy));

	for (size_t i = 0; i < placement->n; i++)
		busy[placement->uses[i].cpu] += (double)placement->uses[i].ns;
	for (unsigned int cpu = 0; cpu < cpus_end; cpu++) {
		cores[core_of_cpu(topology, cpu)].ns += busy[cpu];
		cores[core_of_cpu(topology, cpu)].threads++;
	}
	for (unsigned int cpu = 0; cpu < cpus_end; cpu++) {
		const struct core *core = &cores[core_of_cpu(topology, cpu)];
		double most = (double)interval_ns * (core->threads - 1);

		busy[cpu] = most > 0 ? MIN((core->ns - busy[cpu]) / most, 1) : 0;
	}
	return busy;
}

/* The siblings are taken to be as busy while a VM runs as in the rest of the interval. */
void placement_close(struct placement *placement, const struct topology *topology,
		     unsigned int cpus_end, uint64_t interval_ns)
{
	double *busy autofree = NULL;

	reopen(placement);
	placement->closed = true;
	if (topology->has_siblings)
		busy = siblings_busy(placement, topology, cpus_end, interval_ns);
	for (size_t i = 0; i < placement->n; i++) {
		const struct cpu_use *use = &placement->uses[i];
		struct vm_placement *place = use->vm ? &use->vm->placement : NULL;

		if (!place)
			continue;
		place->ns.open += use->ns;
		if (busy)
			place->sibling_ns.open += (uint64_t)((double)use->ns * busy[use->cpu]);
		if (topology->nr_nodes)
			span_counts_add(&place->node_ns, topology->node_of[use->cpu], use->ns);
	}
}

void vm_placement_close(struct vm_placement *placement)
{
	span_count_close(&placement->ns);
	span_count_close(&placement->sibling_ns);
	span_counts_close(&placement->node_ns);
}
