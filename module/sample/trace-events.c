// SPDX-License-Identifier: GPL-2.0-only
/*
 * Events that happen in the kernel's code: tracepoints, probes, and samples of switches,
 * migrations and faults. Only perf can attach to any of them without knowing its arguments,
 * so each has a perf event on each CPU. Those take no counter, and perf never switches them.
 *
 * One that counts is read at each boundary, through its slot. One that samples calls us.
 */
#include <linux/cred.h>
#include <linux/perf_event.h>

#include "module/core/alloc.h"
#include "module/core/compat.h"
#include "module/core/percpu.h"
#include "output.h"
#include "trace-events.h"

struct pmc_trace_cpu {
	struct pmc_ksession *session;
	bool on;	/* the CPU's configuration has the session */
	bool renewed;	/* since it came online; perf drops the events of a CPU that goes */
	struct pmc_trace_event {
		struct perf_event *perf;
		u64 since_sample;
		unsigned int place;	/* in the request, and so here */
	} events[PMC_MAX_EVENTS];
};

static DECLARE_BITMAP(used_slots, PMC_MAX_HIT_SLOTS);

static bool is_wanted(const struct pmc_ksession *session, const struct pmc_event *event)
{
	unsigned int state = pmc_task_state(current);

	if (event->flags & PMC_EVENT_F_BLOCKING &&
	    (state == TASK_RUNNING || state == TASK_DEAD || current->flags & PF_KTHREAD))
		return false;
	return pmc_session_targets(session, current);
}

static void take_sample(struct pmc_ksession *session, struct pmc_trace_event *trace,
			struct pt_regs *regs)
{
	const struct pmc_overflow ovf = {
		session, trace->place, trace->since_sample, ktime_get_mono_fast_ns(), regs
	};
	const struct pmc_sample_data sdata = {
		.ip = instruction_pointer(regs),
		.mode = user_mode(regs) ? PMC_SAMPLE_USER : PMC_SAMPLE_KERNEL,
	};

	trace->since_sample = 0;
	pmc_output_located(&ovf, &sdata);
}

