// SPDX-License-Identifier: GPL-2.0-only
/*
 * On POWER8 one task enters the guest for a whole core, possibly for vCPUs of
 * several VMs, while their own threads sleep. So everything here goes by the
 * vCPU and never by current.
 *
 * A vCPU is tracked only while its thread is in kvmppc_run_vcpu(). That keeps
 * it alive without a reference. It also means that user space, which cannot
 * read the registers during KVM_RUN, never sees ours, and so never migrates them.
 *
 * Each has an entry with a lock and cache lines of its own, at or soon after the
 * home that its address hashes to. Only its own thread gives it one, or whoever has its vcore's lock
 * while it is runnable.
 *
 * Lock order: vcore->lock, an entry's lock, vpa_update_lock.
 */
#include <linux/delay.h>
#include <linux/hash.h>

#include <asm/kvm_ppc.h>
#include <asm/time.h>

#include "module/count/apart.h"
#include "module/count/kvm-hooks.h"
#include "guest-pmu.h"
#include "kvm.h"

#define HOME_BITS	12
#define NR_WAYS		64
#define LEAST_BUSY_SHARE 32	/* a core has eight threads */

struct tracked_vcpu {
	struct kvm_vcpu *vcpu;	/* NULL if it is free; also read without the lock */
	raw_spinlock_t lock;	/* taken with interrupts off */
	atomic_t displaced;	/* vCPUs whose home this is, and that have a later entry */
	u64 entered;	/* the timebase as its present run began, or 0 */
	u64 vtb;	/* its core's virtual timebase then */
	u64 purr;	/* its own share of that */
	struct pmc_loan loan;
	bool asleep;	/* it had ceded */
} ____cacheline_aligned;

static struct tracked_vcpu entries[(1 << HOME_BITS) + NR_WAYS - 1];
static const struct pmc_active_config *current_config;

/* Valid for as long as the caller holds an entry's lock. */
static const struct pmc_active_config *active_config(void)
{
	/* Pairs with the release in pmc_vcores_apply(), which publishes pmc_guest_mmcrs. */
	return smp_load_acquire(&current_config);
}

static __always_inline struct tracked_vcpu *home_of(const struct kvm_vcpu *vcpu)
{
	return &entries[hash_32((unsigned long)vcpu, HOME_BITS)];
}

static noinline struct tracked_vcpu *search(struct tracked_vcpu *home, const struct kvm_vcpu *vcpu)
{
	unsigned int way;

	for (way = 1; way < NR_WAYS; way++)
		if (READ_ONCE(home[way].vcpu) == vcpu)
			return &home[way];
	return NULL;
}

/* sparse cannot follow a lock that only some results hold, so it is told of none. */
static __always_inline struct tracked_vcpu *locked(struct tracked_vcpu *tracked)
{
	__release(&tracked->lock);
	return tracked;
}

static __always_inline void unlock(struct tracked_vcpu *tracked)
{
	__acquire(&tracked->lock);
	raw_spin_unlock(&tracked->lock);
}

/* Returns it locked, or NULL. The end of all sessions may free it until then. */
static __always_inline struct tracked_vcpu *find(const struct kvm_vcpu *vcpu)
{
	struct tracked_vcpu *tracked = home_of(vcpu);

	if (unlikely(READ_ONCE(tracked->vcpu) != vcpu)) {
		tracked = atomic_read(&tracked->displaced) ? search(tracked, vcpu) : NULL;
		if (!tracked)
			return NULL;
	}
	raw_spin_lock(&tracked->lock);
	if (likely(tracked->vcpu == vcpu))
		return locked(tracked);
	raw_spin_unlock(&tracked->lock);
	return NULL;
}

static __always_inline bool take(struct tracked_vcpu *tracked, struct kvm_vcpu *vcpu)
{
	if (READ_ONCE(tracked->vcpu) || !raw_spin_trylock(&tracked->lock))
		return false;
	if (likely(!tracked->vcpu && active_config())) {
		WRITE_ONCE(tracked->vcpu, vcpu);
		return locked(tracked);
	}
	raw_spin_unlock(&tracked->lock);
	return false;
}

static noinline struct tracked_vcpu *displace(struct tracked_vcpu *home, struct kvm_vcpu *vcpu)
{
	unsigned int way;

	for (way = 1; way < NR_WAYS; way++) {
		if (take(&home[way], vcpu)) {
			atomic_inc(&home->displaced);
			return &home[way];
		}
	}
	return NULL;
}

/* Likewise, for one that has no entry. It waits for no other vCPU. */
static noinline struct tracked_vcpu *track(struct kvm_vcpu *vcpu)
{
	struct tracked_vcpu *home = home_of(vcpu);

	return likely(take(home, vcpu)) ? home : displace(home, vcpu);
}

