// SPDX-License-Identifier: GPL-2.0-only
/*
 * Boundaries: one read of the counters, shared by all sessions.
 *
 * A stretch runs from one boundary to the next and has one owner, who is named
 * as it begins. VM entries and exits do not end a stretch. They only set aside
 * the guest's part of it, and the rest is the host's.
 */
#include <linux/cgroup.h>
#include <linux/kvm_host.h>
#include <linux/percpu.h>
#include <linux/sched/clock.h>

#include "batch.h"
#include "cpu.h"
#include "engine.h"
#include "kvm.h"
#include "roster.h"
#include "sample.h"
#include "session.h"
#include "shared.h"
#include "side.h"
#include "timer.h"
#include "vm.h"

/* A reading of everything that runs freely. */
struct reading {
	u64 time;
	u64 counters[PMC_MAX_COUNTERS];
};

struct pmc_cpu {
	const struct pmc_plan *plan;	/* NULL unless it counts */
	bool samples;
	bool batches;
	bool in_guest;
	bool taken;	/* someone else has programmed the PMU */
	u64 counting_since;
	unsigned long turns;	/* only grows; each roster has it modulo its own number */

	/* The present stretch. */
	struct pmc_owner owner;
	unsigned long minor_faults, major_faults;
	struct reading begun;

	/* The vCPU that it has entered, if any. Followed only under PF_VCPU. */
	const struct kvm_vcpu *vcpu;
	unsigned int vm_generation;
	struct reading entered;
	u64 guest[PMC_MAX_SLOTS];
	bool traced;		/* its entry has a record, and its exit none yet */
	u32 entry_number;
};

enum ending { GOES_ON, SWITCHED, DIED };

static DEFINE_PER_CPU_ALIGNED(struct pmc_cpu, pmc_cpus);

/* NULL if the present plan has nothing on the PMU. */
static const struct pmc_pmu_ops *ops_of(const struct pmc_cpu *c)
{
	return c->plan->turn == PMC_PAUSE ? NULL : c->plan->roster->ops;
}

static void take_reading(const struct pmc_cpu *c, struct reading *reading,
			 bool counters_too)
{
	if (counters_too && c->plan->nr_counters)
		c->plan->roster->ops->read(c->plan, reading->counters);
	reading->time = local_clock();
}

static u64 advance(const struct pmc_plan *plan, const struct reading *from,
		   const struct reading *to, unsigned int counter)
{
	return (to->counters[counter] - from->counters[counter]) & plan->roster->counter_mask;
}

static u64 cgroup_of(struct task_struct *task)
{
#ifdef CONFIG_CGROUPS
	return cgroup_id(task_dfl_cgroup(task));
#else
	return 0;
#endif
}

static void name_owner(struct pmc_owner *owner, struct task_struct *task)
{
	*owner = (struct pmc_owner) {
		.vm_id = pmc_vm_of_task(task),
		.start_time = task->start_boottime,
		.pid = task->tgid,
		.tid = task->pid,
		.vcpu = PMC_NO_VCPU,
		.kind = is_idle_task(task) ? PMC_OWNER_IDLE : PMC_OWNER_TASK,
	};
	if (pmc_engine.cgroups)
		owner->cgroup_id = cgroup_of(task);
}

/* An interrupt of a vCPU's run loop leaves it its vCPU, for a sample that may follow. */
static void begin_stretch(struct pmc_cpu *c, struct task_struct *task)
{
	if (task != current || !pmc_cpu_vcpu()) {
		WRITE_ONCE(c->vcpu, NULL);
		name_owner(&c->owner, task);
	} else if (pmc_engine.cgroups) {
		c->owner.cgroup_id = cgroup_of(task);
	}
	c->minor_faults = task->min_flt;
	c->major_faults = task->maj_flt;
}

static void charge(const struct pmc_charge *bill)
{
	struct pmc_session *session;

	pmc_for_each_session(session, bill->plan->roster)
		pmc_session_charge(session, bill);
}

static void make_guest(struct pmc_owner *owner)
{
	owner->domain = PMC_GUEST;
	if (!owner->vm_id)
		owner->kind = PMC_OWNER_UNATTRIBUTED;
}

