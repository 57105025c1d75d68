// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tracks KVM-HV's vCPUs, and charges them for each run.
 *
 * On POWER8 one task enters the guest for a whole core, possibly for vCPUs of
 * several VMs, while their own threads sleep. So everything here goes by the
 * vCPU and never by current.
 *
 * A vCPU is tracked only while its thread is in kvmppc_run_vcpu(). That keeps
 * it alive without a reference. It also means that user space, which cannot
 * read the registers during KVM_RUN, never sees ours, and so never migrates them.
 *
 * Lock order: vcore->lock, a bucket's lock, vpa_update_lock.
 */
#include <linux/delay.h>
#include <linux/hash.h>
#include <linux/kvm_host.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <asm/kvm_ppc.h>
#include <asm/time.h>

#include "module/core/percpu.h"
#include "module/core/tracepoint.h"
#include "module/count/kvm-hooks.h"
#include "guest-pmu.h"

#define BUCKET_BITS	8
#define LEAST_BUSY_SHARE 32	/* a core has eight threads */
#define LONGEST_RUN_NS	(U32_MAX / PMC_USUAL_EVENTS_PER_NS)

struct tracked_vcpu {
	struct hlist_node node;
	struct kvm_vcpu *vcpu;
	u64 entered;	/* when its present run began, or 0 */
	u64 vtb;	/* its core's virtual timebase then */
	u64 purr;	/* its own share of that */
	bool asleep;	/* it had ceded */
	const struct pmc_plan *plan;	/* of that run, or of a loan that is held */
	struct pmc_loan loan;
};

struct bucket {
	spinlock_t lock;	/* for the list and all that is on it */
	struct hlist_head head;
};

static struct bucket buckets[1 << BUCKET_BITS];
static const struct pmc_active_config *current_config;
static struct power8_mmcr guest_mmcr[PMC_NR_ACTIVE][PMC_MAX_TURNS];

/* Valid for as long as the caller holds a bucket's lock. */
static const struct pmc_active_config *active_config(void)
{
	/* Pairs with the release in apply_config(), which publishes guest_mmcr. */
	return smp_load_acquire(&current_config);
}

static struct power8_mmcr *mmcr_of(const struct pmc_plan *plan)
{
	return &guest_mmcr[plan->active->index][plan->turn];
}

/* A vCPU follows this CPU's turns, whose timer also ends its run. */
static const struct pmc_plan *plan_here(const struct pmc_active_config *active)
{
	return &active->mux.plans[pmc_cpu_turn(raw_smp_processor_id(), active)];
}

static struct bucket *bucket_of(const struct kvm_vcpu *vcpu)
{
	return &buckets[hash_ptr(vcpu, BUCKET_BITS)];
}

static struct tracked_vcpu *find(struct bucket *bucket, const struct kvm_vcpu *vcpu)
{
	struct tracked_vcpu *tracked;

	hlist_for_each_entry(tracked, &bucket->head, node)
		if (tracked->vcpu == vcpu)
			return tracked;
	return NULL;
}

static struct tracked_vcpu *track(struct bucket *bucket, struct kvm_vcpu *vcpu)
{
	struct tracked_vcpu *tracked = find(bucket, vcpu);

	if (tracked || !active_config())
		return tracked;

	tracked = kzalloc(sizeof(*tracked), GFP_ATOMIC | __GFP_NOWARN);
	if (!tracked)
		return NULL;
	tracked->vcpu = vcpu;
	hlist_add_head(&tracked->node, &bucket->head);
	return tracked;
}

static void forget(struct tracked_vcpu *tracked)
{
	hlist_del(&tracked->node);
	kfree(tracked);
}

/* The vCPU cannot start running meanwhile. */
static void borrow(struct tracked_vcpu *tracked)
{
	const struct pmc_active_config *active = active_config();

	if (tracked->loan.state == LOAN_HELD || tracked->entered || !active ||
	    !active->claim.ops)
		return;
	tracked->plan = plan_here(active);
	pmc_borrow(&tracked->loan, tracked->vcpu, mmcr_of(tracked->plan));
}

/* It is runnable, so its thread is inside KVM_RUN. Any other guest is left alone. */
static bool is_wanted(const struct kvm_vcpu *vcpu)
{
	return pmc_anyone_targets(vcpu->arch.run_task);
}

