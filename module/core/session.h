/* SPDX-License-Identifier: GPL-2.0-only */
/* A session's state. session/ creates it, and the layers below that read it. */
#ifndef PMC_CORE_SESSION_H
#define PMC_CORE_SESSION_H

#include <linux/cpumask.h>
#include <linux/mutex.h>
#include <linux/sched.h>
#include <linux/xarray.h>

#include "account.h"
#include "active-config.h"
#include "targets.h"

#define PMC_DEFAULT_RING_SIZE	(128 * 1024)
#define PMC_LIFETIME_RING_SIZE	(1024 * 1024)

/* A start request, and then what was granted of it. */
struct pmc_config {
	struct pmc_event events[PMC_MAX_EVENTS];
	unsigned int nr_events;
	enum pmc_key key;
	u32 ring_size, sample_ring_size;
	u32 stack_copy;
	enum pmc_pmu_mode pmu_mode;
	struct pmc_error why_shared;
	bool may_wait;
	bool online_rings;
	u32 flags;	/* PMC_START_* */
	struct cpumask cpus;
	struct pmc_targets *targets;	/* NULL: every task */
	bool samples;			/* some event does */
	bool samples_by_pmu;
	unsigned int nr_hit_slots;	/* up to its tracepoints' last */
	u32 side_band;			/* PMC_SIDE_* */
	/* As PMC_ATTR_SAMPLE_RINGS and PMC_ATTR_SIDE_RINGS. */
	unsigned int first_sample_ring, first_side_ring;
	unsigned int nr_turns;		/* as PMC_ATTR_TURNS */
	unsigned int nr_waits;		/* values after the events', with PMC_START_WAITS */
};

/* A bit for each enum pmc_sw_event that it asks for. */
static inline unsigned long pmc_software_events(const struct pmc_config *config)
{
	unsigned long events = 0;
	unsigned int i;

	for (i = 0; i < config->nr_events; i++)
		if (config->events[i].type == PMC_EVENT_SOFTWARE)
			events |= BIT(config->events[i].config);
	return events;
}

/* The host cannot see these inside a guest. */
static inline bool pmc_is_host_event(enum pmc_sw_event event)
{
	return event == PMC_SW_SWITCHES || event == PMC_SW_MIGRATIONS ||
	       event == PMC_SW_FAULTS || event == PMC_SW_MINOR_FAULTS ||
	       event == PMC_SW_MAJOR_FAULTS;
}

/* Also written in NMI context; sample/output.c keeps the writers apart. */
struct pmc_sample_ring {
	struct pmc_ring ring;
	bool writing;
	u64 written;
	u64 lost_full, lost_nested, lost_garbled;
	/* Samples that have come upon the writer. The first index is theirs, the second its. */
	unsigned int nr_held, nr_passed;
	struct pmc_record_sample held[8];
	u64 frames[PMC_MAX_FRAMES];	/* of the sample that is being written */
};

struct pmc_sideband_ring {
	struct pmc_ring ring;
	u64 tasks_lost, switches_lost, exits_lost;
	/* What the current task has counted since it was switched in, for the next record. */
	u64 since_switch[PMC_NR_DOMAINS][PMC_MAX_VALUES];
	bool guest_since_switch;
};

/* What a session has on one CPU. */
struct pmc_session_cpu {
	struct pmc_account_table accounts;
	struct pmc_sample_ring samples;
	struct pmc_sideband_ring sideband;
	u32 flags;		/* PMC_MARKER_* that hold from now on */
	u32 passing_flags;	/* and those for the next complete marker */
};

/* A session's rings. Once there, they stay until the file is released. */
struct pmc_stream {
	struct pmc_consumer consumer;
	raw_spinlock_t lifetimes_lock;	/* keeps that ring's writers apart */
	struct pmc_ring lifetimes;
	struct pmc_ring **rings;	/* by index; NULL where there is none */
	unsigned int nr_rings;
	unsigned long pages;		/* that it counts for, towards the cap */
	struct pmc_session_cpu *cpus[];	/* by CPU; NULL while it has no rings */
};

struct pmc_ksession {
	struct mutex lock;	/* serializes commands */
	struct pmc_config config;
	struct pmc_stream *stream;
	bool started;		/* set once, with release: the above are final */
	bool running;
	bool stopping;		/* read by the CPUs, without the lock */
	u32 flags;		/* PMC_MARKER_* that hold on every CPU from now on */
	bool reads_vms;		/* and so wants their last totals; hooks read it */
	bool cpu_missed;	/* one has come online, and there was no memory for it */
	u32 mode;		/* PMC_MARKER_DIRECT, PMC_MARKER_SHARED or 0 */
	u64 sequence;
	u64 start_time;		/* the time of its first CPUs' markers 0 */
	u64 stop_time;		/* the time of all markers after a stop */

	/* These are NULL unless it has such events. */
	struct pmc_sampling_cpu __percpu *samplers;
	struct pmc_cpu_clock __percpu *clocks;
	struct pmc_trace *traces;
	unsigned int nr_traces;

	struct xarray guests;	/* that it inspects, by their VMs' ids; samples read it */

	struct list_head node;	/* in pmc_engine.sessions */
	const struct cred *cred;	/* of whoever opened it */
	struct mem_cgroup *memcg;	/* likewise; it pays for rings that come later */
	pid_t pid;		/* who started it */
	char comm[TASK_COMM_LEN];
	struct pmc_layout layouts[PMC_NR_ACTIVE][PMC_PAUSE + 1];	/* by turn */
};

/* NULL if the session leaves @cpu out, or has no rings for it. */
static inline struct pmc_session_cpu *pmc_session_on(const struct pmc_ksession *session,
						     unsigned int cpu)
{
	/* Pairs with the release in add_scpu(). */
	return smp_load_acquire(&session->stream->cpus[cpu]);
}

static inline struct pmc_session_cpu *pmc_session_here(const struct pmc_ksession *session)
{
	return pmc_session_on(session, smp_processor_id());
}

static inline const struct pmc_layout *pmc_session_layout(const struct pmc_ksession *session,
							  const struct pmc_plan *plan)
{
	return &session->layouts[plan->active->index][plan->turn];
}

static inline bool pmc_session_has_counters(const struct pmc_ksession *session)
{
	return session->config.flags & (PMC_START_PMU_CLAIMED | PMC_START_PMU_SHARED);
}

static inline bool pmc_session_targets_ids(const struct pmc_ksession *session, u32 pid, u32 tid)
{
	const struct pmc_targets *targets = session->config.targets;

	return !targets || pmc_targets_contain(targets, pid, tid);
}

static inline bool pmc_session_targets(const struct pmc_ksession *session,
				       const struct task_struct *task)
{
	return pmc_session_targets_ids(session, task->tgid, task->pid);
}

/* For callers without the session's lock. NULL before the start. */
static inline struct pmc_stream *pmc_session_stream(struct pmc_ksession *session)
{
	/* Pairs with the release in pmc_session_start(). */
	return smp_load_acquire(&session->started) ? session->stream : NULL;
}

#endif /* PMC_CORE_SESSION_H */
