// SPDX-License-Identifier: GPL-2.0-only
/*
 * The engine: what exists once for all sessions. The first builds the hooks and
 * the VM registry, and the last takes them down.
 *
 * Whenever a session joins or leaves, a new configuration is drawn up beside the one in
 * use. Each CPU moves to it at a boundary, so the others lose no count. A worker does
 * the same when perf has come for the counters.
 */
#include <linux/irq_work.h>
#include <linux/rculist.h>
#include <linux/security.h>
#include <linux/workqueue.h>

#include "claim.h"
#include "hotplug.h"
#include "module/core/active-config.h"
#include "module/core/kvm.h"
#include "module/core/session.h"
#include "module/core/state.h"
#include "module/core/vm-registry.h"
#include "module/count/sched-hooks.h"
#include "module/count/switch.h"
#include "module/sample/sampling.h"
#include "module/sideband/mmap.h"

/* How long entries and exits stay hooked after a guest's time has last needed them. */
#define ENTRY_EXIT_LEASE	(5 * HZ)
/* How often the worker looks again at that, and for counters if there are none. */
#define REVIEW_PERIOD	HZ

struct pmc_engine pmc_engine __read_mostly = {
	.sessions = LIST_HEAD_INIT(pmc_engine.sessions),
};

/* Inside a session's lock. */
static DEFINE_MUTEX(engine_lock);
static struct pmc_active_config actives[PMC_NR_ACTIVE];
static const struct pmc_active_config *current_config;	/* NULL without sessions */
static u64 lease_end;	/* in jiffies; any CPU extends it */

static struct pmc_active_config *next_config(const struct pmc_ksession *without)
{
	unsigned int index = current_config ? !current_config->index : 0;

	actives[index].index = index;
	pmc_active_begin(&actives[index], current_config, without);
	return &actives[index];
}

static bool has_lease(void)
{
	return time_before64(get_jiffies_64(), READ_ONCE(lease_end));
}

static bool needs_entry_exit(const struct pmc_active_config *active)
{
	const struct pmc_mux *mux = &active->mux;
	const struct pmc_ksession *session;
	unsigned int turn;

	if (!active->shared && mux->plans[0].nr_batched)
		return true;
	pmc_for_each_session(session, active)
		if (session->config.side_band & PMC_SIDE_EXITS)
			return true;
	for (turn = 0; active->splits_guests && turn < mux->nr_turns; turn++)
		if (!mux->plans[turn].timed || has_lease())
			return true;
	return false;
}

/* @active may be NULL. */
static unsigned int kvm_hooks_for(const struct pmc_active_config *active)
{
	if (!active)
		return 0;
	return (active->splits_guests ? PMC_HOOK_KVM_RUN : 0) |
	       (needs_entry_exit(active) ? PMC_HOOK_ENTRY_EXIT : 0);
}

static void hook_kvm_for_both(const struct pmc_active_config *active)
{
	pmc_kvm_hook(kvm_hooks_for(current_config) | kvm_hooks_for(active));
}

static void publish_mode(const struct pmc_active_config *active)
{
	u32 mode = active->shared ? PMC_MARKER_SHARED : active->claim.ops ? PMC_MARKER_DIRECT : 0;
	struct pmc_ksession *session;

	pmc_for_each_session(session, active)
		WRITE_ONCE(session->mode, pmc_session_has_counters(session) ? mode : 0);
}

/* Returns when the CPUs moved. Nothing refers to the old configuration afterwards. */
static u64 apply(const struct pmc_active_config *active)
{
	hook_kvm_for_both(active);
	current_config = active;
	if (active)
		publish_mode(active);
	pmc_kvm_apply(active);
	return pmc_cpus_apply(active);
}

static unsigned int hooks_for(const struct pmc_config *config)
{
	return (pmc_software_events(config) & BIT(PMC_SW_MIGRATIONS) ? PMC_HOOK_MIGRATIONS : 0) |
	       (config->targets || config->side_band & PMC_SIDE_TASKS ? PMC_HOOK_FORKS : 0) |
	       (config->key == PMC_KEY_CGROUP ? PMC_HOOK_CGROUPS : 0);
}

