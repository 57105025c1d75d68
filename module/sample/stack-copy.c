// SPDX-License-Identifier: GPL-2.0-only
/*
 * The registers and the stack of the current task in user space, for the reader to
 * unwind. NMI context: no page is faulted in, and the task's VMAs cannot be looked at.
 */
#include <linux/mm.h>
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/sizes.h>

#include "module/core/state.h"
#include "uapi/pmcmod_stream.h"
#include "stack-copy.h"

/* Few stacks are smaller, so this much below the end of one is taken for a part of it. */
#define SURELY_STACK	SZ_1M
/* Of any other; as much as perf takes. A device's registers may be mapped beyond its end. */
#define BLIND_COPY	SZ_8K

static bool is_end(unsigned long top, unsigned long sp)
{
	return top > sp && top - sp <= SURELY_STACK;
}

/**
 * pmc_stack_copy_prepare() - find the part of the stack that is in use
 * @copy: receives it
 * @limit: the most bytes to take
 *
 * A process's first stack ends at its arguments. The C libraries put a thread's control
 * block above its stack. Any other, such as a coroutine's, has no known end.
 *
 * Return: the most bytes that pmc_stack_copy() will write, or 0 if there is no such stack.
 */
u32 pmc_stack_copy_prepare(struct pmc_stack_copy *copy, u32 limit)
{
	const struct pmc_stack_ops *ops = pmc_engine.pmu->stack_ops;
	struct pt_regs *regs = ops->user_regs();
	unsigned long sp, top;

	if (!regs)
		return 0;
	sp = user_stack_pointer(regs);
	if (sp < ops->red_zone || sp >= TASK_SIZE_MAX)
		return 0;

	copy->regs = regs;
	copy->start = round_down(sp - ops->red_zone, sizeof(u64));
	top = ops->control_block(regs);
	if (!is_end(top, sp))
		top = READ_ONCE(current->mm->start_stack);
	if (is_end(top, sp)) {
		copy->end = min(round_down(top, sizeof(u64)), copy->start + limit);
		copy->surely_stack = copy->end;
	} else {
		copy->end = copy->start + min_t(u32, limit, BLIND_COPY);
		copy->surely_stack = round_down(sp, PAGE_SIZE);
	}
	return sizeof(struct pmc_user_stack) + copy->end - copy->start;
}

/* Returns the bytes that it has written. A large buffer on a stack may have untouched pages. */
u32 pmc_stack_copy(const struct pmc_stack_copy *copy, void *to)
{
	const struct pmc_stack_ops *ops = pmc_engine.pmu->stack_ops;
	struct pmc_user_stack *stack = to;
	unsigned long at, size;

	*stack = (struct pmc_user_stack) { .start = copy->start };
	ops->save_regs(copy->regs, stack);
	to = stack + 1;
	for (at = copy->start; at < copy->end; at += size, to += size) {
		size = min(PAGE_SIZE - offset_in_page(at), copy->end - at);
		if (ops->read(to, (const void __user *)at, size))
			continue;
		if (at >= copy->surely_stack)
			break;
		memset(to, 0, size);
	}
	return to - (void *)stack;
}
