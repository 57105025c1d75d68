// SPDX-License-Identifier: GPL-2.0-only
/*
 * Programs, reads and restores one CPU's counters, with interrupts off.
 *
 * Counters run freely and raise no interrupt. Registers go back to the values
 * found rather than to zero, because perf skips writes that it believes to be
 * redundant. A counter's own enable bit starts and stops it: on AMD, KVM sets
 * all global bits whenever it switches SVM on or off.
 */
#include <linux/percpu.h>

#include "module/core/state.h"
#include "msr.h"
#include "x86.h"

struct saved_counters {
	bool programmed;
	u64 select[PMC_MAX_COUNTERS];
	u64 value[PMC_MAX_COUNTERS];
	u64 extra[PMC_MAX_COUNTERS];
	u64 fixed_ctrl;
	u64 global_ctrl;
};

/* What a plan needs in the registers that counters share. */
struct shared_regs {
	u64 global;
	u64 fixed_ctrl;
	u64 fixed_mask;
};

static DEFINE_PER_CPU(struct saved_counters, saved_registers);

static bool is_general(const struct pmc_counter *counter)
{
	return counter->index < PMC_X86_FIXED;
}

static unsigned int nr_programmed(const struct pmc_plan *plan)
{
	return plan->nr_counters + plan->nr_helpers;
}

static struct shared_regs shared_bits(const struct pmc_plan *plan)
{
	struct shared_regs shared = { };
	unsigned int i;

	for (i = 0; i < nr_programmed(plan); i++) {
		const struct pmc_counter *counter = &plan->counters[i];

		if (pmc_x86.global_ctrl)
			shared.global |= BIT_ULL(counter->index);
		if (!is_general(counter)) {
			shared.fixed_ctrl |= counter->control;
			shared.fixed_mask |= 0xfULL << FIXED_SHIFT(counter->index);
		}
	}
	return shared;
}

/* As in the global control, and with the samplers. */
static u64 all_counters(const struct pmc_plan *plan)
{
	u64 bits = shared_bits(plan).global;
	unsigned int i;

	for (i = 0; i < pmc_nr_all_samplers(plan); i++)
		bits |= BIT_ULL(plan->samplers[i].index);
	return bits & pmc_x86.pmu.counters;
}

static struct pmc_reg_value *describe(const struct pmc_counter *counter, struct pmc_reg_value *at)
{
	if (counter->index < PMC_X86_MAX_GENERAL)
		*at++ = (struct pmc_reg_value) { pmc_x86_select(counter->index), counter->control };
	if (counter->extra_register)
		*at++ = (struct pmc_reg_value) { counter->extra_register, counter->extra_value };
	return at;
}

unsigned int pmc_x86_describe(const struct pmc_plan *plan, struct pmc_reg_value *settings)
{
	struct shared_regs shared = shared_bits(plan);
	struct pmc_reg_value *at = settings;
	unsigned int i;

	static_assert(2 * PMC_X86_MAX_GENERAL + 4 <= PMC_MAX_REG_VALUES);

	for (i = 0; i < pmc_nr_all_samplers(plan); i++)
		at = describe(&plan->samplers[i], at);
	for (i = 0; i < nr_programmed(plan); i++)
		at = describe(&plan->counters[i], at);
	if (shared.fixed_mask)
		*at++ = (struct pmc_reg_value) { pmc_x86.fixed_ctrl, shared.fixed_ctrl };
	if (pmc_x86.global_ctrl)
		*at++ = (struct pmc_reg_value) { pmc_x86.global_ctrl, all_counters(plan) };
	return at - settings + pmc_pebs_describe(plan, at);
}

static void update(u32 msr, u64 mask, u64 bits)
{
	if (mask)
		pmc_wrmsr(msr, (pmc_rdmsr(msr) & ~mask) | (bits & mask));
}

static bool holds(u32 msr, u64 mask, u64 bits)
{
	return !mask || (pmc_rdmsr(msr) & mask) == bits;
}

