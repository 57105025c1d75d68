// SPDX-License-Identifier: GPL-2.0-or-later
/* The counters of each flavour of the model, and how CPUID describes them. */
#include <string.h>

#include "lab-pmu.h"

#define CPUID_DS (1U << 21)
#define CPUID_DTES64 (1U << 2)
#define CPUID_PDCM (1U << 15)
#define CPUID_HYBRID (1U << 15)
#define CPUID_PERFMON_EXTENSIONS (1U << 8)
#define CPUID_PERFCTR_CORE (1U << 23)
#define CPUID_IBS (1U << 10)
/* Operations, with a wide count that can be read, a valid address, and Zen 4's sources. */
#define IBS_FEATURES 0x8dd

#define EMULATORS_LAST_LEAF 0x16
#define CORE_TYPE_LEAF 0x1a
#define EXTENSIONS_LEAF 0x23

enum {
	SUBLEAF_COUNTERS = 1,
	SUBLEAF_RELOAD = 2,
	SUBLEAF_PEBS_GROUPS = 4,
	SUBLEAF_PEBS_COUNTERS = 5,
};

static const struct flavour {
	const char *name;
	unsigned int version;
	struct lab_counters common; /* all that an efficient core has */
} flavours[] = {
	[LAB_PMU_NONE] = { "none" },
	[LAB_PMU_CLOUD] = { "cloud" },
	[LAB_PMU_AMD_LEGACY] = { "amd-legacy", 0, { 4, 0 } },
	[LAB_PMU_AMD_CORE] = { "amd-core", 0, { 6, 0 } },
	[LAB_PMU_AMD_V2] = { "amd-v2", 0, { 6, 0 } },
	[LAB_PMU_INTEL_V2] = { "intel-v2", 2, { 2, 3 } },
	[LAB_PMU_INTEL_V4] = { "intel-v4", 4, { 4, 3 } },
	[LAB_PMU_INTEL_V5] = { "intel-v5", 5, { 8, 4 } },
	[LAB_PMU_INTEL_SPR] = { "intel-spr", 5, { 8, 4 } },
	[LAB_PMU_INTEL_ADL] = { "intel-adl", 5, { 6, 3 } },
	[LAB_PMU_INTEL_ARL] = { "intel-arl", 6, { 8, 3 } },
	[LAB_PMU_INTEL_CWF] = { "intel-cwf", 6, { 8, 3 } },
};

bool lab_pmu_set_flavour(struct lab_pmu *pmu, const char *name, unsigned int cpu)
{
	for (size_t i = 0; i < sizeof(flavours) / sizeof(*flavours); i++) {
		if (strcmp(name, flavours[i].name))
			continue;
		pmu->flavour = i;
		if (lab_pmu_is_hybrid(pmu))
			pmu->core = cpu % LAB_NR_CORES;
		else if (i == LAB_PMU_INTEL_CWF)
			pmu->core = LAB_CORE_EFFICIENT;
		return true;
	}
	return false;
}

struct lab_counters lab_pmu_counters(const struct lab_pmu *pmu)
{
	if (lab_pmu_is_hybrid(pmu) && !lab_pmu_is_atom(pmu))
		return (struct lab_counters){ LAB_MAX_GENERAL, LAB_MAX_FIXED };
	return flavours[pmu->flavour].common;
}

/* Its line, and its generation in that. */
static uint32_t core_type(const struct lab_pmu *pmu)
{
	static const uint32_t types[LAB_NR_CORES] = { 0x40000003, 0x20000003, 0x20000002 };

	return types[pmu->core];
}

static struct lab_cpuid extensions(const struct lab_pmu *pmu, uint32_t subleaf)
{
	uint32_t general = lab_low_bits(lab_pmu_counters(pmu).nr_general);
	uint32_t fixed = lab_low_bits(lab_pmu_counters(pmu).nr_fixed);
	uint32_t subleaves = 1 | 1 << SUBLEAF_COUNTERS;

