// SPDX-License-Identifier: GPL-2.0-only
/* Intel's architectural PMU, from version 2. See also perfmon-v6.c. */
#include <linux/minmax.h>
#include <linux/string.h>

#include <asm/cpufeature.h>
#include <asm/perf_event.h>

#include "compat.h"
#include "msr.h"
#include "x86.h"

#define CAP_FULL_WIDTH_WRITES	BIT_ULL(13)
#define TSX_ERRATUM_COUNTER	3
#define EXTENSIONS_LEAF		0x23
#define HAS_UMASK2		BIT(0)
#define HAS_EQUAL		BIT(1)

static u64 fixed_counters(unsigned int version, u32 bitmap, union cpuid10_edx edx)
{
	u64 fixed = BIT_ULL(edx.split.num_counters_fixed) - 1;

	if (version >= 5)
		fixed |= bitmap;
	return fixed & (BIT_ULL(PMC_X86_NR_FIXED) - 1);
}

static u64 capabilities(void)
{
	if (!boot_cpu_has(X86_FEATURE_PDCM) || !pmc_msr_exists(MSR_IA32_PERF_CAPABILITIES))
		return 0;
	return pmc_rdmsr(MSR_IA32_PERF_CAPABILITIES);
}

/* The types of core in a hybrid CPU differ in these. */
static u64 extended_event_bits(void)
{
	u32 has;

	if (boot_cpu_data.cpuid_level < EXTENSIONS_LEAF || boot_cpu_has(X86_FEATURE_HYBRID_CPU))
		return 0;
	has = cpuid_ebx(EXTENSIONS_LEAF);
	return (has & HAS_UMASK2 ? ARCH_PERFMON_EVENTSEL_UMASK2 : 0) |
	       (has & HAS_EQUAL ? ARCH_PERFMON_EVENTSEL_EQ : 0);
}

static const u8 nehalem[] = { 0x1a, 0x1e, 0x1f, 0x2e };
static const u8 westmere[] = { 0x25, 0x2c, 0x2f };
static const u8 haswell[] = { 0x3c, 0x3f, 0x45, 0x46 };
static const u8 broadwell[] = { 0x3d, 0x47, 0x4f, 0x56 };

#define is_one_of(models) \
	(boot_cpu_data.x86 == 6 && memchr(models, boot_cpu_data.x86_model, sizeof(models)))

static void apply_errata(struct pmc_x86 *x86)
{
	/* With less, two counters can keep one interrupt busy for good. */
	x86->min_period = is_one_of(nehalem) || is_one_of(haswell) ? 32 : PMC_X86_MIN_PERIOD;
	/* BDM55 */
	x86->prec_dist_step = is_one_of(broadwell) ? 64 : 1;
	/* Using it takes aborting every TSX transaction, as later microcode does anyway. */
	if (boot_cpu_has(X86_FEATURE_TSX_FORCE_ABORT) &&
	    !boot_cpu_has(X86_FEATURE_RTM_ALWAYS_ABORT))
		x86->pmu.counters &= ~BIT_ULL(TSX_ERRATUM_COUNTER);
}

/* On a hybrid CPU, leaf 0xA describes what all of its core types have. */
bool pmc_intel_detect(struct pmc_x86 *x86)
{
	struct pmc_pmu *pmu = &x86->pmu;
	union cpuid10_eax eax;
	union cpuid10_edx edx;
	u32 missing, bitmap;
	u64 fixed = 0;

	if (boot_cpu_data.cpuid_level < 0xa)
		return false;
	cpuid(0xa, &eax.full, &missing, &bitmap, &edx.full);
	if (eax.split.version_id < 2 || eax.split.num_counters < 2 ||
	    eax.split.bit_width < 32 || eax.split.bit_width > 64)
		return false;

	x86->version = eax.split.version_id;
	x86->nr_general = min_t(u32, eax.split.num_counters, PMC_X86_MAX_GENERAL);
	x86->event_bits = SELECT_EVENT_BITS | extended_event_bits();
	x86->select = MSR_ARCH_PERFMON_EVENTSEL0;
	x86->counter = MSR_ARCH_PERFMON_PERFCTR0;
	x86->counter_write = capabilities() & CAP_FULL_WIDTH_WRITES ? MSR_IA32_PMC0 : x86->counter;
	x86->stride = 1;
	x86->shared_extras = is_one_of(nehalem) || is_one_of(westmere);
	x86->global_ctrl = MSR_CORE_PERF_GLOBAL_CTRL;
	x86->status_clear = MSR_CORE_PERF_GLOBAL_OVF_CTRL;

	/* Differences are taken modulo the narrower kind. */
	pmu->width = eax.split.bit_width;
	if (edx.split.bit_width_fixed >= 32)
		fixed = fixed_counters(x86->version, bitmap, edx);
	if (fixed) {
		x86->fixed_ctrl = MSR_CORE_PERF_FIXED_CTR_CTRL;
		pmu->width = min_t(u32, pmu->width, edx.split.bit_width_fixed);
	}

	pmu->kind = PMC_PMU_INTEL;
	pmu->max_events_per_ns = PMC_USUAL_EVENTS_PER_NS;
	pmu->counters = (BIT_ULL(x86->nr_general) - 1) | fixed << PMC_X86_FIXED;
	apply_errata(x86);
	if (boot_cpu_has(X86_FEATURE_HYBRID_CPU))
		pmu->flags |= PMC_PMU_F_HYBRID;
	pmu->missing_events = missing |
			      U64_MAX << min_t(u32, eax.split.mask_length, 32);
	x86->has_pebs = boot_cpu_has(X86_FEATURE_PEBS) && pmc_msr_exists(MSR_IA32_PEBS_ENABLE);
	pmc_pebs_detect(x86, capabilities());
	pmu->instructions = 0x00c0;
	pmu->cycles = 0x003c;
	snprintf(pmu->name, sizeof(pmu->name), "Intel perfmon v%u", x86->version);
	return true;
}