/* So that a session which stays pays for none that has gone. Cannot fail for fewer. */
static int update_hooks(const struct pmc_active_config *active)
{
	const struct pmc_ksession *session;
	unsigned int hooks = 0;
	u32 side_band = 0;

	pmc_for_each_session(session, active) {
		hooks |= hooks_for(&session->config);
		side_band |= session->config.side_band;
	}
	WRITE_ONCE(pmc_engine.side_band, side_band);
	WRITE_ONCE(pmc_engine.cgroups, hooks & PMC_HOOK_CGROUPS);
	if (!(side_band & PMC_SIDE_CODE))
		pmc_mmap_detach();
	return pmc_hooks_attach(hooks);
}

static int hooks_init(void)
{
	int ret;

	WRITE_ONCE(lease_end, 0);
	ret = pmc_vms_init();
	if (ret)
		return ret;
	ret = pmc_hooks_attach(0);
	if (ret)
		goto err_detach_hooks;
	ret = pmc_kvm_attach();
	if (ret)
		goto err_detach_hooks;
	ret = pmc_hotplug_init();
	if (ret)
		goto err_detach_kvm;
	return 0;

err_detach_kvm:
	pmc_kvm_detach();
err_detach_hooks:
	pmc_hooks_detach();
	pmc_vms_exit();
	return ret;
}

/* No CPU counts. Once the hooks are gone and have returned, nothing reaches the registry. */
static void hooks_exit(void)
{
	pmc_mmap_detach();
	pmc_hotplug_exit();
	pmc_kvm_detach();
	pmc_hooks_detach();
	pmc_vms_exit();
}

static void drop_unused_hooks(void)
{
	if (!current_config) {
		hooks_exit();
		return;
	}
	update_hooks(current_config);
	pmc_kvm_hook(kvm_hooks_for(current_config));
}

static int attach_hooks(struct pmc_config *config, const struct pmc_active_config *active,
			struct pmc_error *err)
{
	int ret = current_config ? 0 : hooks_init();

	if (!ret) {
		if (config->side_band & PMC_SIDE_CODE && !pmc_mmap_attach())
			config->side_band &= ~PMC_SIDE_CODE;
		ret = update_hooks(active);
		if (!ret) {
			hook_kvm_for_both(active);
			return 0;
		}
		drop_unused_hooks();
	}
	if (ret == -ENOMEM)
		return pmc_fail(err, ret, "no memory to hook the scheduler and KVM; try again");
	return pmc_fail(err, ret,
			"cannot hook the scheduler and KVM (error %d); pmcmod needs a kernel with tracepoints",
			ret);
}

static int admit(const struct pmc_config *config, struct pmc_error *err)
{
	if ((config->samples || config->side_band) && security_locked_down(LOCKDOWN_PERF))
		return pmc_fail(err, -EPERM,
				"the kernel is locked down for confidentiality, and samples would show its addresses; count instead");
	if (current_config && current_config->nr_sessions == PMC_MAX_SESSIONS)
		return pmc_fail(err, -EBUSY,
				"pmcmod serves %d sessions already, the oldest for %s (pid %d); stop one first",
				PMC_MAX_SESSIONS, current_config->sessions[0]->comm,
				current_config->sessions[0]->pid);
	if (current_config && current_config->sampler && config->samples)
		return pmc_fail(err, -EBUSY,
				"%s (pid %d) is sampling, which one session can do at a time; stop that first",
				current_config->sampler->comm, current_config->sampler->pid);
	return 0;
}

/* The events wait from the moment that a CPU leaves its counters until perf has them. */
static void change_claim(void)
{
	struct pmc_active_config *active = next_config(NULL);

	if (pmc_claim_is_reserved()) {
		pmc_active_plan(active, &(struct pmc_claim) { }, NULL);
		apply(active);
		pmc_sampling_release_interrupt();
		pmc_claim_release();
		active = next_config(NULL);
	}
	pmc_claim_renew(active);
	apply(active);
	if (!active->claim.yields)
		pmc_sampling_release_interrupt();
}

static void review(struct work_struct *work);
static DECLARE_DELAYED_WORK(review_work, review);

/* Gives up what the sessions no longer need; the claim last, since perf may start at once. */
static void drop_unused(void)
{
	if (current_config)
		pmc_kvm_hook(kvm_hooks_for(current_config));
	if (current_config && current_config->claim.ops)
		pmc_claim_drop_unused();
	else
		pmc_claim_release();
}

/* After any change. */
static void reconfigure(void)
{
	drop_unused();
	if (current_config && pmc_claim_is_outdated(current_config)) {
		change_claim();
		drop_unused();
	}
	if (current_config && (has_lease() || pmc_claim_is_outdated(current_config)))
		queue_delayed_work(pmc_engine.workqueue, &review_work, REVIEW_PERIOD);
	if (!current_config)
		pmc_cpus_exit();
}

