/* SPDX-License-Identifier: GPL-2.0-only */
/* What the portable core asks of arch/. */
#ifndef PMC_PMU_H
#define PMC_PMU_H

#include <linux/types.h>

#include "error.h"
#include "uapi/pmcmod.h"

struct cpumask;

#define PMC_MAX_COUNTERS 16

/* Eight in each cycle at 5 GHz. Says how soon a counter can wrap. */
#define PMC_MAX_EVENTS_PER_NS 40

struct pmc_event {
	u64 config;
	u64 counters;
	u8 type;
	u8 modes;
	u8 domains;	/* as asked for, then as granted */
	u8 reason;
	u8 slot;	/* where its value is at a boundary */
};

/* A boundary's values: the software events, then the counters of the plan. */
#define PMC_COUNTER_SLOT(i)	(PMC_NR_SW_EVENTS + (i))
#define PMC_MAX_SLOTS		PMC_COUNTER_SLOT(PMC_MAX_COUNTERS)

struct pmc_counter {
	u64 control;	/* these two are the back end's own */
	u32 read_index;
	u8 index;	/* its bit in pmc_pmu.counters */
	/* If the plan is filtered: the one that counts its event in guests. */
	u8 guest_twin;
};

/* How a guest's counts are told from the host's. */
enum pmc_split {
	PMC_SPLIT_APART,	/* the plan's counters never count a guest */
	PMC_SPLIT_BRACKETED,	/* they are read at VM entry and exit */
	PMC_SPLIT_FILTERED,	/* some of them count only in guests */
};

/* What runs on the counters; the same on every CPU. */
struct pmc_plan {
	unsigned int nr_counters;
	enum pmc_split split;
	struct pmc_counter counters[PMC_MAX_COUNTERS];
};

/**
 * struct pmc_pmu_ops - a PMU back end
 * @plan: Validate the hardware events among @events and fit them on counters.
 *	Fills @plan, whose @split is given, and each event's slot, and narrows
 *	its domains. Touches no register.
 * @claim: Take the PMU from perf, and check that it is idle on @cpus. Adds
 *	PMC_START_* to @flags. May sleep.
 * @release: Undo @claim, once every CPU has stopped. May sleep.
 * @start: Save the registers, give the counters' first values and start them.
 *	Does not write anything if someone else is using this CPU's PMU.
 * @read: Give the counters' values.
 * @intact: Are the registers still as @start programmed them?
 * @stop: Stop the counters, give their last values, and restore each register
 *	that nobody else has programmed since.
 *
 * The last four run on the CPU concerned, with interrupts off.
 */
struct pmc_pmu_ops {
	int (*plan)(struct pmc_plan *plan, struct pmc_event *events,
		    unsigned int nr_events, struct pmc_error *err);
	int (*claim)(const struct cpumask *cpus, u32 *flags,
		     struct pmc_error *err);
	void (*release)(void);
	void (*start)(const struct pmc_plan *plan, u64 *values);
	void (*read)(const struct pmc_plan *plan, u64 *values);
	bool (*intact)(const struct pmc_plan *plan);
	void (*stop)(const struct pmc_plan *plan, u64 *values);
};

/* Mostly the reply to PMC_CMD_GET_CAPS. */
struct pmc_pmu {
	const struct pmc_pmu_ops *ops;	/* NULL for PMC_PMU_NONE */
	char name[96];
	u32 kind;
	u32 flags;
	u64 counters;
	u32 width;
	u32 cpu_family;
	u32 cpu_model;
	u32 missing_events;
	enum pmc_split split;	/* the best that it offers */
	u64 instructions;	/* encodings, for the self-test */
	u64 cycles;
};

/* Looks at the hardware on the first call, without writing to it. May sleep. */
const struct pmc_pmu *pmc_arch_pmu(void);

#endif /* PMC_PMU_H */
