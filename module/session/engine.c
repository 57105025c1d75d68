// SPDX-License-Identifier: GPL-2.0-only
/*
 * The engine: what exists once for all sessions. The first sets up the hooks and the VM
 * registry, and the last takes them down.
 *
 * Whenever a session joins or leaves, a new configuration is prepared beside the active
 * one. Each CPU moves to it at a boundary, so the others lose no count. A worker does the
 * same when perf has come for the counters.
 */
#include <linux/rculist.h>
#include <linux/security.h>

#include "module/core/percpu.h"
#include "module/core/vm-registry.h"
#include "module/count/kvm-hooks.h"
#include "module/count/rotate.h"
#include "module/count/sched-hooks.h"
#include "module/sample/cpu-clock.h"
#include "module/sample/sampling.h"
#include "module/sample/trace-events.h"
#include "module/sideband/latency.h"
#include "module/sideband/mmap.h"
#include "claim.h"
#include "configure.h"
#include "engine.h"
#include "hotplug.h"
#include "mediated-pmu.h"
#include "stream.h"

/* How often the worker looks again at the hooks, and for counters if there are none. */
#define REVIEW_PERIOD	HZ

/* Inside a session's lock. */
static DEFINE_MUTEX(engine_lock);
static struct pmc_active_config actives[PMC_NR_ACTIVE];
static const struct pmc_active_config *current_config;	/* NULL without sessions */

static struct pmc_active_config *next_config(const struct pmc_ksession *without)
{
	unsigned int index = current_config ? !current_config->index : 0;

	actives[index].index = index;
	pmc_active_begin(&actives[index], current_config, without);
	return &actives[index];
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
		if (!mux->plans[turn].timed || pmc_entry_exit_needed())
			return true;
	return false;
}

/* @active may be NULL. */
static unsigned int kvm_hooks_for(const struct pmc_active_config *active)
{
	if (!active)
		return 0;
	return (active->splits_guests ? PMC_KVM_HOOK_RUN : 0) |
	       (needs_entry_exit(active) ? PMC_KVM_HOOK_ENTRY_EXIT : 0);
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
	return pmc_latency_hook(side_band) ?: pmc_hooks_attach(hooks);
}

static int hooks_init(void)
{
	int ret;

	pmc_forget_entry_exit();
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
	pmc_mediation_watch();
	return 0;

err_detach_kvm:
	pmc_kvm_detach();
err_detach_hooks:
	pmc_hooks_detach();
	pmc_vms_exit();
	return ret;
}

/*
 * No CPU counts, but hooks still fire. The notifiers and kprobes are waited for as they are
 * unregistered, and all tracepoints at once by pmc_hooks_detach(). Otherwise only samples
 * and the commands of running sessions look up VMs, and there are none of those. So then
 * nothing can reach the registry.
 */
static void hooks_exit(void)
{
	pmc_mmap_detach();
	pmc_latency_hook(0);
	pmc_mediation_unwatch();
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
	return 0;
}

/* The events wait from the moment that a CPU leaves its counters until perf has them. */
static void change_claim(void)
{
	struct pmc_active_config *active = next_config(NULL);

	if (pmc_claim_is_reserved()) {
		pmc_active_plan(active, &(struct pmc_claim) { }, NULL);
		apply(active);
		pmc_sampling_free_pmi();
		pmc_claim_release();
		active = next_config(NULL);
	}
	pmc_claim_renew(active);
	apply(active);
	if (!active->claim.yields)
		pmc_sampling_free_pmi();
}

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
	unsigned int i;

	drop_unused();
	if (current_config && pmc_claim_is_outdated(current_config)) {
		change_claim();
		drop_unused();
	}
	for (i = 0; current_config && i < current_config->nr_sessions; i++)
		pmc_trace_events_renew(current_config->sessions[i]);
	if (current_config && (pmc_entry_exit_needed() || pmc_claim_is_outdated(current_config)))
		pmc_worker_schedule(REVIEW_PERIOD);
	if (!current_config)
		pmc_cpus_exit();
}

static void review(struct work_struct *work)
{
	mutex_lock(&engine_lock);
	reconfigure();
	mutex_unlock(&engine_lock);
}

static int join(struct pmc_ksession *session, struct pmc_error *err)
{
	struct pmc_config *config = &session->config;
	struct pmc_active_config *active;
	int ret;

	if (!current_config && pmc_cpus_init())
		return pmc_fail(err, -ENOMEM, "no memory for the CPUs' state; try again");
	if (!current_config)
		pmc_rotation_init();
	if (pmc_claim_hinders(current_config, config)) {
		change_claim();
		drop_unused();
	}
	ret = pmc_trace_events_init(session, err) ?: pmc_cpu_clocks_init(session, err);
	if (ret)
		goto err_free_events;
	active = next_config(NULL);
	pmc_active_add(active, session);
	ret = pmc_claim_for(session, active, err) ?: attach_hooks(config, active, err);
	if (ret)
		goto err_free_events;
	/* After the hooks: whether batches are safe depends on KVM's. */
	ret = pmc_sampling_init(session, active, err);
	if (ret)
		goto err_drop_hooks;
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
	pmc_sampling_exit(session);
err_drop_hooks:
	drop_unused_hooks();
err_free_events:
	pmc_cpu_clocks_exit(session);
	pmc_trace_events_exit(session);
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
	if (ret)
		pmc_trace_events_free(session);
	return ret;
}

/*
 * Returns the time of its last count.
 *
 * Switches and hotplug find a session through the active configuration, and apply() waits
 * until each CPU and vCPU has one without it. That also stops its samplers, which have
 * pointers of their own. The hooks for tasks and VMs, and GET_SESSIONS, find it in the
 * engine's list, under RCU. So after the grace period, only its file reaches it.
 */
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
	pmc_sampling_exit(session);
	pmc_cpu_clocks_exit(session);
	pmc_trace_events_exit(session);
	reconfigure();
	mutex_unlock(&engine_lock);

	pmc_trace_events_free(session);
	synchronize_rcu();
	return time;
}

int __init pmc_engine_init(void)
{
	return pmc_worker_init(review);
}

void pmc_engine_exit(void)
{
	pmc_worker_exit();
}
