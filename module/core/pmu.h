/* SPDX-License-Identifier: GPL-2.0-only */
/* What the portable core asks of arch/. */
#ifndef PMC_CORE_PMU_H
#define PMC_CORE_PMU_H

#include <linux/types.h>

#include "uapi/pmcmod.h"
#include "error.h"

struct cpumask;
struct perf_event;
struct perf_event_attr;
struct perf_sample_data;
struct pmc_sample_data;
struct pmc_batch_sample;
struct pmc_active_config;
struct pt_regs;

#define PMC_MAX_COUNTERS 16
#define PMC_MAX_REG_VALUES 32

/* Eight in each cycle at 5 GHz. */
#define PMC_USUAL_EVENTS_PER_NS 40

struct pmc_ksession;

struct pmc_event {
	u64 config;
	u64 counters;
	u64 second_config;
	u64 extra_value;
	u32 period;
	u32 frequency;
	u8 extra;
	u8 type;
	u8 modes;
	u8 domains;
	u8 group;
	u8 flags;
	u8 hit_slot;	/* of a tracepoint that counts */

	/* Among the events of several sessions. */
	struct pmc_ksession *session;
	u8 place;		/* in its own request */
	bool pinned;		/* its group is in every turn */
	bool keeps_domains;	/* a further turn is better than losing one */

	u8 slot;	/* from a plan: where its value is at a boundary */
	u8 reason;
	u32 turns[PMC_NR_DOMAINS];	/* from a schedule; 0: not granted */
};

static inline bool pmc_event_samples(const struct pmc_event *event)
{
	return event->period || event->frequency;
}

static inline bool pmc_event_is_timer(const struct pmc_event *event)
{
	return event->type == PMC_EVENT_SOFTWARE && event->config == PMC_SW_TIME &&
	       pmc_event_samples(event);
}

/* Does it need a perf event that is called each time that it happens? */
static inline bool pmc_event_is_traced(const struct pmc_event *event)
{
	if (event->type == PMC_EVENT_SOFTWARE)
		return event->config != PMC_SW_TIME && pmc_event_samples(event);
	return event->type == PMC_EVENT_TRACEPOINT;
}

static inline bool pmc_event_counts_hits(const struct pmc_event *event)
{
	return event->type == PMC_EVENT_TRACEPOINT && !pmc_event_samples(event);
}

static inline bool pmc_event_is_merged(const struct pmc_event *event)
{
	return event->flags & PMC_EVENT_F_MERGED && event->domains == PMC_DOMAIN_ALL;
}

/* Does its counter have to tell guest from host? A sample says by itself whose it is. */
static inline bool pmc_event_needs_filter(const struct pmc_event *event)
{
	if (event->type != PMC_EVENT_HARDWARE)
		return false;
	return pmc_event_samples(event) ? event->domains == 1U << PMC_GUEST :
					  !pmc_event_is_merged(event);
}

/* The domains in which it has a turn. */
static inline u32 pmc_event_granted(const struct pmc_event *event)
{
	return (event->turns[PMC_HOST] ? 1U << PMC_HOST : 0) |
	       (event->turns[PMC_GUEST] ? 1U << PMC_GUEST : 0);
}

/*
 * A boundary's values: the software events, these three, the plan's counters, and then
 * the time for which each counter and each sampler was off the PMU.
 */
#define PMC_GUEST_TIME_SLOT	PMC_NR_SW_EVENTS
#define PMC_COUNTED_TIME_SLOT	(PMC_NR_SW_EVENTS + 1)	/* of that, with the PMU ours */
#define PMC_ZERO_SLOT		(PMC_NR_SW_EVENTS + 2)
#define PMC_COUNTER_SLOT(i)	(PMC_NR_SW_EVENTS + 3 + (i))
#define PMC_WAIT_SLOT(i)	PMC_COUNTER_SLOT(PMC_MAX_COUNTERS + (i))
#define PMC_MAX_SLOTS		PMC_WAIT_SLOT(PMC_MAX_COUNTERS)
/* The host's go on with the hits of all sessions' tracepoints. */
#define PMC_MAX_HIT_SLOTS	64
#define PMC_HIT_SLOT(i)		(PMC_MAX_SLOTS + (i))
#define PMC_MAX_HOST_SLOTS	PMC_HIT_SLOT(PMC_MAX_HIT_SLOTS)

#define PMC_NO_TWIN		0xff

struct pmc_counter {
	u64 control;	/* these four are the back end's own */
	u64 extra_value;
	u32 extra_register;
	u32 read_index;
	u8 index;	/* its bit in pmc_pmu.counters */
	/* If the plan is filtered: the one that counts its event in guests. */
	u8 guest_twin;
	bool guest_only;
	u8 flags;	/* of a sampler: its event's */
	u8 event;	/* its place in the request */
	struct pmc_ksession *session;	/* and whose that is */
};

