// SPDX-License-Identifier: GPL-2.0-only
/*
 * Events that happen in code: tracepoints, probes, and samples of switches, migrations and
 * faults. Only perf can attach to any of them without knowing its arguments, so each has a
 * perf event on each CPU. Those take no counter, and perf never switches them.
 *
 * A probe in a program is the exception, if the session has targets. For a CPU's event, Linux
 * would put its breakpoint into every process. So each target has an event, as with perf.
 *
 * One that counts is read at each boundary, through its slot. One that samples calls us.
 */
#include <linux/cred.h>
#include <linux/perf_event.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/trace_events.h>

#include "module/core/alloc.h"
#include "module/core/compat.h"
#include "module/core/percpu.h"
#include "output.h"
#include "trace-events.h"

struct pmc_trace_cpu {
	struct perf_event *perf;
	local64_t hits;	/* that have called us, since the last sample or boundary */
	bool on;	/* the CPU's configuration has the session */
};

struct pmc_trace {
	struct pmc_ksession *session;
	struct pmc_event *event;
	struct pmc_trace_cpu __percpu *cpus;
	/* Never enabled. It keeps the tracepoint registered while CPUs come and go. */
	struct perf_event *held;
	bool by_task;
	bool has_slot;
	unsigned int nr_tasks;
	struct perf_event **of_tasks;
};

#define for_each_trace(trace, session) \
	for ((trace) = (session)->traces; (trace) < (session)->traces + (session)->nr_traces; (trace)++)

static DECLARE_BITMAP(used_slots, PMC_MAX_HIT_SLOTS);

static bool is_wanted(const struct pmc_trace *trace)
{
	unsigned int state = pmc_task_state(current);

	if (trace->event->flags & PMC_EVENT_F_BLOCKING &&
	    (state == TASK_RUNNING || state == TASK_DEAD || current->flags & PF_KTHREAD))
		return false;
	return pmc_session_targets(trace->session, current);
}

static bool may_deadlock(const struct pmc_event *event)
{
	const struct pmc_stack_ops *ops = pmc_engine.pmu->stack_ops;

	return event->flags & PMC_EVENT_F_STACKS && event->type == PMC_EVENT_TRACEPOINT &&
	       ops->may_deadlock && ops->may_deadlock();
}

/* In any context, with preemption off. Most events stand for 1, but some for nanoseconds. */
static void hit(struct perf_event *perf, struct perf_sample_data *data, struct pt_regs *regs)
{
	const struct pmc_trace *trace = perf->overflow_handler_context;
	struct pmc_trace_cpu *c = this_cpu_ptr(trace->cpus);
	struct pmc_overflow ovf = {
		.session = trace->session,
		.event = trace->event - trace->session->config.events,
		.regs = regs,
		.kernel_stack_only = may_deadlock(trace->event),
	};
	unsigned long flags;

	local_irq_save(flags);
	if (c->on && is_wanted(trace)) {
		ovf.period = local64_add_return(data->period, &c->hits);
		/* An NMI that takes a sample just here leaves the next period in debt. */
		if (pmc_event_samples(trace->event) && (s64)ovf.period >= (trace->event->period ?: 1)) {
			local64_sub(ovf.period, &c->hits);
			ovf.time = ktime_get_mono_fast_ns();
			pmc_output_traced(&ovf);
		}
	}
	local_irq_restore(flags);
}

static u64 perf_config_of(const struct pmc_event *event)
{
	static const u8 software[PMC_NR_SW_EVENTS] = {
		[PMC_SW_SWITCHES] = PERF_COUNT_SW_CONTEXT_SWITCHES,
		[PMC_SW_MIGRATIONS] = PERF_COUNT_SW_CPU_MIGRATIONS,
		[PMC_SW_FAULTS] = PERF_COUNT_SW_PAGE_FAULTS,
		[PMC_SW_MINOR_FAULTS] = PERF_COUNT_SW_PAGE_FAULTS_MIN,
		[PMC_SW_MAJOR_FAULTS] = PERF_COUNT_SW_PAGE_FAULTS_MAJ,
	};

	return event->type == PMC_EVENT_TRACEPOINT ? event->config : software[event->config];
}

/* For @cpu or for @task. With this period and type of sample, perf never throttles. */
static struct perf_event *open(struct pmc_trace *trace, int cpu, struct task_struct *task,
			       bool enabled)
{
	struct perf_event_attr attr = {
		.type = trace->event->type == PMC_EVENT_TRACEPOINT ? PERF_TYPE_TRACEPOINT :
								     PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = perf_config_of(trace->event),
		.sample_period = trace->by_task || pmc_event_samples(trace->event),
		.sample_type = PERF_SAMPLE_PERIOD,
		.disabled = !enabled,
		.inherit = task && enabled,
	};
	const struct cred *callers = override_creds(trace->session->cred);
	struct perf_event *perf = ERR_PTR(-EINVAL);

	/*
	 * perf may swap two related tasks' events, and then take a probe out of the one that
	 * stays as the other ends. Linux from 6.12 accepts this type of sample, and then does not.
	 */
	if (attr.inherit) {
		attr.sample_type |= PERF_SAMPLE_READ | PERF_SAMPLE_TID;
		perf = perf_event_create_kernel_counter(&attr, cpu, task, hit, trace);
		attr.sample_type = PERF_SAMPLE_PERIOD;
	}
	if (PTR_ERR(perf) == -EINVAL)
		perf = perf_event_create_kernel_counter(&attr, cpu, task, hit, trace);
	revert_creds(callers);
	return perf;
}

