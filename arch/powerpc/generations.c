// SPDX-License-Identifier: GPL-2.0-only
/*
 * What differs between the PMUs of POWER8, POWER9 and POWER10, as Linux's own driver has
 * it. The unit tests compile this for user space too.
 */
#include "power.h"

#define VERSION(pvr)		((pvr) >> 16)
#define MAJOR_MINOR(pvr)	((pvr) & 0xf0f)
#define POWER9_SCALE_UP		0x2000

#define MMCR0_COUNT_WHILE_IDLE	0x100		/* C56RUN */
#define MMCRA_NO_BRANCH_HISTORY	BIT_ULL(37)

static const u32 power8_alternatives[][2] = {
	{ 0x10134, 0x301e2 }, { 0x10138, 0x40138 }, { 0x18082, 0x3e05e },
	{ 0x1d14e, 0x401e8 }, { 0x1e054, 0x4000a }, { 0x20036, 0x40036 },
	{ 0x200f2, 0x300f2 }, { 0x200f4, 0x600f4 }, { 0x2013c, 0x3012e },
	{ 0x3e054, 0x400f0 }, { 0x400fa, 0x500fa }, { }
};

static const u32 power9_alternatives[][2] = {
	{ 0x20036, 0x40036 }, { 0x200f2, 0x300f2 }, { 0x200f4, 0x600f4 },
	{ 0x3e054, 0x400f0 }, { 0x400fa, 0x500fa }, { }
};

static const u32 power10_alternatives[][2] = { { 0x2, 0x500fa }, { 0x1e, 0x600f4 }, { } };

static const u32 power9_dd21_errata[] = {
	0x100f4, 0x10134, 0x1f056, 0x20112, 0x2d024, 0x3006c, 0x3405e, 0x3e15c, 0x3f056,
	0x4003c, 0x4e014, 0
};

static const u32 power9_dd22_errata[] = {
	0x1c058, 0x1c05a, 0x1c05c, 0x1d15c, 0x2c056, 0x2c05a, 0x2d152, 0x2d156, 0x2d15e,
	0x3c056, 0x3d152, 0x3d156, 0x4003c, 0x4c056, 0x4c05a, 0x4c15e, 0
};

static const struct power_generation power8 = {
	.name = "POWER8",
	.kind = PMC_PMU_POWER8,
	.event_bits = GENMASK_ULL(49, 11) | GENMASK_ULL(8, 0),
	.combine = BIT_ULL(11),
	.combine_shift = 35,
	.threshold = GENMASK_ULL(49, 29),
	.compare_shift = 32,
	.sdar_default = 1,
	.alternatives = power8_alternatives,
};

static const struct power_generation power9 = {
	.name = "POWER9",
	.kind = PMC_PMU_POWER9,
	.event_bits = GENMASK_ULL(51, 10) | GENMASK_ULL(8, 0),
	.combine = GENMASK_ULL(11, 10),
	.combine_shift = 38,
	.threshold = GENMASK_ULL(49, 29),
	.compare_shift = 45,
	.sdar_mode = GENMASK_ULL(51, 50),
	.sdar_default = 2,
	.reserved_sampling = 0xc,
	.alternatives = power9_alternatives,
};

static const struct power_generation power10 = {
	.name = "POWER10",
	.kind = PMC_PMU_POWER10,
	.event_bits = GENMASK_ULL(59, 0),
	.combine = GENMASK_ULL(11, 10),
	.combine_shift = 38,
	.threshold = GENMASK_ULL(39, 29),
	.sdar_mode = GENMASK_ULL(23, 22),
	.sdar_default = 2,
	.radix_scope = BIT_ULL(9),
	.l2l3_select = GENMASK_ULL(44, 40),
	.source = GENMASK_ULL(59, 45),
	.reserved_sampling = 0x10,
	.always = { .mmcr0 = POWER_MMCR0_PMCCEXT | MMCR0_COUNT_WHILE_IDLE,
		    .mmcra = MMCRA_NO_BRANCH_HISTORY },
	.alternatives = power10_alternatives,
};

struct power_generation pmc_power;

/* Sets pmc_power by the processor's version register. False if that is none of ours. */
bool pmc_power_choose(u32 pvr)
{
	switch (VERSION(pvr)) {
	case 0x4b ... 0x4d:
		pmc_power = power8;
		return true;
	case 0x4e:
		pmc_power = power9;
		if (!(pvr & POWER9_SCALE_UP) && MAJOR_MINOR(pvr) == 0x201)
			pmc_power.errata = power9_dd21_errata;
		if (!(pvr & POWER9_SCALE_UP) && MAJOR_MINOR(pvr) == 0x202)
			pmc_power.errata = power9_dd22_errata;
		return true;
	case 0x80:
	case 0x82:	/* Power11 */
		pmc_power = power10;
		return true;
	}
	return false;
}
