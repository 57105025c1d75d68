// SPDX-License-Identifier: GPL-2.0-only
/* The page tables and the stacks of a 64-bit Linux guest. Every loop has a fixed bound. */
#include <linux/kvm_host.h>
#include <linux/sizes.h>

#include "module/inspect/inspect.h"
#include "compat.h"
#include "x86.h"

#ifdef PMC_INSPECTS

#define TABLE_BITS	9
#define TABLE_SIZE	(1U << TABLE_BITS)
/* Under page-table isolation, the root for user mode follows the kernel's. */
#define USER_ROOT	SZ_4K

bool pmc_arch_guest_is_encrypted(const struct kvm_vcpu *vcpu)
{
	return pmc_state_is_protected(vcpu) || pmc_is_private_vm(vcpu->kvm) ||
	       (boot_cpu_has(X86_FEATURE_SVM) && pmc_svm_may_be_encrypted(vcpu));
}

/* With EPT, KVM looks at it only when it has to emulate. */
u64 pmc_arch_last_address_space(const struct kvm_vcpu *vcpu)
{
	return READ_ONCE(vcpu->arch.cr3) & PMC_X86_FRAME_MASK;
}

static u64 entry_at(struct pmc_guest_view *view, u64 table, unsigned int index)
{
	const u64 *entries = pmc_guest_page(view, table);
	u64 entry = entries ? READ_ONCE(entries[index]) : 0;

	return entry & _PAGE_PRESENT ? entry : 0;
}

bool pmc_arch_guest_translate(struct pmc_guest_view *view, u64 address)
{
	unsigned int shift = PAGE_SHIFT + view->guest->layout.levels * TABLE_BITS;
	u64 entry = view->root;

	do {
		shift -= TABLE_BITS;
		entry = entry_at(view, entry & PMC_X86_FRAME_MASK, (address >> shift) % TABLE_SIZE);
		if (!entry)
			return false;
	} while (shift > PAGE_SHIFT && !(entry & _PAGE_PSE));

	view->page_size = BIT_ULL(shift);
	view->page = address & -view->page_size;
	view->physical = entry & PMC_X86_FRAME_MASK & -view->page_size;
	return true;
}

/* All the roots of one kernel share the table that leads to its image. */
static bool take_root(struct pmc_guest_view *view, u64 root)
{
	view->root = root;
	return (entry_at(view, root, TABLE_SIZE - 1) & PMC_X86_FRAME_MASK) ==
	       view->guest->layout.image_table;
}

/* A process can set its own GS base, which the kernel has until its entry code swaps the two. */
bool pmc_arch_guest_view(struct pmc_guest_view *view, const struct kvm_vcpu *vcpu)
{
	struct pmc_guest_regs regs;

	if (!view->guest->layout.levels || vcpu->arch.hflags & HF_GUEST_MASK ||
	    !(vcpu->arch.efer & EFER_LMA) ||
	    !(boot_cpu_has(X86_FEATURE_SVM) ? pmc_svm_regs(vcpu, &regs) : pmc_vmx_regs(vcpu, &regs)))
		return false;
	view->cpu_base = view->in_kernel && (s64)regs.gs_base < 0 ? regs.gs_base :
								    regs.kernel_gs_base;
	view->sp = regs.sp;
	view->fp = vcpu->arch.regs[VCPU_REGS_RBP];
	return take_root(view, regs.root) ||
	       (regs.root & USER_ROOT && take_root(view, regs.root - USER_ROOT));
}

/* Frames lie ever higher on the stack, and never in the kernel. */
static unsigned int unwind_user(struct pmc_guest_view *view, u64 sp, u64 fp, u64 *frames,
				unsigned int n)
{
	u64 frame[2];

	while (n < PMC_MAX_FRAMES && fp >= sp && (s64)fp > 0 &&
	       pmc_guest_read(view, frame, fp, sizeof(frame)) && frame[1]) {
		frames[n++] = frame[1];
		sp = fp + 1;
		fp = frame[0];
	}
	return n;
}

static bool add_part(struct pmc_guest_stack_part *part, u64 sp, u64 top)
{
	if (sp >= top || top - sp > PMC_MAX_GUEST_STACK || (sp | top) % sizeof(u64))
		return false;
	*part = (struct pmc_guest_stack_part) { sp, top - sp };
	return true;
}

/* The stack for interrupts ends at a guard page, and its last word leads back to the task's. */
static void find_stacks(struct pmc_guest_view *view, u64 task_top)
{
	struct pmc_guest_stack_part *parts = view->stack.parts;
	u64 top = round_up(view->sp + 1, PAGE_SIZE), link;

	view->stack.fp = view->fp;
	if (add_part(&parts[0], view->sp, task_top))
		return;
	while (top - view->sp <= PMC_MAX_GUEST_STACK - PAGE_SIZE &&
	       pmc_arch_guest_translate(view, top))
		top += PAGE_SIZE;
	if (add_part(&parts[0], view->sp, top) &&
	    pmc_guest_read(view, &link, top - sizeof(link), sizeof(link)))
		add_part(&parts[1], link, task_top);
}

/* A task's kernel stack starts with the registers that it had in user mode. */
unsigned int pmc_arch_guest_unwind(struct pmc_guest_view *view, u64 *frames)
{
	u64 offset = view->guest->layout.stack_top, top = 0;
	struct pt_regs regs;

	if (!view->in_kernel)
		return unwind_user(view, view->sp, view->fp, frames, 0);

	if (offset && !pmc_guest_read_data(view, &top, view->cpu_base + offset, sizeof(top)))
		top = 0;
	view->page_size = 0;	/* the linear mapping may end before the last slot does */
	find_stacks(view, top);
	/* The entry code has yet to save them, or has begun to restore them. */
	if (!top || top - view->sp < sizeof(regs) ||
	    !pmc_guest_read(view, &regs, top - sizeof(regs), sizeof(regs)) ||
	    !user_mode(&regs) || !regs.ip)
		return 0;
	frames[0] = regs.ip;
	return unwind_user(view, regs.sp, regs.bp, frames, 1);
}

#endif /* PMC_INSPECTS */
