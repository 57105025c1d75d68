// SPDX-License-Identifier: GPL-2.0-only
/*
 * The interrupted task's stack. NMI context: nothing here may fault.
 *
 * A frame starts with the address of its caller's, in which the function saves its
 * return address. A leaf function leaves that in the link register instead.
 */
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include "uapi/pmcmod_stream.h"
#include "power.h"

#define FRAME_ALIGNMENT	16
#define RED_ZONE	288
/* By the ABI, the thread pointer is so far beyond the control block. */
#define THREAD_POINTER	13
#define TLS_BIAS	0x7000

struct stack_frame {
	u64 caller;
	u64 conditions;
	u64 return_address;
};

static bool read_frame(u64 at, bool user, struct stack_frame *frame)
{
	if (!at || !IS_ALIGNED(at, FRAME_ALIGNMENT) || is_kernel_addr(at) == user)
		return false;
	return user ? !copy_from_user_nofault(frame, (void __user *)at, sizeof(*frame)) :
		      !copy_from_kernel_nofault(frame, (void *)at, sizeof(*frame));
}

/*
 * Nothing tells a leaf from a function that has called another, and whose link
 * register therefore points into itself. So the first address may be such a one.
 */
static unsigned int follow_chain(struct pt_regs *regs, u64 *frames, unsigned int n)
{
	bool user = user_mode(regs);
	struct stack_frame frame;
	u64 link = 0;

	if (n < PMC_MAX_FRAMES && regs->link && is_kernel_addr(regs->link) != user) {
		link = regs->link;
		frames[n++] = link;
	}
	if (!read_frame(regs->gpr[1], user, &frame))
		return n;
	while (n < PMC_MAX_FRAMES && read_frame(frame.caller, user, &frame) &&
	       frame.return_address && is_kernel_addr(frame.return_address) != user) {
		if (frame.return_address != link)
			frames[n++] = frame.return_address;
		link = 0;
	}
	return n;
}

/* The frames of 32-bit tasks are laid out otherwise. */
static struct pt_regs *user_regs(void)
{
	struct pt_regs *regs = current->thread.regs;

	if (!current->mm || current->flags & PF_KTHREAD || is_32bit_task())
		return NULL;
	return regs && user_mode(regs) && regs->nip ? regs : NULL;
}

static unsigned int unwind(struct pt_regs *regs, bool with_user, u64 *frames,
			   unsigned int *nr_kernel)
{
	unsigned int n = user_mode(regs) ? 0 : follow_chain(regs, frames, 0);
	struct pt_regs *user = with_user ? user_regs() : NULL;

	*nr_kernel = n;
	if (!user || n == PMC_MAX_FRAMES)
		return n;
	if (!user_mode(regs))
		frames[n++] = user->nip;
	return follow_chain(user, frames, n);
}

/*
 * A hash fault on a page whose entry is being made retries, whatever pagefault_disable()
 * says. The kernel keeps the PMU's interrupt out of that code, but no tracepoint.
 */
static bool may_deadlock(void)
{
	return !radix_enabled() &&
	       (irq_soft_mask_return() & IRQS_PMI_DISABLED || !(mfmsr() & MSR_EE));
}

static void save_regs(const struct pt_regs *regs, struct pmc_user_stack *stack)
{
	stack->ip = regs->nip;
	stack->link = regs->link;
	memcpy(stack->gprs, regs->gpr, sizeof(stack->gprs));
}

static unsigned long control_block(const struct pt_regs *regs)
{
	return regs->gpr[THREAD_POINTER] - TLS_BIAS;
}

/* Before Linux 6.4, copy_from_user_nofault() takes a lock to check a buffer that is vmapped. */
static bool read_user(void *to, const void __user *from, unsigned long size)
{
	if (!access_ok(from, size))
		return false;
	pagefault_disable();
	size = raw_copy_from_user(to, from, size);
	pagefault_enable();
	return !size;
}

const struct pmc_stack_ops pmc_powerpc_stack_ops = {
	.unwind = unwind,
	.may_deadlock = may_deadlock,
	.user_regs = user_regs,
	.save_regs = save_regs,
	.control_block = control_block,
	.read = read_user,
	.red_zone = RED_ZONE,
};