static __always_inline void forget(struct tracked_vcpu *tracked)
{
	struct tracked_vcpu *home = home_of(tracked->vcpu);

	if (unlikely(tracked != home))
		atomic_dec(&home->displaced);
	tracked->loan.state = LOAN_NONE;
	WRITE_ONCE(tracked->vcpu, NULL);
}

/*
 * It is runnable, so its thread is inside KVM_RUN. Any other guest is left alone. This CPU
 * may move to a new configuration between the vCPU's exit and its next entry.
 */
static bool is_wanted(const struct pmc_cpu *c, const struct kvm_vcpu *vcpu)
{
	struct task_struct *task = vcpu->arch.run_task;

	if (task == current && c->plan && c->plan->active == active_config())
		return pmc_slice_is_followed(c);
	return pmc_anyone_targets(task);
}

/* For a session that has begun since the vCPU became runnable. */
static noinline struct tracked_vcpu *track_late(struct kvm_vcpu *vcpu)
{
	struct tracked_vcpu *tracked;

	if (!active_config() || !is_wanted(this_cpu_ptr(pmc_cpus), vcpu))
		return NULL;
	tracked = track(vcpu);
	if (!tracked && active_config())
		pmc_missed_run(this_cpu_ptr(pmc_cpus));
	return tracked;
}

/* The vCPU cannot start running meanwhile. It follows this CPU's turns, whose timer ends its run. */
static void borrow(struct tracked_vcpu *tracked)
{
	const struct pmc_active_config *active = active_config();

	if (active)
		pmc_borrow(&tracked->loan, tracked->vcpu,
			   pmc_guest_plan(active, smp_processor_id()));
}

/*
 * KVM takes a sleeping vCPU in and out with its siblings. Each entry cancels its cede,
 * and a sibling may end the run before it has ceded again.
 */
static __always_inline bool slept_on(const struct tracked_vcpu *tracked, u64 own, u64 whole)
{
	const struct kvm_vcpu_arch *arch = &tracked->vcpu->arch;

	if (arch->trap && arch->trap != BOOK3S_INTERRUPT_HV_DECREMENTER &&
	    arch->trap != BOOK3S_INTERRUPT_H_DOORBELL && arch->trap != BOOK3S_INTERRUPT_EXTERNAL)
		return false;
	return (tracked->asleep && arch->ceded) || own <= whole / LEAST_BUSY_SHARE;
}

/*
 * The exit is reported after host interrupts, and maybe other tasks, have run. The core's
 * virtual timebase stands still for those, but not for a vCPU that has yet to join.
 */
static __always_inline u64 run_ticks(const struct tracked_vcpu *tracked)
{
	return min_t(u64, mftb() - tracked->entered, tracked->vcpu->arch.vcore->vtb - tracked->vtb);
}

/* A core divides its time among its threads by what they dispatch, and KVM keeps each vCPU's. */
static __always_inline u64 own_ticks(const struct tracked_vcpu *tracked)
{
	return tracked->vcpu->arch.purr - tracked->purr;
}

static bool is_lent_or_running(const struct tracked_vcpu *tracked)
{
	return tracked->entered || tracked->loan.state == LOAN_HELD;
}

/* Gives the vCPU's PMU back, and charges it for its run if it has had one. */
static noinline void finish_run(struct pmc_cpu *c, struct tracked_vcpu *tracked)
{
	u64 whole = run_ticks(tracked), own = own_ticks(tracked);
	struct kvm_vcpu *vcpu = tracked->vcpu;
	struct pmc_guest_run run;

	if (!is_lent_or_running(tracked))
		return;
	pmc_give_back(&tracked->loan, vcpu, pmc_ticks_to_ns(whole), &run);
	if (!tracked->entered)
		return;
	tracked->entered = 0;
	run.exits = !slept_on(tracked, own, whole);
	run.ns = pmc_ticks_to_ns(min(own, whole));
	pmc_guest_ran(c, vcpu, vcpu->arch.run_task, &run);
}

/* The same, for most runs of the vCPU whose own thread has entered the core. */
static __always_inline bool add_up_run(struct pmc_cpu *c, struct tracked_vcpu *tracked,
				       struct kvm_vcpu *vcpu)
{
	u64 whole = run_ticks(tracked), own = own_ticks(tracked);

	if (!tracked->entered || c->vcpu != vcpu || c->runs.plan != tracked->loan.plan ||
	    vcpu->arch.run_task != current || slept_on(tracked, own, whole) ||
	    !pmc_give_back_to_sum(&tracked->loan, vcpu, pmc_ticks_to_ns(min(own, whole)), &c->runs))
		return false;
	tracked->entered = 0;
	return true;
}

