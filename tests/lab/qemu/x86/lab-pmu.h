/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The lab's x86 PMU. It knows nothing of QEMU; lab-glue.c connects the two. */
#ifndef LAB_PMU_H
#define LAB_PMU_H

#include "lab-tally.h"

enum lab_flavour {
	LAB_PMU_NONE,
	LAB_PMU_AMD_LEGACY,
	LAB_PMU_AMD_CORE,
	LAB_PMU_AMD_V2,
	LAB_PMU_INTEL_V2,
	LAB_PMU_INTEL_V4,
	LAB_PMU_INTEL_V5,
};

/* Counters are numbered general first, then fixed from LAB_MAX_GENERAL. */
#define LAB_MAX_GENERAL 8
#define LAB_MAX_FIXED 4
#define LAB_MAX_COUNTERS (LAB_MAX_GENERAL + LAB_MAX_FIXED)

/* What a reset clears and an INIT keeps. */
struct lab_pmu_regs {
	uint64_t select[LAB_MAX_GENERAL];
	uint64_t value[LAB_MAX_COUNTERS];
	uint64_t offcore[2];
	uint64_t load_latency; /* these two only hold their values */
	uint64_t frontend;
	uint64_t fixed_ctrl;
	uint64_t global_ctrl;
	uint64_t global_status;
};

struct lab_pmu {
	struct lab_tallies *tallies;
	enum lab_flavour flavour;
	unsigned int width;
	bool svm_enabled;
	bool interrupt; /* an overflow that the glue has yet to deliver */
	struct lab_pmu_regs regs;
	uint64_t run[LAB_MAX_COUNTERS];
	uint64_t faults;
};

enum lab_access {
	LAB_NOT_OURS,
	LAB_DONE,
	LAB_FAULT, /* raise #GP */
};

struct lab_cpuid {
	uint32_t eax, ebx, ecx, edx;
};

/* lab-count.c */
void lab_pmu_sync(struct lab_pmu *pmu);
void lab_pmu_set_budget(struct lab_pmu *pmu);
bool lab_pmu_enabled(const struct lab_pmu *pmu, unsigned int counter);
uint64_t lab_pmu_value(struct lab_pmu *pmu, unsigned int counter);

/* lab-regs.c */
void lab_pmu_reset(struct lab_pmu *pmu);
void lab_pmu_cpuid(const struct lab_pmu *pmu, uint32_t leaf,
		   struct lab_cpuid *id);
enum lab_access lab_pmu_rdmsr(struct lab_pmu *pmu, uint32_t msr, uint64_t *val);
enum lab_access lab_pmu_wrmsr(struct lab_pmu *pmu, uint32_t msr, uint64_t val);
enum lab_access lab_pmu_rdpmc(struct lab_pmu *pmu, uint32_t ecx, uint64_t *val);

static inline bool lab_pmu_is_intel(const struct lab_pmu *pmu)
{
	return pmu->flavour >= LAB_PMU_INTEL_V2;
}

static inline bool lab_pmu_has_global(const struct lab_pmu *pmu)
{
	return pmu->flavour >= LAB_PMU_AMD_V2;
}

static inline uint64_t lab_pmu_mask(const struct lab_pmu *pmu)
{
	return (1ULL << pmu->width) - 1;
}

#endif /* LAB_PMU_H */
