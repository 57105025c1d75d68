// SPDX-License-Identifier: GPL-2.0-only
/*
 * Boundaries: one read of the counters, shared by all sessions.
 *
 * A stretch runs from one boundary to the next and has one owner, who is named
 * as it begins. VM entries and exits do not end a stretch. They only set aside
 * the guest's part of it, and the rest is the host's.
 *
 * What a switch works on stays in the CPU's own state. On the stack, most kernels
 * would clear it each time.
 */
#include <linux/cgroup.h>
#include <linux/kvm_host.h>
#include <linux/percpu.h>
#include <linux/sched/clock.h>

#include "batch.h"
#include "cpu.h"
#include "engine.h"
#include "kvm.h"
#include "mediation.h"
#include "roster.h"
#include "sample.h"
#include "session.h"
#include "shared.h"
#include "side.h"
#include "timer.h"
#include "vm.h"

struct pmc_cpu {
	const struct pmc_plan *plan;	/* NULL unless it counts */
	const struct pmc_pmu_ops *ops;	/* NULL if that has nothing on the PMU */
	bool samples;
	bool batches;
	bool in_guest;
	bool taken;	/* someone else has programmed the PMU */
	u64 counting_since;
	unsigned long turns;	/* only grows; each roster has it modulo its own number */

	/* The present stretch. */
	struct pmc_charge bill;	/* for the host's part: the next two */
	struct pmc_owner owner;
	u64 host[PMC_MAX_SLOTS];
	unsigned long minor_faults, major_faults;
	u64 counters[PMC_MAX_COUNTERS];	/* as it began */

	/* The plan's, and then one without a ledger. */
	struct pmc_tap taps[PMC_MAX_SESSIONS + 1];

	/* The vCPU that it has entered, if any. Followed only under PF_VCPU. */
	const struct kvm_vcpu *vcpu;
	unsigned int vm_generation;
	u64 entered_at;
	u64 entered[PMC_MAX_COUNTERS], gains[PMC_MAX_COUNTERS];
	u64 guest[PMC_MAX_SLOTS];
	bool traced;		/* its entry has a record, and its exit none yet */
	u32 entry_number;

	struct pmc_tap other_taps[PMC_MAX_SESSIONS + 1];	/* room to work in */
};

enum ending { GOES_ON, SWITCHED, DIED };

static DEFINE_PER_CPU_ALIGNED(struct pmc_cpu, pmc_cpus);

static u64 cgroup_of(struct task_struct *task)
{
#ifdef CONFIG_CGROUPS
	return cgroup_id(task_dfl_cgroup(task));
#else
	return 0;
#endif
}

/* Leaves the fields that no owner has here as they are, at 0. */
static __always_inline void name_owner(struct pmc_owner *owner, struct task_struct *task)
{
	owner->start_time = task->start_boottime;
	owner->pid = task->tgid;
	owner->tid = task->pid;
	owner->vcpu = PMC_NO_VCPU;
	owner->kind = is_idle_task(task) ? PMC_OWNER_IDLE : PMC_OWNER_TASK;
	owner->cgroup_id = pmc_engine.cgroups ? cgroup_of(task) : 0;
	owner->vm_id = pmc_vm_of_task(task);
}

static __always_inline void note_faults(struct pmc_cpu *c, const struct task_struct *task)
{
	c->minor_faults = task->min_flt;
	c->major_faults = task->maj_flt;
}

static __always_inline void begin_stretch(struct pmc_cpu *c, struct task_struct *task)
{
	WRITE_ONCE(c->vcpu, NULL);
	note_faults(c, task);
	name_owner(&c->owner, task);
}

/* An interrupt of a vCPU's run loop leaves it its vCPU, for a sample that may follow. */
static void renew_stretch(struct pmc_cpu *c)
{
	if (!pmc_cpu_vcpu()) {
		begin_stretch(c, current);
		return;
	}
	note_faults(c, current);
	if (pmc_engine.cgroups)
		c->owner.cgroup_id = cgroup_of(current);
}

static void set_taps(struct pmc_tap *tap, const struct pmc_plan *plan)
{
	struct pmc_session *session;

	pmc_for_each_session(session, plan->roster) {
		*tap = pmc_session_tap(session, plan);
		tap += !!tap->ledger;
	}
	tap->ledger = NULL;
}

static __always_inline void charge(const struct pmc_tap *tap, const struct pmc_charge *bill)
{
	for (; tap->ledger; tap++)
		pmc_charge(tap, bill);
}

static void charge_stint(const struct pmc_plan *plan, const struct pmc_charge *bill)
{
	if (unlikely(pmc_engine.side_band & PMC_SIDE_ANY_SWITCHES))
		pmc_side_charge(plan, bill);
}