static void prepare_run(struct kvm_vcpu *vcpu)
{
	struct bucket *bucket = bucket_of(vcpu);
	struct tracked_vcpu *tracked;

	spin_lock(&bucket->lock);
	tracked = track(bucket, vcpu);
	if (tracked)
		borrow(tracked);
	spin_unlock(&bucket->lock);
}

/*
 * The exit is reported after host interrupts, and maybe other tasks, have run.
 * The core's virtual timebase stands still for those, but not for a vCPU that
 * has yet to join.
 */
static u64 run_time(const struct tracked_vcpu *tracked)
{
	return min_t(u64, ktime_get_mono_fast_ns() - tracked->entered,
		     tb_to_ns(tracked->vcpu->arch.vcore->vtb - tracked->vtb));
}

/* A core divides its time among its threads by what they dispatch, and KVM keeps each vCPU's. */
static u64 own_time(const struct tracked_vcpu *tracked)
{
	return tb_to_ns(tracked->vcpu->arch.purr - tracked->purr);
}

/*
 * KVM takes a sleeping vCPU in and out with its siblings. Each entry cancels its cede,
 * and a sibling may end the run before it has ceded again.
 */
static bool slept_on(const struct tracked_vcpu *tracked, u64 run_ns)
{
	const struct kvm_vcpu_arch *arch = &tracked->vcpu->arch;

	if (arch->trap && arch->trap != BOOK3S_INTERRUPT_HV_DECREMENTER &&
	    arch->trap != BOOK3S_INTERRUPT_H_DOORBELL && arch->trap != BOOK3S_INTERRUPT_EXTERNAL)
		return false;
	return (tracked->asleep && arch->ceded) || own_time(tracked) <= run_ns / LEAST_BUSY_SHARE;
}

static unsigned int slot_for_time(const struct pmc_plan *plan, enum loan_state state, u64 time)
{
	if (state == LOAN_REFUSED)
		return PMC_SW_UNCOUNTED_IN_USE;
	if (state == LOAN_NONE && plan->active->claim.ops)
		return PMC_SW_UNCOUNTED_RESET;
	if (state == LOAN_HELD && time >= LONGEST_RUN_NS)
		return PMC_SW_UNCOUNTED_TOO_LONG;
	return PMC_COUNTED_TIME_SLOT;
}

/* KVM has stored the guest's registers by the time that the host runs again. */
static bool locate(const struct kvm_vcpu *vcpu, struct pmc_sample_data *sdata)
{
	sdata->ip = vcpu->arch.regs.nip;
	sdata->mode = vcpu->arch.shregs.msr & MSR_PR ? PMC_SAMPLE_GUEST_USER :
						       PMC_SAMPLE_GUEST_KERNEL;
	sdata->flags = 0;
	return true;
}

static void take_counts(struct pmc_guest_run *run, const u32 *counts)
{
	const struct pmc_plan *plan = run->plan;
	unsigned int i;

	for (i = 0; i < plan->nr_counters; i++)
		run->values[PMC_COUNTER_SLOT(i)] = counts[plan->counters[i].index];
	for (i = 0; i < plan->nr_samplers; i++)
		run->sampled[i] = counts[plan->samplers[i].index];
}

/* Gives the vCPU's PMU back, and charges it for its run if it has had one. */
static void finish_run(struct tracked_vcpu *tracked)
{
	struct pmc_guest_run run = { .since = tracked->entered, .plan = tracked->plan };
	struct kvm_vcpu *vcpu = tracked->vcpu;
	u32 counts[POWER8_NR_PMCS];
	enum loan_state state;
	unsigned long flags;
	unsigned int slot;
	u64 time;

	state = pmc_give_back(&tracked->loan, vcpu,
			      tracked->loan.state == LOAN_HELD ? mmcr_of(run.plan) : NULL, counts);
	if (!tracked->entered)
		return;

	time = run_time(tracked);
	slot = slot_for_time(run.plan, state, time);
	run.values[PMC_SW_EXITS] = !slept_on(tracked, time);
	time = min(time, own_time(tracked));
	run.values[PMC_GUEST_TIME_SLOT] = time;
	run.values[slot] = time;
	if (slot == PMC_COUNTED_TIME_SLOT)
		take_counts(&run, counts);
	locate(vcpu, &run.end);

	local_irq_save(flags);
	pmc_cpu_guest_ran(vcpu, vcpu->arch.run_task, &run);
	local_irq_restore(flags);
	tracked->entered = 0;
}

