/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SAMPLE_STACK_COPY_H
#define PMC_SAMPLE_STACK_COPY_H

#include <linux/types.h>

struct pt_regs;

/* What is to be copied of the current task's stack in user space. */
struct pmc_stack_copy {
	const struct pt_regs *regs;
	unsigned long start, end;
	unsigned long surely_stack;	/* up to here, a page that is absent is only a hole */
};

u32 pmc_stack_copy_prepare(struct pmc_stack_copy *copy, u32 limit);
u32 pmc_stack_copy(const struct pmc_stack_copy *copy, void *to);

#endif /* PMC_SAMPLE_STACK_COPY_H */
