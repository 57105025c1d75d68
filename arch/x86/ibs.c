// SPDX-License-Identifier: GPL-2.0-only
/*
 * AMD's IBS, which perf drives for us. Once in a period of cycles or operations it follows
 * one operation through the pipeline, whatever its kind or mode, and even in a guest. What
 * an event has not asked for is left out here.
 */
#include <linux/kvm_host.h>
#include <linux/perf_event.h>

#include <asm/tsc.h>

#include "module/core/vcpu.h"
#include "compat.h"
#include "x86.h"

#define NEEDED_CAPS	(IBS_CAPS_OPSAM | IBS_CAPS_OPCNT)
#define LEAST_PERIOD	0x90

static const char *why_not(void)
{
	if ((get_ibs_caps() & NEEDED_CAPS) != NEEDED_CAPS)
		return "this CPU has no IBS, or its firmware or hypervisor hides it";
	if (!PMC_PERF_DECODES_IBS)
		return "this kernel's perf does not decode IBS's samples";
	return NULL;
}

void pmc_ibs_detect(struct pmc_x86 *x86)
{
	struct pmc_pmu *pmu = &x86->pmu;

	pmu->why_imprecise = why_not();
	if (pmu->why_imprecise)
		return;
	x86->has_ibs = true;
	pmu->precision = PMC_PRECISE_EXACT;
	pmu->why_precise_by_perf = "only perf drives IBS";
	pmu->precise_khz = cpu_khz;
	pmu->unit = BIT(PMC_X86_IBS);
	pmu->perf_unit_init = "perf_ibs_init";
}

/* perf passes a precise event of the core on to IBS, which refuses to exclude anything. */
void pmc_ibs_perf_attr(const struct pmc_counter *sampler, struct perf_event_attr *attr)
{
	attr->config = sampler->control & pmc_x86.event_bits;
	attr->sample_period = max_t(u64, attr->sample_period, LEAST_PERIOD);
	attr->exclude_guest = 0;
}

/*
 * A guest's operation looks like the host's. But its NMI comes as soon as SVM lets
 * any, which is before KVM notes that the vCPU has left the guest.
 */
static bool may_be_guests(void)
{
	const struct kvm_vcpu *vcpu = pmc_entered_vcpu();

	return current->flags & PF_VCPU && (!vcpu || READ_ONCE(vcpu->mode) != OUTSIDE_GUEST_MODE);
}

/* Microcode may access the kernel's data for an instruction in user mode. */
static bool has_mode(const struct pmc_counter *sampler, const struct pmc_sample_data *sdata)
{
	bool kernel = sdata->mode == PMC_SAMPLE_KERNEL ||
		      (sdata->has & PMC_SAMPLE_HAS_ADDRESS && (s64)sdata->address < 0);

	return sampler->control & (kernel ? SELECT_KERNEL : SELECT_USER);
}

bool pmc_ibs_is_wanted(const struct pmc_counter *sampler, const struct pt_regs *regs,
		       const struct pmc_sample_data *sdata)
{
	if (!(regs->flags & PERF_EFLAGS_EXACT) || may_be_guests() || !has_mode(sampler, sdata))
		return false;
	if (!(sampler->flags & PMC_EVENT_F_MEMORY))
		return true;
	/* Only a load that has missed L1 has a latency. */
	return sdata->has & PMC_SAMPLE_HAS_LATENCY && sdata->latency > sampler->extra_value;
}