static void close(struct perf_event *perf)
{
	if (!IS_ERR_OR_NULL(perf))
		perf_event_release_kernel(perf);
}

/* A boundary has interrupts off, and a count is freed only after a grace period. */
static void set_slot(const struct pmc_trace *trace, unsigned int cpu, local64_t *count)
{
	if (trace->has_slot)
		rcu_assign_pointer(per_cpu_ptr(pmc_cpus, cpu)->hit_counts[trace->event->hit_slot],
				   count);
}

/* perf detaches the events of a CPU that goes offline, for good. */
static int renew_cpu(struct pmc_trace *trace, unsigned int cpu)
{
	struct pmc_trace_cpu *c = per_cpu_ptr(trace->cpus, cpu);
	struct perf_event *old = c->perf, *perf;

	if (old && READ_ONCE(old->attach_state) & PERF_ATTACH_CONTEXT)
		return 0;
	perf = open(trace, cpu, NULL, true);
	if (IS_ERR(perf))
		return PTR_ERR(perf) == -ENODEV ? 0 : PTR_ERR(perf);
	c->perf = perf;
	set_slot(trace, cpu, &perf->count);
	close(old);
	return 0;
}

static int renew(struct pmc_trace *trace)
{
	unsigned int cpu;
	int ret = 0;

	for_each_cpu_and(cpu, &trace->session->config.cpus, cpu_online_mask)
		ret = renew_cpu(trace, cpu) ?: ret;
	return ret;
}

/* For each CPU that has come online. */
void pmc_trace_events_renew(struct pmc_ksession *session)
{
	struct pmc_trace *trace;

	for_each_trace(trace, session)
		if (!trace->by_task && renew(trace))
			WRITE_ONCE(session->cpu_missed, true);
}

/* What a CPU has counted before it takes the session is no part of that. */
void pmc_trace_events_switch(struct pmc_ksession *session, bool on)
{
	struct pmc_trace *trace;

	for_each_trace(trace, session) {
		struct pmc_trace_cpu *c = this_cpu_ptr(trace->cpus);

		if (on && !c->on && trace->has_slot)
			pmc_take_hits(this_cpu_ptr(pmc_cpus), trace->event->hit_slot);
		c->on = on;
	}
}

/* Returns how many there are, and takes a reference to the first @room of them. */
static unsigned int find_targets(const struct pmc_targets *targets, struct task_struct **tasks,
				 unsigned int room)
{
	struct task_struct *process, *task;
	unsigned int n = 0;

	rcu_read_lock();
	for_each_process_thread(process, task) {
		if (!pmc_targets_contain(targets, task->tgid, task->pid) &&
		    (!task->tgid || task->tgid != READ_ONCE(targets->at_exec)))
			continue;
		if (n < room)
			tasks[n] = get_task_struct(task);
		n++;
	}
	rcu_read_unlock();
	return n;
}

/* All are found before the first gets its event, or a new thread could inherit a second. */
static int open_for_targets(struct pmc_trace *trace)
{
	const struct pmc_targets *targets = trace->session->config.targets;
	unsigned int room = 2 * find_targets(targets, NULL, 0) + 1, n = 0, i;
	struct task_struct **tasks = kvcalloc(room, sizeof(*tasks), PMC_GFP);
	struct perf_event *perf;
	int ret = -ENOMEM;

	trace->of_tasks = kvcalloc(room, sizeof(*trace->of_tasks), PMC_GFP);
	if (tasks && trace->of_tasks) {
		n = min(room, find_targets(targets, tasks, room));
		ret = 0;
	}
	for (i = 0; i < n; i++) {
		perf = ret ? ERR_PTR(ret) : open(trace, -1, tasks[i], true);
		if (!IS_ERR(perf))
			trace->of_tasks[trace->nr_tasks++] = perf;
		else if (PTR_ERR(perf) != -ESRCH)
			ret = PTR_ERR(perf);
		put_task_struct(tasks[i]);
	}
	kvfree(tasks);
	for_each_possible_cpu(i)
		set_slot(trace, i, &per_cpu_ptr(trace->cpus, i)->hits);
	return ret;
}

#ifdef CONFIG_EVENT_TRACING
static bool is_uprobe(const struct perf_event *perf)
{
	return perf->tp_event->flags & TRACE_EVENT_FL_UPROBE;
}

