/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SAMPLE_OUTPUT_H
#define PMC_SAMPLE_OUTPUT_H

#include "module/core/sample-data.h"
#include "uapi/pmcmod.h"

struct perf_callchain_entry;
struct pmc_ksession;
struct pt_regs;

/* An event of a session has come to the end of a period. */
struct pmc_overflow {
	struct pmc_ksession *session;
	unsigned int event;
	u64 period;		/* the events that the sample stands for */
	u64 time;		/* by ktime_get_mono_fast_ns() */
	struct pt_regs *regs;	/* where its interrupt came; NULL if none did in time */
	const struct perf_callchain_entry *chain;	/* in place of that, from perf */
	bool kernel_stack_only;
};

/* On one of the session's CPUs, with interrupts off or in NMI context. */
void pmc_output_sample(const struct pmc_overflow *ovf);
void pmc_output_located(const struct pmc_overflow *ovf, const struct pmc_sample_data *sdata);
void pmc_output_traced(const struct pmc_overflow *ovf);
void pmc_output_batch(const struct pmc_overflow *ovf, const struct pmc_batch_sample *batch,
		      size_t n);
void pmc_output_guest_run(const struct pmc_overflow *ovf, const struct pmc_sample_data *sdata,
			  const struct pmc_owner *owner);
void pmc_output_garbled(struct pmc_ksession *session);
void pmc_output_throttle(struct pmc_ksession *session, unsigned int index, u32 factor);

#endif /* PMC_SAMPLE_OUTPUT_H */
