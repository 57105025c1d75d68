// SPDX-License-Identifier: GPL-2.0-only
/*
 * What is particular to guests under VMX. KVM copies a guest's state only on
 * demand, so it is read from the VMCS, which stays current from an exit until
 * KVM allows preemption again.
 */
#include <asm/asm.h>
#include <asm/hypervisor.h>
#include <asm/vmx.h>

#include "x86.h"

#define BASIC_EXIT_REASON 0xffff

/* Under Hyper-V, KVM may keep the VMCS in memory and leave the CPU's stale. */
static bool read_field(unsigned long field, unsigned long *value)
{
	bool failed = true;

	if (hypervisor_is_type(X86_HYPER_MS_HYPERV))
		return false;
	asm volatile("1:	vmread %[field], %[value]\n"
		     "	setna %[failed]\n"
		     "2:\n"
		     _ASM_EXTABLE(1b, 2b)
		     : [value] "=r" (*value), [failed] "+q" (failed)
		     : [field] "r" (field)
		     : "cc");
	return !failed;
}

/* The privilege level is that of the stack segment. */
bool pmc_vmx_locate(struct pmc_sample_data *sdata)
{
	unsigned long ip, rights;

	if (!read_field(GUEST_RIP, &ip) || !read_field(GUEST_SS_AR_BYTES, &rights))
		return false;
	sdata->ip = ip;
	sdata->mode = VMX_AR_DPL(rights) ? PMC_SAMPLE_GUEST_USER : PMC_SAMPLE_GUEST_KERNEL;
	sdata->flags = 0;
	return true;
}

enum pmc_exit_kind pmc_vmx_exit_reason(u32 *reason)
{
	unsigned long full;

	if (!read_field(VM_EXIT_REASON, &full))
		return PMC_EXIT_UNKNOWN;
	*reason = full & BASIC_EXIT_REASON;
	return PMC_EXIT_VMX;
}