static bool still_ours(const struct pmc_counter *counter)
{
	if (is_general(counter))
		return pmc_rdmsr(pmc_x86_select(counter->index)) == counter->control;
	return holds(pmc_x86.fixed_ctrl, 0xfULL << FIXED_SHIFT(counter->index),
		     counter->control);
}

static bool is_enabled(const struct pmc_counter *counter)
{
	if (is_general(counter))
		return pmc_rdmsr(pmc_x86_select(counter->index)) & SELECT_ENABLE;
	return pmc_rdmsr(pmc_x86.fixed_ctrl) >> FIXED_SHIFT(counter->index) &
	       (FIXED_KERNEL | FIXED_USER);
}

static bool all_idle(const struct pmc_counter *counters, unsigned int n)
{
	while (n--)
		if (is_enabled(&counters[n]))
			return false;
	return true;
}

static void write_value(unsigned int index, u64 value)
{
	if (index >= PMC_X86_FIXED)
		pmc_wrmsr(MSR_CORE_PERF_FIXED_CTR0 + index - PMC_X86_FIXED, value);
	else
		pmc_wrmsr(pmc_x86.counter_write + index * pmc_x86.stride, value);
}

/* So far above 0 that a counter which someone clears seems to gain more than it could. */
static u64 first_value(void)
{
	return BIT_ULL(pmc_x86.pmu.width - 8);
}

/* A wrap would set a status bit, at which perf's handler for AMD's PerfMonV2 warns. */
void pmc_x86_rewind(const struct pmc_plan *plan, u64 *last)
{
	unsigned int i;

	for (i = 0; pmc_x86.pmu.kind == PMC_PMU_AMD && i < plan->nr_counters; i++) {
		if (last[i] <= plan->counter_mask / 2)
			continue;
		write_value(plan->counters[i].index, first_value() +
			    ((pmc_rdpmc(plan->read_indices[i]) - last[i]) & plan->counter_mask));
		last[i] = first_value();
	}
}

/* Through the MSRs, where a PMU that only pretends to exist does not fault. */
static void read_msrs(const struct pmc_plan *plan, u64 *values)
{
	unsigned int i;

	for (i = 0; i < nr_programmed(plan); i++) {
		unsigned int index = plan->counters[i].index;

		values[i] = pmc_rdmsr(index < PMC_X86_FIXED ?
				      pmc_x86_counter(index) :
				      MSR_CORE_PERF_FIXED_CTR0 + index - PMC_X86_FIXED);
	}
}

static bool extra_is_ours(const struct pmc_counter *counter)
{
	return counter->extra_register &&
	       pmc_rdmsr(counter->extra_register) == counter->extra_value;
}

/* All are saved first, since two counters may share one. */
static void set_extras(const struct pmc_plan *plan, struct saved_counters *saved)
{
	unsigned int i;

	for (i = 0; i < plan->nr_counters; i++)
		if (plan->counters[i].extra_register)
			saved->extra[i] = pmc_rdmsr(plan->counters[i].extra_register);
	for (i = 0; i < plan->nr_counters; i++)
		if (plan->counters[i].extra_register)
			pmc_try_wrmsr(plan->counters[i].extra_register,
				      plan->counters[i].extra_value);
}

static void restore_extras(const struct pmc_plan *plan, const struct saved_counters *saved)
{
	unsigned int i;

	for (i = 0; i < plan->nr_counters; i++)
		if (extra_is_ours(&plan->counters[i]))
			pmc_try_wrmsr(plan->counters[i].extra_register, saved->extra[i]);
}