static void set_vcpu(struct kvm_vcpu *vcpu)
{
	unsigned long flags;

	local_irq_save(flags);
	pmc_cpu_set_vcpu(vcpu);
	local_irq_restore(flags);
}

/* On the vCPU's own thread, before it is runnable. */
static void on_run_enter(void *data, struct kvm_vcpu *vcpu)
{
	if (!pmc_anyone_targets(current))
		return;
	prepare_run(vcpu);
	set_vcpu(vcpu);
}

/* Too late to borrow: a sibling hardware thread may be loading the PMU already. */
static void on_guest_enter(void *data, struct kvm_vcpu *vcpu)
{
	struct bucket *bucket = bucket_of(vcpu);
	const struct pmc_active_config *active;
	bool asleep = READ_ONCE(vcpu->arch.ceded);
	struct tracked_vcpu *tracked;
	unsigned long flags;

	if (!is_wanted(vcpu))
		return;
	spin_lock(&bucket->lock);
	tracked = track(bucket, vcpu);
	active = active_config();
	if (tracked && active) {
		if (tracked->loan.state != LOAN_HELD)
			tracked->plan = plan_here(active);
		tracked->entered = ktime_get_mono_fast_ns();
		tracked->vtb = vcpu->arch.vcore->vtb;
		tracked->purr = vcpu->arch.purr;
		tracked->asleep = asleep;
	}
	spin_unlock(&bucket->lock);

	local_irq_save(flags);
	if (!tracked && active)
		pmc_cpu_missed_run();
	if (vcpu->arch.run_task == current)
		pmc_cpu_set_vcpu(vcpu);
	pmc_cpu_enter_for(vcpu, vcpu->arch.run_task, asleep);
	local_irq_restore(flags);
}

static void finish(struct kvm_vcpu *vcpu, bool leaving)
{
	struct bucket *bucket = bucket_of(vcpu);
	struct tracked_vcpu *tracked;

	/* Whoever tracked this vCPU had its vcore's lock, or was its own thread. */
	if (hlist_empty(&bucket->head))
		return;
	spin_lock(&bucket->lock);
	tracked = find(bucket, vcpu);
	if (tracked)
		finish_run(tracked);
	if (tracked && leaving)
		forget(tracked);
	spin_unlock(&bucket->lock);
}

/*
 * For each runnable vCPU of the core, entered or not, once all have stored
 * their state. A busy vCPU passes no other hook before its next run.
 */
static void on_guest_exit(void *data, struct kvm_vcpu *vcpu)
{
	pmc_cpu_guest_exit(NULL);
	finish(vcpu, false);
	if (!is_wanted(vcpu))
		return;
	prepare_run(vcpu);
	/* This task goes on to handle the exit, whoever's it is. */
	if (vcpu->arch.trap && !vcpu->arch.ceded)
		set_vcpu(vcpu);
}

/* On the vCPU's own thread, once it is no longer runnable. */
static void on_run_exit(void *data, struct kvm_vcpu *vcpu)
{
	/* If it joined a running core, pmc_cpu_enter_for() was called in vain. */
	pmc_cpu_guest_exit(NULL);
	finish(vcpu, true);
	if (pmc_anyone_targets(current))
		set_vcpu(vcpu);
}

