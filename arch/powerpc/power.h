/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The PMU of POWER8 to POWER10. In a plan, a counter's index is its PMC's number less one, and
 * its control is the event as perf spells it, with the modes on top. The
 * read_indices go by PMC, and are 1 more than its counter's place, or 0.
 */
#ifndef PMC_POWERPC_POWER_H
#define PMC_POWERPC_POWER_H

#include <linux/bits.h>

#include "module/core/pmu.h"

#define POWER_NR_PMCS		6
#define POWER_MODES_SHIFT	60

#define POWER_MARKED		BIT_ULL(8)	/* in an event */
#define POWER_PMC(code)	((code) >> 16 & 0xf)	/* that it needs; 0: any of 1 to 4 */

/* From POWER10 on: user mode cannot read the registers. It is set while they are idle too. */
#define POWER_MMCR0_PMCCEXT	0x200ULL

/* What the hardware writes: MMCR0's PMAO_SYNC, and MMCRA's threshold count. */
#define POWER_MMCR0_STATUS	0x800ULL
#define POWER_MMCRA_STATUS	0x3ff80000ULL

/* Where the kernel that is counted runs. */
enum power_level {
	POWER_HYPERVISOR,	/* a bare-metal host */
	POWER_SUPERVISOR,	/* we are a guest, or we count one */
};

struct power_mmcr {
	u64 mmcr0;
	u64 mmcr1;
	u64 mmcr2;
	u64 mmcr3;	/* from POWER10 on */
	u64 mmcra;
};

/* The masks are of an event's code, and 0 where a generation has no such field. */
struct power_generation {
	const char *name;
	enum pmc_pmu_kind kind;
	u64 event_bits;
	u64 combine;
	u64 threshold;		/* its selection and control, and any value to compare */
	u64 sdar_mode;
	u64 radix_scope;
	u64 l2l3_select;
	u64 source;		/* of a reload; in MMCR3 */
	u8 combine_shift;	/* PMC1's, in MMCR1 */
	u8 compare_shift;	/* in MMCRA */
	u8 sdar_default;
	u8 reserved_sampling;	/* besides those that are on every generation from POWER9 on */
	struct power_mmcr always;
	/* These end with 0. */
	const u32 (*alternatives)[2];	/* two codes of one event */
	const u32 *errata;		/* events that must not be counted; may be NULL */
};

extern struct power_generation pmc_power;

bool pmc_power_choose(u32 pvr);

static inline bool power_mmcr_equal(const struct power_mmcr *a, const struct power_mmcr *b)
{
	return !((a->mmcr0 ^ b->mmcr0) & ~POWER_MMCR0_STATUS) && a->mmcr1 == b->mmcr1 &&
	       a->mmcr2 == b->mmcr2 && a->mmcr3 == b->mmcr3 &&
	       !((a->mmcra ^ b->mmcra) & ~POWER_MMCRA_STATUS);
}

int pmc_power_plan(struct pmc_plan *plan, struct pmc_event *events,
		    unsigned int nr_events, struct pmc_error *err);
struct power_mmcr pmc_power_mmcr(const struct pmc_plan *plan,
				   enum power_level level);

u64 pmc_power_freeze_bits(const struct pmc_counter *counter, enum power_level level,
			   bool on);

enum power_level pmc_power_level(void);
unsigned int pmc_power_describe(const struct pmc_plan *plan, struct pmc_reg_value *settings);
u32 pmc_power_read_pmc(unsigned int index);
void pmc_power_write_pmc(unsigned int index, u32 value);
/* This CPU's registers as we have set them, but for MMCR0's alert bits. */
struct power_mmcr *pmc_power_ours(void);
bool pmc_power_is_foreign(struct power_mmcr *mmcr);
void pmc_power_start(const struct pmc_plan *plan, u64 *values);
u64 pmc_power_read_deltas(const struct pmc_plan *plan, u64 *last, u64 *deltas);
bool pmc_power_intact(const struct pmc_plan *plan);
void pmc_power_stop(const struct pmc_plan *plan, u64 *values);

extern const struct pmc_sampler_ops pmc_power_sampler_ops;

void pmc_power_interrupt(struct pt_regs *regs);
bool pmc_power_perf_load(struct perf_event *event, u32 left, bool in_handler);
extern const struct pmc_stack_ops pmc_powerpc_stack_ops;

#endif /* PMC_POWERPC_POWER_H */
