// SPDX-License-Identifier: GPL-2.0-only
/*
 * Seeing who has counters, and keeping perf off them.
 *
 * perf reserves every general counter in a system-wide bitmap for as long as it
 * has any hardware event, and fails with EBUSY if it cannot. So holding the
 * bitmap keeps out perf's users, the NMI watchdog and guests' virtual PMUs.
 */
#include <linux/perf_event.h>

#include <asm/nmi.h>

#include "module/perf/events.h"
#include "msr.h"
#include "x86.h"

static void unreserve(unsigned int n)
{
	while (n--) {
		release_evntsel_nmi(pmc_x86_select(n));
		release_perfctr_nmi(pmc_x86_counter(n));
	}
}

static bool reserve(void)
{
	unsigned int i;

	for (i = 0; i < pmc_x86.nr_general; i++) {
		if (!reserve_perfctr_nmi(pmc_x86_counter(i)))
			goto undo;
		if (!reserve_evntsel_nmi(pmc_x86_select(i))) {
			release_perfctr_nmi(pmc_x86_counter(i));
			goto undo;
		}
	}
	return true;

undo:
	unreserve(i);
	return false;
}

/*
 * Asking perf for an event shows whether it is locked out, and also waits for a release
 * of perf's that is still under way. On perfmon v6 the bitmap does not show that perf
 * has the PMU, so only this does.
 */
static int prove_reservation(struct pmc_error *err)
{
	struct perf_event *event = pmc_perf_open_idle();

	if (!IS_ERR(event)) {
		perf_event_release_kernel(event);
		return -EBUSY;
	}
	/* ENOENT: perf has no driver for this PMU. */
	if (PTR_ERR(event) == -EBUSY || PTR_ERR(event) == -ENOENT)
		return 0;
	return pmc_fail(err, -EAGAIN,
			"cannot tell whether perf is kept off the PMU (error %ld); try again",
			PTR_ERR(event));
}

static void let_perf_in(void)
{
	pmc_v6_end_reservation();
	unreserve(pmc_x86.nr_general);
}

/* -EBUSY, with nothing in @err, if perf has the PMU. */
static int keep_perf_out(struct pmc_error *err)
{
	int ret;

	if (!reserve())
		return -EBUSY;
	ret = pmc_v6_extend_reservation(err) ?: prove_reservation(err);
	if (ret)
		let_perf_in();
	return ret;
}

int pmc_x86_reserve(u32 *flags, struct pmc_error *err)
{
	int ret = keep_perf_out(err), paused;

	if (ret != -EBUSY)
		return ret;

	paused = pmc_watchdog_pause(err);
	if (paused < 0)
		return paused;
	ret = keep_perf_out(err);
	if (ret)
		pmc_watchdog_resume();
	else if (paused)
		*flags |= PMC_START_WATCHDOG_PAUSED;
	if (ret != -EBUSY)
		return ret;
	return pmc_fail(err, ret,
			"the PMU is held through perf, by a program or by a guest's virtual PMU; stop that first, or do without the direct mode");
}

void pmc_x86_unreserve(void)
{
	let_perf_in();
	pmc_watchdog_resume();
}

/* The watchdog has one counter, for cycles. */
static void note_perf(struct pmc_pmu_users *here, unsigned int index, bool cycles)
{
	here->beyond_watchdog |= here->perf || !cycles;
	here->perf |= BIT_ULL(index);
}

/* perf lets each of its counters interrupt, but for the @quiet and the odd one of a pair. */
static void find_general_user(struct pmc_pmu_users *here, unsigned int index, u64 quiet)
{
	u64 select = pmc_rdmsr(pmc_x86_select(index));

	if (!(select & SELECT_ENABLE))
		return;
	if (select & SELECT_INTERRUPT)
		note_perf(here, index, (select & (pmc_x86.event_bits | SELECT_GUEST_ONLY)) ==
				       pmc_x86.pmu.cycles);
	else if (quiet & BIT_ULL(index) || (select & AMD_EVENT_CODE) == AMD_MERGE)
		note_perf(here, index, false);
	else
		here->firmware |= BIT_ULL(index);
}

static void find_fixed_user(struct pmc_pmu_users *here, unsigned int index, u64 control, u64 quiet)
{
	control >>= FIXED_SHIFT(index);
	if (!(control & (FIXED_KERNEL | FIXED_USER)))
		return;
	if (control & FIXED_INTERRUPT)
		note_perf(here, index, index == PMC_X86_FIXED_CYCLES);
	else if (quiet & BIT_ULL(index))
		note_perf(here, index, false);
	else
		here->firmware |= BIT_ULL(index);
}

void pmc_x86_find_users(struct pmc_pmu_users *users)
{
	u64 quiet = pmc_v6_quiet_counters() |
		    (pmc_x86.has_pebs ? pmc_rdmsr(MSR_IA32_PEBS_ENABLE) : 0);
	u64 fixed = pmc_x86.fixed_ctrl ? pmc_rdmsr(pmc_x86.fixed_ctrl) : 0;
	struct pmc_pmu_users here = { };
	unsigned int i;

	for (i = 0; i < pmc_x86.nr_general; i++)
		find_general_user(&here, i, quiet);
	for (i = 0; i < PMC_X86_NR_FIXED; i++)
		find_fixed_user(&here, PMC_X86_FIXED + i, fixed, quiet);
	users->perf |= here.perf;
	users->firmware |= here.firmware;
	users->beyond_watchdog |= here.beyond_watchdog;
}