static void make_guest(struct pmc_owner *owner)
{
	owner->domain = PMC_GUEST;
	if (!owner->vm_id)
		owner->kind = PMC_OWNER_UNATTRIBUTED;
}

/* Without @vcpu, the reason is not known. */
static noinline void trace_exit(const struct pmc_owner *owner, u32 number,
				const struct kvm_vcpu *vcpu)
{
	u32 reason = 0;
	enum pmc_exit_kind kind = vcpu ? pmc_arch_kvm.exit_reason(vcpu, &reason) :
					 PMC_EXIT_UNKNOWN;

	pmc_side_exit(owner, number, kind, reason);
}

/* The counters first, to keep our own work out of the guest's. */
static __always_inline void leave_guest(struct pmc_cpu *c, const struct kvm_vcpu *vcpu)
{
	const struct pmc_plan *plan = c->plan;
	size_t i;

	if (plan->split == PMC_SPLIT_BRACKETED) {
		c->ops->advance(plan, c->entered, c->gains);
		for (i = plan->nr_counters; i--;)
			c->guest[PMC_COUNTER_SLOT(i)] += c->gains[i];
	}
	c->guest[PMC_SW_TIME] += local_clock() - c->entered_at;
	c->in_guest = false;
	if (c->traced) {
		trace_exit(&c->owner, c->entry_number, vcpu ?: pmc_cpu_vcpu());
		c->traced = false;
	}
	if (c->batches)
		pmc_batch_leave_guest();
}

/* For a boundary that comes before KVM has reported the exit. */
static noinline void cut_guest_short(struct pmc_cpu *c)
{
	leave_guest(c, NULL);
}

static u64 filtered_guest_count(const struct pmc_plan *plan, const u64 *counts,
				unsigned int counter)
{
	unsigned int twin = plan->counters[counter].guest_twin;

	/* Twins may disagree by an event in flight; the host never goes negative. */
	return twin == PMC_NO_TWIN ? 0 : min(counts[twin], counts[counter]);
}

/* Charges the guest's part of the stretch, and leaves the host's in @c->host. */
static noinline void charge_guest(struct pmc_cpu *c)
{
	u64 *counts = &c->host[PMC_COUNTER_SLOT(0)];
	u64 *guest = &c->guest[PMC_COUNTER_SLOT(0)];
	const struct pmc_plan *plan = c->plan;
	struct pmc_charge bill = c->bill;
	struct pmc_owner owner = c->owner;
	size_t n = plan->nr_counters, i;

	if (plan->split == PMC_SPLIT_FILTERED)
		for (i = 0; i < n; i++)
			guest[i] = filtered_guest_count(plan, counts, i);

	/* No entry was counted if the CPU was only lent. */
	if (c->guest[PMC_SW_EXITS]) {
		make_guest(&owner);
		c->guest[PMC_COUNTED_TIME_SLOT] = c->guest[PMC_SW_TIME];
		bill.owner = &owner;
		bill.values = c->guest;
		charge_stint(plan, &bill);
		charge(c->taps, &bill);
	}

	for (i = 0; i < n; i++) {
		counts[i] -= guest[i];
		guest[i] = 0;
	}
	c->host[PMC_SW_TIME] -= c->guest[PMC_SW_TIME];
	c->guest[PMC_SW_TIME] = 0;
	c->guest[PMC_SW_EXITS] = 0;
}

/* The owner is still current, and its counts are in @c->host. */
static __always_inline void charge_stretch(struct pmc_cpu *c, enum ending ending)
{
	u64 now = local_clock(), minor, major;

	lockdep_assert_irqs_disabled();

	minor = current->min_flt - c->minor_faults;
	major = current->maj_flt - c->major_faults;
	c->host[PMC_SW_TIME] = now - c->bill.time;
	c->host[PMC_SW_SWITCHES] = ending != GOES_ON;
	c->host[PMC_SW_FAULTS] = minor + major;
	c->host[PMC_SW_MINOR_FAULTS] = minor;
	c->host[PMC_SW_MAJOR_FAULTS] = major;
	c->bill.task = current;
	c->bill.time = now;
	c->bill.last = ending == DIED;

	if (c->vcpu || c->guest[PMC_SW_TIME])
		charge_guest(c);
	c->host[PMC_COUNTED_TIME_SLOT] = c->host[PMC_SW_TIME];
	charge_stint(c->plan, &c->bill);
	charge(c->taps, &c->bill);
}