	if (pmu->flavour == LAB_PMU_INTEL_CWF)
		subleaves |= 1 << SUBLEAF_RELOAD | 1 << SUBLEAF_PEBS_GROUPS |
			     1 << SUBLEAF_PEBS_COUNTERS;
	if (subleaf >= 32 || !(subleaves >> subleaf & 1))
		return (struct lab_cpuid){ 0 };

	switch (subleaf) {
	case SUBLEAF_COUNTERS:
		return (struct lab_cpuid){ general, fixed };
	case SUBLEAF_RELOAD:
		return (struct lab_cpuid){ general, fixed, general, fixed };
	case SUBLEAF_PEBS_GROUPS:
		return (struct lab_cpuid){ 0, (LAB_CFG_C_REGISTERS | LAB_CFG_C_MEMORY) >> 32 };
	case SUBLEAF_PEBS_COUNTERS:
		return (struct lab_cpuid){ general, 0x3, fixed, 0x1 };
	default:
		return (struct lab_cpuid){ subleaves };
	}
}

/* What neither emulator has a CPU for. */
static void describe_recent(const struct lab_pmu *pmu, uint32_t leaf, uint32_t subleaf,
			    struct lab_cpuid *id)
{
	bool v6 = flavours[pmu->flavour].version >= 6;

	if (leaf > EMULATORS_LAST_LEAF && leaf <= EXTENSIONS_LEAF)
		*id = (struct lab_cpuid){ 0 };

	if (leaf == 0) {
		id->eax = EXTENSIONS_LEAF;
	} else if (leaf == 7 && subleaf == 0) {
		id->eax = 1;
		id->edx |= lab_pmu_is_hybrid(pmu) ? CPUID_HYBRID : 0;
	} else if (leaf == 7 && subleaf == 1) {
		*id = (struct lab_cpuid){ v6 ? CPUID_PERFMON_EXTENSIONS : 0 };
	} else if (leaf == CORE_TYPE_LEAF) {
		id->eax = core_type(pmu);
	} else if (leaf == EXTENSIONS_LEAF && v6) {
		*id = extensions(pmu, subleaf);
	}
}

static void describe_intel(const struct lab_pmu *pmu, uint32_t leaf, struct lab_cpuid *id)
{
	const struct flavour *flavour = &flavours[pmu->flavour];
	struct lab_counters counters = flavour->common;

	if (leaf == 1)
		id->ecx |= CPUID_PDCM;
	if (leaf == 1 && pmu->pebs_format && pmu->pebs_format != LAB_ARCH_PEBS) {
		id->ecx |= CPUID_DTES64;
		id->edx |= CPUID_DS;
	}
	if (leaf != 0xa)
		return;
	id->eax = flavour->version | counters.nr_general << 8 | pmu->width << 16 | 7 << 24;
	id->ebx = 0;
	id->ecx = flavour->version >= 5 ? lab_low_bits(counters.nr_fixed) : 0;
	id->edx = counters.nr_fixed | pmu->width << 5 | (flavour->version >= 5) << 15;
}

void lab_pmu_cpuid(const struct lab_pmu *pmu, uint32_t leaf, uint32_t subleaf, struct lab_cpuid *id)
{
	if (pmu->flavour >= LAB_PMU_INTEL_ADL)
		describe_recent(pmu, leaf, subleaf, id);

	if (lab_pmu_is_intel(pmu))
		describe_intel(pmu, leaf, id);
	else if (leaf == 0x80000001 && pmu->flavour >= LAB_PMU_AMD_CORE)
		id->ecx |= CPUID_PERFCTR_CORE | (lab_pmu_has_ibs(pmu) ? CPUID_IBS : 0);
	else if (leaf == 0x8000001b && lab_pmu_has_ibs(pmu))
		id->eax = IBS_FEATURES;
	else if (leaf == 0x80000022 && pmu->flavour == LAB_PMU_AMD_V2)
		*id = (struct lab_cpuid){ .eax = 1, .ebx = lab_pmu_counters(pmu).nr_general };
}
