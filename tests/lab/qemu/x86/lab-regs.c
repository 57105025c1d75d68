// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The model's registers. Stricter than silicon: an absent counter and any
 * reserved bit raise #GP.
 */
#include <string.h>

#include "lab-pmu.h"

#define AMD_SELECT_BITS 0x30fffd7ffffULL
#define INTEL_SELECT_BITS 0xffdfffffULL
#define INTEL_OFFCORE_BITS 0x3fffff8fffULL
#define INTEL_FRONTEND_BITS 0x7fff17ULL
#define SPR_OFFCORE_BITS 0x3fffffffffULL
#define ATOM_OFFCORE_BITS 0x800ff3ffffffffffULL
#define SPR_FRONTEND_BITS 0x7fff1fULL
#define INTEL_ANY_THREAD (1ULL << 21)
#define INTEL_PEBS_TRAP_AND_REGISTERS (3ULL << 6)
#define INTEL_FULL_WIDTH (1ULL << 13)
#define INTEL_PEBS_BASELINE (1ULL << 14)
#define INTEL_FIXED_ADAPTIVE (0x1111ULL << 32)
/* Status bits of units that the model lacks, which software may still clear. */
#define INTEL_OTHER_STATUS 0xfc80000000000000ULL
/* Linux takes it for granted on a hybrid CPU's performance cores. It does nothing here. */
#define INTEL_GLOBAL_METRICS (1ULL << 48)

#define AMD_LEGACY_REGISTERS 0xc0010000 /* four selectors, and their counters */

enum reg {
	SELECT,
	COUNTER,
	COUNTER_32, /* writes are sign-extended from bit 31 */
	CFG_B,
	CFG_C,
	FIXED_CTRL,
	GLOBAL_CTRL,
	STATUS,
	STATUS_CLEAR,
	STATUS_SET,
	CAPABILITIES,
	OFFCORE,
	LOAD_LATENCY,
	FRONTEND,
	DS_AREA,
	PEBS_ENABLE,
	PEBS_DATA_CFG,
	PEBS_BASE,
	PEBS_INDEX,
};

/* @count registers, @stride apart, that the flavours @first to @last have. */
static const struct range {
	uint32_t base, count, stride;
	enum reg reg;
	enum lab_flavour first, last;
	bool fixed; /* one for each fixed counter */
} ranges[] = {
	{ 0xc0010000, 4, 1, SELECT, LAB_PMU_AMD_LEGACY, LAB_PMU_AMD_V2 },
	{ 0xc0010004, 4, 1, COUNTER, LAB_PMU_AMD_LEGACY, LAB_PMU_AMD_V2 },
	{ 0xc0010200, 8, 2, SELECT, LAB_PMU_AMD_CORE, LAB_PMU_AMD_V2 },
	{ 0xc0010201, 8, 2, COUNTER, LAB_PMU_AMD_CORE, LAB_PMU_AMD_V2 },
	{ 0xc0000300, 1, 1, STATUS, LAB_PMU_AMD_V2, LAB_PMU_AMD_V2 },
	{ 0xc0000301, 1, 1, GLOBAL_CTRL, LAB_PMU_AMD_V2, LAB_PMU_AMD_V2 },
	{ 0xc0000302, 1, 1, STATUS_CLEAR, LAB_PMU_AMD_V2, LAB_PMU_AMD_V2 },
	{ 0xc0000303, 1, 1, STATUS_SET, LAB_PMU_AMD_V2, LAB_PMU_AMD_V2 },
	{ 0x186, 8, 1, SELECT, LAB_PMU_INTEL_V2, LAB_PMU_INTEL_CWF },
	{ 0xc1, 8, 1, COUNTER_32, LAB_PMU_INTEL_V2, LAB_PMU_INTEL_CWF },
	{ 0x4c1, 8, 1, COUNTER, LAB_PMU_INTEL_V4, LAB_PMU_INTEL_CWF },
	{ 0x309, 4, 1, COUNTER, LAB_PMU_INTEL_V2, LAB_PMU_INTEL_CWF, true },
	{ 0x345, 1, 1, CAPABILITIES, LAB_PMU_INTEL_V2, LAB_PMU_INTEL_CWF },
	{ 0x38d, 1, 1, FIXED_CTRL, LAB_PMU_INTEL_V2, LAB_PMU_INTEL_CWF },
	{ 0x38e, 1, 1, STATUS, LAB_PMU_INTEL_V2, LAB_PMU_INTEL_CWF },
	{ 0x38f, 1, 1, GLOBAL_CTRL, LAB_PMU_INTEL_V2, LAB_PMU_INTEL_CWF },
	{ 0x390, 1, 1, STATUS_CLEAR, LAB_PMU_INTEL_V2, LAB_PMU_INTEL_CWF },
	{ 0x391, 1, 1, STATUS_SET, LAB_PMU_INTEL_V4, LAB_PMU_INTEL_CWF },
	{ 0x1a6, 2, 1, OFFCORE, LAB_PMU_INTEL_V4, LAB_PMU_INTEL_CWF },
	{ 0x3f6, 1, 1, LOAD_LATENCY, LAB_PMU_INTEL_V4, LAB_PMU_INTEL_CWF },
	{ 0x3f7, 1, 1, FRONTEND, LAB_PMU_INTEL_V4, LAB_PMU_INTEL_CWF },
	{ 0x600, 1, 1, DS_AREA, LAB_PMU_INTEL_V4, LAB_PMU_INTEL_ARL },
	{ 0x3f1, 1, 1, PEBS_ENABLE, LAB_PMU_INTEL_V4, LAB_PMU_INTEL_ARL },
	{ 0x3f2, 1, 1, PEBS_DATA_CFG, LAB_PMU_INTEL_V5, LAB_PMU_INTEL_ARL },
	{ 0x3f4, 1, 1, PEBS_BASE, LAB_PMU_INTEL_CWF, LAB_PMU_INTEL_CWF },
	{ 0x3f5, 1, 1, PEBS_INDEX, LAB_PMU_INTEL_CWF, LAB_PMU_INTEL_CWF },
	{ 0x1900, 8, 4, COUNTER, LAB_PMU_INTEL_ARL, LAB_PMU_INTEL_CWF },
	{ 0x1901, 8, 4, SELECT, LAB_PMU_INTEL_ARL, LAB_PMU_INTEL_CWF },
	{ 0x1902, 8, 4, CFG_B, LAB_PMU_INTEL_CWF, LAB_PMU_INTEL_CWF },
	{ 0x1903, 8, 4, CFG_C, LAB_PMU_INTEL_CWF, LAB_PMU_INTEL_CWF },
	{ 0x1980, 4, 4, COUNTER, LAB_PMU_INTEL_ARL, LAB_PMU_INTEL_CWF, true },
	{ 0x1982, 4, 4, CFG_B, LAB_PMU_INTEL_CWF, LAB_PMU_INTEL_CWF, true },
	{ 0x1983, 4, 4, CFG_C, LAB_PMU_INTEL_CWF, LAB_PMU_INTEL_CWF, true },
	{ 0 },
};