/* How a guest's counts are told from the host's. */
enum pmc_split {
	PMC_SPLIT_APART,	/* no guest has a part of the plan's counters */
	PMC_SPLIT_BRACKETED,	/* they are read at VM entry and exit */
	PMC_SPLIT_FILTERED,	/* some of them count only in guests */
};

/* The places of two counters of one event. The host's count is their difference. */
struct pmc_twins {
	u8 both, guest;
};

/* What a plan is made under. */
struct pmc_constraints {
	u64 counters;		/* that it may use */
	enum pmc_split split;
	bool wants_guest_cycles;	/* on spare counters, to tell a guest's time */
};

/* What runs on the counters at one time. */
struct pmc_plan {
	unsigned int nr_counters;
	unsigned int nr_required;	/* the first of those; the others were spare */
	unsigned int nr_helpers;	/* after all: programmed, but never read */
	struct pmc_constraints constraints;
	unsigned int nr_twins;		/* if it is filtered */
	struct pmc_twins twins[PMC_MAX_COUNTERS / 2];
	bool timed;			/* the first of them counts cycles */
	const struct pmc_active_config *active;
	u64 counter_mask;	/* @active's */
	u64 hardware_mask;	/* the bits of a register, under perf's wider counts */
	unsigned int turn;	/* its place in its schedule */
	u32 read_indices[PMC_MAX_COUNTERS];	/* the back end's own, for a switch */
	struct pmc_counter counters[PMC_MAX_COUNTERS];
	/* The same events in the same order, in every turn. */
	unsigned int nr_samplers;
	unsigned int nr_batched;	/* after those: they write to a buffer */
	struct pmc_counter samplers[PMC_MAX_SAMPLERS];
};

/**
 * struct pmc_sampler_ops - the part of a back end that interrupts
 * @request_pmi: From now on, call pmc_sample_interrupt() for the PMU's interrupt.
 *	May sleep. NULL, like the next, if the claim sees to that.
 * @free_pmi: Undo @request_pmi, once every CPU has detached. May sleep.
 * @attach: After &pmc_pmu_ops.start, save the registers of @plan's samplers.
 * @intact: Are they still as this module left them?
 * @detach: Before &pmc_pmu_ops.stop, restore those that are.
 * @load: Make a sampler overflow after @left events. Returns that, or the greater number
 *	that the CPU needs.
 * @left: What a sampler has left; not positive if it has overflowed.
 * @enable: Turn a sampler on or off.
 * @unmask: If the PMU holds back further interrupts as it raises one, let them
 *	through again and return true.
 * @locate: Optional. Where the present interrupt's event was, if the PMU knows
 *	that better than @regs.
 * @scrub: Optional. Clear what the last sample has left in registers that user mode can
 *	read, unless an overflow has yet to be served. Also while perf drives the PMU.
 *
 * All but the first two run on the CPU concerned, with interrupts off; those
 * from @load on in NMI context too. @attach, @intact and @detach take in the
 * batched samplers.
 */
struct pmc_sampler_ops {
	int (*request_pmi)(void);
	void (*free_pmi)(void);
	void (*attach)(const struct pmc_plan *plan);
	bool (*intact)(const struct pmc_plan *plan);
	void (*detach)(const struct pmc_plan *plan);
	u32 (*load)(const struct pmc_counter *sampler, u32 left);
	s64 (*left)(const struct pmc_counter *sampler);
	void (*enable)(const struct pmc_counter *sampler, bool on);
	bool (*unmask)(void);
	void (*locate)(const struct pmc_counter *sampler, struct pt_regs *regs,
		       struct pmc_sample_data *sdata);
	void (*scrub)(void);
};

/**
 * struct pmc_batch_ops - the part of a back end whose samplers write to a buffer
 * @prepare: Make sure that it is safe to use buffers. May sleep.
 * @add_cpu: Allocate one CPU's. May sleep.
 * @dispose: Undo those two, once every CPU has detached. May sleep.
 * @attach: Save the registers. If @singly, interrupt after each record.
 * @detach: Restore them. Returns true if an interrupt may still be on its way.
 * @set_period: What a sampler reloads itself with after each record.
 * @start: Let the samplers run. A guest may have changed any shared register.
 * @stop: Stop them, so that no record is written afterwards.
 * @acknowledge: Is the present interrupt the buffer's?
 * @pending: Is there a record that @next has yet to give?
 * @next: While they are stopped, take the oldest record from the buffer. Returns
 *	a bit for each batched sampler that caused it, or 0 if it is garbled. Its age
 *	is at most @oldest.
 * @drain_fast: After @next, and for a single sampler: take up to @n more, at less cost.
 *	Returns how many; it leaves any that is not what @attach asked for.
 *
 * The contexts are those of &struct pmc_sampler_ops.
 */