static __always_inline void end_stretch(struct pmc_cpu *c, enum ending ending)
{
	if (unlikely(c->in_guest))
		cut_guest_short(c);
	if (c->ops)
		c->ops->advance(c->plan, c->counters, &c->host[PMC_COUNTER_SLOT(0)]);
	charge_stretch(c, ending);
}

/* The current task keeps the CPU. */
static void boundary(struct pmc_cpu *c)
{
	end_stretch(c, GOES_ON);
	renew_stretch(c);
}

/* With the runqueue locked, while the outgoing task is still current. */
void pmc_cpu_switch(struct task_struct *next, bool prev_dead)
{
	struct pmc_cpu *c = this_cpu_ptr(&pmc_cpus);

	if (!c->plan)
		return;
	end_stretch(c, prev_dead ? DIED : SWITCHED);
	begin_stretch(c, next);
	if (c->samples)
		pmc_sample_follow(next);
}

/* The current task has changed its identity, or has gained or lost a VM. */
void pmc_cpu_reidentify(void)
{
	struct pmc_cpu *c;
	unsigned long flags;

	local_irq_save(flags);
	c = this_cpu_ptr(&pmc_cpus);
	if (c->plan)
		boundary(c);
	if (c->samples)
		pmc_sample_follow(current);
	local_irq_restore(flags);
}

/* @task is not running; the CPU that moves it keeps the count. */
void pmc_cpu_migration(struct task_struct *task)
{
	static const u64 one[PMC_MAX_SLOTS] = { [PMC_SW_MIGRATIONS] = 1 };
	const struct pmc_cpu *c = this_cpu_ptr(&pmc_cpus);
	struct pmc_owner owner = { };
	struct pmc_charge bill = { .owner = &owner, .task = task, .values = one };

	if (!c->plan)
		return;
	name_owner(&owner, task);
	bill.time = local_clock();
	charge(c->taps, &bill);
}

/*
 * The first vCPU of a stretch takes the host work that led up to it. Another
 * one, or the same address after a VM has died, needs a stretch of its own.
 */
static noinline void change_vcpu(struct pmc_cpu *c, struct kvm_vcpu *vcpu)
{
	if (c->vcpu)
		boundary(c);
	/* In this order for an NMI; see pmc_cpu_vcpu(). */
	WRITE_ONCE(c->vcpu, vcpu);
	WRITE_ONCE(c->vm_generation, READ_ONCE(pmc_vm_generation));
	c->owner.vm_id = pmc_vm_register(vcpu->kvm, current);
	c->owner.vcpu = vcpu->vcpu_id;
}

static void work_for(struct pmc_cpu *c, struct kvm_vcpu *vcpu)
{
	if (c->vcpu != vcpu || c->vm_generation != READ_ONCE(pmc_vm_generation))
		change_vcpu(c, vcpu);
}

/* The counters last, to keep our own work out of the guest's. */
static __always_inline void enter_guest(struct pmc_cpu *c)
{
	if (c->in_guest)
		return;
	c->in_guest = true;
	c->entered_at = local_clock();
	if (c->plan->split == PMC_SPLIT_BRACKETED)
		c->ops->advance(c->plan, c->entered, c->gains);
}

/* An exit that KVM has not reported seems to take no time. */
static noinline void trace_entry(struct pmc_cpu *c, const struct kvm_vcpu *vcpu)
{
	if (c->traced)
		trace_exit(&c->owner, c->entry_number, vcpu);
	c->traced = true;
	c->entry_number = pmc_arch_kvm.exits(vcpu);
	pmc_side_entry(&c->owner, c->entry_number);
}

/* Entries and exits do not pair: KVM's fast path enters again with no exit. */
void pmc_cpu_guest_enter(struct kvm_vcpu *vcpu)
{
	struct pmc_cpu *c = this_cpu_ptr(&pmc_cpus);

	if (!c->plan)
		return;
	work_for(c, vcpu);
	c->guest[PMC_SW_EXITS]++;
	if (pmc_engine.side_band & PMC_SIDE_EXITS)
		trace_entry(c, vcpu);
	if (c->batches)
		pmc_batch_enter_guest();
	enter_guest(c);
}

/* What the current task does on the host is for @vcpu. */
void pmc_cpu_work_for(struct kvm_vcpu *vcpu)
{
	struct pmc_cpu *c = this_cpu_ptr(&pmc_cpus);

	if (c->plan)
		work_for(c, vcpu);
}

/* @vcpu need not run on this CPU, or under current. */
static void name_guest(struct pmc_owner *owner, struct kvm_vcpu *vcpu, struct task_struct *task)
{
	*owner = (struct pmc_owner) { };
	name_owner(owner, task);
	owner->vm_id = pmc_vm_register(vcpu->kvm, task);
	owner->vcpu = vcpu->vcpu_id;
	make_guest(owner);
}