static uint64_t counter_bits(const struct lab_pmu *pmu)
{
	struct lab_counters has = lab_pmu_counters(pmu);

	return lab_low_bits(has.nr_general) | lab_low_bits(has.nr_fixed) << 32;
}

void lab_pmu_reset(struct lab_pmu *pmu)
{
	lab_pmu_sync(pmu);
	memset(&pmu->regs, 0, sizeof(pmu->regs));
	pmu->pebs_armed = 0;
	pmu->pebs_due = 0;
	pmu->nmi_due = 0;
	pmu->regs.global_ctrl = lab_low_bits(lab_pmu_counters(pmu).nr_general);
}

/* KVM lets any guest use these, whatever its vendor, and they do nothing. */
static bool is_dummy(const struct lab_pmu *pmu, uint32_t msr)
{
	return pmu->flavour == LAB_PMU_CLOUD && msr - AMD_LEGACY_REGISTERS < 8;
}

static enum lab_access decode(const struct lab_pmu *pmu, uint32_t msr, enum reg *reg,
			      unsigned int *counter)
{
	struct lab_counters has = lab_pmu_counters(pmu);
	const struct range *r;

	for (r = ranges; r->base; r++) {
		uint32_t offset = msr - r->base;

		if (offset % r->stride || offset / r->stride >= r->count)
			continue;
		*reg = r->reg;
		*counter = offset / r->stride;
		if (pmu->flavour < r->first || pmu->flavour > r->last)
			return LAB_FAULT;
		if (!r->fixed)
			return *counter < has.nr_general ? LAB_DONE : LAB_FAULT;
		if (*counter >= has.nr_fixed)
			return LAB_FAULT;
		*counter += LAB_MAX_GENERAL;
		return LAB_DONE;
	}
	return LAB_NOT_OURS;
}

static enum lab_access read_lab_msr(struct lab_pmu *pmu, uint32_t msr, uint64_t *val)
{
	uint32_t run = msr - LAB_REG_RUN;

	lab_pmu_sync(pmu);
	if (msr == LAB_REG_FAULTS)
		*val = pmu->faults;
	else if (msr == LAB_REG_NMI_DELAY)
		*val = pmu->nmi_delay;
	else if (msr == LAB_REG_RECORDS)
		*val = pmu->records;
	else if (run < LAB_MAX_COUNTERS)
		*val = pmu->run[run];
	else if (!lab_read_tallies(pmu->tallies, msr, val))
		return LAB_FAULT;
	return LAB_DONE;
}

