/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The lab's x86 PMU model. docs/lab.md defines what it counts.
 *
 * Translated code only adds to free-running tallies. Counters catch up with
 * those lazily: before a register access, and when a counter may be about to
 * overflow. The model knows nothing of QEMU; lab-glue.c connects the two.
 * Only the thread of the CPU that owns a model touches it.
 */
#ifndef LAB_PMU_H
#define LAB_PMU_H

#include <stdbool.h>
#include <stdint.h>

enum lab_flavour {
	LAB_PMU_NONE,
	LAB_PMU_AMD_LEGACY,
	LAB_PMU_AMD_CORE,
	LAB_PMU_AMD_V2,
	LAB_PMU_INTEL_V2,
	LAB_PMU_INTEL_V4,
	LAB_PMU_INTEL_V5,
};

/* A mode is a combination of these bits; 0 is the host's kernel. */
#define LAB_MODE_USER 1
#define LAB_MODE_GUEST 2
#define LAB_NR_MODES 4

enum lab_tally {
	LAB_INSTRUCTIONS,
	LAB_BRANCHES,
	LAB_BRANCH_MISSES,
	LAB_LLC_MISSES,
	LAB_LLC_HITS,
	LAB_NR_TALLIES
};

/* Registers of the lab alone, through which tests see the model's own view. */
#define LAB_MSR_FAULTS 0x4c414200 /* LAB_FAULT_*, writable */
#define LAB_MSR_READS 0x4c414201 /* PMU register reads so far */
#define LAB_MSR_WRITES 0x4c414202 /* PMU register writes so far */
#define LAB_MSR_TALLY 0x4c414220 /* + 8 * mode + enum lab_tally */
#define LAB_MSR_RUN 0x4c414240 /* + counter: events since it was enabled */

/* Ways in which hypervisors break a virtual PMU. */
#define LAB_FAULT_GARBAGE 1 /* 2^32 - 2 instructions a read, and no cycles */
#define LAB_FAULT_DEAF 2 /* registers read as zero and drop writes */
#define LAB_FAULT_NO_FILTER 4 /* GuestOnly and HostOnly have no effect */

/* Counters are numbered general first, then fixed from LAB_MAX_GENERAL. */
#define LAB_MAX_GENERAL 8
#define LAB_MAX_FIXED 4
#define LAB_MAX_COUNTERS (LAB_MAX_GENERAL + LAB_MAX_FIXED)

/* What a reset clears and an INIT keeps. */
struct lab_pmu_regs {
	uint64_t select[LAB_MAX_GENERAL];
	uint64_t value[LAB_MAX_COUNTERS];
	uint64_t fixed_ctrl;
	uint64_t global_ctrl;
	uint64_t global_status;
};

struct lab_pmu {
	/* Written by translated code. */
	uint64_t tally[LAB_NR_MODES][LAB_NR_TALLIES];
	int64_t budget; /* instructions that cannot cause an interrupt */

	enum lab_flavour flavour;
	unsigned int width;
	bool svm_enabled;
	bool interrupt; /* an overflow that the glue has yet to deliver */
	struct lab_pmu_regs regs;
	uint64_t applied[LAB_NR_MODES][LAB_NR_TALLIES];
	uint64_t run[LAB_MAX_COUNTERS];
	uint64_t faults, reads, writes;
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