/* Until pmc_cpu_guest_exit(), the CPU's time is not the current task's. */
void pmc_cpu_lend(struct kvm_vcpu *vcpu, struct task_struct *task)
{
	struct pmc_cpu *c = this_cpu_ptr(&pmc_cpus);
	struct pmc_owner owner;

	if (!c->plan)
		return;
	if (pmc_engine.side_band & PMC_SIDE_EXITS) {
		name_guest(&owner, vcpu, task);
		pmc_side_entry(&owner, pmc_arch_kvm.exits(vcpu));
	}
	enter_guest(c);
}

static bool samples_here(const struct pmc_roster *roster)
{
	return roster && roster->sampler &&
	       cpumask_test_cpu(smp_processor_id(), &roster->sampler->config.cpus);
}

/*
 * Starting a CPU interrupts its guests, so a run that began before that also
 * ended before the session.
 */
void pmc_cpu_guest_ran(struct kvm_vcpu *vcpu, struct task_struct *task,
		       const struct pmc_run *run)
{
	struct pmc_cpu *c = this_cpu_ptr(&pmc_cpus);
	struct pmc_owner owner;
	struct pmc_charge bill = { .owner = &owner, .task = task, .values = run->values };
	const struct pmc_tap *taps = c->taps;

	if (!c->plan || run->since < c->counting_since)
		return;
	if (run->plan != c->plan) {
		set_taps(c->other_taps, run->plan);
		taps = c->other_taps;
	}
	name_guest(&owner, vcpu, task);
	bill.time = local_clock();
	charge_stint(run->plan, &bill);
	charge(taps, &bill);
	if (pmc_engine.side_band & PMC_SIDE_EXITS)
		trace_exit(&owner, pmc_arch_kvm.exits(vcpu), vcpu);
	if (samples_here(run->plan->roster))
		pmc_sample_guest_ran(&owner, run);
}

/*
 * Does nothing if a switch or an interrupt has ended the guest's run already.
 * @vcpu is NULL where the caller does not know it.
 */
void pmc_cpu_guest_exit(const struct kvm_vcpu *vcpu)
{
	struct pmc_cpu *c;
	unsigned long flags;

	local_irq_save(flags);
	c = this_cpu_ptr(&pmc_cpus);
	if (c->in_guest)
		leave_guest(c, vcpu);
	local_irq_restore(flags);
}

/* The vCPU whose run loop the current task is in, which keeps it alive; or NULL. */
const struct kvm_vcpu *pmc_cpu_vcpu(void)
{
	const struct pmc_cpu *c = this_cpu_ptr(&pmc_cpus);

	/* Until the entry hook has run, it may be that of a VM since destroyed. */
	if (!(current->flags & PF_VCPU) || c->vm_generation != READ_ONCE(pmc_vm_generation))
		return NULL;
	return READ_ONCE(c->vcpu);
}

/* KVM sets PF_VCPU a little before the first entry, while it is still the host that runs. */
bool pmc_cpu_has_entered(void)
{
	const struct pmc_cpu *c = this_cpu_ptr(&pmc_cpus);

	return current->flags & PF_VCPU &&
	       (READ_ONCE(c->vcpu) || READ_ONCE(c->in_guest) || READ_ONCE(c->guest[PMC_SW_TIME]));
}

/* With the VM and vCPU that the current task has entered last. */
const struct pmc_owner *pmc_cpu_owner(void)
{
	return this_cpu_ptr(&pmc_cpus.owner);
}

static void check_registers(struct pmc_cpu *c)
{
	struct pmc_session *session;
	struct pmc_ledger *ledger;

	if (c->ops && !c->ops->intact(c->plan))
		c->taken = true;
	/* A shared PMU would only seem to pause, and its counts would be scaled up. */
	if (c->plan->roster->ops && pmc_pmu_yielded())
		c->taken = true;
	if (c->samples && !pmc_sample_intact())
		c->taken = true;
	if (!c->taken)
		return;

	pmc_for_each_session(session, c->plan->roster) {
		ledger = session->stream->ledgers[smp_processor_id()];
		if (ledger)
			ledger->flags |= PMC_MARKER_PMU_TAKEN;
	}
}

/* Brings the accounts up to date, for a flush. */
void pmc_cpu_checkpoint(void)
{
	struct pmc_cpu *c = this_cpu_ptr(&pmc_cpus);

	if (!c->plan)
		return;
	boundary(c);
	check_registers(c);
	if (c->samples)
		pmc_sample_checkpoint();
	if (c->ops)
		pmc_timer_flushed();
	else if (c->plan->roster->shared)
		pmc_shared_next_turn();
}