static bool is_unsampled(const struct perf_event *perf)
{
	const char *const *names = pmc_engine.pmu->unsampled;

	return names && perf->tp_event &&
	       match_string(names, -1, trace_event_name(perf->tp_event) ?: "") >= 0;
}
#else
static bool is_uprobe(const struct perf_event *perf) { return false; }
static bool is_unsampled(const struct perf_event *perf) { return false; }
#endif

static int open_for_cpus(struct pmc_trace *trace)
{
	trace->held = open(trace, raw_smp_processor_id(), NULL, false);
	if (IS_ERR(trace->held))
		return PTR_ERR(trace->held);
	if (pmc_event_samples(trace->event) && is_unsampled(trace->held))
		return -EDEADLK;
	return renew(trace);
}

/* Only an event tells what kind of tracepoint an id is, and the caller's own harms nobody. */
static int open_all(struct pmc_trace *trace)
{
	struct perf_event *trial;
	int ret;

	if (!trace->session->config.targets || trace->event->type != PMC_EVENT_TRACEPOINT)
		return open_for_cpus(trace);
	trial = open(trace, -1, current, false);
	if (IS_ERR(trial))
		return PTR_ERR(trial);
	trace->by_task = is_uprobe(trial);
	ret = trace->by_task ? open_for_targets(trace) : open_for_cpus(trace);
	close(trial);
	return ret;
}

static bool take_slot(struct pmc_trace *trace)
{
	struct pmc_config *config = &trace->session->config;
	unsigned int slot = find_first_zero_bit(used_slots, PMC_MAX_HIT_SLOTS);

	if (slot == PMC_MAX_HIT_SLOTS)
		return false;
	__set_bit(slot, used_slots);
	trace->has_slot = true;
	trace->event->hit_slot = slot;
	config->nr_hit_slots = max(config->nr_hit_slots, slot + 1);
	return true;
}

static int add_trace(struct pmc_ksession *session, unsigned int place, struct pmc_error *err)
{
	struct pmc_trace *trace = &session->traces[session->nr_traces];
	struct pmc_event *event = &session->config.events[place];
	int ret;

	trace->session = session;
	trace->event = event;
	trace->cpus = pmc_alloc_percpu(struct pmc_trace_cpu);
	session->nr_traces += !!trace->cpus;
	if (trace->cpus && pmc_event_counts_hits(event) && !take_slot(trace))
		return pmc_fail(err, -ERANGE,
				"all sessions together can count %d tracepoints; ask for fewer, or stop another",
				PMC_MAX_HIT_SLOTS);
	ret = trace->cpus ? open_all(trace) : -ENOMEM;
	if (ret == -ENOMEM)
		return pmc_fail(err, ret, "no memory for the tracepoints' events; try again");
	if (ret == -EDEADLK)
		return pmc_fail(err, -EOPNOTSUPP,
				"a sample of event %u could hang the CPU, since it is in the MMU's faults; count it instead",
				place + 1);
	if (ret)
		return pmc_fail(err, -EOPNOTSUPP,
				"perf refuses event %u, whose id is %llu (%pe); see whether perf %s takes it",
				place + 1, perf_config_of(event), ERR_PTR(ret),
				pmc_event_samples(event) ? "record" : "stat");
	return 0;
}

/* They have no effect until the CPUs take the session. After a failure too, call the next two. */
int pmc_trace_events_init(struct pmc_ksession *session, struct pmc_error *err)
{
	unsigned int i, n = 0;
	int ret = 0;

	for (i = 0; i < session->config.nr_events; i++)
		n += pmc_event_is_traced(&session->config.events[i]);
	if (!n)
		return 0;
	session->traces = kcalloc(n, sizeof(*session->traces), PMC_GFP);
	if (!session->traces)
		return pmc_fail(err, -ENOMEM, "no memory for the tracepoints' events; try again");
	for (i = 0; !ret && i < session->config.nr_events; i++)
		if (pmc_event_is_traced(&session->config.events[i]))
			ret = add_trace(session, i, err);
	return ret;
}

/* No CPU has the session. */
void pmc_trace_events_exit(struct pmc_ksession *session)
{
	struct pmc_trace *trace;
	unsigned int cpu;

	for_each_trace(trace, session) {
		for_each_possible_cpu(cpu)
			set_slot(trace, cpu, NULL);
		if (trace->has_slot)
			__clear_bit(trace->event->hit_slot, used_slots);
	}
}

/* perf removes an event by an interrupt, which may come upon hit(). */
void pmc_trace_events_free(struct pmc_ksession *session)
{
	struct pmc_trace *trace;
	unsigned int i;

	if (!session->traces)
		return;
	for_each_trace(trace, session) {
		for_each_possible_cpu(i)
			close(per_cpu_ptr(trace->cpus, i)->perf);
		for (i = 0; i < trace->nr_tasks; i++)
			close(trace->of_tasks[i]);
		close(trace->held);
		kvfree(trace->of_tasks);
	}
	synchronize_rcu();
	for_each_trace(trace, session)
		free_percpu(trace->cpus);
	kfree(session->traces);
	session->traces = NULL;
	session->nr_traces = 0;
}
