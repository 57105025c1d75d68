/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_COUNT_ROTATE_H
#define PMC_COUNT_ROTATE_H

struct pmc_active_config;
struct work_struct;

/* While no CPU counts. */
void pmc_rotation_init(void);

/* On the CPU concerned, with interrupts off. */
void pmc_cpu_apply(const struct pmc_active_config *active);
void pmc_cpu_rotate(void);
void pmc_cpu_pause(void);
void pmc_cpu_checkpoint(void);

/* In any context but NMI. */
void pmc_cpu_yield(void);

/* perf-rotate.c: each CPU's worker, while the PMU is shared. */
void pmc_perf_work(struct work_struct *work);

#endif /* PMC_COUNT_ROTATE_H */
