/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * POWER8's PMU. In a plan, a counter's index is its PMC's number less one, and
 * its control is the event as perf spells it, with the modes on top.
 */
#ifndef PMC_POWER8_H
#define PMC_POWER8_H

#include <linux/bits.h>

#include "module/pmu.h"

#define POWER8_NR_PMCS		6
#define POWER8_MODES_SHIFT	56

#define POWER8_MARKED		BIT_ULL(8)	/* in an event */
#define POWER8_PMC(code)	((code) >> 16 & 0xf)	/* that it needs; 0: any of the first four */

/* What the hardware writes: MMCR0's PMAO_SYNC, and MMCRA's threshold count. */
#define POWER8_MMCR0_STATUS	0x800ULL
#define POWER8_MMCRA_STATUS	0x3ff80000ULL

/* Where the kernel that is counted runs. */
enum power8_level {
	POWER8_HYPERVISOR,	/* a bare-metal host */
	POWER8_SUPERVISOR,	/* we are a guest, or we count one */
};

struct power8_mmcr {
	u64 mmcr0;
	u64 mmcr1;
	u64 mmcr2;
	u64 mmcra;
};

static inline bool power8_mmcr_equal(const struct power8_mmcr *a,
				     const struct power8_mmcr *b)
{
	return !((a->mmcr0 ^ b->mmcr0) & ~POWER8_MMCR0_STATUS) && a->mmcr1 == b->mmcr1 &&
	       a->mmcr2 == b->mmcr2 &&
	       !((a->mmcra ^ b->mmcra) & ~POWER8_MMCRA_STATUS);
}

int pmc_power8_plan(struct pmc_plan *plan, struct pmc_event *events,
		    unsigned int nr_events, struct pmc_error *err);
struct power8_mmcr pmc_power8_mmcr(const struct pmc_plan *plan,
				   enum power8_level level);

u64 pmc_power8_freeze_bits(const struct pmc_counter *counter, enum power8_level level,
			   bool on);

enum power8_level pmc_power8_level(void);
unsigned int pmc_power8_describe(const struct pmc_plan *plan, struct pmc_setting *settings);
u32 pmc_power8_read_pmc(unsigned int index);
void pmc_power8_write_pmc(unsigned int index, u32 value);
/* This CPU's registers as we have set them, but for MMCR0's alert bits. */
struct power8_mmcr *pmc_power8_ours(void);
bool pmc_power8_is_foreign(struct power8_mmcr *mmcr);
void pmc_power8_start(const struct pmc_plan *plan, u64 *values);
u64 pmc_power8_advance(const struct pmc_plan *plan, u64 *last, u64 *gains);
bool pmc_power8_intact(const struct pmc_plan *plan);
void pmc_power8_stop(const struct pmc_plan *plan, u64 *values);

extern const struct pmc_sampler_ops pmc_power8_sampler_ops;

void pmc_power8_interrupt(struct pt_regs *regs);
bool pmc_power8_perf_load(struct perf_event *event, u32 left, bool in_handler);
unsigned int pmc_power_unwind(struct pt_regs *regs, u64 *frames, unsigned int *nr_kernel);

#endif /* PMC_POWER8_H */