/* Without @vcpu, the reason is not known. */
static void trace_exit(const struct pmc_owner *owner, u32 number, const struct kvm_vcpu *vcpu)
{
	u32 reason = 0;
	enum pmc_exit_kind kind = vcpu ? pmc_arch_kvm.exit_reason(vcpu, &reason) :
					 PMC_EXIT_UNKNOWN;

	pmc_side_exit(owner, number, kind, reason);
}

static void leave_guest(struct pmc_cpu *c, const struct reading *now,
			const struct kvm_vcpu *vcpu)
{
	const struct pmc_plan *plan = c->plan;
	unsigned int i;

	c->in_guest = false;
	if (c->traced)
		trace_exit(&c->owner, c->entry_number, vcpu ?: pmc_cpu_vcpu());
	c->traced = false;
	if (c->batches)
		pmc_batch_leave_guest();
	c->guest[PMC_SW_TIME] += now->time - c->entered.time;
	if (plan->split != PMC_SPLIT_BRACKETED)
		return;
	for (i = 0; i < plan->nr_counters; i++)
		c->guest[PMC_COUNTER_SLOT(i)] += advance(plan, &c->entered, now, i);
}

static u64 filtered_guest_count(const struct pmc_plan *plan, const u64 *counts,
				unsigned int counter)
{
	unsigned int twin = plan->counters[counter].guest_twin;

	/* Twins may disagree by an event in flight; the host never goes negative. */
	return twin == PMC_NO_TWIN ? 0 : min(counts[twin], counts[counter]);
}

/* Charges the guest's part of the stretch, and leaves the host's in @values. */
static void charge_guest(struct pmc_cpu *c, struct pmc_charge bill, u64 *values)
{
	u64 *counts = &values[PMC_COUNTER_SLOT(0)];
	u64 *guest = &c->guest[PMC_COUNTER_SLOT(0)];
	const struct pmc_plan *plan = c->plan;
	struct pmc_owner owner = c->owner;
	unsigned int i;

	if (plan->split == PMC_SPLIT_FILTERED)
		for (i = 0; i < plan->nr_counters; i++)
			guest[i] = filtered_guest_count(plan, counts, i);
	for (i = 0; i < plan->nr_counters; i++)
		counts[i] -= guest[i];
	values[PMC_SW_TIME] -= c->guest[PMC_SW_TIME];

	/* No entry was counted if the CPU was only lent. */
	if (c->guest[PMC_SW_EXITS]) {
		make_guest(&owner);
		c->guest[PMC_COUNTED_TIME_SLOT] = c->guest[PMC_SW_TIME];
		bill.owner = &owner;
		bill.values = c->guest;
		charge(&bill);
	}
	memset(c->guest, 0, sizeof(c->guest));
}

static void count_software(const struct pmc_cpu *c, u64 *values, enum ending ending)
{
	u64 minor = current->min_flt - c->minor_faults;
	u64 major = current->maj_flt - c->major_faults;

	values[PMC_SW_EXITS] = 0;
	values[PMC_SW_SWITCHES] = ending != GOES_ON;
	values[PMC_SW_MIGRATIONS] = 0;
	values[PMC_SW_FAULTS] = minor + major;
	values[PMC_SW_MINOR_FAULTS] = minor;
	values[PMC_SW_MAJOR_FAULTS] = major;
	values[PMC_SW_UNCOUNTED_IN_USE] = 0;
	values[PMC_SW_UNCOUNTED_RESET] = 0;
	values[PMC_SW_UNCOUNTED_TOO_LONG] = 0;
	values[PMC_ZERO_SLOT] = 0;
}

/* The owner is still current. The caller begins the next stretch. */
static void end_stretch_at(struct pmc_cpu *c, const struct reading *now,
			   enum ending ending)
{
	u64 values[PMC_MAX_SLOTS];
	const struct pmc_charge bill = {
		.owner = &c->owner,
		.task = current,
		.values = values,
		.time = now->time,
		.plan = c->plan,
		.last = ending == DIED,
	};
	unsigned int i;

	lockdep_assert_irqs_disabled();

	if (c->in_guest)
		leave_guest(c, now, NULL);

