/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The lab's x86 PMU. It knows nothing of QEMU or Bochs; each has its glue. */
#ifndef LAB_PMU_H
#define LAB_PMU_H

#include <stddef.h>

#include "lab-tally.h"

enum lab_flavour {
	LAB_PMU_NONE,
	LAB_PMU_CLOUD, /* none either, as KVM shows that to a guest */
	LAB_PMU_AMD_LEGACY,
	LAB_PMU_AMD_CORE,
	LAB_PMU_AMD_V2,
	LAB_PMU_INTEL_V2,
	LAB_PMU_INTEL_V4,
	LAB_PMU_INTEL_V5,
	LAB_PMU_INTEL_SPR, /* v5 as Sapphire Rapids has it */
	LAB_PMU_INTEL_ADL, /* v5 on a hybrid CPU, as Alder Lake has it */
	LAB_PMU_INTEL_ARL, /* v6 on a hybrid CPU, as Arrow Lake has it */
	LAB_PMU_INTEL_CWF, /* v6 with architectural PEBS, as Clearwater Forest has it */
};

/* A hybrid CPU's cores have these in turn. */
enum lab_core {
	LAB_CORE_PERFORMANCE,
	LAB_CORE_EFFICIENT,
	LAB_CORE_LOW_POWER,
	LAB_NR_CORES
};

/* Counters are numbered general first, then fixed from LAB_MAX_GENERAL. */
#define LAB_MAX_GENERAL 8
#define LAB_MAX_FIXED 4
#define LAB_MAX_COUNTERS (LAB_MAX_GENERAL + LAB_MAX_FIXED)

/* What an instruction takes, and the load that it may stand for, in cycles. */
#define LAB_INSTRUCTION_CYCLES 2
#define LAB_MISS_LATENCY 100
#define LAB_HIT_LATENCY 40

#define LAB_SEL_ADAPTIVE (1ULL << 34)
#define LAB_STATUS_ARCH_PEBS (1ULL << 54)
#define LAB_STATUS_PEBS (1ULL << 62)

/* The format that stands for architectural PEBS, and what CFG_C has for that. */
#define LAB_ARCH_PEBS 15
#define LAB_CFG_C_RELOAD 0xffffffffULL
#define LAB_CFG_C_REGISTERS (1ULL << 61)
#define LAB_CFG_C_MEMORY (1ULL << 62)
#define LAB_CFG_C_PEBS (1ULL << 63)

/* What a reset clears and an INIT keeps. */
struct lab_pmu_regs {
	uint64_t select[LAB_MAX_GENERAL];
	uint64_t value[LAB_MAX_COUNTERS];
	uint64_t cfg_b[LAB_MAX_COUNTERS]; /* only hold their values */
	uint64_t cfg_c[LAB_MAX_COUNTERS];
	uint64_t offcore[2];
	uint64_t load_latency;
	uint64_t frontend; /* only holds its value */
	uint64_t fixed_ctrl;
	uint64_t global_ctrl;
	uint64_t global_status;
	uint64_t ds_area;
	uint64_t pebs_enable;
	uint64_t pebs_data_cfg;
	uint64_t pebs_base;
	uint64_t pebs_index;
	uint64_t ibs[7]; /* in the order of their addresses */
};

struct lab_pmu {
	struct lab_tallies *tallies;
	enum lab_flavour flavour;
	enum lab_core core;
	unsigned int width;
	bool svm_enabled;
	bool interrupt; /* an overflow that the glue has yet to deliver */
	struct lab_pmu_regs regs;
	uint64_t run[LAB_MAX_COUNTERS];
	uint64_t faults;

	uint64_t nmi_delay;
	uint64_t nmi_due; /* by lab_pmu_instructions(); 0 if none is on its way */
	/* The budget of each mode by itself, as an end by the same clock. */
	uint64_t safe_until[LAB_NR_MODES];

	unsigned int pebs_format; /* 0: no PEBS; on AMD, any other stands for IBS */
	uint32_t pebs_armed; /* a bit for each counter that waits for one more event */
	uint32_t pebs_due; /* and for each whose record is to be written */
	bool pebs_from_guest, pebs_from_miss, pebs_from_hit;
	uint64_t stepped_ip; /* of the latest instruction that ran by itself */
	uint64_t records;
};

/* The CPU as a record is written: just after the instruction that caused it. */
struct lab_cpu {
	uint64_t flags, ip, tsc;
	uint64_t regs[16]; /* in the order of their encodings */
	/* Through the present page tables. Ends the run if nothing is mapped. */
	void (*copy)(void *data, uint64_t address, void *buffer, size_t size, bool write);
	void (*write_physical)(void *data, uint64_t address, void *buffer, size_t size);
	void *data;
};

enum lab_access {
	LAB_NOT_OURS,
	LAB_DONE,
	LAB_FAULT, /* raise #GP */
};

