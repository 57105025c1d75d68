// SPDX-License-Identifier: GPL-2.0-only
/*
 * Programs, reads and restores one CPU's counters, with interrupts off. The PMU's
 * own interrupt is enabled only between a start and a stop, by overflow.c.
 *
 * KVM-HV freezes them for as long as a guest runs, and brings them back only if
 * the CPU is marked as using its PMU.
 */
#include <linux/percpu.h>

#include <asm/cpu_has_feature.h>
#include <asm/pmc.h>
#include <asm/reg.h>
#include <asm/synch.h>

#include "power8.h"

struct saved_sprs {
	bool programmed;
	struct power8_mmcr ours;
	struct power8_mmcr mmcr;
	u32 pmc[POWER8_NR_PMCS];
};

static DEFINE_PER_CPU(struct saved_sprs, saved_registers);

/* An SPR's number is part of the instruction. */
static __always_inline u32 read_pmc(unsigned int index)
{
	switch (index) {
	case 0:
		return mfspr(SPRN_PMC1);
	case 1:
		return mfspr(SPRN_PMC2);
	case 2:
		return mfspr(SPRN_PMC3);
	case 3:
		return mfspr(SPRN_PMC4);
	case 4:
		return mfspr(SPRN_PMC5);
	default:
		return mfspr(SPRN_PMC6);
	}
}

u32 pmc_power8_read_pmc(unsigned int index)
{
	return read_pmc(index);
}

void pmc_power8_write_pmc(unsigned int index, u32 value)
{
	switch (index) {
	case 0:
		mtspr(SPRN_PMC1, value);
		break;
	case 1:
		mtspr(SPRN_PMC2, value);
		break;
	case 2:
		mtspr(SPRN_PMC3, value);
		break;
	case 3:
		mtspr(SPRN_PMC4, value);
		break;
	case 4:
		mtspr(SPRN_PMC5, value);
		break;
	default:
		mtspr(SPRN_PMC6, value);
	}
}

enum power8_level pmc_power8_level(void)
{
	return cpu_has_feature(CPU_FTR_HVMODE) ? POWER8_HYPERVISOR : POWER8_SUPERVISOR;
}

struct power8_mmcr *pmc_power8_ours(void)
{
	return this_cpu_ptr(&saved_registers.ours);
}

unsigned int pmc_power8_describe(const struct pmc_plan *plan, struct pmc_reg_value *settings)
{
	struct power8_mmcr mmcr = pmc_power8_mmcr(plan, pmc_power8_level());

	if (plan->nr_samplers)
		mmcr.mmcr0 |= MMCR0_PMC1CE | MMCR0_PMCjCE | MMCR0_PMXE;
	settings[0] = (struct pmc_reg_value) { SPRN_MMCR0, mmcr.mmcr0 };
	settings[1] = (struct pmc_reg_value) { SPRN_MMCR1, mmcr.mmcr1 };
	settings[2] = (struct pmc_reg_value) { SPRN_MMCR2, mmcr.mmcr2 };
	settings[3] = (struct pmc_reg_value) { SPRN_MMCRA, mmcr.mmcra };
	return 4;
}

static void read_mmcr(struct power8_mmcr *mmcr)
{
	mmcr->mmcr0 = mfspr(SPRN_MMCR0);
	mmcr->mmcr1 = mfspr(SPRN_MMCR1);
	mmcr->mmcr2 = mfspr(SPRN_MMCR2);
	mmcr->mmcra = mfspr(SPRN_MMCRA);
}

static void freeze(void)
{
	mtspr(SPRN_MMCR0, MMCR0_FC);
	/* The counters stand still before anything else is read or written. */
	mb();
	isync();
}

/* The counters are frozen. Instruction sampling may start only after them. */
static void write_mmcr(const struct power8_mmcr *mmcr)
{
	mtspr(SPRN_MMCRA, mmcr->mmcra & ~MMCRA_SAMPLE_ENABLE);
	mtspr(SPRN_MMCR1, mmcr->mmcr1);
	mtspr(SPRN_MMCR2, mmcr->mmcr2);
	/* The settings are in place before the counters start. */
	mb();
	mtspr(SPRN_MMCR0, mmcr->mmcr0);
	isync();
	mtspr(SPRN_MMCRA, mmcr->mmcra);
}

/* Gives this CPU's registers, and says whether someone counts with them. */
bool pmc_power8_is_foreign(struct power8_mmcr *mmcr)
{
	read_mmcr(mmcr);
	return !(mmcr->mmcr0 & MMCR0_FC) && mmcr->mmcr1;
}

/* No delta of 32 bits can be told from one that someone has written. */
u64 pmc_power8_read_deltas(const struct pmc_plan *plan, u64 *last, u64 *deltas)
{
	const struct pmc_counter *counter = plan->counters;
	u64 mask = plan->counter_mask;
	size_t n = plan->nr_counters;

	while (n--)
		*deltas++ = pmc_counter_delta(last++, read_pmc(counter++->index), mask);
	return 0;
}

static void read_counters(const struct pmc_plan *plan, u64 *values)
{
	unsigned int i;

	for (i = 0; i < plan->nr_counters; i++)
		values[i] = pmc_power8_read_pmc(plan->counters[i].index);
}

void pmc_power8_start(const struct pmc_plan *plan, u64 *values)
{
	struct saved_sprs *saved = this_cpu_ptr(&saved_registers);
	unsigned int i;

	saved->programmed = !pmc_power8_is_foreign(&saved->mmcr);
	if (saved->programmed) {
		ppc_enable_pmcs();
		freeze();
	}
	read_counters(plan, values);
	if (!saved->programmed)
		return;

	for (i = 0; i < POWER8_NR_PMCS; i++)
		saved->pmc[i] = pmc_power8_read_pmc(i);
	saved->ours = pmc_power8_mmcr(plan, pmc_power8_level());
	write_mmcr(&saved->ours);
}

bool pmc_power8_intact(const struct pmc_plan *plan)
{
	struct saved_sprs *saved = this_cpu_ptr(&saved_registers);
	struct power8_mmcr now;

	read_mmcr(&now);
	now.mmcr0 &= ~(MMCR0_PMXE | MMCR0_PMAO);
	return saved->programmed && power8_mmcr_equal(&now, &saved->ours);
}

/* The registers act as one, so if any has changed, all are someone else's. */
void pmc_power8_stop(const struct pmc_plan *plan, u64 *values)
{
	struct saved_sprs *saved = this_cpu_ptr(&saved_registers);
	bool intact = pmc_power8_intact(plan);
	unsigned int i;

	saved->programmed = false;
	if (intact)
		freeze();
	read_counters(plan, values);
	if (!intact)
		return;

	for (i = 0; i < POWER8_NR_PMCS; i++)
		pmc_power8_write_pmc(i, saved->pmc[i]);
	write_mmcr(&saved->mmcr);
	ppc_set_pmu_inuse(0);

	/* They may hold kernel addresses, and user mode can read them. */
	mtspr(SPRN_SIAR, 0);
	mtspr(SPRN_SDAR, 0);
}
