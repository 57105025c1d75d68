/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes up a recording of a Skylake host, with no module. Any failure ends the program. */
#ifndef TOOLS_STUDIO_H
#define TOOLS_STUDIO_H

#include "stream/info.h"
#include "util/util.h"

#define STUDIO_CPUS 4
#define STUDIO_START NSEC_PER_SEC
#define STUDIO_INTERVAL (250 * NSEC_PER_MSEC)
#define MAX_STUDIO_VALUES 64

enum studio_value {
	CYCLES, /* these two sample */
	LOADS,
	INSTRUCTIONS,
	CLOCK,
	NR_STUDIO_VALUES
};

/* What each CPU's next marker will say, besides its sums. */
extern struct pmc_record_marker studio_markers[PMC_MAX_CPUS];
extern const struct sink studio_sink;
/* If this is set before it is opened, only cycles sample. */
extern bool studio_without_loads;
/* Sleeps are sampled in their place. */
extern bool studio_with_sleeps;
/* Likewise, to have other than STUDIO_CPUS. */
extern int studio_cpus;

void studio_open(const char *path, uint32_t side_band);
/* Sets the sizes in the header of @body, and writes that and its values. */
void studio_put(const void *body, size_t size, const uint64_t *values, unsigned int nr_values,
		int cpu);
void studio_task(unsigned int type, uint64_t time, uint32_t pid, uint32_t parent, const char *comm);
/* These fall into the interval that is open. */
void studio_counts(int cpu, struct pmc_owner owner, uint64_t instructions, uint64_t ns);
void studio_end_interval(void);
void studio_close(void);

#endif /* TOOLS_STUDIO_H */
