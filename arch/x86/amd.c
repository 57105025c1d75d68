// SPDX-License-Identifier: GPL-2.0-only
/* AMD's PMU: the four legacy counters, the core counters, and PerfMonV2. */
#include <linux/minmax.h>
#include <linux/namei.h>
#include <linux/string.h>

#include <asm/cpufeature.h>
#include <asm/msr-index.h>

#include "compat.h"
#include "x86.h"

#define EVENT_HIGH_BITS		GENMASK_ULL(35, 32)
#define PERFMON_V2_LEAF		0x80000022
#define PERFMON_V2		BIT(0)
#define PERFMON_V2_COUNTERS	GENMASK(3, 0)
#define PERFMON_V2_GLOBAL_CTL	0xc0000301
#define PERFMON_V2_STATUS_CLR	0xc0000302

static bool has_perfmon_v2(void)
{
	return boot_cpu_data.extended_cpuid_level >= PERFMON_V2_LEAF &&
	       cpuid_eax(PERFMON_V2_LEAF) & PERFMON_V2;
}

/*
 * No CPUID bit announces the legacy counters, and KVM lets any guest read their registers
 * as zeros, whatever its vendor. perf has a driver only if they held a value at boot.
 */
static bool has_legacy_counters(void)
{
	struct path path;

	if (boot_cpu_data.x86_vendor != X86_VENDOR_AMD &&
	    boot_cpu_data.x86_vendor != X86_VENDOR_HYGON)
		return false;
	if (!boot_cpu_has(X86_FEATURE_HYPERVISOR))
		return true;
	if (kern_path("/sys/bus/event_source/devices/cpu", 0, &path))
		return false;
	path_put(&path);
	return true;
}

bool pmc_amd_detect(struct pmc_x86 *x86)
{
	struct pmc_pmu *pmu = &x86->pmu;
	const char *name = "AMD legacy counters";

	x86->nr_general = 4;
	x86->select = MSR_K7_EVNTSEL0;
	x86->counter = MSR_K7_PERFCTR0;
	x86->stride = 1;

	if (boot_cpu_has(X86_FEATURE_PERFCTR_CORE)) {
		name = "AMD core counters";
		x86->nr_general = 6;
		x86->select = MSR_F15H_PERF_CTL;
		x86->counter = MSR_F15H_PERF_CTR;
		x86->stride = 2;
		if (has_perfmon_v2()) {
			name = "AMD PerfMonV2";
			x86->nr_general = min_t(u32, PMC_X86_MAX_GENERAL,
						cpuid_ebx(PERFMON_V2_LEAF) &
						PERFMON_V2_COUNTERS);
			x86->global_ctrl = PERFMON_V2_GLOBAL_CTL;
			x86->status_clear = PERFMON_V2_STATUS_CLR;
		}
	} else if (!has_legacy_counters()) {
		return false;
	}
	x86->counter_write = x86->counter;
	x86->event_bits = SELECT_EVENT_BITS | EVENT_HIGH_BITS;
	x86->min_period = PMC_X86_MIN_PERIOD;
	x86->paired_flops = boot_cpu_data.x86 >= 0x17;

	pmu->kind = PMC_PMU_AMD;
	pmc_ibs_detect(x86);
	pmu->counters = BIT_ULL(x86->nr_general) - 1;
	pmu->width = 48;
	/* A merged pair adds up to 64 in a cycle. */
	pmu->max_events_per_ns = PMC_USUAL_EVENTS_PER_NS * (x86->paired_flops ? 8 : 1);
	if (boot_cpu_has(X86_FEATURE_SVM))
		pmu->flags |= PMC_PMU_F_GUEST_FILTER;
	pmu->instructions = 0x00c0;
	pmu->cycles = 0x0076;
	strscpy(pmu->name, name, sizeof(pmu->name));
	return x86->nr_general >= 2;
}