void pmc_x86_start(const struct pmc_plan *plan, u64 *values)
{
	struct saved_counters *saved = this_cpu_ptr(&saved_registers);
	struct shared_regs shared = shared_bits(plan);
	unsigned int i;

	read_msrs(plan, values);
	saved->programmed = !pmc_pmu_mediated() && all_idle(plan->counters, nr_programmed(plan)) &&
			    all_idle(plan->samplers, pmc_nr_all_samplers(plan));
	if (!saved->programmed)
		return;

	pmc_v6_clear_config(all_counters(plan));
	memcpy(saved->value, values, nr_programmed(plan) * sizeof(*values));
	for (i = 0; i < plan->nr_counters; i++)
		write_value(plan->counters[i].index, first_value());
	read_msrs(plan, values);

	saved->fixed_ctrl = shared.fixed_mask ? pmc_rdmsr(pmc_x86.fixed_ctrl) : 0;
	saved->global_ctrl = shared.global ? pmc_rdmsr(pmc_x86.global_ctrl) : 0;
	update(pmc_x86.global_ctrl, shared.global, shared.global);
	update(pmc_x86.fixed_ctrl, shared.fixed_mask, shared.fixed_ctrl);
	set_extras(plan, saved);

	/* Backwards: a pair's odd counter must be enabled before its even one. */
	for (i = nr_programmed(plan); i--;) {
		const struct pmc_counter *counter = &plan->counters[i];

		if (!is_general(counter))
			continue;
		saved->select[i] = pmc_rdmsr(pmc_x86_select(counter->index));
		pmc_wrmsr(pmc_x86_select(counter->index), counter->control);
	}
}

bool pmc_x86_intact(const struct pmc_plan *plan)
{
	u64 global = shared_bits(plan).global;
	unsigned int i;

	if (!this_cpu_read(saved_registers.programmed))
		return false;
	for (i = 0; i < nr_programmed(plan); i++)
		if (!still_ours(&plan->counters[i]) ||
		    (plan->counters[i].extra_register && !extra_is_ours(&plan->counters[i])))
			return false;
	return holds(pmc_x86.global_ctrl, global, global);
}

static void disable(const struct pmc_counter *counter, u64 select, u64 fixed_ctrl)
{
	if (is_general(counter))
		pmc_wrmsr(pmc_x86_select(counter->index), select);
	else
		update(pmc_x86.fixed_ctrl, 0xfULL << FIXED_SHIFT(counter->index),
		       fixed_ctrl);
}

/* After they have been detached, any other is someone else's. */
static u64 idle_samplers(const struct pmc_plan *plan)
{
	unsigned int i;
	u64 idle = 0;

	for (i = 0; pmc_x86.version >= 6 && i < pmc_nr_all_samplers(plan); i++)
		if (!is_enabled(&plan->samplers[i]))
			idle |= BIT_ULL(plan->samplers[i].index);
	return idle;
}

void pmc_x86_stop(const struct pmc_plan *plan, u64 *values)
{
	struct saved_counters *saved = this_cpu_ptr(&saved_registers);
	bool intact = pmc_x86_intact(plan);
	u64 stopped = 0;
	unsigned int i;

	for (i = 0; saved->programmed && i < nr_programmed(plan); i++) {
		if (!still_ours(&plan->counters[i]))
			continue;
		disable(&plan->counters[i], saved->select[i], saved->fixed_ctrl);
		stopped |= BIT_ULL(plan->counters[i].index);
	}
	read_msrs(plan, values);

	if (saved->programmed) {
		restore_extras(plan, saved);
		pmc_v6_restore_config(stopped | idle_samplers(plan));
	}
	for (i = 0; i < nr_programmed(plan); i++)
		if (stopped & BIT_ULL(plan->counters[i].index))
			write_value(plan->counters[i].index, saved->value[i]);

	/* A wrap leaves a status bit, which perf would take for an overflow. */
	if (pmc_x86.status_clear && stopped)
		pmc_wrmsr(pmc_x86.status_clear, stopped);
	if (intact)
		update(pmc_x86.global_ctrl, shared_bits(plan).global,
		       saved->global_ctrl);
	saved->programmed = false;
}
