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

#include "inline.h"

struct saved_sprs {
	bool programmed;
	struct power_mmcr ours;
	struct power_mmcr mmcr;
	u32 pmc[POWER_NR_PMCS];
};

static DEFINE_PER_CPU(struct saved_sprs, saved_registers);

u32 pmc_power_read_pmc(unsigned int index)
{
	return power_read_pmc(index);
}

void pmc_power_write_pmc(unsigned int index, u32 value)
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

enum power_level pmc_power_level(void)
{
	return cpu_has_feature(CPU_FTR_HVMODE) ? POWER_HYPERVISOR : POWER_SUPERVISOR;
}

static bool has_mmcr3(void)
{
	return cpu_has_feature(CPU_FTR_ARCH_31);
}

struct power_mmcr *pmc_power_ours(void)
{
	return this_cpu_ptr(&saved_registers.ours);
}

unsigned int pmc_power_describe(const struct pmc_plan *plan, struct pmc_reg_value *settings)
{
	struct power_mmcr mmcr = pmc_power_mmcr(plan, pmc_power_level());

	if (plan->nr_samplers)
		mmcr.mmcr0 |= MMCR0_PMC1CE | MMCR0_PMCjCE | MMCR0_PMXE;
	settings[0] = (struct pmc_reg_value) { SPRN_MMCR0, mmcr.mmcr0 };
	settings[1] = (struct pmc_reg_value) { SPRN_MMCR1, mmcr.mmcr1 };
	settings[2] = (struct pmc_reg_value) { SPRN_MMCR2, mmcr.mmcr2 };
	settings[3] = (struct pmc_reg_value) { SPRN_MMCRA, mmcr.mmcra };
	settings[4] = (struct pmc_reg_value) { SPRN_MMCR3, mmcr.mmcr3 };
	return has_mmcr3() ? 5 : 4;
}

static void read_mmcr(struct power_mmcr *mmcr)
{
	mmcr->mmcr0 = mfspr(SPRN_MMCR0);
	mmcr->mmcr1 = mfspr(SPRN_MMCR1);
	mmcr->mmcr2 = mfspr(SPRN_MMCR2);
	mmcr->mmcr3 = has_mmcr3() ? mfspr(SPRN_MMCR3) : 0;
	mmcr->mmcra = mfspr(SPRN_MMCRA);
}

static void freeze(void)
{
	mtspr(SPRN_MMCR0, MMCR0_FC | (pmc_power.always.mmcr0 & POWER_MMCR0_PMCCEXT));
	/* The counters stand still before anything else is read or written. */
	mb();
	isync();
}

/* The counters are frozen. Instruction sampling may start only after them. */
static void write_mmcr(const struct power_mmcr *mmcr)
{
	mtspr(SPRN_MMCRA, mmcr->mmcra & ~MMCRA_SAMPLE_ENABLE);
	mtspr(SPRN_MMCR1, mmcr->mmcr1);
	mtspr(SPRN_MMCR2, mmcr->mmcr2);
	if (has_mmcr3())
		mtspr(SPRN_MMCR3, mmcr->mmcr3);
	/* The settings are in place before the counters start. */
	mb();
	mtspr(SPRN_MMCR0, mmcr->mmcr0);
	isync();
	mtspr(SPRN_MMCRA, mmcr->mmcra);
}

/* Gives this CPU's registers, and says whether someone counts with them. */
bool pmc_power_is_foreign(struct power_mmcr *mmcr)
{
	read_mmcr(mmcr);
	return !(mmcr->mmcr0 & MMCR0_FC) && mmcr->mmcr1;
}

u64 pmc_power_read_deltas(const struct pmc_plan *plan, u64 *last, u64 *deltas)
{
	return pmc_arch_read_deltas(plan, last, deltas);
}

static void read_counters(const struct pmc_plan *plan, u64 *values)
{
	unsigned int i;

	for (i = 0; i < plan->nr_counters; i++)
		values[i] = pmc_power_read_pmc(plan->counters[i].index);
}

void pmc_power_start(const struct pmc_plan *plan, u64 *values)
{
	struct saved_sprs *saved = this_cpu_ptr(&saved_registers);
	unsigned int i;

	saved->programmed = !pmc_power_is_foreign(&saved->mmcr);
	if (saved->programmed) {
		ppc_enable_pmcs();
		freeze();
	}
	read_counters(plan, values);
	if (!saved->programmed)
		return;

	for (i = 0; i < POWER_NR_PMCS; i++)
		saved->pmc[i] = pmc_power_read_pmc(i);
	saved->ours = pmc_power_mmcr(plan, pmc_power_level());
	write_mmcr(&saved->ours);
}

bool pmc_power_intact(const struct pmc_plan *plan)
{
	struct saved_sprs *saved = this_cpu_ptr(&saved_registers);
	struct power_mmcr now;

	read_mmcr(&now);
	now.mmcr0 &= ~(MMCR0_PMXE | MMCR0_PMAO);
	return saved->programmed && power_mmcr_equal(&now, &saved->ours);
}

/* The registers act as one, so if any has changed, all are someone else's. */
void pmc_power_stop(const struct pmc_plan *plan, u64 *values)
{
	struct saved_sprs *saved = this_cpu_ptr(&saved_registers);
	bool intact = pmc_power_intact(plan);
	unsigned int i;

	saved->programmed = false;
	if (intact)
		freeze();
	read_counters(plan, values);
	if (!intact)
		return;

	for (i = 0; i < POWER_NR_PMCS; i++)
		pmc_power_write_pmc(i, saved->pmc[i]);
	write_mmcr(&saved->mmcr);
	ppc_set_pmu_inuse(0);

	/* They may hold kernel addresses, and user mode can read them. */
	mtspr(SPRN_SIAR, 0);
	mtspr(SPRN_SDAR, 0);
}
