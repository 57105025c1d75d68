/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SESSION_H
#define PMC_SESSION_H

#include <linux/cpumask.h>
#include <linux/mutex.h>
#include <linux/sched.h>

#include "account.h"
#include "roster.h"
#include "target.h"

#define PMC_DEFAULT_RING_SIZE	(128 * 1024)
#define PMC_LIFETIME_RING_SIZE	(1024 * 1024)

/* A start request, and then what was granted of it. */
struct pmc_config {
	struct pmc_event events[PMC_MAX_EVENTS];
	unsigned int nr_events;
	enum pmc_key key;
	u32 ring_size;
	enum pmc_pmu_mode pmu_mode;
	struct pmc_error why_shared;
	bool may_wait;
	bool online_rings;
	u32 flags;	/* PMC_START_* */
	struct cpumask cpus;
	struct pmc_targets *targets;	/* NULL: every task */
	bool samples;			/* some event does */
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

/* A session's rings. Once there, they stay until the file is released. */
struct pmc_stream {
	struct pmc_reader reader;
	raw_spinlock_t lifetimes_lock;	/* keeps that ring's writers apart */
	struct pmc_ring lifetimes;
	struct pmc_ring **rings;	/* by index; NULL where there is none */
	unsigned int nr_rings;
	unsigned long pages;		/* that it counts for, towards the cap */
	struct pmc_ledger *ledgers[];	/* by CPU; NULL while it has no rings */
};

struct pmc_session {
	struct mutex lock;	/* serializes commands */
	struct pmc_config config;
	struct pmc_stream *stream;
	bool started;		/* set once, with release: the above are final */
	bool running;
	bool stopping;		/* read by the CPUs, without the lock */
	u32 flags;		/* PMC_MARKER_* that hold on every CPU from now on */
	bool cpu_missed;	/* one has come online, and there was no memory for it */
	u32 mode;		/* PMC_MARKER_DIRECT, PMC_MARKER_SHARED or 0 */
	u64 sequence;
	u64 start_time;		/* the time of its first CPUs' markers 0 */
	u64 stop_time;		/* the time of all markers after a stop */

	struct list_head node;	/* among the engine's subscribers */
	const struct cred *cred;	/* of whoever opened it */
	struct mem_cgroup *memcg;	/* likewise; it pays for rings that come later */
	pid_t pid;		/* who started it */
	char comm[TASK_COMM_LEN];
	struct pmc_layout layouts[PMC_NR_ROSTERS][PMC_PAUSE + 1];	/* by turn */
};

struct pmc_stats {
	u64 accounts;
	u64 evictions;
	u64 unattributed;
	u64 lost;
};

struct pmc_session *pmc_session_create(void);
void pmc_session_destroy(struct pmc_session *session);

/* Commands; the caller holds the session's lock. */
int pmc_session_start(struct pmc_session *session, struct pmc_error *err);
void pmc_session_stop(struct pmc_session *session);
int pmc_session_flush(struct pmc_session *session, struct pmc_error *err);
void pmc_session_stats(struct pmc_session *session, struct pmc_stats *stats);

/* For the engine, just before the session counts. */
int pmc_session_open_stream(struct pmc_session *session, const struct pmc_roster *roster,
			    struct pmc_error *err);
/* Before @cpu counts, and while it cannot come or go. May sleep. */
void pmc_session_add_cpu(struct pmc_session *session, unsigned int cpu);
/* When the CPUs are about to follow a roster that has it, and none can come or go. */
void pmc_session_mark_start(struct pmc_session *session);
/* In any context but NMI. */
void pmc_session_post_lifetime(struct pmc_session *session, const struct pmc_record *record);

/* NULL if the session leaves @cpu out, or has no rings for it. */
static inline struct pmc_ledger *pmc_session_ledger(const struct pmc_session *session,
						    unsigned int cpu)
{
	/* Pairs with the release in add_ledger(). */
	return smp_load_acquire(&session->stream->ledgers[cpu]);
}

/* Its ledger is NULL if the session leaves this CPU out. */
static inline struct pmc_tap pmc_session_tap(const struct pmc_session *session,
					     const struct pmc_plan *plan)
{
	const struct pmc_layout *layout = &session->layouts[plan->roster->index][plan->turn];

	return (struct pmc_tap) {
		.ledger = pmc_session_ledger(session, smp_processor_id()),
		.layout = layout,
		.nr_values = layout->nr_values,
	};
}

static inline bool pmc_session_has_counters(const struct pmc_session *session)
{
	return session->config.flags & (PMC_START_PMU_CLAIMED | PMC_START_PMU_SHARED);
}

static inline bool pmc_session_follows_ids(const struct pmc_session *session, u32 pid, u32 tid)
{
	const struct pmc_targets *targets = session->config.targets;

	return !targets || pmc_targets_hold(targets, pid, tid);
}

static inline bool pmc_session_follows(const struct pmc_session *session,
				       const struct task_struct *task)
{
	return pmc_session_follows_ids(session, task->tgid, task->pid);
}

/* For callers without the session's lock. NULL before the start. */
static inline struct pmc_stream *pmc_session_stream(struct pmc_session *session)
{
	/* Pairs with the release in pmc_session_start(). */
	return smp_load_acquire(&session->started) ? session->stream : NULL;
}

#endif /* PMC_SESSION_H */