static void review(struct work_struct *work)
{
	mutex_lock(&engine_lock);
	reconfigure();
	mutex_unlock(&engine_lock);
}

static void review_now(struct irq_work *work)
{
	mod_delayed_work(pmc_engine.workqueue, &review_work, 0);
}

static DEFINE_IRQ_WORK(kick_work, review_now);

/* Has the worker look at the claim and the hooks. The caller may hold a runqueue's lock. */
void pmc_engine_kick(void)
{
	irq_work_queue(&kick_work);
}

/* Some guest's cycles do not tell its time. */
void pmc_need_entry_exit(void)
{
	bool had_lease = has_lease();

	WRITE_ONCE(lease_end, get_jiffies_64() + ENTRY_EXIT_LEASE);
	if (!had_lease)
		pmc_engine_kick();
}

static int join(struct pmc_ksession *session, struct pmc_error *err)
{
	struct pmc_config *config = &session->config;
	struct pmc_active_config *active;
	int ret;

	if (!current_config && pmc_cpus_init())
		return pmc_fail(err, -ENOMEM, "no memory for the CPUs' state; try again");
	if (pmc_claim_hinders(config)) {
		change_claim();
		drop_unused();
	}
	active = next_config(NULL);
	pmc_active_add(active, session);
	ret = pmc_claim_for(session, active, err) ?: attach_hooks(config, active, err);
	if (ret)
		return ret;
	/* After the hooks: whether batches are safe depends on KVM's. */
	ret = config->samples ? pmc_sampling_init(active, err) : 0;
	if (ret)
		goto err_shed_hooks;
	publish_mode(active);
	ret = pmc_session_open_stream(session, active, err);
	if (ret)
		goto err_end_sampling;

	/* VMs are found first, so that their threads have an owner from the outset. */
	list_add_tail_rcu(&session->node, &pmc_engine.sessions);
	pmc_kvm_announce();
	apply(active);
	return 0;

err_end_sampling:
	if (config->samples)
		pmc_sampling_exit();
err_shed_hooks:
	drop_unused_hooks();
	return ret;
}

/* Narrows session->config to what is granted, gives it a stream, and starts counting. */
int pmc_engine_join(struct pmc_ksession *session, struct pmc_error *err)
{
	int ret;

	mutex_lock(&engine_lock);
	if (!pmc_engine.pmu)
		pmc_engine.pmu = pmc_arch_pmu();
	ret = admit(&session->config, err) ?: join(session, err);
	reconfigure();
	mutex_unlock(&engine_lock);
	return ret;
}

/* Returns the time of its last count. Nothing reaches the session afterwards. */
u64 pmc_engine_leave(struct pmc_ksession *session)
{
	struct pmc_active_config *active;
	u64 time;

	mutex_lock(&engine_lock);
	active = next_config(session);
	if (active->nr_sessions)
		pmc_claim_keep(active);
	time = apply(active->nr_sessions ? active : NULL);
	list_del_rcu(&session->node);
	WRITE_ONCE(session->flags, session->flags | pmc_kvm_marker_flags());

	drop_unused_hooks();
	if (session->config.samples)
		pmc_sampling_exit();
	reconfigure();
	mutex_unlock(&engine_lock);

	synchronize_rcu();
	return time;
}

/* Is it any session's target? */
bool pmc_anyone_targets(const struct task_struct *task)
{
	const struct pmc_ksession *session;
	bool follows = false;

	rcu_read_lock();
	list_for_each_entry_rcu(session, &pmc_engine.sessions, node)
		follows |= pmc_session_targets(session, task);
	rcu_read_unlock();
	return follows;
}

/* With interrupts off, which is RCU too. */
void pmc_engine_broadcast(const struct pmc_record *record)
{
	struct pmc_ksession *session;

	list_for_each_entry_rcu(session, &pmc_engine.sessions, node)
		pmc_session_post_lifetime(session, record);
}

/* Unbound, since a real-time vCPU may never leave the CPU that asks for the worker. */
int __init pmc_engine_init(void)
{
	pmc_engine.workqueue = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND | WQ_HIGHPRI, 0);
	return pmc_engine.workqueue ? 0 : -ENOMEM;
}

/* No session is left, and with the last went every hook that could kick the worker. */
void pmc_engine_exit(void)
{
	irq_work_sync(&kick_work);
	cancel_delayed_work_sync(&review_work);
	destroy_workqueue(pmc_engine.workqueue);
}
