/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_CORE_KPROBE_H
#define PMC_CORE_KPROBE_H

#include <linux/kprobes.h>
#include <linux/preempt.h>

#include "compat.h"
#include "inline.h"

/* A kprobe that has been registered keeps its address, so each time needs a new one. */
#define PMC_KPROBE(name, handler) \
	((struct kprobe) { .symbol_name = (name), .pre_handler = (handler) })

static inline void pmc_kprobe_nop(struct kprobe *kprobe, struct pt_regs *regs, unsigned long flags)
{
}

/*
 * One that is on ftrace, or else stays a breakpoint: a post-handler keeps the kernel from
 * optimizing that into a jump. On ftrace it would keep live patches off the function.
 */
static inline struct kprobe pmc_unoptimized_kprobe(const char *function,
						   kprobe_pre_handler_t handler)
{
	return (struct kprobe) {
		.symbol_name = function,
		.pre_handler = handler,
		.post_handler = IS_ENABLED(CONFIG_KPROBES_ON_FTRACE) ? NULL : pmc_kprobe_nop,
	};
}

/*
 * For the handler of such a kprobe. Where NMIs are counted in one bit, a breakpoint
 * that counts as one cannot be told from a real one, and passes for that.
 */
static inline bool pmc_kprobe_hit_in_nmi(struct kprobe *kprobe)
{
	if (PMC_ARCH_BREAKPOINT_IS_NMI && NMI_BITS > 1 && !kprobe_ftrace(kprobe))
		return nmi_count() > NMI_OFFSET;
	return in_nmi();
}

#endif /* PMC_CORE_KPROBE_H */
