// SPDX-License-Identifier: GPL-2.0-only
/*
 * What is particular to guests under VMX. KVM copies a guest's state only on
 * demand, so it is read from the VMCS, which stays current from an exit until
 * KVM allows preemption again.
 */
#include <linux/kvm_host.h>
#include <asm/asm.h>
#include <asm/hypervisor.h>
#include <asm/vmx.h>

#include "module/core/kprobe.h"
#include "module/core/vcpu.h"
#include "module/count/kvm-hooks.h"
#include "compat.h"
#include "msr.h"
#include "x86.h"

#define PORT_SHIFT	16
#define BASIC_EXIT_REASON 0xffff

static struct kprobe entry_kprobe;
static bool entry_hooked;

bool pmc_vmx_needs_entry_hook(void)
{
	return PMC_VMX_MAY_ENTER_UNTRACED && boot_cpu_has(X86_FEATURE_VMX);
}

/* KVM alone asks perf for the registers to switch, before each entry and with interrupts off. */
static int on_entry(struct kprobe *kprobe, struct pt_regs *regs)
{
	const struct kvm_vcpu *vcpu = pmc_loaded_vcpu(current);

	if (vcpu)
		pmc_cpu_guest_enter(vcpu);
	return 0;
}

int pmc_vmx_hook(bool on)
{
	int ret = 0;

	if (!pmc_vmx_needs_entry_hook() || on == entry_hooked)
		return 0;
	if (on) {
		entry_kprobe = PMC_KPROBE("perf_guest_get_msrs", on_entry);
		ret = register_kprobe(&entry_kprobe);
	} else {
		unregister_kprobe(&entry_kprobe);
	}
	entry_hooked = on && !ret;
	return ret;
}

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

/* KVM raises that NMI again once it has left guest mode. Before, the exit may be an older one. */
bool pmc_vmx_exited_for_nmi(const struct kvm_vcpu *vcpu)
{
	unsigned long info;

	if (READ_ONCE(vcpu->mode) != OUTSIDE_GUEST_MODE)
		return false;
	return !read_field(VM_EXIT_INTR_INFO, &info) ||
	       (info & (INTR_INFO_VALID_MASK | INTR_INFO_INTR_TYPE_MASK)) ==
	       (INTR_INFO_VALID_MASK | INTR_TYPE_NMI_INTR);
}

/* Without EPT, the CPU has KVM's shadow of it, and KVM sees each change. */
static u64 root_of(const struct kvm_vcpu *vcpu)
{
	unsigned long controls, cr3 = vcpu->arch.cr3;

	if (read_field(SECONDARY_VM_EXEC_CONTROL, &controls) && controls & SECONDARY_EXEC_ENABLE_EPT &&
	    !read_field(GUEST_CR3, &cr3))
		return 0;
	return cr3 & PMC_X86_FRAME_MASK;
}

/* The CPU keeps the guest's KERNEL_GS_BASE until KVM puts the vCPU. */
bool pmc_vmx_regs(const struct kvm_vcpu *vcpu, struct pmc_guest_regs *regs)
{
	unsigned long sp, gs_base;

	if (!read_field(GUEST_RSP, &sp) || !read_field(GUEST_GS_BASE, &gs_base))
		return false;
	*regs = (struct pmc_guest_regs) { root_of(vcpu), sp, gs_base, pmc_rdmsr(MSR_KERNEL_GS_BASE) };
	return true;
}

/* The privilege level is that of the stack segment. */
bool pmc_vmx_locate(const struct kvm_vcpu *vcpu, struct pmc_sample_data *sdata)
{
	unsigned long ip, rights;

	if (!read_field(GUEST_RIP, &ip) || !read_field(GUEST_SS_AR_BYTES, &rights))
		return false;
	sdata->ip = ip;
	sdata->mode = VMX_AR_DPL(rights) ? PMC_SAMPLE_GUEST_USER : PMC_SAMPLE_GUEST_KERNEL;
	sdata->flags = 0;
	sdata->address_space = root_of(vcpu);
	return true;
}

static void take_subject(struct pmc_exit *exit, enum pmc_exit_subject subject, unsigned long field)
{
	unsigned long value;

	if (!read_field(field, &value))
		return;
	exit->subject = subject;
	exit->value = subject == PMC_EXIT_ABOUT_PORT ? (u16)(value >> PORT_SHIFT) : value;
}

/* An MSR's number is the caller's to fill in. KVM makes the pages of devices misconfigured. */
void pmc_vmx_exit_reason(struct pmc_exit *exit)
{
	unsigned long full;

	if (!read_field(VM_EXIT_REASON, &full))
		return;
	exit->kind = PMC_EXIT_VMX;
	exit->reason = full & BASIC_EXIT_REASON;
	if (exit->reason == EXIT_REASON_MSR_READ || exit->reason == EXIT_REASON_MSR_WRITE)
		exit->subject = PMC_EXIT_ABOUT_MSR;
	else if (exit->reason == EXIT_REASON_IO_INSTRUCTION)
		take_subject(exit, PMC_EXIT_ABOUT_PORT, EXIT_QUALIFICATION);
	else if (exit->reason == EXIT_REASON_EPT_MISCONFIG)
		take_subject(exit, PMC_EXIT_ABOUT_MMIO, GUEST_PHYSICAL_ADDRESS);
	else if (exit->reason == EXIT_REASON_EPT_VIOLATION)
		take_subject(exit, PMC_EXIT_ABOUT_FAULT, GUEST_PHYSICAL_ADDRESS);
}
