/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Holds a session's stream to what is true of every stream, without the help of
 * pmcread's model:
 *
 *  - at a complete marker, a CPU's counts add up to its totals;
 *  - the samples taken are those delivered and those lost;
 *  - no reserved field has stale bytes, and no sample is of an excluded mode.
 */
#ifndef AUDIT_H
#define AUDIT_H

#include "support.h"

#define AUDIT_CPUS 32

struct audit {
	struct pmc_session *session;
	const struct pmc_request *request;
	/* Optional; gets each record too. */
	pmc_record_fn *also;
	void *data;

	char fault[200]; /* the first; empty if there is none */
	uint32_t flags; /* of all markers, but for the mode and PMC_MARKER_INCOMPLETE */
	uint64_t sums_checked, bytes;
	uint64_t delivered, lost; /* the latter after audit_finish() */
	uint64_t samples[PMC_MAX_EVENTS], throttles[PMC_MAX_EVENTS];

	struct audit_cpu {
		uint64_t sums[PMC_NR_DOMAINS][2 * PMC_MAX_EVENTS];
		uint64_t sequence, taken, delivered, lost;
		bool incomplete;
	} cpus[AUDIT_CPUS];
};

void audit_read(struct audit *audit);
/* Flushes, and reads. */
void audit_flush(struct audit *audit);
/* Stops the session if it runs, and reads all that is left. True if all was well. */
bool audit_finish(struct audit *audit);
/* The same, as a check. */
void audit_report(const char *what, struct audit *audit);

/* Of all CPUs and both domains. The events' waits follow their values. */
uint64_t audit_total(const struct audit *audit, unsigned int value);

#endif /* AUDIT_H */
