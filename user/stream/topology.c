// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "topology.h"
#include "util/util.h"

static bool add_range(struct pmc_cpus *cpus, char *range)
{
	const char *from = strsep(&range, "-");
	uint64_t first, last;

	if (!parse_number(from, 0, PMC_MAX_CPUS - 1, &first) ||
	    !parse_number(range ?: from, first, PMC_MAX_CPUS - 1, &last))
		return false;
	while (first <= last)
		pmc_cpus_add(cpus, (unsigned int)first++);
	return true;
}

bool cpus_parse(struct pmc_cpus *cpus, const char *text)
{
	char *copy autofree = xstrdup(text), *rest = copy;
	bool valid = true;

	while (valid && rest)
		valid = add_range(cpus, strsep(&rest, ","));
	return valid;
}

char *cpus_format(const struct pmc_cpus *cpus)
{
	const char *separator = "";
	char *text;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	for (unsigned int cpu = 0; cpu < PMC_MAX_CPUS; cpu++) {
		unsigned int first = cpu;

		if (!pmc_cpus_has(cpus, cpu))
			continue;
		while (cpu + 1 < PMC_MAX_CPUS && pmc_cpus_has(cpus, cpu + 1))
			cpu++;
		fprintf(out, "%s%u", separator, first);
		if (cpu > first)
			fprintf(out, "-%u", cpu);
		separator = ",";
	}
	fclose(out);
	return text;
}

void topology_init(struct topology *topology)
{
	*topology = (struct topology){ 0 };
	memset(topology->llc_of, -1, sizeof(topology->llc_of));
}

void topology_add_llc(struct topology *topology, const struct pmc_cpus *sharers,
		      const struct pmc_cpus *session)
{
	if (topology->nr_llcs == PMC_MAX_CPUS)
		return;
	for (unsigned int cpu = 0; cpu < PMC_MAX_CPUS; cpu++) {
		if (!pmc_cpus_has(sharers, cpu))
			continue;
		topology->llc_of[cpu] = (int16_t)topology->nr_llcs;
		topology->cuts_an_llc |= !pmc_cpus_has(session, cpu);
	}
	topology->llcs = grow(topology->llcs, topology->nr_llcs, sizeof(*topology->llcs));
	topology->llcs[topology->nr_llcs++] = cpus_format(sharers);
}

void topology_add_cores(struct topology *topology, const struct pmc_cpus *cpus, enum core_type core)
{
	for (unsigned int cpu = 0; cpu < PMC_MAX_CPUS; cpu++)
		if (pmc_cpus_has(cpus, cpu))
			topology->core_of[cpu] = core;
}

void topology_add_siblings(struct topology *topology, const struct pmc_cpus *cpus)
{
	unsigned int first = PMC_MAX_CPUS;

	for (unsigned int cpu = 0; cpu < PMC_MAX_CPUS; cpu++) {
		if (!pmc_cpus_has(cpus, cpu))
			continue;
		first = MIN(first, cpu);
		topology->sibling_offset[cpu] = (uint16_t)(cpu - first);
		topology->has_siblings |= cpu != first;
	}
}

void topology_add_node(struct topology *topology, const struct pmc_cpus *cpus, size_t node)
{
	for (unsigned int cpu = 0; cpu < PMC_MAX_CPUS; cpu++)
		if (pmc_cpus_has(cpus, cpu))
			topology->node_of[cpu] = (uint16_t)node;
	topology->nr_nodes = MAX(topology->nr_nodes, node + 1);
}

/* Frees @path. Leaves @cpus as they are unless the file is a list of CPUs. */
static bool read_cpus(char *path, struct pmc_cpus *cpus)
{
	struct pmc_cpus listed = { 0 };
	char *text autofree = read_text_file(path, NULL);
	bool valid = text && cpus_parse(&listed, text);

	if (valid)
		*cpus = listed;
	free(path);
	return valid;
}

/* The kernel numbers a CPU's caches from the innermost. */
static void read_llc(struct topology *topology, const char *devices, unsigned int cpu,
		     const struct pmc_cpus *session)
{
	struct pmc_cpus sharers;
	int index = 0;

	while (read_cpus(xasprintf("%s/system/cpu/cpu%u/cache/index%d/shared_cpu_list", devices,
				   cpu, index),
			 &sharers))
		index++;
	if (index)
		topology_add_llc(topology, &sharers, session);
}

static void read_core_type(struct topology *topology, const char *devices, const char *pmu,
			   enum core_type core)
{
	struct pmc_cpus cpus;

	if (read_cpus(xasprintf("%s/%s/cpus", devices, pmu), &cpus))
		topology_add_cores(topology, &cpus, core);
}

void topology_read(struct topology *topology, const char *devices, const struct pmc_cpus *cpus)
{
	topology_init(topology);
	for (unsigned int cpu = 0; cpu < PMC_MAX_CPUS; cpu++)
		if (pmc_cpus_has(cpus, cpu) && topology->llc_of[cpu] < 0)
			read_llc(topology, devices, cpu, cpus);
	read_core_type(topology, devices, "cpu_core", CORE_PERFORMANCE);
	read_core_type(topology, devices, "cpu_atom", CORE_EFFICIENT);
}

static bool is_within(const struct pmc_cpus *some, const struct pmc_cpus *all)
{
	for (size_t i = 0; i < sizeof(some->bits); i++)
		if (some->bits[i] & ~all->bits[i])
			return false;
	return true;
}

/* A sibling outside the session would seem idle. */
static void read_siblings(struct topology *topology, const char *devices,
			  const struct pmc_cpus *cpus)
{
	struct pmc_cpus siblings;

	for (unsigned int cpu = 0; cpu < PMC_MAX_CPUS; cpu++) {
		if (!pmc_cpus_has(cpus, cpu) || topology->sibling_offset[cpu] ||
		    !read_cpus(xasprintf("%s/system/cpu/cpu%u/topology/thread_siblings_list",
					 devices, cpu),
			       &siblings))
			continue;
		if (!is_within(&siblings, cpus)) {
			topology->has_siblings = false;
			return;
		}
		topology_add_siblings(topology, &siblings);
	}
}

void topology_read_placement(struct topology *topology, const char *devices,
			     const struct pmc_cpus *cpus)
{
	char *smt_path autofree = xasprintf("%s/system/cpu/smt/active", devices);
	char *smt autofree = read_text_file(smt_path, NULL);
	struct pmc_cpus nodes = { 0 }, of_node;

	if (!smt || *smt != '0')
		read_siblings(topology, devices, cpus);
	read_cpus(xasprintf("%s/system/node/has_cpu", devices), &nodes);
	for (unsigned int node = 0; node < MAX_NODES; node++)
		if (pmc_cpus_has(&nodes, node) &&
		    read_cpus(xasprintf("%s/system/node/node%u/cpulist", devices, node), &of_node))
			topology_add_node(topology, &of_node, node);
}

void topology_free(struct topology *topology)
{
	while (topology->nr_llcs)
		free(topology->llcs[--topology->nr_llcs]);
	free(topology->llcs);
	topology->llcs = NULL;
}