/* Those that give back come first, and go last. */
static struct pmc_probe probes[] = {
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
static void adopt(struct kvm_vcpu *vcpu)
{
	struct kvmppc_vcore *vcore = vcpu->arch.vcore;

	if (!vcore || !pmc_probes_complete(probes) || !active_config()->claim.ops)
		return;
	spin_lock(&vcore->lock);
	if (vcpu->arch.state == KVMPPC_VCPU_RUNNABLE && !may_be_running(vcore) && is_wanted(vcpu))
		prepare_run(vcpu);
	spin_unlock(&vcore->lock);
}

/* Returns true if the vCPU is done with the old configuration. One that runs finishes by itself. */
static bool try_to_move(struct tracked_vcpu *tracked, const struct pmc_active_config *active)
{
	struct kvmppc_vcore *vcore;
	bool stopped;

	if (!tracked->entered && tracked->loan.state != LOAN_HELD)
		return true;
	if (tracked->plan->active == active)
		return true;
	if (tracked->entered)
		return false;

	/* Against the lock order, since only the bucket's lock keeps it alive. */
	vcore = tracked->vcpu->arch.vcore;
	if (!spin_trylock(&vcore->lock))
		return false;
	stopped = !may_be_running(vcore);
	if (stopped) {
		finish_run(tracked);
		borrow(tracked);
	}
	spin_unlock(&vcore->lock);
	return stopped;
}

static void set_guest_mmcr(const struct pmc_mux *mux)
{
	const struct pmc_plan *plan;

	for (plan = mux->plans; plan < mux->plans + mux->nr_turns; plan++) {
		*mmcr_of(plan) = pmc_power8_mmcr(plan, POWER8_SUPERVISOR);
		/* Leaves out KVM's entry and exit code, and its real-mode hypercalls. */
		mmcr_of(plan)->mmcr0 |= MMCR0_FCHV;
	}
}

/*
 * Once a bucket's lock has been taken here, nothing on it begins under the old
 * configuration. A run ends by the host's next timer interrupt, so the wait is short.
 */
static void apply_config(const struct pmc_active_config *active)
{
	struct tracked_vcpu *tracked;
	struct hlist_node *next;
	struct bucket *bucket;
	bool busy;

	if (active)
		set_guest_mmcr(&active->mux);
	/* Pairs with the acquire in active_config(). */
	smp_store_release(&current_config, active);

	for (bucket = buckets; bucket < buckets + ARRAY_SIZE(buckets); bucket += !busy) {
		busy = false;
		spin_lock(&bucket->lock);
		hlist_for_each_entry_safe(tracked, next, &bucket->head, node) {
			if (!try_to_move(tracked, active))
				busy = true;
			else if (!active)
				forget(tracked);
		}
		spin_unlock(&bucket->lock);
		if (busy)
			usleep_range(500, 1000);
	}
}

static int attach(struct module *module)
{
	unsigned int i;

	for (i = 0; !module && i < ARRAY_SIZE(buckets); i++)
		spin_lock_init(&buckets[i].lock);

	/* KVM-PR's guests would pass for their VMMs. */
	if (module && !strcmp(module->name, "kvm_pr"))
		return -EOPNOTSUPP;
	return pmc_probes_attach(probes, module);
}

static void detach(struct module *module)
{
	pmc_probes_detach(probes, module);
}

/* The interrupt that ends a run is taken while the task is still marked. */
static bool was_interrupted(const struct kvm_vcpu *vcpu)
{
	return true;
}

/* A vCPU that joined its core too late has not run, and has no vector. */
static enum pmc_exit_kind exit_reason(const struct kvm_vcpu *vcpu, u32 *reason)
{
	*reason = vcpu->arch.trap;
	return *reason ? PMC_EXIT_POWER : PMC_EXIT_UNKNOWN;
}

static u32 exits(const struct kvm_vcpu *vcpu)
{
	return vcpu->stat.sum_exits;
}

static void add_stats(const struct kvm_vcpu *vcpu, u64 *stats)
{
	stats[PMC_VM_STAT_EXITS_INTERRUPT] += READ_ONCE(vcpu->stat.ext_intr_exits);
	stats[PMC_VM_STAT_EXITS_TIMER] += READ_ONCE(vcpu->stat.dec_exits);
	stats[PMC_VM_STAT_EXITS] += READ_ONCE(vcpu->stat.sum_exits);
}

const struct pmc_kvm_ops pmc_arch_kvm = {
	.built_in = IS_BUILTIN(CONFIG_KVM_BOOK3S_64),
	.attach = attach,
	.detach = detach,
	.was_interrupted = was_interrupted,
	.locate = locate,
	.exit_reason = exit_reason,
	.exits = exits,
	.stats = BIT(PMC_VM_STAT_EXITS) | BIT(PMC_VM_STAT_EXITS_INTERRUPT) |
		 BIT(PMC_VM_STAT_EXITS_TIMER),
	.add_stats = add_stats,
	.apply = apply_config,
	.adopt = adopt,
};
