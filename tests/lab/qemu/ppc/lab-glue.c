// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The lab's PMU for POWER8 to POWER10. It takes the place of QEMU's power8-pmu.c, whose counts
 * are inexact and which knows neither cache events nor the mode filters.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/helper-proto.h"
#include "helper_regs.h"
#include "hw/ppc/ppc.h"
#include "power8-pmu.h"

#define NR_PMCS 6
#define MMCR0_FCS 0x40000000
#define MMCR0_C56RUN 0x100
#define MMCR0_FCHV 0x1

/* A counter's freeze bits in MMCR2, shifted to where PMC1 has them. */
#define MMCR2_FCS (1ULL << 63)
#define MMCR2_FCP (1ULL << 62)
#define MMCR2_FCH (1ULL << 57)

#define MMCRA_SAMPLE_ENABLE 0x1

#define SIER_USER 0x2000000
#define SIER_HYPERVISOR 0x1000000
#define SIER_SIAR_VALID 0x400000
#define SIER_SDAR_VALID 0x200000
#define SIER_LOAD_FROM_MEMORY (1 << 15 | 4 << 1)
#define SIER_LOCAL_MEMORY_ON_POWER10 (1ULL << 53)

/* PM_MRK_DATA_FROM_L3MISS, without the bit that goes to MMCRA. */
#define MARKED_MISSES 0x200e4

#define PMC(env, n) ((env)->spr[SPR_POWER_PMC1 - 1 + (n)])
#define MMCR0(env) ((env)->spr[SPR_POWER_MMCR0])

enum generation {
	P8 = 1,
	P9 = 2,
	P10 = 4,
	ALL = P8 | P9 | P10
};

/* As perf's raw events: counter (0 for any), unit, combine, selector and MMCR3's field. */
static const struct event {
	uint64_t code;
	unsigned int generations;
	unsigned int weights[LAB_NR_TALLIES];
	bool needs_run_latch;
} events[] = {
	{ 0x00002, ALL, WEIGH_INSTRUCTIONS, false },
	{ 0x0001e, ALL, WEIGH_CYCLES, false },
	/* PM_VSUn_mFLOP. Double precision takes pipe 0, and single pipe 1. */
	{ 0x0a080, P8, { [LAB_FP + LAB_SCALAR_DOUBLE] = 1 }, false },
	{ 0x0a082, P8, { [LAB_FP + LAB_SCALAR_SINGLE] = 1 }, false },
	{ 0x0a098, P8, { [LAB_FMA + LAB_SCALAR_DOUBLE] = 1, [LAB_FP + LAB_128_DOUBLE] = 1 }, false },
	{ 0x0a09a, P8, { [LAB_FMA + LAB_SCALAR_SINGLE] = 1 }, false },
	{ 0x0a09c, P8, { [LAB_FMA + LAB_128_DOUBLE] = 1 }, false },
	{ 0x0a09e, P8, { [LAB_FP + LAB_128_SINGLE] = 1 }, false },
	{ 0x0a0a2, P8, { [LAB_FMA + LAB_128_SINGLE] = 1 }, false },
	/* PM_mFLOP_CMPL */
	{ 0x45050,
	  P9 | P10,
	  { [LAB_FP + LAB_SCALAR_DOUBLE] = 1, [LAB_FP + LAB_SCALAR_SINGLE] = 1 },
	  false },
	{ 0x4d052,
	  P9 | P10,
	  { [LAB_FMA + LAB_SCALAR_DOUBLE] = 1,
	    [LAB_FMA + LAB_SCALAR_SINGLE] = 1,
	    [LAB_FP + LAB_128_DOUBLE] = 1 },
	  false },
	{ 0x45052,
	  P9 | P10,
	  { [LAB_FMA + LAB_128_DOUBLE] = 1, [LAB_FP + LAB_128_SINGLE] = 1 },
	  false },
	{ 0x4d054, P9 | P10, { [LAB_FMA + LAB_128_SINGLE] = 1 }, false },
	{ 0x100f0, ALL, WEIGH_CYCLES, false },
	{ 0x1e054, P8 | P9, WEIGH_BACKEND_STALLS, false },
	{ MARKED_MISSES, ALL, WEIGH_LLC_MISSES, false },
	{ 0x200f4, ALL, WEIGH_CYCLES, true },
	{ 0x30008, P10, WEIGH_BACKEND_STALLS, false },
	{ 0x300fe, ALL, WEIGH_LLC_MISSES, false },
	{ 0x4000a, P8, WEIGH_BACKEND_STALLS, false },
	{ 0x400fa, ALL, WEIGH_INSTRUCTIONS, true },
	{ 0x4c042, P8 | P9, WEIGH_LLC_HITS, false },
	{ 0x1340000001c040, P10, WEIGH_LLC_HITS, false },
	{ 0x500fa, ALL, WEIGH_INSTRUCTIONS, true },
	{ 0x600f4, ALL, WEIGH_CYCLES, true },
};

