/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_CAPTURE_H
#define PMC_CAPTURE_H

#include <linux/types.h>

struct pmc_session;
struct pt_regs;

/* On one of the session's CPUs, with interrupts off or in NMI context. */
void pmc_capture(struct pmc_session *session, unsigned int index, u64 period,
		 struct pt_regs *regs);
void pmc_capture_throttle(struct pmc_session *session, unsigned int index, u32 factor);

#endif /* PMC_CAPTURE_H */
