// SPDX-License-Identifier: GPL-2.0-only
/*
 * Taking the PMU from perf, and giving it back.
 *
 * perf reserves every general counter in a system-wide bitmap for as long as it
 * has any hardware event, and fails with EBUSY if it cannot. So holding the
 * bitmap keeps out perf's users, the NMI watchdog and guests' virtual PMUs.
 */
#include <linux/cpu.h>
#include <linux/perf_event.h>
#include <linux/smp.h>

#include <asm/nmi.h>

#include "module/holder.h"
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
 * The bitmap grants any register that it does not know, and so locks nothing on
 * perfmon v6. Asking perf for an event shows whether it is locked out, and also
 * waits for a release of perf's that is still under way.
 */
static int prove_reservation(struct pmc_error *err)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.size = sizeof(attr),
		.disabled = 1,
	};
	struct perf_event *event;

	migrate_disable();
	event = perf_event_create_kernel_counter(&attr, smp_processor_id(), NULL,
						 NULL, NULL);
	migrate_enable();

	if (!IS_ERR(event)) {
		perf_event_release_kernel(event);
		err->perf_has_pmu = true;
		return pmc_fail(err, -EOPNOTSUPP,
				"this kernel cannot keep perf off this PMU while pmcmod programs it; share it with perf instead");
	}
	/* ENOENT: perf has no driver for this PMU. */
	if (PTR_ERR(event) == -EBUSY || PTR_ERR(event) == -ENOENT)
		return 0;
	return pmc_fail(err, PTR_ERR(event),
			"cannot tell whether perf is kept off the PMU (error %ld); try again",
			PTR_ERR(event));
}

struct foreign {
	u32 msr;
	u64 value;
};

static void find_foreign(void *data)
{
	struct foreign *foreign = data;

	foreign->msr = pmc_x86_find_foreign(&foreign->value);
}

static int check_idle(const struct cpumask *cpus, struct pmc_error *err)
{
	struct foreign foreign = { };
	unsigned int cpu;

	for_each_cpu(cpu, cpus) {
		/* Fails for an offline CPU, which is checked when it starts. */
		smp_call_function_single(cpu, find_foreign, &foreign, true);
		if (foreign.msr)
			return pmc_fail(err, -EBUSY,
					"the PMU is held by firmware or another driver, which has a counter running on CPU %u (MSR %#x = %#llx); turn off the firmware's processor monitoring, or stop that tool",
					cpu, foreign.msr, foreign.value);
	}
	return 0;
}

int pmc_x86_claim(const struct cpumask *cpus, u32 *flags, struct pmc_error *err)
{
	int ret;

	if (!reserve()) {
		ret = pmc_watchdog_pause(err);
		if (ret < 0) {
			err->perf_has_pmu = true;
			return ret;
		}
		if (!reserve()) {
			pmc_watchdog_resume();
			return pmc_refuse_busy_pmu(err);
		}
		if (ret)
			*flags |= PMC_START_WATCHDOG_PAUSED;
	}

	ret = prove_reservation(err) ?: check_idle(cpus, err);
	if (ret)
		pmc_x86_release();
	return ret;
}

void pmc_x86_release(void)
{
	unreserve(pmc_x86.nr_general);
	pmc_watchdog_resume();
}
