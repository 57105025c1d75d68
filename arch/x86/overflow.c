// SPDX-License-Identifier: GPL-2.0-only
/*
 * General counters that sample: by an NMI as they overflow, or through pebs.c.
 *
 * A sampler is loaded with a negative number, so its sign says whether it has
 * overflowed, on every PMU. The status register is only cleared. The NMI leaves
 * each register that other counters share as it found it.
 */
#include <linux/delay.h>
#include <linux/percpu.h>
#include <linux/perf_event.h>
#include <asm/apic.h>
#include <asm/nmi.h>

#include "module/core/active-config.h"
#include "module/core/state.h"
#include "module/perf/read.h"
#include "module/sample/sampling.h"
#include "compat.h"
#include "msr.h"
#include "x86.h"

#define LAST_HANDLER		KBUILD_MODNAME "-last"

/* No counter advances as much between a look at it and a write. */
#define NEAR_OVERFLOW		BIT(16)
/* As long as perf's driver waits. */
#define LATE_NMI_US		50

struct saved_samplers {
	u64 select[PMC_MAX_SAMPLERS];
	u64 value[PMC_MAX_SAMPLERS];
	u64 extra[PMC_MAX_SAMPLERS];
	u64 global_ctrl;
	u32 lvtpc;

	/* For the NMI, while attached: bits in the global registers. */
	u64 interrupting, held;
	u64 held_from;	/* the global control, while it holds those */
};

static DEFINE_PER_CPU(struct saved_samplers, saved_registers);

static u64 bits_of_some(const struct pmc_counter *samplers, unsigned int n)
{
	u64 bits = 0;

	while (n--)
		bits |= BIT_ULL(samplers[n].index);
	return bits;
}

static u64 bits_of(const struct pmc_plan *plan)
{
	return bits_of_some(plan->samplers, pmc_nr_all_samplers(plan));
}

static void write_counter(const struct pmc_counter *sampler, u64 value)
{
	pmc_wrmsr(pmc_x86.counter_write + sampler->index * pmc_x86.stride, value);
}

static void clear_status(u64 bits)
{
	if (pmc_x86.status_clear && bits)
		pmc_wrmsr(pmc_x86.status_clear, bits);
}

/* Where writes have 32 bits, their sign is extended: hence PMC_MAX_PERIOD. */
static u32 load(const struct pmc_counter *sampler, u32 left)
{
	left = pmc_x86_limit_period(sampler->control, sampler->flags & PMC_EVENT_F_DISTRIBUTED,
				    left);
	write_counter(sampler, -(u64)left & pmc_hardware_mask(&pmc_x86.pmu));
	return left;
}

static bool load_for_perf(struct perf_event *event, u32 left)
{
	struct hw_perf_event *hw = &event->hw;
	bool distributed = event->attr.precise_ip == PRECISE_DISTRIBUTION;
	s64 value = -(s64)pmc_x86_limit_period(hw->config, distributed, left);

	local64_set(&hw->prev_count, value);
	local64_set(&hw->period_left, -value);
	pmc_wrmsr(hw->event_base, value & pmc_hardware_mask(&pmc_x86.pmu));
	return local64_read(&hw->prev_count) == value;
}

static bool perf_reads_status(void)
{
	return pmc_x86.pmu.kind == PMC_PMU_INTEL || pmc_perf_knows_perfmon_v2();
}

static s64 left_in(u32 read_index)
{
	return -sign_extend64(pmc_rdpmc(read_index), pmc_x86.pmu.width - 1);
}

/* The NMI may throttle the event until it is loaded, and then it has to stay off. */
static noinline bool load_after_nmi(struct perf_event *event, u32 left)
{
	struct hw_perf_event *hw = &event->hw;
	u64 select = pmc_rdmsr(hw->config_base);
	unsigned int us;
	bool loaded;

	pmc_wrmsr(hw->config_base, select & ~SELECT_ENABLE);
	for (us = 0; us < LATE_NMI_US && left_in(hw->event_base_rdpmc) <= 0; us++)
		udelay(1);
	loaded = load_for_perf(event, left);
	if (!(READ_ONCE(hw->state) & PERF_HES_STOPPED))
		pmc_wrmsr(hw->config_base, select);
	return loaded;
}

/*
 * Without a status register, perf knows an NMI for its own only by the counter's sign.
 * One that is still on its way must find that, or the kernel takes it for unknown.
 *
 * Counters also run on in perf's handler there. One that overflowed again before perf
 * stopped it for its throttle would be restarted past its overflow, and stay silent.
 */
bool pmc_x86_perf_load(struct perf_event *event, u32 left, bool in_handler)
{
	struct hw_perf_event *hw = &event->hw;

	if (perf_reads_status() || hw->state & PERF_HES_STOPPED)
		return load_for_perf(event, left);
	if (pmc_perf_is_throttled(event))
		pmc_wrmsr(hw->config_base, hw->config & ~SELECT_ENABLE);
	else if (!in_handler && left_in(hw->event_base_rdpmc) < (s64)NEAR_OVERFLOW)
		return load_after_nmi(event, left);
	return load_for_perf(event, left);
}

static s64 left(const struct pmc_counter *sampler)
{
	return left_in(sampler->read_index);
}

static void enable(const struct pmc_counter *sampler, bool on)
{
	pmc_wrmsr(pmc_x86_select(sampler->index),
		  on ? sampler->control : sampler->control & ~SELECT_ENABLE);
}

/* Through the driver's table: apic_write() does not link from Linux 6.6 on. */
static void route_to_nmi(void)
{
	apic->write(APIC_LVTPC, APIC_DM_NMI);
}