struct lab_cpuid {
	uint32_t eax, ebx, ecx, edx;
};

struct lab_counters {
	unsigned int nr_general, nr_fixed;
};

/* lab-flavours.c */
bool lab_pmu_set_flavour(struct lab_pmu *pmu, const char *name, unsigned int cpu);
struct lab_counters lab_pmu_counters(const struct lab_pmu *pmu);
void lab_pmu_cpuid(const struct lab_pmu *pmu, uint32_t leaf, uint32_t subleaf,
		   struct lab_cpuid *id);

/* lab-count.c */
void lab_pmu_sync(struct lab_pmu *pmu);
void lab_pmu_set_budget(struct lab_pmu *pmu);
bool lab_pmu_is_safe(const struct lab_pmu *pmu, unsigned int mode, uint64_t instructions);
void lab_pmu_end_safety(struct lab_pmu *pmu);
bool lab_pmu_enabled(const struct lab_pmu *pmu, unsigned int counter);
uint64_t lab_pmu_selector(const struct lab_pmu *pmu, unsigned int counter);
bool lab_pmu_counts_loads(const struct lab_pmu *pmu, unsigned int counter);
bool lab_pmu_must_step(const struct lab_pmu *pmu, unsigned int mode, uint64_t instructions);
uint64_t lab_pmu_value(struct lab_pmu *pmu, unsigned int counter);
void lab_pmu_load(struct lab_pmu *pmu, unsigned int counter, uint64_t value);

/* lab-regs.c */
void lab_pmu_reset(struct lab_pmu *pmu);
enum lab_access lab_pmu_rdmsr(struct lab_pmu *pmu, uint32_t msr, uint64_t *val);
enum lab_access lab_pmu_wrmsr(struct lab_pmu *pmu, uint32_t msr, uint64_t val);
enum lab_access lab_pmu_rdpmc(struct lab_pmu *pmu, uint32_t ecx, uint64_t *val);

/* lab-pebs.c */
void lab_pebs_write(struct lab_pmu *pmu, const struct lab_cpu *cpu);

/* lab-ibs.c. The two for registers return false for any that is not theirs. */
bool lab_ibs_runs_on(const struct lab_pmu *pmu, unsigned int counter);
bool lab_ibs_rdmsr(struct lab_pmu *pmu, uint32_t msr, uint64_t *val);
bool lab_ibs_wrmsr(struct lab_pmu *pmu, uint32_t msr, uint64_t val);
void lab_ibs_latch(struct lab_pmu *pmu);

static inline bool lab_pmu_is_intel(const struct lab_pmu *pmu)
{
	return pmu->flavour >= LAB_PMU_INTEL_V2;
}

static inline bool lab_pmu_has_ibs(const struct lab_pmu *pmu)
{
	return pmu->pebs_format && !lab_pmu_is_intel(pmu);
}

static inline unsigned int lab_global_bit(unsigned int counter)
{
	return counter < LAB_MAX_GENERAL ? counter : 32 + counter - LAB_MAX_GENERAL;
}

static inline bool lab_pebs_is_adaptive(const struct lab_pmu *pmu)
{
	return pmu->pebs_format >= 4 && pmu->pebs_format != LAB_ARCH_PEBS;
}

/* Before adaptive PEBS, the upper bits turn on load latency instead. */
static inline bool lab_pebs_enabled(const struct lab_pmu *pmu, unsigned int counter)
{
	if (lab_pmu_has_ibs(pmu))
		return lab_ibs_runs_on(pmu, counter);
	if (pmu->pebs_format == LAB_ARCH_PEBS)
		return pmu->regs.cfg_c[counter] & LAB_CFG_C_PEBS;
	return pmu->regs.pebs_enable >> lab_global_bit(counter) & 1 &&
	       (counter < LAB_MAX_GENERAL || lab_pebs_is_adaptive(pmu));
}

static inline uint64_t lab_pmu_instructions(const struct lab_pmu *pmu)
{
	uint64_t n = 0;

	for (unsigned int mode = 0; mode < LAB_NR_MODES; mode++)
		n += pmu->tallies->now[mode][LAB_INSTRUCTIONS];
	return n;
}

static inline bool lab_pmu_is_hybrid(const struct lab_pmu *pmu)
{
	return pmu->flavour == LAB_PMU_INTEL_ADL || pmu->flavour == LAB_PMU_INTEL_ARL;
}

static inline bool lab_pmu_is_atom(const struct lab_pmu *pmu)
{
	return pmu->core != LAB_CORE_PERFORMANCE;
}

static inline uint64_t lab_load_latency_event(const struct lab_pmu *pmu)
{
	return lab_pmu_is_atom(pmu) ? 0x05d0 : 0x01cd;
}

static inline uint64_t lab_low_bits(unsigned int n)
{
	return (1ULL << n) - 1;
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
