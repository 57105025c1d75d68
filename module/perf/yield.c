// SPDX-License-Identifier: GPL-2.0-only
/*
 * Leaving idle counters the moment that perf comes for them.
 *
 * Nothing is reserved, so perf opens its events as ever, and the NMI watchdog goes on.
 * perf's driver stops the PMU before it changes anything there, on the CPU concerned and
 * with interrupts off. A kprobe at that point has the CPU give its registers back. Its
 * events then wait, until the engine's worker has opened them through perf.
 */
#include <linux/perf_event.h>

#include "module/core/kprobe.h"
#include "module/core/session.h"
#include "module/core/state.h"
#include "events.h"
#include "yield.h"

static struct kprobe kprobes[ARRAY_SIZE(((struct pmc_pmu *)NULL)->perf_writers)];
static unsigned int nr_kprobes;
static struct perf_event *placeholder;
static void (*leave_counters)(void);
static bool due;

void pmc_yield_request(void)
{
	if (READ_ONCE(due))
		return;
	WRITE_ONCE(due, true);
	pmc_worker_kick();
}

bool pmc_yield_is_due(void)
{
	return READ_ONCE(due);
}

/* A kprobe does not fire in an interrupt of another's handler. */
bool pmc_yield_was_missed(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(kprobes); i++)
		if (READ_ONCE(kprobes[i].nmissed))
			return true;
	return false;
}

/* perf may have come before this CPU counted. Returns false then. */
bool pmc_yield_check(const struct pmc_claim *claim)
{
	struct pmc_pmu_users users = { };

	pmc_engine.pmu->ops->find_users(&users);
	if (users.beyond_watchdog || users.perf & claim->counters)
		pmc_yield_request();
	return !pmc_yield_is_due();
}

/* In an NMI, perf only serves an event that it had before. */
static int perf_writes(struct kprobe *kprobe, struct pt_regs *regs)
{
	if (!pmc_kprobe_hit_in_nmi(kprobe))
		READ_ONCE(leave_counters)();
	return 0;
}

/* Unoptimized, or the handler could not tell whether it runs in a breakpoint. */
static int place_kprobes(void)
{
	const char *const *names = pmc_engine.pmu->perf_writers;
	int ret;

	for (; nr_kprobes < ARRAY_SIZE(kprobes) && names[nr_kprobes]; nr_kprobes++) {
		kprobes[nr_kprobes] = pmc_unoptimized_kprobe(names[nr_kprobes], perf_writes);
		ret = register_kprobe(&kprobes[nr_kprobes]);
		if (ret)
			return ret;
	}
	return 0;
}

/*
 * With its first event, and after its last, perf points every CPU's PEBS at other
 * memory, and passes no kprobe of ours. An event that never runs keeps it in between.
 */
static int open_placeholder(const struct pmc_active_config *active)
{
	struct perf_event *event;

	if (placeholder || !active->mux.plans[0].nr_batched)
		return 0;
	event = pmc_perf_open_idle();
	if (!IS_ERR(event))
		placeholder = event;
	/* ENOENT: perf has no driver for this PMU. */
	return PTR_ERR(event) == -ENOENT ? 0 : PTR_ERR_OR_ZERO(event);
}

/* For each configuration with such a claim. pmc_yield_unwatch() undoes all, even a failure. */
int pmc_yield_watch(const struct pmc_active_config *active, void (*leave)(void),
		    struct pmc_error *err)
{
	int ret;

	WRITE_ONCE(leave_counters, leave);
	ret = open_placeholder(active) ?: place_kprobes();
	if (!ret)
		return 0;
	err->perf_has_pmu = true;
	return pmc_fail(err, -EOPNOTSUPP,
			"this kernel gives no way to notice when perf needs the counters (error %d); use the shared mode",
			ret);
}

void pmc_yield_unwatch(void)
{
	struct kprobe *placed[ARRAY_SIZE(kprobes)];
	unsigned int i;

	for (i = 0; i < nr_kprobes; i++)
		placed[i] = &kprobes[i];
	unregister_kprobes(placed, nr_kprobes);
	nr_kprobes = 0;
	if (placeholder)
		perf_event_release_kernel(placeholder);
	placeholder = NULL;
	WRITE_ONCE(due, false);
}