struct pmc_batch_ops {
	int (*prepare)(const struct cpumask *cpus, struct pmc_error *err);
	int (*add_cpu)(unsigned int cpu);
	void (*dispose)(void);
	void (*attach)(const struct pmc_plan *plan, bool singly);
	bool (*detach)(void);
	void (*set_period)(const struct pmc_counter *sampler, u32 period);
	void (*start)(const struct pmc_plan *plan, bool after_guest);
	void (*stop)(const struct pmc_plan *plan);
	bool (*acknowledge)(void);
	bool (*pending)(void);
	unsigned long (*next)(const struct pmc_plan *plan, struct pmc_sample_data *sdata,
			      u64 oldest);
	size_t (*drain_fast)(struct pmc_batch_sample *batch, size_t n);
};

static inline const struct pmc_counter *pmc_batched(const struct pmc_plan *plan)
{
	return &plan->samplers[plan->nr_samplers];
}

static inline unsigned int pmc_nr_all_samplers(const struct pmc_plan *plan)
{
	return plan->nr_samplers + plan->nr_batched;
}

static inline unsigned int pmc_nr_plan_events(const struct pmc_plan *plan)
{
	return plan->nr_counters + pmc_nr_all_samplers(plan);
}

/* @mask has the bits of a counter; @last may have more. */
static inline u64 pmc_counter_delta(u64 *last, u64 now, u64 mask)
{
	u64 delta = (now - *last) & mask;

	*last += delta;
	return delta;
}

/* What a back end makes of an interrupt of perf's. */
enum pmc_location {
	PMC_AT_INTERRUPT,	/* it knows no more than the interrupt's registers say */
	PMC_LOCATED,
	PMC_NO_SAMPLE,		/* the PMU has picked what the event leaves out */
};

/* Who has counters running. */
struct pmc_pmu_users {
	u64 perf;
	u64 firmware;		/* or another driver */
	bool beyond_watchdog;	/* perf has more than the NMI watchdog would */
};

/* A register, and what a plan puts there. */
struct pmc_reg_value {
	u64 number;
	u64 value;
};

/**
 * struct pmc_pmu_ops - a PMU back end
 * @plan: Validate the hardware events among @events and fit them on counters.
 *	Fills @plan, whose @constraints are given, and each event's slot, and narrows
 *	its domains. Touches no register. -ENOSPC means that fewer would fit.
 * @batch_period: Optional. The fixed period that a precise @event gets. The PMU reloads
 *	it by itself, so no later period makes up for what an erratum rounds.
 * @describe: Give @plan's register values, at most PMC_MAX_REG_VALUES, and their number.
 * @perf_attr: Fill in what chooses @counter's event, for perf to program it.
 * @perf_honours: Optional. Has perf's driver taken in all of that, for this new event?
 * @perf_locate: In perf's interrupt for @sampler, give what the PMU knows of the sample.
 * @perf_load: Load the register of an active sampler to overflow after @left events or
 *	a few more, and perf's notes on it to match. False if perf's interrupt came between.
 *	@in_handler says that the call is from that interrupt.
 * @perf_counters: Those that perf will have for us, if @firmware has these. May sleep,
 *	and may open files, so the caller is not on its way out.
 * @perf_intact: Are the registers of this active event still as perf left them?
 * @find_users: Add to @users what runs on this CPU. None of our own counters does.
 * @reserve: Keep perf off the PMU. Adds PMC_START_* to @flags. May sleep.
 * @unreserve: Undo @reserve, once every CPU has stopped. May sleep.
 * @verify: Optional. Do the PMU's registers take what @plan has for them? Leaves
 *	them as they were. May sleep.
 * @start: Save the registers, give the counters' first values and start them.
 *	Does not write anything if someone else is using one of them.
 * @read_deltas: Give what the counters have gained since their values were @last, and
 *	put the present ones there. Returns the bits of all deltas; or all bits, if
 *	@waits may have something to say. If that is over 32 bits, the deltas have yet
 *	to be cut to the plan's @counter_mask.
 * @waits: Optional. Give the time for which each counter, and then each sampler,
 *	was off the PMU, from @start or the last call until @now by local_clock().
 * @rewind: Optional. Just after @read_deltas, keep the counters from wrapping.
 * @intact: Are the registers still as @start programmed them?
 * @stop: Stop the counters, give their last values, and restore each register
 *	that nobody else has programmed since.
 *
 * @perf_intact, @find_users and those from @start on run on the CPU concerned, with
 * interrupts off.
 */