/* Between these two, the CPU's time is not the current task's. */
static __always_inline void enter_core(struct pmc_cpu *c, struct tracked_vcpu *tracked,
				       const struct kvm_vcpu *vcpu)
{
	tracked->entered = mftb();
	tracked->vtb = vcpu->arch.vcore->vtb;
	tracked->purr = vcpu->arch.purr;
	if (!c->in_guest)
		c->entered_at = tracked->entered;
	c->in_guest = true;
}

static __always_inline void leave_core(struct pmc_cpu *c)
{
	c->guest_ns += pmc_ticks_to_ns(mftb() - c->entered_at);
	c->in_guest = false;
}

void pmc_vcore_end_run(void)
{
	leave_core(this_cpu_ptr(pmc_cpus));
}

/* What the current task does on the host is for @vcpu. */
static __always_inline void work_for(struct pmc_cpu *c, const struct kvm_vcpu *vcpu)
{
	if (c->plan)
		pmc_set_vcpu(c, vcpu);
}

static noinline void run_enter_slow(struct pmc_cpu *c, struct kvm_vcpu *vcpu)
{
	struct tracked_vcpu *tracked;

	if (!pmc_anyone_targets(current))
		return;
	tracked = track(vcpu);
	if (tracked) {
		borrow(tracked);
		unlock(tracked);
	}
	work_for(c, vcpu);
}

/* On the vCPU's own thread, before it is runnable. Mostly it has just had a run here. */
static notrace void on_run_enter(void *data, struct kvm_vcpu *vcpu)
{
	struct tracked_vcpu *home = home_of(vcpu);
	unsigned long flags;
	struct pmc_cpu *c;

	local_irq_save(flags);
	c = this_cpu_ptr(pmc_cpus);
	if (likely(pmc_adds_up_runs(c, vcpu) && take(home, vcpu))) {
		if (likely(c->plan->active == active_config()))
			pmc_borrow(&home->loan, vcpu, c->plan);
		else
			borrow(home);
		unlock(home);
	} else {
		run_enter_slow(c, vcpu);
	}
	local_irq_restore(flags);
}

/* False if the last session is ending. */
static noinline bool prepare_entry(struct pmc_cpu *c, struct tracked_vcpu *tracked)
{
	const struct pmc_active_config *active = active_config();
	struct kvm_vcpu *vcpu = tracked->vcpu;

	if (!active)
		return false;
	if (tracked->loan.state == LOAN_NONE && vcpu->arch.thread_cpu == smp_processor_id())
		borrow(tracked);
	else if (tracked->loan.state != LOAN_HELD)
		tracked->loan.plan = pmc_guest_plan(active, smp_processor_id());
	if (vcpu->arch.run_task == current)
		pmc_set_vcpu(c, vcpu);
	if (pmc_anyone_wants(PMC_SIDE_EXITS) && !tracked->asleep)
		pmc_trace_run(vcpu, vcpu->arch.run_task);
	c->path = PMC_PATH_FULL;
	return true;
}

/*
 * Too late to borrow, unless this very CPU is to run the vCPU: a sibling hardware thread may be
 * loading the PMU already. A CPU that starts to count interrupts its guests, so a run that
 * begins before that is not the session's.
 */
static notrace void on_guest_enter(void *data, struct kvm_vcpu *vcpu)
{
	struct tracked_vcpu *tracked;
	unsigned long flags;
	struct pmc_cpu *c;

	local_irq_save(flags);
	c = this_cpu_ptr(pmc_cpus);
	tracked = c->plan ? find(vcpu) ?: track_late(vcpu) : NULL;
	if (tracked) {
		tracked->asleep = READ_ONCE(vcpu->arch.ceded);
		if (likely(tracked->loan.state == LOAN_HELD && pmc_adds_up_runs(c, vcpu)) ||
		    prepare_entry(c, tracked))
			enter_core(c, tracked, vcpu);
		unlock(tracked);
	}
	local_irq_restore(flags);
}

/*
 * For each runnable vCPU of the core, entered or not, once all have stored their state.
 * A busy vCPU passes no other hook before its next run. For a hypercall it is on its way out.
 */
static notrace void on_guest_exit(void *data, struct kvm_vcpu *vcpu)
{
	struct tracked_vcpu *tracked;
	unsigned long flags;
	struct pmc_cpu *c;

	local_irq_save(flags);
	c = this_cpu_ptr(pmc_cpus);
	if (c->in_guest)
		leave_core(c);
	tracked = find(vcpu) ?: track_late(vcpu);
	if (tracked) {
		if (!add_up_run(c, tracked, vcpu))
			finish_run(c, tracked);
		if (vcpu->arch.trap == BOOK3S_INTERRUPT_SYSCALL)
			forget(tracked);
		else
			borrow(tracked);
		unlock(tracked);
		/* This task goes on to handle the exit, whoever's it is. */
		if (c->vcpu != vcpu && vcpu->arch.trap && !vcpu->arch.ceded)
			work_for(c, vcpu);
	}
	local_irq_restore(flags);
}