/* On PerfMonV2, its handler warns at a status bit that is not its own. */
static bool perf_minds_overflows(void)
{
	return pmc_x86.pmu.kind == PMC_PMU_AMD && perf_reads_status();
}

static void attach(const struct pmc_plan *plan)
{
	struct saved_samplers *saved = this_cpu_ptr(&saved_registers);
	unsigned int i;

	for (i = 0; i < pmc_nr_all_samplers(plan); i++) {
		const struct pmc_counter *sampler = &plan->samplers[i];

		saved->select[i] = pmc_rdmsr(pmc_x86_select(sampler->index));
		saved->value[i] = pmc_rdmsr(pmc_x86_counter(sampler->index));
		enable(sampler, false);
		if (!sampler->extra_register)
			continue;
		saved->extra[i] = pmc_rdmsr(sampler->extra_register);
		pmc_try_wrmsr(sampler->extra_register, sampler->extra_value);
	}
	if (pmc_x86.global_ctrl) {
		saved->global_ctrl = pmc_rdmsr(pmc_x86.global_ctrl);
		pmc_wrmsr(pmc_x86.global_ctrl, saved->global_ctrl | bits_of(plan));
	}
	saved->lvtpc = apic->read(APIC_LVTPC);
	route_to_nmi();
	saved->interrupting = bits_of_some(plan->samplers, plan->nr_samplers);
	WRITE_ONCE(saved->held, perf_minds_overflows() && plan->active->claim.yields ?
		   bits_of(plan) : bits_of_some(pmc_batched(plan), plan->nr_batched));
}

static bool is_ours(const struct pmc_counter *sampler)
{
	return (pmc_rdmsr(pmc_x86_select(sampler->index)) | SELECT_ENABLE) == sampler->control;
}

static bool intact(const struct pmc_plan *plan)
{
	unsigned int i;

	for (i = 0; i < pmc_nr_all_samplers(plan); i++)
		if (!is_ours(&plan->samplers[i]))
			return false;
	return !pmc_x86.global_ctrl || !(bits_of(plan) & ~pmc_rdmsr(pmc_x86.global_ctrl));
}

static void detach(const struct pmc_plan *plan)
{
	struct saved_samplers *saved = this_cpu_ptr(&saved_registers);
	unsigned int i;
	u64 ours = 0;

	WRITE_ONCE(saved->held, 0);
	/* Backwards, since two may share an extra register. */
	for (i = pmc_nr_all_samplers(plan); i--;) {
		const struct pmc_counter *sampler = &plan->samplers[i];

		if (!is_ours(sampler))
			continue;
		pmc_wrmsr(pmc_x86_select(sampler->index), saved->select[i]);
		write_counter(sampler, saved->value[i]);
		if (sampler->extra_register)
			pmc_try_wrmsr(sampler->extra_register, saved->extra[i]);
		ours |= BIT_ULL(sampler->index);
	}
	clear_status(ours);
	if (pmc_x86.global_ctrl)
		pmc_wrmsr(pmc_x86.global_ctrl, pmc_rdmsr(pmc_x86.global_ctrl) &
					       (saved->global_ctrl | ~ours));
	/* A vector of 0 would be an APIC error, even if it is masked. */
	if (ours == bits_of(plan))
		apic->write(APIC_LVTPC, saved->lvtpc & ~APIC_LVT_MASKED ?
			    saved->lvtpc : saved->lvtpc | APIC_DM_NMI);
}

/* Also clears an overflow that has been left for later, or it would interrupt again. */
static bool unmask(void)
{
	clear_status(this_cpu_read(saved_registers.interrupting));
	if (pmc_x86.pmu.kind != PMC_PMU_INTEL)
		return false;
	route_to_nmi();
	return true;
}

/*
 * perf's handler runs between these two, for the NMI watchdog or even for Intel PT.
 * If it found the PEBS threshold reached, it would drain a buffer that it does not
 * have. So no record may come from our look at that until its own; nor an overflow,
 * where it minds those.
 */
static int first_on_nmi(unsigned int type, struct pt_regs *regs)
{
	struct saved_samplers *saved = this_cpu_ptr(&saved_registers);

	if (READ_ONCE(saved->held)) {
		saved->held_from = pmc_rdmsr(pmc_x86.global_ctrl);
		pmc_wrmsr(pmc_x86.global_ctrl, saved->held_from & ~saved->held);
	}
	return pmc_sample_interrupt(regs);
}

static int last_on_nmi(unsigned int type, struct pt_regs *regs)
{
	struct saved_samplers *saved = this_cpu_ptr(&saved_registers);

	if (READ_ONCE(saved->held))
		pmc_wrmsr(pmc_x86.global_ctrl, saved->held_from);
	return NMI_DONE;
}

static bool holds_any(void)
{
	return pmc_engine.batches || perf_minds_overflows();
}

/* Waits for handlers that are running. */
static void free_pmi(void)
{
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
	if (holds_any())
		unregister_nmi_handler(NMI_LOCAL, LAST_HANDLER);
}

static int request_pmi(void)
{
	int ret = register_nmi_handler(NMI_LOCAL, first_on_nmi, NMI_FLAG_FIRST, KBUILD_MODNAME);

	if (!ret && holds_any())
		ret = register_nmi_handler(NMI_LOCAL, last_on_nmi, 0, LAST_HANDLER);
	if (ret)
		free_pmi();
	return ret;
}

const struct pmc_sampler_ops pmc_x86_sampler_ops = {
	.request_pmi = request_pmi,
	.free_pmi = free_pmi,
	.attach = attach,
	.intact = intact,
	.detach = detach,
	.load = load,
	.left = left,
	.enable = enable,
	.unmask = unmask,
};
