/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * --inspect. Has the sandbox find each chosen guest's kernel, tells the module where that
 * keeps its tasks, and has the sandbox name and unwind the samples. It reads no guest's
 * memory itself, and the copies of stacks go no further.
 */
#ifndef PMCREAD_INSPECT_INSPECTOR_H
#define PMCREAD_INSPECT_INSPECTOR_H

#include "count/vm-filter.h"
#include "stream/ordered-records.h"

/* How often samples should be named, while most of their processes are still there. */
#define INSPECT_MS 125

/* Between inspector_init() and inspector_start(), the caller fills in the first part. */
struct inspector {
	struct pmc_session *session;
	struct vms *vms;
	const struct vm_filter *filter;
	bool targeted; /* only samples tell which VMs are the session's, but for these: */
	struct pmc_ids pids;
	bool stacks;
	bool repeats; /* each interval has to stand by itself */
	void (*complain)(const char *vm, const char *why); /* optional; as it lets go of a VM */

	struct sink sink;
	struct hashmap guests;
	struct ordered_records queue;
	size_t waiting; /* bytes */
	uint32_t epoch;
	uint64_t next_review;
	uint64_t ready; /* the end of the first interval, which is for finding kernels; its samples are dropped */
	bool has_chosen; /* any VM */
	char *refusal; /* of the first VM for which a right is lacking */
};

#ifdef HAVE_LIBBPF

static const char *const inspector_unsupported = NULL;

void inspector_init(struct inspector *inspector, struct sink sink);
/* Returns NULL, or why no guest can be inspected; to be freed. */
char *inspector_start(struct inspector *inspector);
void inspector_free(struct inspector *inspector);

/* Takes every record. It passes on all but the samples of inspected guests at once. */
pmc_record_fn inspector_take;
/* Passes on the samples up to @time, and looks for kernels. It may wait. */
void inspector_flush(struct inspector *inspector, uint64_t time, bool ends_interval);

#else

static const char *const inspector_unsupported =
	"this pmcread was built without --inspect; install libbpf-dev (apt) or libbpf-devel (dnf) and build it again";

static inline void inspector_init(struct inspector *inspector, struct sink sink)
{
}

static inline char *inspector_start(struct inspector *inspector)
{
	return NULL;
}

static inline void inspector_free(struct inspector *inspector)
{
}

static inline void inspector_take(const struct pmc_record *record, int cpu, void *data)
{
}

static inline void inspector_flush(struct inspector *inspector, uint64_t time, bool ends_interval)
{
}

#endif
#endif /* PMCREAD_INSPECT_INSPECTOR_H */
