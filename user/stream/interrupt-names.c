// SPDX-License-Identifier: GPL-2.0-only
#include "interrupt-names.h"
#include "lib/pmcmod.h"
#include "util/util.h"

char *interrupt_name(unsigned int kind, uint32_t number, const char *handler)
{
	static const char *const softirqs[] = {
		"HI",	    "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
		"IRQ_POLL", "TASKLET", "SCHED",	 "HRTIMER", "RCU",
	};
	const int longest = sizeof(((struct pmc_record_interrupt *)0)->name);

	if (kind == PMC_INTERRUPT_TIMER)
		return xstrdup("timer interrupt");
	if (kind == PMC_INTERRUPT_CALL)
		return xstrdup("function call interrupt");
	if (kind != PMC_INTERRUPT_SOFT)
		return xasprintf("irq %u%s%.*s", number, *handler ? " " : "", longest, handler);
	if (number < ARRAY_SIZE(softirqs))
		return xasprintf("softirq %s", softirqs[number]);
	return xasprintf("softirq %u", number);
}
