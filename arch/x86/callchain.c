// SPDX-License-Identifier: GPL-2.0-only
/* The interrupted task's return addresses. NMI context: nothing here may fault. */
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include <asm/unwind.h>

#include "x86.h"

/* The unwinder starts with the interrupted address, which the sample has already. */
static unsigned int unwind_kernel(struct pt_regs *regs, u64 *frames)
{
	struct unwind_state state;
	unsigned long address;
	unsigned int n = 0;

	for (unwind_start(&state, current, regs, NULL);
	     !unwind_done(&state) && n < PMC_MAX_FRAMES; unwind_next_frame(&state)) {
		address = unwind_get_return_address(&state);
		if (!address)
			break;
		if (n || address != regs->ip)
			frames[n++] = address;
	}
	return n;
}

/* A frame is the caller's frame pointer and then the return address. */
static bool read_frame(unsigned long at, bool wide, u64 *frame)
{
	u32 narrow[2];

	if (wide)
		return !copy_from_user_nmi(frame, (void __user *)at, 2 * sizeof(*frame));
	if (copy_from_user_nmi(narrow, (void __user *)at, sizeof(narrow)))
		return false;
	frame[0] = narrow[0];
	frame[1] = narrow[1];
	return true;
}

/* Frames lie ever higher on the stack; anything else is no frame pointer. */
static unsigned int unwind_user(struct pt_regs *regs, u64 *frames, unsigned int n)
{
	bool wide = any_64bit_mode(regs);
	unsigned long at = wide ? regs->bp : (u32)regs->bp, least = regs->sp;
	u64 frame[2];

	pagefault_disable();
	while (n < PMC_MAX_FRAMES && at >= least && read_frame(at, wide, frame) && frame[1]) {
		frames[n++] = frame[1];
		least = at + 1;
		at = frame[0];
	}
	pagefault_enable();
	return n;
}

unsigned int pmc_x86_unwind(struct pt_regs *regs, u64 *frames, unsigned int *nr_kernel)
{
	unsigned int n = 0;

	if (!user_mode(regs))
		n = unwind_kernel(regs, frames);
	*nr_kernel = n;
	if (user_mode(regs))
		return unwind_user(regs, frames, n);

	/* Workers of io_uring and vhost have their creator's registers, but no address. */
	regs = task_pt_regs(current);
	if (!current->mm || current->flags & PF_KTHREAD || !user_mode(regs) || !regs->ip ||
	    n == PMC_MAX_FRAMES)
		return n;
	frames[n++] = regs->ip;
	return unwind_user(regs, frames, n);
}
