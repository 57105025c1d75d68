/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SAMPLE_OUTPUT_H
#define PMC_SAMPLE_OUTPUT_H

#include "module/core/sample-data.h"
#include "uapi/pmcmod.h"

struct perf_callchain_entry;
struct pmc_session;
struct pt_regs;

/* An event of a session has come to the end of a period. */
struct pmc_tick {
	struct pmc_session *session;
	unsigned int event;
	u64 period;		/* the events that the sample stands for */
	u64 time;		/* by ktime_get_mono_fast_ns() */
	struct pt_regs *regs;	/* where its interrupt came; NULL if none did in time */
	const struct perf_callchain_entry *chain;	/* in place of that, from perf */
};

/* On one of the session's CPUs, with interrupts off or in NMI context. */
void pmc_capture(const struct pmc_tick *tick);
void pmc_capture_found(const struct pmc_tick *tick, const struct pmc_finding *found);
void pmc_capture_hits(const struct pmc_tick *tick, const struct pmc_hit *hits, size_t n);
void pmc_capture_run(const struct pmc_tick *tick, const struct pmc_finding *found,
		     const struct pmc_owner *owner);
void pmc_capture_garbled(struct pmc_session *session);
void pmc_capture_throttle(struct pmc_session *session, unsigned int index, u32 factor);

#endif /* PMC_SAMPLE_OUTPUT_H */
