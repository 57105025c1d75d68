// SPDX-License-Identifier: GPL-2.0-only
/* The words are as in the tables of Linux's own drivers. */
#include <linux/perf_event.h>

#include "stream/data-source.h"
#include "tests/unit/support/unit.h"

#define SIER(type, level, detail) ((type) << 15 | (level) << 1 | (__u64)(detail) << 53)
#define HIT(level) (PERF_MEM_LVL_HIT | PERF_MEM_LVL_##level)

static const struct {
	enum uarch uarch;
	__u64 source;
	unsigned int op, level;
	bool modified;
} sources[] = {
	{ HASWELL, 0x07, PERF_MEM_OP_LOAD, HIT(L3), true },
	{ HASWELL, 0x0c, PERF_MEM_OP_LOAD, HIT(LOC_RAM), false },
	{ SKYLAKE_X, 0x0c, PERF_MEM_OP_LOAD, HIT(REM_CCE1), false },
	{ HASWELL, 0x0d, PERF_MEM_OP_LOAD, HIT(REM_RAM1), false },
	{ ICE_LAKE, 0x0d, PERF_MEM_OP_LOAD, HIT(REM_CCE1), true },
	{ SIERRA_FOREST, 0x08, PERF_MEM_OP_LOAD, HIT(L3), true },
	{ SIERRA_FOREST, 0x4c, PERF_MEM_OP_LOAD, HIT(REM_RAM1), false },
	{ INTEL_OTHER, 0x0d, PERF_MEM_OP_LOAD, PERF_MEM_LVL_NA, false },
	{ POWER8, SIER(1, 2, 0), PERF_MEM_OP_LOAD, HIT(L2), false },
	{ POWER8, SIER(1, 4, 1), PERF_MEM_OP_LOAD, HIT(LOC_RAM), false },
	{ POWER8, SIER(2, 4, 2), PERF_MEM_OP_STORE, HIT(REM_RAM1), false },
	{ POWER8, SIER(1, 6, 3), PERF_MEM_OP_LOAD, HIT(REM_CCE2), true },
	{ POWER8, SIER(3, 2, 0), PERF_MEM_OP_NA, PERF_MEM_LVL_NA, false },
};

LOOP_TEST(a_source_means_what_its_model_says, ARRAY_SIZE(sources))
{
	const struct cpu cpu = {
		.caps.kind = sources[_i].uarch == POWER8 ? PMC_PMU_POWER8 : PMC_PMU_INTEL,
		.uarch = sources[_i].uarch,
	};
	union perf_mem_data_src found = { perf_data_source(&cpu, &sources[_i].source) };

	ck_assert_uint_eq(found.mem_op, sources[_i].op);
	ck_assert_uint_eq(found.mem_lvl, sources[_i].level);
	ck_assert_uint_eq(found.mem_snoop == PERF_MEM_SNOOP_HITM, sources[_i].modified);
}