	count_software(c, values, ending);
	values[PMC_SW_TIME] = now->time - c->begun.time;
	c->begun.time = now->time;
	for (i = 0; i < c->plan->nr_counters; i++) {
		values[PMC_COUNTER_SLOT(i)] = advance(c->plan, &c->begun, now, i);
		c->begun.counters[i] = now->counters[i];
	}

	if (c->vcpu || c->guest[PMC_SW_TIME])
		charge_guest(c, bill, values);
	values[PMC_COUNTED_TIME_SLOT] = values[PMC_SW_TIME];
	charge(&bill);
}

static void boundary(struct pmc_cpu *c, enum ending ending,
		     struct task_struct *next)
{
	struct reading now;

	take_reading(c, &now, true);
	end_stretch_at(c, &now, ending);
	begin_stretch(c, next);
}

/* With the runqueue locked, while the outgoing task is still current. */
void pmc_cpu_switch(struct task_struct *next, bool prev_dead)
{
	struct pmc_cpu *c = this_cpu_ptr(&pmc_cpus);

	if (!c->plan)
		return;
	boundary(c, prev_dead ? DIED : SWITCHED, next);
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
		boundary(c, GOES_ON, current);
	if (c->samples)
		pmc_sample_follow(current);
	local_irq_restore(flags);
}

/* @task is not running; the CPU that moves it keeps the count. */
void pmc_cpu_migration(struct task_struct *task)
{
	static const u64 one[PMC_MAX_SLOTS] = { [PMC_SW_MIGRATIONS] = 1 };
	const struct pmc_plan *plan = this_cpu_read(pmc_cpus.plan);
	struct pmc_owner owner;

	if (!plan)
		return;
	name_owner(&owner, task);
	charge(&(struct pmc_charge) {
		.owner = &owner, .task = task, .values = one, .plan = plan,
		.time = local_clock(),
	});
}

/*
 * The first vCPU of a stretch takes the host work that led up to it. Another
 * one, or the same address after a VM has died, needs a stretch of its own.
 */
static noinline void change_vcpu(struct pmc_cpu *c, struct kvm_vcpu *vcpu)
{
	if (c->vcpu)
		boundary(c, GOES_ON, current);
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
static void enter_guest(struct pmc_cpu *c)
{
	if (c->in_guest)
		return;
	c->in_guest = true;
	c->entered.time = local_clock();
	if (c->plan->split == PMC_SPLIT_BRACKETED)
		c->plan->roster->ops->read(c->plan, c->entered.counters);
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

	if (!c->plan || run->since < c->counting_since)
		return;
	name_guest(&owner, vcpu, task);
	charge(&(struct pmc_charge) {
		.owner = &owner, .task = task, .values = run->values, .plan = run->plan,
		.time = local_clock(),
	});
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
	struct reading now;
	struct pmc_cpu *c;
	unsigned long flags;

	local_irq_save(flags);
	c = this_cpu_ptr(&pmc_cpus);
	if (c->in_guest) {
		take_reading(c, &now, c->plan->split == PMC_SPLIT_BRACKETED);
		leave_guest(c, &now, vcpu);
	}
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

/* With the VM and vCPU that the current task has entered last. */
const struct pmc_owner *pmc_cpu_owner(void)
{
	return this_cpu_ptr(&pmc_cpus.owner);
}

static void check_registers(struct pmc_cpu *c)
{
	const struct pmc_pmu_ops *ops = ops_of(c);
	struct pmc_session *session;
	struct pmc_ledger *ledger;

	if (ops && !ops->intact(c->plan))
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
	boundary(c, GOES_ON, current);
	check_registers(c);
	if (c->samples)
		pmc_sample_checkpoint();
	if (ops_of(c))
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
	if (ops_of(c))
		ops_of(c)->start(plan, c->begun.counters);
	begin_stretch(c, current);
	check_registers(c);
	if (c->samples && ops_of(c) && !c->taken)
		pmc_sample_begin_turn(plan);
}

static void end_turn(struct pmc_cpu *c)
{
	struct reading now;

	if (c->samples)
		pmc_sample_end_turn();
	if (ops_of(c))
		ops_of(c)->stop(c->plan, now.counters);
	now.time = local_clock();
	end_stretch_at(c, &now, GOES_ON);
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
		c->begun.time = local_clock();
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