struct pmc_pmu_ops {
	int (*plan)(struct pmc_plan *plan, struct pmc_event *events,
		    unsigned int nr_events, struct pmc_error *err);
	u32 (*batch_period)(const struct pmc_event *event);
	unsigned int (*describe)(const struct pmc_plan *plan, struct pmc_reg_value *settings);
	void (*perf_attr)(const struct pmc_counter *counter, struct perf_event_attr *attr);
	bool (*perf_honours)(const struct pmc_counter *counter, const struct perf_event *event);
	enum pmc_location (*perf_locate)(const struct pmc_counter *sampler,
					 const struct perf_sample_data *data, struct pt_regs *regs,
					 struct pmc_sample_data *sdata);
	bool (*perf_load)(struct perf_event *event, u32 left, bool in_handler);
	u64 (*perf_counters)(u64 firmware);
	bool (*perf_intact)(const struct perf_event *event);
	void (*find_users)(struct pmc_pmu_users *users);
	int (*reserve)(u32 *flags, struct pmc_error *err);
	void (*unreserve)(void);
	int (*verify)(const struct pmc_plan *plan, const struct cpumask *cpus,
		      struct pmc_error *err);
	void (*start)(const struct pmc_plan *plan, u64 *values);
	u64 (*read_deltas)(const struct pmc_plan *plan, u64 *last, u64 *deltas);
	void (*waits)(const struct pmc_plan *plan, u64 now, u64 *waits);
	void (*rewind)(const struct pmc_plan *plan, u64 *last);
	bool (*intact)(const struct pmc_plan *plan);
	void (*stop)(const struct pmc_plan *plan, u64 *values);
};

struct pmc_user_stack;

/* All are for the current task, in NMI context. */
struct pmc_stack_ops {
	/* Returns the number of @frames. */
	unsigned int (*unwind)(struct pt_regs *regs, bool with_user, u64 *frames,
			       unsigned int *nr_kernel);
	/* Optional, for a tracepoint. May its caller hold what a read of user memory waits for? */
	bool (*may_deadlock)(void);
	/* NULL unless it has left 64-bit code in user space. */
	struct pt_regs *(*user_regs)(void);
	void (*save_regs)(const struct pt_regs *regs, struct pmc_user_stack *stack);
	/* Where its thread pointer says that the C library keeps the thread's data. */
	unsigned long (*control_block)(const struct pt_regs *regs);
	bool (*read)(void *to, const void __user *from, unsigned long size);
	unsigned int red_zone;	/* bytes that a function may use below the stack pointer */
};

/* Mostly the reply to PMC_CMD_GET_CAPS. */
struct pmc_pmu {
	const struct pmc_pmu_ops *ops;	/* NULL for PMC_PMU_NONE */
	const struct pmc_sampler_ops *sampler_ops;	/* with PMC_PMU_F_SAMPLES */
	const struct pmc_batch_ops *batch_ops;		/* if a plan may have such samplers */
	const struct pmc_stack_ops *stack_ops;		/* with PMC_PMU_F_STACKS */
	const char *const *unsampled;	/* tracepoints that no module can serve; up to a NULL */
	char name[96];
	u32 kind;
	u32 flags;
	u64 counters;
	u64 general;		/* those that any event may need */
	u32 unit;		/* a bit for what samples on no counter, as IBS does; or 0 */
	u32 width;
	u32 bits_for_sampling;	/* that every counter loses while any samples */
	u32 precision;
	u32 pebs_format;
	const char *why_imprecise;
	const char *why_precise_by_perf;	/* and not directly; or NULL */
	u32 precise_khz;	/* or 0; if those have only fixed periods, their events' usual rate */
	u32 max_events_per_ns;	/* says how soon a counter can wrap */
	u32 lossy_idle_us;	/* the least latency of idle states that lose the counters; or 0 */
	u32 cpu_family;
	u32 cpu_model;
	u32 cpu_stepping;
	u32 missing_events;
	enum pmc_split split, shared_split;	/* the best that it offers in each mode */
	bool samples_unreserved;	/* its interrupt can be had without the reservation */
	/* Functions of perf's driver, by name. */
	const char *perf_init;		/* is given each new event */
	const char *perf_unit_init;	/* and each for @unit */
	const char *perf_writers[2];	/* come before it writes any register */
	const char *perf_no_room;	/* an event has found no counter */
	u64 instructions;	/* encodings, for the self-test */
	u64 cycles;
};

static inline u64 pmc_hardware_mask(const struct pmc_pmu *pmu)
{
	return pmu->width ? ~0ULL >> (64 - pmu->width) : 0;
}

static inline const char *pmc_why_imprecise(const struct pmc_pmu *pmu)
{
	return pmu->precision ? "" : pmu->why_imprecise ?: pmu->name;
}

/* Looks at the hardware on the first call, without writing to it. May sleep. */
const struct pmc_pmu *pmc_arch_pmu(void);

#endif /* PMC_CORE_PMU_H */
