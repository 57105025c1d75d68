/* SPDX-License-Identifier: GPL-2.0-only */
/* Which CPUs share a core, a last-level cache or a NUMA node, and of which type their cores are. */
#ifndef PMCREAD_STREAM_TOPOLOGY_H
#define PMCREAD_STREAM_TOPOLOGY_H

#include <stddef.h>

#include "events/cpu.h"

#define MAX_NODES 1024

struct topology {
	char **llcs; /* each one's CPUs, as in "0-7,64-71" */
	size_t nr_llcs;
	bool cuts_an_llc; /* some cache has CPUs outside the session */
	int16_t llc_of[PMC_MAX_CPUS]; /* -1 if the CPU was offline */
	uint8_t core_of[PMC_MAX_CPUS]; /* enum core_type; CORE_ANY unless hybrid */

	/* Only for a session that has a use for them. */
	bool has_siblings; /* some core has several threads, and all are in the session */
	uint16_t sibling_offset[PMC_MAX_CPUS]; /* from its core's first CPU */
	size_t nr_nodes; /* after the last that has CPUs; 0 if they are not known */
	uint16_t node_of[PMC_MAX_CPUS];
};

/* A core goes by the number of its first CPU. */
static inline unsigned int core_of_cpu(const struct topology *topology, unsigned int cpu)
{
	return cpu - topology->sibling_offset[cpu];
}

void topology_init(struct topology *topology);
void topology_add_llc(struct topology *topology, const struct pmc_cpus *sharers,
		      const struct pmc_cpus *session);
void topology_add_cores(struct topology *topology, const struct pmc_cpus *cpus,
			enum core_type core);
void topology_add_siblings(struct topology *topology, const struct pmc_cpus *cpus);
void topology_add_node(struct topology *topology, const struct pmc_cpus *cpus, size_t node);
/* In place of the first three, and of the last two. @devices is /sys/devices. */
void topology_read(struct topology *topology, const char *devices, const struct pmc_cpus *cpus);
void topology_read_placement(struct topology *topology, const char *devices,
			     const struct pmc_cpus *cpus);
void topology_free(struct topology *topology);

/* Adds those in a list such as "0,3-7". False if it is no such list. */
bool cpus_parse(struct pmc_cpus *cpus, const char *text);
/* To be freed. */
char *cpus_format(const struct pmc_cpus *cpus);

#endif /* PMCREAD_STREAM_TOPOLOGY_H */