static enum generation generation_of(const CPUPPCState *env)
{
	if (env->insns_flags2 & PPC2_ISA310)
		return P10;
	return env->insns_flags2 & PPC2_ISA300 ? P9 : P8;
}

static uint64_t programmed_code(CPUPPCState *env, int n)
{
	uint64_t mmcr1 = env->spr[SPR_POWER_MMCR1], combine;

	if (n > 4)
		return n == 5 ? 0x000fa : 0x000f4;
	combine = generation_of(env) == P8 ? extract64(mmcr1, 36 - n, 1) << 11 :
					     extract64(mmcr1, 40 - 2 * n, 2) << 10;
	return extract64(env->spr[SPR_POWER_MMCR3], 64 - 15 * n, 15) << 45 |
	       extract64(mmcr1, 64 - 4 * n, 4) << 12 | combine | extract64(mmcr1, 32 - 8 * n, 8);
}

/* NULL if the counter stands still in every mode. */
static const struct event *event_of(CPUPPCState *env, int n)
{
	bool running = env->spr[SPR_CTRL] & CTRL_RUN || (n > 4 && MMCR0(env) & MMCR0_C56RUN);
	uint64_t code = programmed_code(env, n);

	if (MMCR0(env) & (MMCR0_FC | (n > 4 ? MMCR0_FC56 : MMCR0_FC14)))
		return NULL;
	if ((n << 16 | code) == MARKED_MISSES && !(env->spr[SPR_POWER_MMCRA] & MMCRA_SAMPLE_ENABLE))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (events[i].generations & generation_of(env) &&
		    (events[i].code == code || events[i].code == (n << 16 | code)))
			return running || !events[i].needs_run_latch ? &events[i] : NULL;
	return NULL;
}

static bool frozen_in(CPUPPCState *env, int n, unsigned int mode)
{
	uint64_t mmcr2 = env->spr[SPR_POWER_MMCR2] << 9 * (n - 1);

	if (mode & LAB_MODE_USER)
		return MMCR0(env) & MMCR0_FCP || mmcr2 & MMCR2_FCP;
	if (mode & LAB_MODE_GUEST)
		return MMCR0(env) & MMCR0_FCS || mmcr2 & MMCR2_FCS;
	return MMCR0(env) & MMCR0_FCHV || mmcr2 & MMCR2_FCH;
}

static bool is_condition(CPUPPCState *env, int n)
{
	return MMCR0(env) & (n == 1 ? MMCR0_PMC1CE : MMCR0_PMCjCE) &&
	       MMCR0(env) & (MMCR0_PMAE | MMCR0_FCECE) && !(MMCR0(env) & MMCR0_FC);
}

static void set_budget(CPUPPCState *env)
{
	env->lab_tallies.budget = env->lab_tallies.access_budget = INT64_MAX;
	for (int n = 1; n <= NR_PMCS; n++) {
		const struct event *event = event_of(env, n);

		if (!is_condition(env, n))
			continue;
		if (PMC(env, n) >= PMC_COUNTER_NEGATIVE_VAL)
			env->lab_tallies.budget = -1;
		else if (event)
			lab_limit_budget(&env->lab_tallies, event->weights,
					 PMC_COUNTER_NEGATIVE_VAL - 1 - PMC(env, n));
	}
}

void pmu_mmcr01a_updated(CPUPPCState *env)
{
	hreg_update_pmu_hflags(env);
	ppc_set_irq(env_archcpu(env), PPC_INTERRUPT_PERFM, !!(MMCR0(env) & MMCR0_PMAO));
	set_budget(env);
}

/* Must precede every change of what is counted. */
static void apply_tallies(CPUPPCState *env)
{
	uint64_t fresh[LAB_NR_TALLIES];

	for (unsigned int mode = 0; mode < LAB_NR_MODES; mode++) {
		if (!lab_take_fresh(&env->lab_tallies, mode, fresh))
			continue;
		for (int n = 1; n <= NR_PMCS; n++) {
			const struct event *event = event_of(env, n);

			if (event && !frozen_in(env, n, mode))
				PMC(env, n) =
					(uint32_t)(PMC(env, n) + lab_weigh(event->weights, fresh));
		}
	}
}

/* Every miss is marked. Other events get the address that is about to run. */
static void take_sample(CPUPPCState *env, int n, uint64_t next)
{
	const struct event *event = event_of(env, n);
	bool marked = event && event->code == MARKED_MISSES;
	uint64_t sier = (FIELD_EX64(env->msr, MSR, PR) ? SIER_USER : 0) |
			(FIELD_EX64(env->msr, MSR, HV) ? SIER_HYPERVISOR : 0);

	if (marked)
		sier |= SIER_SIAR_VALID | SIER_SDAR_VALID | SIER_LOAD_FROM_MEMORY;
	if (marked && generation_of(env) == P10)
		sier |= SIER_LOCAL_MEMORY_ON_POWER10;
	env->spr[SPR_POWER_SIER] = sier;
	env->spr[SPR_POWER_SIAR] = marked ? env->lab_tallies.access_ip : next;
	env->spr[SPR_POWER_SDAR] = env->lab_tallies.access_address;
}

