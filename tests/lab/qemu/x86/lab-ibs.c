// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * AMD's IBS, for operations; each instruction is one. It counts on the first two fixed
 * counters, which AMD lacks, and picks its instruction as PEBS does.
 */
#include "lab-pmu.h"

#define FIRST_MSR 0xc0011033
#define MSR_IBS_CONTROL 0xc001103a
#define LVT_OFFSET_VALID (1ULL << 8)

enum {
	CTL,
	RIP,
	DATA,
	DATA_2,
	DATA_3,
	LINEAR_ADDRESS
};

#define CTL_ENABLE (1ULL << 17)
#define CTL_VALID (1ULL << 18)
#define CTL_OPERATIONS (1ULL << 19)
#define CTL_PERIOD(ctl) (((ctl)&0xffff) << 4 | ((ctl)&0x7f00000))
#define CTL_COUNT_SHIFT 32
#define CTL_COUNT (0x7ffffffULL << CTL_COUNT_SHIFT)
#define DITHER_BITS 7

#define SOURCE_L3 0x21 /* and not modified there */
#define SOURCE_DRAM 3
/* A load with an address, which has missed L1 and L2. */
#define SLOW_LOAD (1ULL << 0 | 1ULL << 7 | 1ULL << 17 | 1ULL << 20)
#define LATENCY_SHIFT 32

static unsigned int counter_of(uint64_t ctl)
{
	return LAB_MAX_GENERAL + !(ctl & CTL_OPERATIONS);
}

bool lab_ibs_runs_on(const struct lab_pmu *pmu, unsigned int counter)
{
	uint64_t ctl = pmu->regs.ibs[CTL];

	return (ctl & (CTL_ENABLE | CTL_VALID)) == CTL_ENABLE && counter == counter_of(ctl);
}

static uint64_t read_ctl(const struct lab_pmu *pmu)
{
	uint64_t ctl = pmu->regs.ibs[CTL], count;

	if (!lab_ibs_runs_on(pmu, counter_of(ctl)))
		return ctl;
	count = (pmu->regs.value[counter_of(ctl)] + CTL_PERIOD(ctl) - 1) & lab_pmu_mask(pmu);
	return (ctl & ~CTL_COUNT) | (count << CTL_COUNT_SHIFT & CTL_COUNT);
}

bool lab_ibs_rdmsr(struct lab_pmu *pmu, uint32_t msr, uint64_t *val)
{
	if (!lab_pmu_has_ibs(pmu) || msr < FIRST_MSR || msr > MSR_IBS_CONTROL)
		return false;
	lab_pmu_sync(pmu);
	if (msr == MSR_IBS_CONTROL)
		*val = LVT_OFFSET_VALID;
	else
		*val = msr == FIRST_MSR ? read_ctl(pmu) : pmu->regs.ibs[msr - FIRST_MSR];
	return true;
}

/* An overflow only arms the counter, so it is loaded for one less. */
bool lab_ibs_wrmsr(struct lab_pmu *pmu, uint32_t msr, uint64_t val)
{
	uint64_t count = (val & CTL_COUNT) >> CTL_COUNT_SHIFT, period = CTL_PERIOD(val);

	if (!lab_pmu_has_ibs(pmu) || msr != FIRST_MSR)
		return false;
	lab_pmu_sync(pmu);
	pmu->pebs_due = 0;
	pmu->regs.ibs[CTL] = val;
	lab_pmu_load(pmu, counter_of(val), count + 1 < period ? count + 1 - period : UINT64_MAX);
	return true;
}

/* The next count starts at random, or it would keep in step with a loop. */
static uint64_t dither(const struct lab_pmu *pmu)
{
	return pmu->records * pmu->records * 0x9e3779b97f4a7c15 >> (64 - DITHER_BITS);
}

/* The glue raises the NMI. */
void lab_ibs_latch(struct lab_pmu *pmu)
{
	uint64_t latency = pmu->pebs_from_miss ? LAB_MISS_LATENCY : LAB_HIT_LATENCY;
	bool load = pmu->pebs_from_miss || pmu->pebs_from_hit;
	uint64_t *regs = pmu->regs.ibs;

	pmu->pebs_due = 0;
	pmu->records++;
	regs[CTL] = (regs[CTL] & ~CTL_COUNT) | CTL_VALID | dither(pmu) << CTL_COUNT_SHIFT;
	regs[RIP] = pmu->stepped_ip;
	regs[DATA_2] = !load ? 0 : pmu->pebs_from_miss ? SOURCE_DRAM : SOURCE_L3;
	regs[DATA_3] = load ? SLOW_LOAD | latency << LATENCY_SHIFT : 0;
	regs[LINEAR_ADDRESS] = load ? pmu->tallies->access_address : 0;
}