/* In any context, with preemption off. Most events stand for 1, but some for nanoseconds. */
static void hit(struct perf_event *perf, struct perf_sample_data *data, struct pt_regs *regs)
{
	struct pmc_trace_event *trace = perf->overflow_handler_context;
	struct pmc_trace_cpu *c = container_of(trace - trace->place, struct pmc_trace_cpu, events[0]);
	const struct pmc_event *event = &c->session->config.events[trace->place];
	unsigned long flags;

	local_irq_save(flags);
	if (c->on && is_wanted(c->session, event)) {
		trace->since_sample += data->period;
		if (trace->since_sample >= (event->period ?: 1))
			take_sample(c->session, trace, regs);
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

/* With this period and type of sample, perf reports each event, and never throttles. */
static struct perf_event *open(struct pmc_ksession *session, const struct pmc_event *event,
			       unsigned int cpu, struct pmc_trace_event *trace)
{
	struct perf_event_attr attr = {
		.type = event->type == PMC_EVENT_TRACEPOINT ? PERF_TYPE_TRACEPOINT :
							      PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = perf_config_of(event),
		.sample_period = pmc_event_samples(event),
		.sample_type = PERF_SAMPLE_PERIOD,
		.disabled = !trace,
		.pinned = 1,
	};
	const struct cred *callers = override_creds(session->cred);
	struct perf_event *perf = perf_event_create_kernel_counter(&attr, cpu, NULL, hit, trace);

	revert_creds(callers);
	return perf;
}

/* A boundary has interrupts off, and perf frees an event only after a grace period. */
static void replace(struct pmc_ksession *session, unsigned int place, unsigned int cpu,
		    struct perf_event *perf)
{
	struct pmc_trace_event *trace = &per_cpu_ptr(session->trace_cpus, cpu)->events[place];
	const struct pmc_event *event = &session->config.events[place];
	struct perf_event *old = trace->perf;

	trace->perf = perf;
	if (pmc_event_counts_hits(event))
		rcu_assign_pointer(per_cpu_ptr(pmc_cpus, cpu)->hit_events[event->hit_slot], perf);
	if (old)
		perf_event_release_kernel(old);
}

static void renew_cpu(struct pmc_ksession *session, unsigned int cpu)
{
	struct pmc_trace_cpu *c = per_cpu_ptr(session->trace_cpus, cpu);
	struct perf_event *perf;
	unsigned int i;

	for (i = 0; i < session->config.nr_events; i++) {
		if (!session->held_events[i])
			continue;
		replace(session, i, cpu, NULL);
		perf = open(session, &session->config.events[i], cpu, &c->events[i]);
		if (!IS_ERR(perf))
			replace(session, i, cpu, perf);
		else if (PTR_ERR(perf) != -ENODEV)
			WRITE_ONCE(session->cpu_missed, true);
	}
}

/* For each CPU that counts for the session, and has none that work. */
void pmc_trace_events_renew(struct pmc_ksession *session)
{
	unsigned int cpu;

	if (!session->trace_cpus)
		return;
	for_each_online_cpu(cpu) {
		struct pmc_trace_cpu *c = per_cpu_ptr(session->trace_cpus, cpu);

		if (!pmc_session_on(session, cpu) || READ_ONCE(c->renewed))
			continue;
		/* Before the events are opened: the CPU may go and come meanwhile. */
		smp_store_mb(c->renewed, true);
		renew_cpu(session, cpu);
	}
}

/* Opening one takes a lock that others hold while they wait for hotplug to end. */
void pmc_trace_events_lost(struct pmc_ksession *session, unsigned int cpu)
{
	if (!session->trace_cpus)
		return;
	WRITE_ONCE(per_cpu_ptr(session->trace_cpus, cpu)->renewed, false);
	pmc_worker_kick();
}

void pmc_trace_events_switch(struct pmc_ksession *session, bool on)
{
	if (session->trace_cpus)
		this_cpu_ptr(session->trace_cpus)->on = on;
}

static int find_slot(struct pmc_config *config, struct pmc_event *event, struct pmc_error *err)
{
	event->hit_slot = find_first_zero_bit(used_slots, PMC_MAX_HIT_SLOTS);
	if (event->hit_slot == PMC_MAX_HIT_SLOTS)
		return pmc_fail(err, -ERANGE,
				"all sessions together can count %d tracepoints; ask for fewer, or stop another",
				PMC_MAX_HIT_SLOTS);
	config->nr_hit_slots = max(config->nr_hit_slots, event->hit_slot + 1U);
	return 0;
}

/* One that is never enabled shows that perf takes the event, and keeps it registered. */
static int hold(struct pmc_ksession *session, unsigned int place, struct pmc_error *err)
{
	struct pmc_event *event = &session->config.events[place];
	bool counts = pmc_event_counts_hits(event);
	int ret = counts ? find_slot(&session->config, event, err) : 0;
	struct perf_event *perf;

	if (ret)
		return ret;
	perf = open(session, event, raw_smp_processor_id(), NULL);
	if (IS_ERR(perf))
		return pmc_fail(err, -EOPNOTSUPP,
				"perf refuses event %u, whose id is %llu (%pe); see whether perf %s takes it",
				place + 1, perf_config_of(event), perf, counts ? "stat" : "record");
	session->held_events[place] = perf;
	if (counts)
		__set_bit(event->hit_slot, used_slots);
	return 0;
}

static int alloc_cpus(struct pmc_ksession *session, struct pmc_error *err)
{
	unsigned int cpu, i;

	session->trace_cpus = pmc_alloc_percpu(struct pmc_trace_cpu);
	if (!session->trace_cpus)
		return pmc_fail(err, -ENOMEM, "no memory for the tracepoints' events");
	for_each_possible_cpu(cpu) {
		struct pmc_trace_cpu *c = per_cpu_ptr(session->trace_cpus, cpu);

		c->session = session;
		for (i = 0; i < PMC_MAX_EVENTS; i++)
			c->events[i].place = i;
	}
	return 0;
}

/* None fires before the first renewal. After a failure too, call pmc_trace_events_exit(). */
int pmc_trace_events_init(struct pmc_ksession *session, struct pmc_error *err)
{
	unsigned int i;
	int ret = 0;

	for (i = 0; !ret && i < session->config.nr_events; i++)
		if (pmc_event_is_traced(&session->config.events[i]))
			ret = (session->trace_cpus ? 0 : alloc_cpus(session, err)) ?:
			      hold(session, i, err);
	return ret;
}

/* No CPU has the session. perf removes an event by an interrupt, which may come upon hit(). */
void pmc_trace_events_exit(struct pmc_ksession *session)
{
	unsigned int cpu, i;

	if (!session->trace_cpus)
		return;
	for (i = 0; i < session->config.nr_events; i++) {
		const struct pmc_event *event = &session->config.events[i];

		if (!session->held_events[i])
			continue;
		for_each_possible_cpu(cpu)
			replace(session, i, cpu, NULL);
		perf_event_release_kernel(session->held_events[i]);
		session->held_events[i] = NULL;
		if (pmc_event_counts_hits(event))
			__clear_bit(event->hit_slot, used_slots);
	}
	synchronize_rcu();
	free_percpu(session->trace_cpus);
	session->trace_cpus = NULL;
}