static uint64_t capabilities(const struct lab_pmu *pmu)
{
	return (pmu->flavour >= LAB_PMU_INTEL_V4 ? INTEL_FULL_WIDTH : 0) |
	       (pmu->pebs_format ? INTEL_PEBS_TRAP_AND_REGISTERS : 0) | pmu->pebs_format << 8 |
	       (lab_pebs_is_adaptive(pmu) ? INTEL_PEBS_BASELINE : 0);
}

static uint64_t read_reg(struct lab_pmu *pmu, enum reg reg, unsigned int counter)
{
	pmu->tallies->reads++;
	if (pmu->faults & LAB_FAULT_DEAF)
		return 0;

	lab_pmu_sync(pmu);
	switch (reg) {
	case SELECT:
		return pmu->regs.select[counter];
	case COUNTER:
	case COUNTER_32:
		return lab_pmu_value(pmu, counter);
	case CFG_B:
		return pmu->regs.cfg_b[counter];
	case CFG_C:
		return pmu->regs.cfg_c[counter];
	case FIXED_CTRL:
		return pmu->regs.fixed_ctrl;
	case GLOBAL_CTRL:
		return pmu->regs.global_ctrl;
	case STATUS:
		return pmu->regs.global_status;
	case OFFCORE:
		return pmu->regs.offcore[counter];
	case LOAD_LATENCY:
		return pmu->regs.load_latency;
	case FRONTEND:
		return pmu->regs.frontend;
	case CAPABILITIES:
		return capabilities(pmu);
	case DS_AREA:
		return pmu->regs.ds_area;
	case PEBS_ENABLE:
		return pmu->regs.pebs_enable;
	case PEBS_DATA_CFG:
		return pmu->regs.pebs_data_cfg;
	case PEBS_BASE:
		return pmu->regs.pebs_base;
	case PEBS_INDEX:
		return pmu->regs.pebs_index;
	default:
		return 0;
	}
}

enum lab_access lab_pmu_rdmsr(struct lab_pmu *pmu, uint32_t msr, uint64_t *val)
{
	enum lab_access access;
	unsigned int counter;
	enum reg reg;

	if (msr >> 8 == LAB_REG_FAULTS >> 8)
		return read_lab_msr(pmu, msr, val);
	if (is_dummy(pmu, msr)) {
		*val = 0;
		return LAB_DONE;
	}
	if (lab_ibs_rdmsr(pmu, msr, val))
		return LAB_DONE;

	access = decode(pmu, msr, &reg, &counter);
	if (access == LAB_DONE)
		*val = read_reg(pmu, reg, counter);
	return access;
}

enum lab_access lab_pmu_rdpmc(struct lab_pmu *pmu, uint32_t ecx, uint64_t *val)
{
	struct lab_counters has = lab_pmu_counters(pmu);
	uint32_t fixed = ecx - (1U << 30);

	if (ecx < has.nr_general)
		*val = read_reg(pmu, COUNTER, ecx);
	else if (fixed < has.nr_fixed)
		*val = read_reg(pmu, COUNTER, LAB_MAX_GENERAL + fixed);
	else
		return LAB_FAULT;
	return LAB_DONE;
}