/* Which of @roster's turns @cpu has, or will start with. */
unsigned int pmc_cpu_turn(unsigned int cpu, const struct pmc_roster *roster)
{
	return READ_ONCE(per_cpu(pmc_cpus.turns, cpu)) % roster->schedule.nr_turns;
}

static const struct pmc_plan *plan_of(const struct pmc_roster *roster)
{
	unsigned int cpu = smp_processor_id();
	const struct pmc_plan *plan = &roster->schedule.plans[pmc_cpu_turn(cpu, roster)];

	return !roster->shared || pmc_shared_has_counters(plan, cpu) ? plan : &roster->pause;
}

static void begin_turn(struct pmc_cpu *c, const struct pmc_plan *plan)
{
	WRITE_ONCE(c->plan, plan);
	c->ops = plan->turn == PMC_PAUSE ? NULL : plan->roster->ops;
	set_taps(c->taps, plan);
	if (c->ops)
		c->ops->start(plan, c->counters);
	renew_stretch(c);
	check_registers(c);
	if (c->samples && c->ops && !c->taken)
		pmc_sample_begin_turn(plan);
}

static void end_turn(struct pmc_cpu *c)
{
	u64 *counts = &c->host[PMC_COUNTER_SLOT(0)];
	unsigned int i;

	if (c->samples)
		pmc_sample_end_turn();
	if (c->in_guest)
		cut_guest_short(c);
	if (c->ops)
		c->ops->stop(c->plan, counts);
	for (i = 0; i < c->plan->nr_counters; i++)
		counts[i] = pmc_gain(&c->counters[i], counts[i], c->plan->counter_mask);
	charge_stretch(c, GOES_ON);
}

/* A PMU that has been taken is left alone. */
void pmc_cpu_next_turn(void)
{
	struct pmc_cpu *c = this_cpu_ptr(&pmc_cpus);

	check_registers(c);
	if (c->taken)
		return;
	end_turn(c);
	WRITE_ONCE(c->turns, c->turns + 1);
	begin_turn(c, plan_of(c->plan->roster));
}

/* Until the next turn or roster, all hardware events wait. */
void pmc_cpu_pause(void)
{
	struct pmc_cpu *c = this_cpu_ptr(&pmc_cpus);

	if (!c->plan)
		return;
	check_registers(c);
	end_turn(c);
	begin_turn(c, &c->plan->roster->pause);
}

static void set_sampling(struct pmc_cpu *c, bool samples)
{
	if (samples && !c->samples)
		pmc_sample_start_timer();
	else if (!samples && c->samples)
		pmc_sample_stop_timer();
	c->samples = samples;
	c->batches = samples && pmc_engine.batches;
}

/* From a boundary on, this CPU counts by @roster; if that is NULL, not at all. */
void pmc_cpu_follow(const struct pmc_roster *roster)
{
	struct pmc_cpu *c = this_cpu_ptr(&pmc_cpus);
	bool fresh = !c->plan;

	if (pmc_cpu_roster() == roster)
		return;
	if (!fresh) {
		pmc_timer_stop();
		check_registers(c);
		end_turn(c);
	}
	c->taken = false;
	set_sampling(c, samples_here(roster));
	if (!roster) {
		WRITE_ONCE(c->plan, NULL);
		return;
	}

	if (fresh)
		WRITE_ONCE(c->vcpu, NULL);
	begin_turn(c, plan_of(roster));
	if (fresh) {
		c->bill = (struct pmc_charge) {
			.owner = &c->owner, .values = c->host, .time = local_clock(),
		};
		c->counting_since = ktime_get_mono_fast_ns();
	}
	if (roster->ops)
		pmc_timer_start();
}

/* NULL unless this CPU counts. */
const struct pmc_roster *pmc_cpu_roster(void)
{
	const struct pmc_plan *plan = this_cpu_read(pmc_cpus.plan);

	return plan ? plan->roster : NULL;
}

bool pmc_cpu_counts(unsigned int cpu)
{
	return READ_ONCE(per_cpu(pmc_cpus.plan, cpu));
}

bool pmc_cpu_taken(void)
{
	return this_cpu_read(pmc_cpus.taken);
}

/*
 * While no hook is attached. CPUs start at different turns, so that even a short
 * interval sees them all.
 */
void pmc_cpus_reset(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		per_cpu(pmc_cpus.turns, cpu) = cpu;
	pmc_timers_reset();
}