static noinline void run_exit_slow(struct kvm_vcpu *vcpu)
{
	struct tracked_vcpu *tracked;
	unsigned long flags;
	struct pmc_cpu *c;

	local_irq_save(flags);
	c = this_cpu_ptr(pmc_cpus);
	/* It has joined a core that was running, and this CPU has entered nothing. */
	if (c->in_guest)
		leave_core(c);
	tracked = find(vcpu);
	if (tracked) {
		finish_run(c, tracked);
		forget(tracked);
		unlock(tracked);
	}
	if (pmc_slice_is_followed(c))
		work_for(c, vcpu);
	local_irq_restore(flags);
}

/* On the vCPU's own thread, once it is no longer runnable, and with its vcore's lock. */
static notrace void on_run_exit(void *data, struct kvm_vcpu *vcpu)
{
	const struct pmc_cpu *c = this_cpu_ptr(pmc_cpus);
	const struct tracked_vcpu *home = home_of(vcpu);

	if (READ_ONCE(home->vcpu) == vcpu || atomic_read(&home->displaced) || c->in_guest ||
	    (c->vcpu != vcpu && c->vcpu))
		run_exit_slow(vcpu);
}

/* Those that give back come first, and go last. */
struct pmc_probe pmc_vcore_probes[] = {
	{ "kvmppc_run_vcpu_exit", on_run_exit },
	{ "kvm_guest_exit", on_guest_exit },
	{ "kvm_guest_enter", on_guest_enter },
	{ "kvmppc_run_vcpu_enter", on_run_enter },
	{ }
};

static bool may_be_running(struct kvmppc_vcore *vcore)
{
	lockdep_assert_held(&vcore->lock);

	return vcore->vcore_state == VCORE_RUNNING ||
	       vcore->vcore_state == VCORE_EXITING ||
	       vcore->vcore_state == VCORE_PIGGYBACK;
}

/* A sleeping vCPU would pass no hook in time for its next run. */
void pmc_vcores_adopt(struct kvm_vcpu *vcpu)
{
	struct kvmppc_vcore *vcore = vcpu->arch.vcore;
	struct tracked_vcpu *tracked = NULL;

	if (!vcore || !pmc_probes_complete(pmc_vcore_probes))
		return;
	spin_lock(&vcore->lock);
	local_irq_disable();
	if (vcpu->arch.state == KVMPPC_VCPU_RUNNABLE && !may_be_running(vcore))
		tracked = find(vcpu) ?: track_late(vcpu);
	if (tracked) {
		if (!is_lent_or_running(tracked))
			borrow(tracked);
		unlock(tracked);
	}
	local_irq_enable();
	spin_unlock(&vcore->lock);
}

/* Returns true if the vCPU is done with the old configuration. One that runs finishes by itself. */
static bool try_to_move(struct tracked_vcpu *tracked, const struct pmc_active_config *active)
{
	struct kvm_vcpu *vcpu = tracked->vcpu;
	struct kvmppc_vcore *vcore;
	bool stopped;

	if (!is_lent_or_running(tracked) || tracked->loan.plan->active == active)
		return true;
	if (tracked->entered)
		return false;

	/* Against the lock order, since only the entry's lock keeps it alive. */
	vcore = vcpu->arch.vcore;
	if (!spin_trylock(&vcore->lock))
		return false;
	stopped = !may_be_running(vcore) && spin_trylock(&vcpu->arch.vpa_update_lock);
	if (stopped) {
		finish_run(this_cpu_ptr(pmc_cpus), tracked);
		borrow(tracked);
		spin_unlock(&vcpu->arch.vpa_update_lock);
	}
	spin_unlock(&vcore->lock);
	return stopped;
}

/*
 * Once an entry's lock has been taken here, nothing in it begins under the old
 * configuration. A run ends by the host's next timer interrupt, so the wait is short.
 */
void pmc_vcores_apply(const struct pmc_active_config *active)
{
	struct tracked_vcpu *tracked;
	bool moved;

	/* Pairs with the acquire in active_config(). */
	smp_store_release(&current_config, active);

	for (tracked = entries; tracked < entries + ARRAY_SIZE(entries); tracked += moved) {
		raw_spin_lock_irq(&tracked->lock);
		moved = try_to_move(tracked, active);
		if (moved && !active && tracked->vcpu)
			forget(tracked);
		raw_spin_unlock_irq(&tracked->lock);
		if (!moved)
			usleep_range(500, 1000);
	}
}

/* While no probe is attached. */
void pmc_vcores_init(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(entries); i++)
		raw_spin_lock_init(&entries[i].lock);
}
