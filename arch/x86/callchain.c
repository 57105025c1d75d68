// SPDX-License-Identifier: GPL-2.0-only
/* The interrupted task's stack. NMI context: nothing here may fault. */
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include <asm/unwind.h>

#include "uapi/pmcmod_stream.h"
#include "x86.h"

#define RED_ZONE	128

/* The unwinder starts with the interrupted address, which the sample has already. */
static unsigned int unwind_kernel(struct pt_regs *regs, u64 *frames)
{
	struct unwind_state state;
	unsigned long address;
	unsigned int n = 0;

	/* perf makes up those of a tracepoint, and they have little but the stack pointer. */
	if (regs->flags & X86_EFLAGS_FIXED)
		unwind_start(&state, current, regs, NULL);
	else
		unwind_start(&state, current, NULL, (void *)regs->sp);
	for (; !unwind_done(&state) && n < PMC_MAX_FRAMES; unwind_next_frame(&state)) {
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

/* Workers of io_uring and vhost have their creator's registers, but no address. */
static struct pt_regs *regs_in_user_space(void)
{
	struct pt_regs *regs = task_pt_regs(current);

	if (!current->mm || current->flags & PF_KTHREAD)
		return NULL;
	return user_mode(regs) && regs->ip ? regs : NULL;
}

static unsigned int unwind(struct pt_regs *regs, bool with_user, u64 *frames,
			   unsigned int *nr_kernel)
{
	unsigned int n = 0;

	if (!user_mode(regs))
		n = unwind_kernel(regs, frames);
	*nr_kernel = n;
	if (!with_user)
		return n;
	if (user_mode(regs))
		return unwind_user(regs, frames, n);

	regs = regs_in_user_space();
	if (!regs || n == PMC_MAX_FRAMES)
		return n;
	frames[n++] = regs->ip;
	return unwind_user(regs, frames, n);
}

/* An NMI from user space leaves its registers there too. */
static struct pt_regs *user_regs(void)
{
	struct pt_regs *regs = regs_in_user_space();

	return regs && user_64bit_mode(regs) ? regs : NULL;
}

static void save_regs(const struct pt_regs *regs, struct pmc_user_stack *stack)
{
	const u64 gprs[] = {
		regs->ax, regs->dx, regs->cx, regs->bx, regs->si, regs->di, regs->bp, regs->sp,
		regs->r8, regs->r9, regs->r10, regs->r11,
		regs->r12, regs->r13, regs->r14, regs->r15,
	};

	stack->ip = regs->ip;
	memcpy(stack->gprs, gprs, sizeof(gprs));
}

/* As of its last switch, if it writes the register itself. */
static unsigned long control_block(const struct pt_regs *regs)
{
	return current->thread.fsbase;
}

static bool read_user(void *to, const void __user *from, unsigned long size)
{
	return !copy_from_user_nmi(to, from, size);
}

const struct pmc_stack_ops pmc_x86_stack_ops = {
	.unwind = unwind,
	.user_regs = user_regs,
	.save_regs = save_regs,
	.control_block = control_block,
	.read = read_user,
	.red_zone = RED_ZONE,
};
