// SPDX-License-Identifier: GPL-2.0-only
#include <linux/perf_event.h>

#include "data-source.h"

#define PEBS_PLACE 0x0f
#define PEBS_MISSED_TLBS (1U << 4)
#define PEBS_LOCKED (1U << 5)
#define FORESTS_MISSED_TLBS (1U << 6)

#define SIER_LEVEL(sier) ((sier) >> 1 & 7)
#define SIER_TYPE(sier) ((sier) >> 15 & 7)
#define SIER_DETAIL(sier) ((sier) >> 53 & 7)

enum {
	SIER_LOAD = 1,
	SIER_STORE,
};

/* perf has an older and a newer field for the level, and its tools read either. */
struct memory_level {
	uint16_t level;
	uint8_t number;
	uint8_t snoop;
	bool remote;
};

#define HIT(level, number, snoop, remote)                                          \
	{                                                                          \
		PERF_MEM_LVL_HIT | PERF_MEM_LVL_##level, PERF_MEM_LVLNUM_##number, \
			PERF_MEM_SNOOP_##snoop, remote                             \
	}
#define MISS(level)                                                                \
	{                                                                          \
		PERF_MEM_LVL_MISS | PERF_MEM_LVL_##level, PERF_MEM_LVLNUM_##level, \
			PERF_MEM_SNOOP_NA, false                                   \
	}

static const struct memory_level unknown = { PERF_MEM_LVL_NA, PERF_MEM_LVLNUM_NA, PERF_MEM_SNOOP_NA,
					     false };

static struct memory_level pebs_place(const struct cpu *cpu, unsigned int code)
{
	static const struct memory_level usual[PEBS_PLACE + 1] = {
		[0x0] = MISS(L3),
		[0x1] = HIT(L1, L1, NONE, false),
		[0x2] = HIT(LFB, LFB, NONE, false),
		[0x3] = HIT(L2, L2, NONE, false),
		[0x4] = HIT(L3, L3, NONE, false),
		[0x5] = HIT(L3, L3, MISS, false),
		[0x6] = HIT(L3, L3, HIT, false),
		[0x7] = HIT(L3, L3, HITM, false),
		[0x8] = HIT(REM_CCE1, L3, HIT, true),
		[0x9] = HIT(REM_CCE1, L3, HITM, true),
		[0xa] = HIT(LOC_RAM, RAM, HIT, false),
		[0xb] = HIT(REM_RAM1, RAM, HIT, true),
		[0xc] = HIT(LOC_RAM, RAM, MISS, false),
		[0xd] = HIT(REM_RAM1, RAM, MISS, true),
		[0xe] = HIT(IO, NA, NONE, false),
		[0xf] = HIT(UNC, NA, NONE, false),
	};
	static const struct memory_level since_skylake[PEBS_PLACE + 1] = {
		[0xb] = HIT(REM_RAM1, RAM, NONE, true),
		[0xc] = HIT(REM_CCE1, ANY_CACHE, NA, true),
		[0xd] = HIT(REM_CCE1, ANY_CACHE, HITM, true),
	};
	static const struct memory_level forests[PEBS_PLACE + 1] = {
		[0x7] = HIT(L3, L3, HIT, false),	[0x8] = HIT(L3, L3, HITM, false),
		[0xa] = HIT(LOC_RAM, RAM, NONE, false), [0xb] = HIT(REM_RAM1, RAM, NONE, true),
		[0xc] = HIT(REM_RAM1, RAM, HIT, true),	[0xd] = HIT(REM_RAM1, RAM, HITM, true),
	};

	if (cpu->uarch & FORESTS)
		return forests[code].level ? forests[code] : usual[code];
	if (cpu->uarch & UARCHS(SANDY_BRIDGE, BROADWELL))
		return usual[code];
	if (cpu->uarch & (ATOM | INTEL_OTHER))
		return code <= 0x4 ? usual[code] : unknown;
	/* A fourth cache or persistent memory, by the model: all that is sure is the miss. */
	if (code == 0x8 || code == 0x9)
		return usual[0];
	return since_skylake[code].level ? since_skylake[code] : usual[code];
}

static struct memory_level sier_place(const struct cpu *cpu, uint64_t sier)
{
	static const struct memory_level levels[] = {
		[1] = HIT(L1, L1, NA, false),
		[2] = HIT(L2, L2, NA, false),
		[3] = HIT(L3, L3, NA, false),
		[4] = HIT(LOC_RAM, RAM, NA, false),
		[5] = HIT(REM_CCE1, ANY_CACHE, HIT, true), /* on this chip */
		[6] = HIT(REM_CCE2, ANY_CACHE, HIT, true),
		[7] = MISS(L1),
	};
	static const struct memory_level power10_memories[] = {
		[1] = HIT(LOC_RAM, RAM, NA, false),  [2] = HIT(LOC_RAM, PMEM, NA, false),
		[3] = HIT(LOC_RAM, PMEM, NA, false), [4] = HIT(REM_RAM1, RAM, NA, true),
		[5] = HIT(REM_RAM1, PMEM, NA, true), [6] = HIT(REM_RAM2, RAM, NA, true),
		[7] = HIT(REM_RAM2, PMEM, NA, true),
	};
	unsigned int level = SIER_LEVEL(sier), detail = SIER_DETAIL(sier);
	struct memory_level place = level ? levels[level] : unknown;

	if (level == 4 && cpu->uarch == POWER10) {
		place = detail ? power10_memories[detail] : unknown;
	} else if (level == 4 && detail > 1) {
		place.level = PERF_MEM_LVL_HIT |
			      (detail == 2 ? PERF_MEM_LVL_REM_RAM1 : PERF_MEM_LVL_REM_RAM2);
		place.remote = true;
	} else if (place.remote && detail & 1) {
		place.snoop = PERF_MEM_SNOOP_HITM;
	}
	return place;
}

uint64_t perf_data_source(const struct cpu *cpu, const __u64 *source)
{
	union perf_mem_data_src result = { .mem_op = PERF_MEM_OP_NA,
					   .mem_lock = PERF_MEM_LOCK_NA,
					   .mem_dtlb = PERF_MEM_TLB_NA };
	uint64_t missed_tlbs = cpu->uarch & FORESTS ? FORESTS_MISSED_TLBS : PEBS_MISSED_TLBS;
	struct memory_level place = unknown;

	if (source && cpu->caps.kind == PMC_PMU_INTEL) {
		place = pebs_place(cpu, *source & PEBS_PLACE);
		result.mem_op = PERF_MEM_OP_LOAD;
		result.mem_lock = *source & PEBS_LOCKED ? PERF_MEM_LOCK_LOCKED : 0;
		result.mem_dtlb = PERF_MEM_TLB_L2 |
				  (*source & missed_tlbs ? PERF_MEM_TLB_MISS :
							   PERF_MEM_TLB_HIT | PERF_MEM_TLB_L1);
	} else if (source &&
		   (SIER_TYPE(*source) == SIER_LOAD || SIER_TYPE(*source) == SIER_STORE)) {
		place = sier_place(cpu, *source);
		result.mem_op = SIER_TYPE(*source) == SIER_LOAD ? PERF_MEM_OP_LOAD :
								  PERF_MEM_OP_STORE;
	}
	result.mem_lvl = place.level;
	result.mem_lvl_num = place.number;
	result.mem_snoop = place.snoop;
	result.mem_remote = place.remote;
	return result.val;
}
