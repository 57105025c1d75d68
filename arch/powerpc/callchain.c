// SPDX-License-Identifier: GPL-2.0-only
/*
 * The interrupted task's return addresses. NMI context: nothing here may fault.
 *
 * A frame starts with the address of its caller's, in which the function saves its
 * return address. A leaf function leaves that in the link register instead.
 */
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include "power.h"

#define FRAME_ALIGNMENT 16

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
static unsigned int unwind(struct pt_regs *regs, u64 *frames, unsigned int n)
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
unsigned int pmc_powerpc_unwind(struct pt_regs *regs, u64 *frames, unsigned int *nr_kernel)
{
	unsigned int n = user_mode(regs) ? 0 : unwind(regs, frames, 0);

	*nr_kernel = n;
	if (!current->mm || current->flags & PF_KTHREAD || is_32bit_task())
		return n;
	if (user_mode(regs))
		return unwind(regs, frames, n);

	regs = current->thread.regs;
	if (!regs || !user_mode(regs) || !regs->nip || n == PMC_MAX_FRAMES)
		return n;
	frames[n++] = regs->nip;
	return unwind(regs, frames, n);
}
