/* SPDX-License-Identifier: GPL-2.0-only */
/* The state that the stream builds up. It knows nothing of the stream's source. */
#ifndef PMCREAD_COUNT_MODEL_H
#define PMCREAD_COUNT_MODEL_H

#include "aggr-table.h"
#include "stream/topology.h"
#include "vms.h"

#define CPU_MISSED \
	"a CPU that came online is left out, since there was no memory for its rings; start again"

enum grouping {
	BY_VM,
	BY_NOTHING,
	BY_CPU,
	BY_THREAD,
	BY_CGROUP,
};

/* The caller fills in the first part, and keeps what it points to. */
struct model {
	const struct event_list *events;
	enum grouping grouping;
	bool targeted; /* the session has targets, and all else is to be left out */
	const struct topology *topology;
	struct vm_needs vm_needs;
	bool replayed; /* this machine's /proc knows nothing of it */
	bool lacks_samples; /* of tasks that it has counts of */
	uint32_t start_flags; /* PMC_START_* */

	struct vms vms;
	struct aggr_table aggrs;
	struct account host, idle, unattributed;
	struct span_counts llc_misses; /* everyone's */
	struct placement placement;
	bool lost_owners; /* in any interval so far */
	/* By value: why a row without a record may have had counts; or NULL. */
	const char *missing[PMC_MAX_EVENTS];
	/* The samplers' coverage so far. */
	struct quality sampled[PMC_NR_DOMAINS];
	uint64_t periods[PMC_MAX_EVENTS]; /* of their samples, in all */

	uint64_t mode_since; /* the marker that showed the last change of mode, or 0 */
	uint32_t mode; /* PMC_MARKER_DIRECT or PMC_MARKER_SHARED; 0 without counters */
	bool markers_tell_mode; /* if not, no owner has flags either */

	struct model_cpu **cpus; /* PMC_MAX_CPUS; NULL outside the session */
	unsigned int cpus_end; /* after the last of the session */
	bool sums_disagree;
	uint64_t start_time; /* of the session */
	uint64_t from, to; /* the interval closed last */
	enum state worst; /* of what befell that as a whole */
};

static inline bool tells_tasks_apart(enum grouping grouping)
{
	return grouping != BY_NOTHING && grouping != BY_CPU;
}

/* Whether guests' counts hold some of KVM's code, for a record with no owner to say. */
static inline bool model_is_bracketed(const struct model *model)
{
	return model->start_flags & PMC_START_GUEST_BRACKETED &&
	       !(model->mode_since && model->mode == PMC_MARKER_SHARED);
}

static inline void model_add_samples(struct model *model, const struct pmc_record_sample *samples,
				     size_t n)
{
	for (size_t i = 0; i < n; i++)
		model->periods[samples[i].event % PMC_MAX_EVENTS] += samples[i].period;
}

void model_init(struct model *model, const struct pmc_cpus *cpus);
void model_free(struct model *model);

pmc_record_fn model_feed;
/* In its place, for a record of a time that is to be left out. */
pmc_record_fn model_skip;
bool model_close_interval(struct model *model, uint64_t sequence);
/* After the last interval. */
void model_settle(struct model *model);

#endif /* PMCREAD_COUNT_MODEL_H */
