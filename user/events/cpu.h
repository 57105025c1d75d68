/* SPDX-License-Identifier: GPL-2.0-only */
/* The CPU models whose events and metrics are built in. */
#ifndef PMCREAD_CPU_H
#define PMCREAD_CPU_H

#include "lib/pmcmod.h"

/* A bit each, so that a row of a table can be for several. */
enum uarch {
	SANDY_BRIDGE = 1 << 0,
	IVY_BRIDGE = 1 << 1,
	HASWELL = 1 << 2,
	BROADWELL = 1 << 3,
	SKYLAKE = 1 << 4, /* without AVX-512 */
	SKYLAKE_X = 1 << 5,
	ICE_LAKE = 1 << 6,
	ICE_LAKE_X = 1 << 7,
	SAPPHIRE_RAPIDS = 1 << 8,
	GRANITE_RAPIDS = 1 << 9,
	SIERRA_FOREST = 1 << 10,
	CLEARWATER_FOREST = 1 << 11,
	ATOM = 1 << 12, /* the rest of that line from Bonnell on, and Xeon Phi */
	INTEL_OTHER = 1 << 13,

	AMD_BEFORE_ZEN = 1 << 14,
	ZEN_1 = 1 << 15,
	ZEN_2 = 1 << 16,
	ZEN_3 = 1 << 17,
	ZEN_4 = 1 << 18,
	ZEN_5 = 1 << 19,
	ZEN_6 = 1 << 20,
	ZEN_LATER = 1 << 21,

	POWER8 = 1 << 22,
	POWER9 = 1 << 23,
	POWER10 = 1 << 24,
	NO_PMU = 1 << 25,
};

/* From @first to @last, in the order above. */
#define UARCHS(first, last) (2U * (last) - (first))
#define BRIDGES (SANDY_BRIDGE | IVY_BRIDGE)
#define RAPIDS (SAPPHIRE_RAPIDS | GRANITE_RAPIDS)
#define UP_TO_SKYLAKE UARCHS(SANDY_BRIDGE, SKYLAKE_X)
#define FP_ARITH UARCHS(BROADWELL, GRANITE_RAPIDS)
#define AVX_512 UARCHS(SKYLAKE_X, GRANITE_RAPIDS)
#define ICE_LAKES (ICE_LAKE | ICE_LAKE_X)
#define FORESTS (SIERRA_FOREST | CLEARWATER_FOREST)
#define ANY_ATOM (FORESTS | ATOM)
#define ANY_INTEL UARCHS(SANDY_BRIDGE, INTEL_OTHER)
#define ANY_ZEN UARCHS(ZEN_1, ZEN_LATER)
#define ANY_AMD UARCHS(AMD_BEFORE_ZEN, ZEN_LATER)
#define ANY_POWER UARCHS(POWER8, POWER10)
#define ANY_CPU UARCHS(SANDY_BRIDGE, NO_PMU)

enum core_type {
	CORE_ANY,
	CORE_PERFORMANCE,
	CORE_EFFICIENT,
	NR_CORE_TYPES
};

#define CPU_ID_SIZE 48

struct cpu {
	struct pmc_caps caps;
	enum uarch uarch;
	const char *name; /* NULL if the model is unknown */
	const char *pfm_name; /* libpfm4's for its PMU, or NULL */
	char id[CPU_ID_SIZE]; /* as the tables' mapfile.csv has it */
	bool smt; /* its cores run several threads */
	bool local; /* pmcread runs on it */
	bool cores_untold; /* it is hybrid, and the kernel does not say which core is which */
};

void cpu_from_caps(struct cpu *cpu, const struct pmc_caps *caps);
/* For a machine whose module cannot be asked. */
void cpu_from_proc(struct cpu *cpu);
/* Returns NULL, or a message that the caller frees. */
char *cpu_from_name(struct cpu *cpu, const char *name);

static inline bool pmu_is_power(const struct pmc_caps *caps)
{
	return caps->kind >= PMC_PMU_POWER8 && caps->kind <= PMC_PMU_POWER10;
}

static inline bool cpu_is_hybrid(const struct cpu *cpu)
{
	return cpu->caps.flags & PMC_PMU_F_HYBRID;
}

#endif /* PMCREAD_CPU_H */
