// SPDX-License-Identifier: GPL-2.0-only
/* A plan's counters in perf's terms. perf places them anew, and pairs them itself. */
#include <linux/perf_event.h>

#include <asm/perf_regs.h>

#include "module/core/compat.h"
#include "inline.h"
#include "msr.h"
#include "x86.h"

#define SELECT_KEPT (0xffff | SELECT_USER | SELECT_KERNEL | SELECT_ENABLE)

/* Settled with each claim, under the engine's lock. */
static bool avoid_fixed;

/*
 * The NMI watchdog counts cycles, on Intel with a fixed counter. As perf starts any
 * fixed counter it stops those of firmware, so then none is used.
 */
u64 pmc_x86_perf_counters(u64 firmware)
{
	u64 counters = pmc_x86.pmu.counters;

	avoid_fixed = firmware & ~pmc_x86.pmu.general;
	if (avoid_fixed)
		return pmc_x86.pmu.general;
	if (!pmc_watchdog_is_on())
		return counters;
	if (counters & BIT_ULL(PMC_X86_FIXED_CYCLES))
		return counters & ~BIT_ULL(PMC_X86_FIXED_CYCLES);
	return counters & ~BIT_ULL(__fls(pmc_x86.pmu.general));
}

/* In the host, an Intel counter that is only for guests has no global bit. */
bool pmc_x86_perf_intact(const struct perf_event *event)
{
	const struct hw_perf_event *hw = &event->hw;

	if (pmc_arch_perf_uses_unit(event))
		return true;
	if (pmc_x86.global_ctrl && !event->attr.exclude_host &&
	    !(pmc_rdmsr(pmc_x86.global_ctrl) & BIT_ULL(hw->idx)))
		return false;
	if (hw->idx >= PMC_X86_FIXED)
		return pmc_rdmsr(hw->config_base) >> FIXED_SHIFT(hw->idx) &
		       (FIXED_KERNEL | FIXED_USER);
	return !((pmc_rdmsr(hw->config_base) ^ (hw->config | SELECT_ENABLE)) & SELECT_KEPT);
}

/* perf puts only the plain encodings on fixed counters. With no mask, inverting is ignored. */
static u64 keep_off_fixed(u64 config)
{
	unsigned int i;

	for (i = 0; avoid_fixed && i < PMC_X86_NR_FIXED; i++)
		if (config == pmc_x86_fixed_events[i])
			return config | SELECT_INVERT;
	return config;
}

/* Only a buffer that is drained after each record reaches a handler in the kernel. */
static void ask_for_precision(unsigned int flags, struct perf_event_attr *attr)
{
	attr->precise_ip = pmc_x86.pmu.precision;
	/* Before that format the encoding alone does it, and perf would go on to use the LBR. */
	if (flags & PMC_EVENT_F_DISTRIBUTED && pmc_x86.pmu.pebs_format >= PEBS_EXACT)
		attr->precise_ip = PRECISE_DISTRIBUTION;
	attr->exclude_guest = 1;
	attr->wakeup_events = 1;
	attr->sample_type |= PERF_SAMPLE_IP;
	if (flags & PMC_EVENT_F_MEMORY)
		attr->sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT;
	if (flags & PMC_EVENT_F_REGISTERS) {
		attr->sample_type |= PERF_SAMPLE_REGS_INTR;
		attr->sample_regs_intr = GENMASK(PERF_REG_X86_FLAGS, PERF_REG_X86_AX) |
					 GENMASK(PERF_REG_X86_R15, PERF_REG_X86_R8);
	}
	if (flags & PMC_EVENT_F_STACKS) {
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
		attr->sample_max_stack = PMC_MAX_FRAMES;
	}
}

void pmc_x86_perf_attr(const struct pmc_counter *counter, struct perf_event_attr *attr)
{
	u64 control = counter->control;

	attr->exclude_host = counter->guest_only;
	if (counter->flags & PMC_EVENT_F_PRECISE)
		ask_for_precision(counter->flags, attr);
	if (counter->index == PMC_X86_IBS) {
		pmc_ibs_perf_attr(counter, attr);
		return;
	}
	if (counter->index >= PMC_X86_FIXED) {
		control >>= FIXED_SHIFT(counter->index);
		attr->config = pmc_x86_fixed_events[counter->index - PMC_X86_FIXED];
		attr->exclude_user = !(control & FIXED_USER);
		attr->exclude_kernel = !(control & FIXED_KERNEL);
		return;
	}
	attr->config = keep_off_fixed(control & pmc_x86.event_bits);
	attr->config1 = counter->extra_value;
	attr->exclude_user = !(control & SELECT_USER);
	attr->exclude_kernel = !(control & SELECT_KERNEL);
}

/* On a model that it does not know, the driver ignores an extra register's value. */
bool pmc_x86_perf_honours(const struct pmc_counter *counter, const struct perf_event *event)
{
	return !counter->extra_register || event->hw.extra_reg.reg;
}

static void copy_registers(const struct pt_regs *regs, struct pmc_sample_data *sdata)
{
	const u64 registers[PMC_NR_REGISTERS] = {
		regs->flags, regs->ip, regs->ax, regs->cx, regs->dx, regs->bx, regs->sp, regs->bp,
		regs->si, regs->di, regs->r8, regs->r9, regs->r10, regs->r11, regs->r12, regs->r13,
		regs->r14, regs->r15,
	};

	memcpy(sdata->registers, registers, sizeof(registers));
	sdata->has |= PMC_SAMPLE_HAS_REGISTERS;
}

/* For a precise sampler, perf has put the record's address and registers in @regs. */
enum pmc_location pmc_x86_perf_locate(const struct pmc_counter *sampler,
				      const struct perf_sample_data *data, struct pt_regs *regs,
				      struct pmc_sample_data *sdata)
{
	if (!(sampler->flags & PMC_EVENT_F_PRECISE))
		return PMC_AT_INTERRUPT;

	sdata->ip = regs->ip;
	sdata->mode = (s64)sdata->ip < 0 ? PMC_SAMPLE_KERNEL : PMC_SAMPLE_USER;
	sdata->flags = pmc_x86.pmu.precision == PMC_PRECISE_EXACT ? PMC_SAMPLE_EXACT :
								    PMC_SAMPLE_NEXT;
	sdata->has = 0;
	if (pmc_sample_flags(data) & PERF_SAMPLE_ADDR && data->addr) {
		sdata->address = data->addr;
		sdata->has |= PMC_SAMPLE_HAS_ADDRESS;
	}
	if (pmc_sample_flags(data) & PERF_SAMPLE_DATA_SRC) {
		sdata->source = data->data_src.val;
		sdata->has |= PMC_SAMPLE_HAS_SOURCE;
		sdata->flags |= PMC_SAMPLE_PERF_SOURCE;
	}
	if (pmc_sample_flags(data) & PERF_SAMPLE_WEIGHT_TYPE) {
		sdata->latency = pmc_sample_weight(data);
		sdata->has |= PMC_SAMPLE_HAS_LATENCY;
	}
	if (sampler->flags & PMC_EVENT_F_REGISTERS)
		copy_registers(regs, sdata);
	return !pmc_x86.has_ibs || pmc_ibs_is_wanted(sampler, regs, sdata) ? PMC_LOCATED :
									     PMC_NO_SAMPLE;
}