static bool may_write(const struct lab_pmu *pmu, enum reg reg, uint64_t val)
{
	struct lab_counters has = lab_pmu_counters(pmu);
	bool any_thread = pmu->flavour == LAB_PMU_INTEL_V4;
	bool spr = pmu->flavour >= LAB_PMU_INTEL_SPR;
	bool intel = lab_pmu_is_intel(pmu);
	uint64_t bits;

	switch (reg) {
	case SELECT:
		bits = intel ? INTEL_SELECT_BITS : AMD_SELECT_BITS;
		bits |= any_thread ? INTEL_ANY_THREAD : 0;
		bits |= lab_pebs_is_adaptive(pmu) ? LAB_SEL_ADAPTIVE : 0;
		break;
	case COUNTER:
		/* AMD drops what a counter has no room for. */
		bits = intel ? lab_pmu_mask(pmu) : ~0ULL;
		break;
	case COUNTER_32:
	case PEBS_BASE:
	case PEBS_INDEX:
		return true;
	case CFG_B:
		bits = counter_bits(pmu);
		break;
	case CFG_C:
		bits = LAB_CFG_C_RELOAD | LAB_CFG_C_REGISTERS | LAB_CFG_C_MEMORY | LAB_CFG_C_PEBS;
		break;
	case FIXED_CTRL:
		bits = any_thread ? 0xffff : 0xbbbb;
		bits &= lab_low_bits(4 * has.nr_fixed);
		bits |= lab_pebs_is_adaptive(pmu) ? INTEL_FIXED_ADAPTIVE : 0;
		break;
	case GLOBAL_CTRL:
		bits = counter_bits(pmu);
		bits |= lab_pmu_is_hybrid(pmu) && !lab_pmu_is_atom(pmu) ? INTEL_GLOBAL_METRICS : 0;
		break;
	case STATUS_CLEAR:
	case STATUS_SET:
		/* Linux clears AMD's status with all ones, so silicon must allow it. */
		bits = intel ? INTEL_OTHER_STATUS | counter_bits(pmu) : ~0ULL;
		bits |= pmu->pebs_format == LAB_ARCH_PEBS ? LAB_STATUS_ARCH_PEBS : 0;
		break;
	case OFFCORE:
		bits = spr ? SPR_OFFCORE_BITS : INTEL_OFFCORE_BITS;
		bits |= lab_pmu_is_atom(pmu) ? ATOM_OFFCORE_BITS : 0;
		break;
	case LOAD_LATENCY:
		bits = 0xffff;
		break;
	case FRONTEND:
		bits = spr ? SPR_FRONTEND_BITS : INTEL_FRONTEND_BITS;
		break;
	case DS_AREA:
		return (int64_t)(val << 16) >> 16 == (int64_t)val;
	case PEBS_ENABLE:
		bits = lab_pebs_is_adaptive(pmu) ? counter_bits(pmu) : 0xf0000000f;
		break;
	case PEBS_DATA_CFG:
		bits = 3; /* memory and general registers */
		break;
	default:
		return false;
	}
	return !(val & ~bits);
}

static void write_reg(struct lab_pmu *pmu, enum reg reg, unsigned int counter, uint64_t val)
{
	switch (reg) {
	case SELECT:
		pmu->regs.select[counter] = val;
		break;
	case COUNTER_32:
		lab_pmu_load(pmu, counter, (int32_t)val);
		break;
	case COUNTER:
		lab_pmu_load(pmu, counter, val);
		break;
	case CFG_B:
		pmu->regs.cfg_b[counter] = val;
		break;
	case CFG_C:
		pmu->regs.cfg_c[counter] = val;
		break;
	case FIXED_CTRL:
		pmu->regs.fixed_ctrl = val;
		break;
	case GLOBAL_CTRL:
		pmu->regs.global_ctrl = val;
		break;
	case STATUS_CLEAR:
		pmu->regs.global_status &= ~val;
		break;
	case STATUS_SET:
		pmu->regs.global_status |= val & counter_bits(pmu);
		break;
	case OFFCORE:
		pmu->regs.offcore[counter] = val;
		break;
	case LOAD_LATENCY:
		pmu->regs.load_latency = val;
		break;
	case FRONTEND:
		pmu->regs.frontend = val;
		break;
	case DS_AREA:
		pmu->regs.ds_area = val;
		break;
	case PEBS_ENABLE:
		pmu->regs.pebs_enable = val;
		break;
	case PEBS_DATA_CFG:
		pmu->regs.pebs_data_cfg = val;
		break;
	case PEBS_BASE:
		pmu->regs.pebs_base = val;
		break;
	case PEBS_INDEX:
		pmu->regs.pebs_index = val;
		break;
	default:
		break;
	}
}

enum lab_access lab_pmu_wrmsr(struct lab_pmu *pmu, uint32_t msr, uint64_t val)
{
	bool was_enabled[LAB_MAX_COUNTERS];
	unsigned int counter, i;
	enum lab_access access;
	enum reg reg;

	if (msr == LAB_REG_FAULTS || msr == LAB_REG_NMI_DELAY) {
		lab_pmu_sync(pmu);
		*(msr == LAB_REG_FAULTS ? &pmu->faults : &pmu->nmi_delay) = val;
		return LAB_DONE;
	}
	if (is_dummy(pmu, msr) || lab_ibs_wrmsr(pmu, msr, val))
		return LAB_DONE;

	access = decode(pmu, msr, &reg, &counter);
	if (access != LAB_DONE)
		return access;
	if (!may_write(pmu, reg, val))
		return LAB_FAULT;
	pmu->tallies->writes++;
	if (pmu->faults & LAB_FAULT_DEAF)
		return LAB_DONE;

	lab_pmu_sync(pmu);
	for (i = 0; i < LAB_MAX_COUNTERS; i++)
		was_enabled[i] = lab_pmu_enabled(pmu, i);
	write_reg(pmu, reg, counter, val);
	for (i = 0; i < LAB_MAX_COUNTERS; i++)
		if (!was_enabled[i] && lab_pmu_enabled(pmu, i))
			pmu->run[i] = 0;
	return LAB_DONE;
}
