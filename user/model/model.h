/* SPDX-License-Identifier: GPL-2.0-only */
/* The state that the stream builds up. It knows nothing of the stream's source. */
#ifndef PMCREAD_MODEL_H
#define PMCREAD_MODEL_H

#include "events/events.h"
#include "vms.h"

/* Returns a monitor's command line, as proc_read_cmdline() does. */
typedef char *cmdline_fn(uint32_t pid, uint64_t start_time, size_t *len);

struct model {
	const struct event_list *events;
	unsigned int nr_values;
	cmdline_fn *get_cmdline;

	struct vms vms;
	struct account host, idle, unattributed;
	struct standing standing; /* of those three */

	struct model_cpu **cpus; /* PMC_MAX_CPUS; NULL outside the session */
	bool sums_disagree;
	uint64_t start_time; /* of the session */
	uint64_t from, to; /* the interval closed last */
};

void model_init(struct model *model, const struct event_list *events,
		const struct pmc_cpus *cpus, cmdline_fn *get_cmdline);
void model_free(struct model *model);
uint64_t uncounted_time(const struct event_list *events,
			const struct tally *tally);

pmc_record_fn model_feed;
bool model_close_interval(struct model *model, uint64_t sequence);
void model_bury_unannounced(struct model *model, uint64_t since);

#endif /* PMCREAD_MODEL_H */
