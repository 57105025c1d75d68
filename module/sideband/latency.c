// SPDX-License-Identifier: GPL-2.0-only
/*
 * Wake-ups and interrupts. With the switches, they tell how long a task has waited for a
 * CPU, and who or what had that.
 */
#include <linux/interrupt.h>
#include <linux/percpu.h>
#include <linux/timekeeping.h>

#include "module/core/tracepoint.h"
#include "module/core/vm-registry.h"
#include "latency.h"
#include "sideband.h"

/* When the present one began, or 0. A hard interrupt may come upon a soft one. */
static DEFINE_PER_CPU(u64, hard_since);
static DEFINE_PER_CPU(u64, soft_since);

/* With interrupts off. */
static void post_wakeup(struct task_struct *task)
{
	const struct pmc_record_wakeup record = {
		.header = {
			.type = PMC_RECORD_WAKEUP,
			.size = sizeof(record),
			.misc = in_task() ? 0 : PMC_WAKEUP_BY_INTERRUPT,
		},
		.time = ktime_get_mono_fast_ns(),
		.vm_id = pmc_vm_of_task(task).id,
		.pid = task->tgid,
		.tid = task->pid,
		.waker_pid = current->tgid,
		.waker_tid = current->pid,
	};

	pmc_sideband_trace(PMC_SIDE_WAKEUPS, task, &record.header);
}

/*
 * As the waker begins. sched_wakeup would come only once the task's CPU has taken an
 * interrupt, and so leave out the wait for that. A task that runs here does not wait, and
 * only for such a task can interrupts be on.
 */
static void on_waking(void *data, struct task_struct *task)
{
	if (task != current)
		post_wakeup(task);
}

/* A soft interrupt ends with interrupts on, and so may a faulty driver's handler. */
static void post(enum pmc_interrupt_kind kind, u64 __percpu *start, u32 number, const char *name)
{
	struct pmc_record_interrupt record = {
		.header = { .type = PMC_RECORD_INTERRUPT, .size = sizeof(record), .misc = kind },
		.number = number,
	};
	unsigned long flags;
	u64 since;

	if (name)
		strscpy(record.name, name, sizeof(record.name));
	local_irq_save(flags);
	since = __this_cpu_xchg(*start, 0);
	record.time = ktime_get_mono_fast_ns();
	record.duration = record.time - min(since, record.time);
	if (since)
		pmc_sideband_trace(PMC_SIDE_INTERRUPTS, NULL, &record.header);
	local_irq_restore(flags);
}

static void begin_hard(void)
{
	__this_cpu_write(hard_since, ktime_get_mono_fast_ns());
}

static void end_hard(enum pmc_interrupt_kind kind, u32 number, const char *name)
{
	post(kind, &hard_since, number, name);
}

static void on_device_entry(void *data, int irq, struct irqaction *action)
{
	begin_hard();
}

static void on_device_exit(void *data, int irq, struct irqaction *action, int ret)
{
	end_hard(PMC_INTERRUPT_DEVICE, irq, action->name);
}

/* The architectures' own tracepoints have a vector, or the registers. */
static void on_vector_entry(void *data, int vector)
{
	begin_hard();
}

static void on_timer_vector_exit(void *data, int vector)
{
	end_hard(PMC_INTERRUPT_TIMER, 0, NULL);
}

static void on_call_vector_exit(void *data, int vector)
{
	end_hard(PMC_INTERRUPT_CALL, 0, NULL);
}

static void on_exception_entry(void *data, struct pt_regs *regs)
{
	begin_hard();
}

static void on_timer_exception_exit(void *data, struct pt_regs *regs)
{
	end_hard(PMC_INTERRUPT_TIMER, 0, NULL);
}

static void on_call_exception_exit(void *data, struct pt_regs *regs)
{
	end_hard(PMC_INTERRUPT_CALL, 0, NULL);
}

/* Interrupts are on here, and with PREEMPT_RT the handler in between can be preempted. */
static void on_soft_entry(void *data, unsigned int number)
{
	this_cpu_write(soft_since, ktime_get_mono_fast_ns());
}

static void on_soft_exit(void *data, unsigned int number)
{
	post(PMC_INTERRUPT_SOFT, &soft_since, number, NULL);
}

static struct pmc_probe wakeup_probes[] = {
	{ "sched_waking", on_waking },
	{ "sched_wakeup_new", on_waking },
	{ }
};

/* An architecture has only some of them. */
static struct pmc_probe interrupt_probes[] = {
	{ "irq_handler_exit", on_device_exit },
	{ "irq_handler_entry", on_device_entry },
	{ "softirq_exit", on_soft_exit },
	{ "softirq_entry", on_soft_entry },
	{ "local_timer_exit", on_timer_vector_exit },
	{ "local_timer_entry", on_vector_entry },
	{ "call_function_exit", on_call_vector_exit },
	{ "call_function_entry", on_vector_entry },
	{ "call_function_single_exit", on_call_vector_exit },
	{ "call_function_single_entry", on_vector_entry },
	{ "irq_work_exit", on_call_vector_exit },
	{ "irq_work_entry", on_vector_entry },
	{ "timer_interrupt_exit", on_timer_exception_exit },
	{ "timer_interrupt_entry", on_exception_entry },
	{ "doorbell_exit", on_call_exception_exit },
	{ "doorbell_entry", on_exception_entry },
	{ }
};

/* An interrupt that was under way as the probes last went has left its start behind. */
static int hook_interrupts(void)
{
	unsigned int cpu;

	if (interrupt_probes->tracepoint)
		return 0;
	for_each_possible_cpu(cpu) {
		per_cpu(hard_since, cpu) = 0;
		per_cpu(soft_since, cpu) = 0;
	}
	return pmc_probes_attach(interrupt_probes, NULL);
}

int pmc_latency_hook(u32 side_band)
{
	int ret = pmc_probes_set(wakeup_probes, NULL, side_band & PMC_SIDE_WAKEUPS);

	if (side_band & PMC_SIDE_INTERRUPTS)
		return ret ?: hook_interrupts();
	pmc_probes_detach(interrupt_probes, NULL);
	return ret;
}
