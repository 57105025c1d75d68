// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "topology.h"
#include "util/util.h"

static bool add_range(struct pmc_cpus *cpus, char *range)
{
	const char *from = strsep(&range, "-");
	uint64_t first, last;

	if (!parse_number(from, 0, PMC_MAX_CPUS - 1, &first) ||
	    !parse_number(range ? range : from, first, PMC_MAX_CPUS - 1, &last))
		return false;
	while (first <= last)
		pmc_cpus_add(cpus, (unsigned int)first++);
	return true;
}

bool cpus_parse(struct pmc_cpus *cpus, const char *text)
{
	char *copy = xstrdup(text), *rest = copy;
	bool valid = true;

	while (valid && rest)
		valid = add_range(cpus, strsep(&rest, ","));
	free(copy);
	return valid;
}

/* Frees @path. Returns the file's text, to be freed, if it is a list of CPUs. */
static char *read_cpus(char *path, struct pmc_cpus *cpus)
{
	size_t len;
	char *text = read_text_file(path, &len), *list = NULL;

	*cpus = (struct pmc_cpus){ 0 };
	if (text && cpus_parse(cpus, text))
		list = trimmed(text, len);
	free(text);
	free(path);
	return list;
}

/* The kernel numbers a CPU's caches from the innermost. */
static void read_llc(struct topology *topology, const char *devices,
		     unsigned int cpu)
{
	struct pmc_cpus sharers = { 0 }, next;
	char *list = NULL, *outer;

	for (int index = 0;; index++) {
		outer = read_cpus(
			xasprintf(
				"%s/system/cpu/cpu%u/cache/index%d/shared_cpu_list",
				devices, cpu, index),
			&next);
		if (!outer)
			break;
		free(list);
		list = outer;
		sharers = next;
	}
	if (!list)
		return;

	for (unsigned int i = 0; i < PMC_MAX_CPUS; i++)
		if (pmc_cpus_has(&sharers, i))
			topology->llc_of[i] = (int16_t)topology->nr_llcs;
	topology->llcs = grow(topology->llcs, topology->nr_llcs,
			      sizeof(*topology->llcs));
	topology->llcs[topology->nr_llcs++] = list;
}

static void read_core_type(struct topology *topology, const char *devices,
			   const char *pmu, enum core_type core)
{
	struct pmc_cpus cpus;

	free(read_cpus(xasprintf("%s/%s/cpus", devices, pmu), &cpus));
	for (unsigned int cpu = 0; cpu < PMC_MAX_CPUS; cpu++)
		if (pmc_cpus_has(&cpus, cpu))
			topology->core_of[cpu] = core;
}

void topology_read(struct topology *topology, const char *devices,
		   const struct pmc_cpus *cpus)
{
	*topology = (struct topology){ 0 };
	memset(topology->llc_of, -1, sizeof(topology->llc_of));
	for (unsigned int cpu = 0; cpu < PMC_MAX_CPUS; cpu++)
		if (pmc_cpus_has(cpus, cpu) && topology->llc_of[cpu] < 0)
			read_llc(topology, devices, cpu);
	for (unsigned int cpu = 0; cpu < PMC_MAX_CPUS; cpu++)
		if (topology->llc_of[cpu] >= 0 && !pmc_cpus_has(cpus, cpu))
			topology->cuts_an_llc = true;
	read_core_type(topology, devices, "cpu_core", CORE_PERFORMANCE);
	read_core_type(topology, devices, "cpu_atom", CORE_EFFICIENT);
}

void topology_free(struct topology *topology)
{
	while (topology->nr_llcs)
		free(topology->llcs[--topology->nr_llcs]);
	free(topology->llcs);
	topology->llcs = NULL;
}
