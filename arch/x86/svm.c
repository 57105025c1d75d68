// SPDX-License-Identifier: GPL-2.0-only
/*
 * What is particular to guests under SVM.
 *
 * Linux 6.1 reports an exit only after it has turned interrupts back
 * on. The host interrupt that caused the exit runs before that, and would be
 * the guest's. So each common interrupt ends the guest's run too.
 *
 * VMX needs nothing of the kind: it reports the exit with interrupts still off.
 */
#include <linux/kvm_host.h>
#include <linux/uaccess.h>
#include <asm/cpufeature.h>
#include <asm/svm.h>

#include "module/core/tracepoint.h"
#include "module/count/kvm-hooks.h"
#include "compat.h"
#include "x86.h"

/* A word of the control area, whose name differs between kernels. */
#define NESTED_CONTROL	0x90
#define NESTED_PAGING	BIT(0)
#define NESTED_SEV	BIT(1)

/* How kvm-amd's private struct vcpu_svm goes on after its struct kvm_vcpu. */
struct after_vcpu {
	const struct vmcb *vmcb;	/* the one in use */
	union {
		struct {
			const struct vmcb *first;	/* the guest's own, not a nested guest's */
			unsigned long first_address;
		};
		unsigned long address;	/* before 5.13 */
	};
};

static void on_interrupt(void *data)
{
	pmc_cpu_guest_exit(NULL);
}

static struct pmc_probe probes[] = {
	{ "local_timer_entry", on_interrupt },
	{ "reschedule_entry", on_interrupt },
	{ "call_function_entry", on_interrupt },
	{ "call_function_single_entry", on_interrupt },
	{ "irq_work_entry", on_interrupt },
	{ "irq_handler_entry", on_interrupt },
	{ }
};

/* Later kernels have no need of these, but no header shows which. */
int pmc_svm_hook(bool on)
{
	if (!boot_cpu_has(X86_FEATURE_SVM))
		return 0;
	if (on)
		return pmc_probes_attach(probes, NULL);
	pmc_probes_detach(probes, NULL);
	return 0;
}

static bool is_page_at(const struct vmcb *vmcb, unsigned long address)
{
	return PAGE_ALIGNED(vmcb) && __sme_clr(address) == (unsigned long)vmcb - PAGE_OFFSET;
}

/* No other layout would have a page's address followed by its physical one. */
static const struct vmcb *vmcb_of(const struct kvm_vcpu *vcpu)
{
	struct after_vcpu svm;

	if (copy_from_kernel_nofault(&svm, vcpu + 1, sizeof(svm)) ||
	    !(is_page_at(svm.first, svm.first_address) || is_page_at(svm.vmcb, svm.address)) ||
	    !PAGE_ALIGNED(svm.vmcb) || !virt_addr_valid(svm.vmcb))
		return NULL;
	return svm.vmcb;
}

/* That NMI comes as soon as KVM sets GIF, and so before it leaves guest mode. */
bool pmc_svm_exited_for_nmi(const struct kvm_vcpu *vcpu)
{
	const struct vmcb *vmcb = vmcb_of(vcpu);

	return READ_ONCE(vcpu->mode) != OUTSIDE_GUEST_MODE &&
	       (!vmcb || vmcb->control.exit_code == SVM_EXIT_NMI);
}

static u8 nested_control(const struct vmcb *vmcb)
{
	return READ_ONCE(((const u8 *)vmcb)[NESTED_CONTROL]);
}

/* For another thread's vCPU, which may free a nested guest's VMCB at any time. */
bool pmc_svm_may_be_encrypted(const struct kvm_vcpu *vcpu)
{
	struct after_vcpu svm;

	return copy_from_kernel_nofault(&svm, vcpu + 1, sizeof(svm)) ||
	       !is_page_at(svm.first, svm.first_address) || nested_control(svm.first) & NESTED_SEV;
}

/* Without nested paging, the CPU has KVM's shadow of it. SEV marks it with a further bit. */
static u64 root_of(const struct kvm_vcpu *vcpu, const struct vmcb *vmcb)
{
	if (!vmcb || nested_control(vmcb) & NESTED_SEV)
		return 0;
	return (nested_control(vmcb) & NESTED_PAGING ? vmcb->save.cr3 : vcpu->arch.cr3) &
	       PMC_X86_FRAME_MASK;
}

/* KVM has run VMSAVE by the time that it sets GIF. */
bool pmc_svm_regs(const struct kvm_vcpu *vcpu, struct pmc_guest_regs *regs)
{
	const struct vmcb *vmcb = vmcb_of(vcpu);

	regs->root = root_of(vcpu, vmcb);
	if (!regs->root)
		return false;
	regs->sp = vmcb->save.rsp;
	regs->gs_base = vmcb->save.gs.base;
	regs->kernel_gs_base = vmcb->save.kernel_gs_base;
	return true;
}

/* KVM has copied the address by the time that it lets interrupts in. */
bool pmc_svm_locate(const struct kvm_vcpu *vcpu, struct pmc_sample_data *sdata)
{
	const struct vmcb *vmcb = vmcb_of(vcpu);
	bool user;

	sdata->ip = pmc_vcpu_rip(vcpu);
	user = vmcb ? vmcb->save.cpl : (s64)sdata->ip >= 0;
	sdata->mode = user ? PMC_SAMPLE_GUEST_USER : PMC_SAMPLE_GUEST_KERNEL;
	sdata->flags = vmcb ? 0 : PMC_SAMPLE_MODE_GUESSED;
	sdata->address_space = root_of(vcpu, vmcb);
	return true;
}

/* An MSR's number is the caller's to fill in. KVM gives the pages of devices reserved bits. */
void pmc_svm_exit_reason(const struct kvm_vcpu *vcpu, struct pmc_exit *exit)
{
	const struct vmcb *vmcb = vmcb_of(vcpu);

	if (!vmcb)
		return;
	exit->kind = PMC_EXIT_SVM;
	exit->reason = vmcb->control.exit_code;
	if (exit->reason == SVM_EXIT_MSR) {
		exit->subject = PMC_EXIT_ABOUT_MSR;
	} else if (exit->reason == SVM_EXIT_IOIO) {
		exit->subject = PMC_EXIT_ABOUT_PORT;
		exit->value = (u32)vmcb->control.exit_info_1 >> 16;
	} else if (exit->reason == SVM_EXIT_NPF) {
		exit->subject = vmcb->control.exit_info_1 & PFERR_RSVD_MASK ?
				PMC_EXIT_ABOUT_MMIO : PMC_EXIT_ABOUT_FAULT;
		exit->value = vmcb->control.exit_info_2;
	}
}