void helper_lab_budget_spent(CPUPPCState *env, uint64_t block_address)
{
	apply_tallies(env);
	for (int n = 1; n <= NR_PMCS; n++) {
		if (!is_condition(env, n) || PMC(env, n) < PMC_COUNTER_NEGATIVE_VAL)
			continue;
		if (MMCR0(env) & MMCR0_PMAE)
			take_sample(env, n, block_address);
		if (MMCR0(env) & MMCR0_FCECE)
			MMCR0(env) |= MMCR0_FC;
		if (MMCR0(env) & MMCR0_PMAE)
			MMCR0(env) ^= MMCR0_PMAE | (~MMCR0(env) & MMCR0_PMAO);
		pmu_mmcr01a_updated(env);
	}
	set_budget(env);
}

/* Before the run latch changes. */
void helper_lab_sync(CPUPPCState *env)
{
	apply_tallies(env);
	env->lab_tallies.budget = -1;
}

static bool is_pmu_register(uint64_t sprn)
{
	return (sprn >= SPR_POWER_SIER && sprn <= SPR_POWER_MMCR1) || sprn == SPR_POWER_MMCR3;
}

void helper_lab_store(CPUPPCState *env, uint32_t sprn, target_ulong value)
{
	if (sprn == SPR_LAB_DATA)
		sprn = env->spr[SPR_LAB_INDEX];
	if (!is_pmu_register(sprn))
		return;

	apply_tallies(env);
	env->lab_tallies.writes++;
	if (sprn >= SPR_POWER_PMC1 && sprn <= SPR_POWER_PMC6)
		value = (uint32_t)value;
	env->spr[sprn] = value;
	if (sprn == SPR_POWER_MMCR0)
		pmu_mmcr01a_updated(env);
	else
		set_budget(env);
}

target_ulong helper_lab_load(CPUPPCState *env)
{
	uint64_t index = env->spr[SPR_LAB_INDEX], value = 0;

	apply_tallies(env);
	if (is_pmu_register(index))
		return env->spr[index];
	lab_read_tallies(&env->lab_tallies, index, &value);
	return value;
}

static uint64_t instructions_of(const CPUPPCState *env)
{
	uint64_t n = 0;

	for (unsigned int mode = 0; mode < LAB_NR_MODES; mode++)
		n += qatomic_read(&env->lab_tallies.now[mode][LAB_INSTRUCTIONS]);
	return n;
}

/* A core's threads share the timebase by their instructions. QEMU gives each all of it. */
uint64_t *lab_purr(CPUPPCState *env)
{
	struct lab_purr *purr = &env->lab_purr;
	struct lab_purr now = { purr->value, cpu_ppc_load_purr(env), instructions_of(env), 0 };
	CPUState *cs = env_cpu(env), *thread;

	THREAD_SIBLING_FOREACH(cs, thread)
		now.all += instructions_of(cpu_env(thread));
	if (now.own > purr->own && now.all > purr->all)
		now.value +=
			(uint64_t)((double)(now.time - purr->time) * (double)(now.own - purr->own) /
				   (double)(now.all - purr->all));
	*purr = now;
	return &purr->value;
}

/* The rest of what QEMU expects of its own model. */
target_ulong helper_read_pmc(CPUPPCState *env, uint32_t sprn)
{
	apply_tallies(env);
	env->lab_tallies.reads++;
	return env->spr[sprn];
}

void helper_store_pmc(CPUPPCState *env, uint32_t sprn, uint64_t value)
{
	helper_lab_store(env, sprn, value);
}

void helper_store_mmcr0(CPUPPCState *env, target_ulong value)
{
	helper_lab_store(env, SPR_POWER_MMCR0, value);
}

void helper_store_mmcr1(CPUPPCState *env, uint64_t value)
{
	helper_lab_store(env, SPR_POWER_MMCR1, value);
}

/* Changes only whether misses are marked, and a miss ends its block. */
void helper_store_mmcrA(CPUPPCState *env, uint64_t value)
{
	helper_lab_store(env, SPR_POWER_MMCRA, value);
}

/* Never called: pmc_ins_cnt stays 0, so QEMU's own counting is not generated. */
void helper_insns_inc(CPUPPCState *env, uint32_t num_insns)
{
	g_assert_not_reached();
}

void helper_handle_pmc5_overflow(CPUPPCState *env)
{
	g_assert_not_reached();
}

void cpu_ppc_pmu_init(CPUPPCState *env)
{
}
