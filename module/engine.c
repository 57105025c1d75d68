// SPDX-License-Identifier: GPL-2.0-only
/*
 * The engine: the claim on the PMU, the plan, the hooks and the VM registry.
 *
 * A session takes a reference, which settles what it is granted, and then
 * subscribes to the boundaries. There is room for one session's events at a
 * time, so the first reference builds the engine and a second is refused.
 */
#include <linux/math64.h>
#include <linux/rculist.h>

#include "cpu.h"
#include "engine.h"
#include "hooks.h"
#include "kvm.h"
#include "power.h"
#include "selftest.h"
#include "session.h"
#include "vm.h"

struct pmc_engine pmc_engine __read_mostly = {
	.subscribers = LIST_HEAD_INIT(pmc_engine.subscribers),
};

static DEFINE_MUTEX(engine_lock);
static struct pmc_session *holder;

static bool wants(const struct pmc_config *config, enum pmc_event_type type,
		  const u64 *which)
{
	unsigned int i;

	for (i = 0; i < config->nr_events; i++)
		if (config->events[i].type == type &&
		    (!which || config->events[i].config == *which))
			return true;
	return false;
}

static void withhold_hardware(struct pmc_config *config, enum pmc_reason reason)
{
	unsigned int i;

	for (i = 0; i < config->nr_events; i++) {
		if (config->events[i].type == PMC_EVENT_HARDWARE) {
			config->events[i].domains = 0;
			config->events[i].reason = reason;
		}
	}
}

static void grant_software(struct pmc_config *config)
{
	unsigned int i;

	for (i = 0; i < config->nr_events; i++) {
		struct pmc_event *event = &config->events[i];

		if (event->type != PMC_EVENT_SOFTWARE)
			continue;
		event->slot = event->config;
		if (event->config >= PMC_SW_SWITCHES &&
		    event->config <= PMC_SW_FAULTS &&
		    event->domains & BIT(PMC_GUEST)) {
			event->domains &= ~BIT(PMC_GUEST);
			event->reason = PMC_REASON_HOST_EVENT;
		}
	}
}

/* So that a request which can never work does not disturb the watchdog. */
static int check_plan(const struct pmc_pmu *pmu,
		      const struct pmc_config *config, struct pmc_error *err)
{
	struct pmc_event events[PMC_MAX_EVENTS];

	memcpy(events, config->events, sizeof(events));
	pmc_engine.plan.split = pmu->split;
	return pmu->ops->plan(&pmc_engine.plan, events, config->nr_events, err);
}

static int claim_pmu(struct pmc_config *config, struct pmc_error *err)
{
	const struct pmc_pmu *pmu = pmc_arch_pmu();
	struct pmc_plan *plan = &pmc_engine.plan;
	u32 flags = 0;
	int ret;

	if (!pmu->ops) {
		withhold_hardware(config, PMC_REASON_NO_PMU);
		return 0;
	}

	ret = check_plan(pmu, config, err);
	if (!ret)
		ret = pmu->ops->claim(&config->cpus, &flags, err);
	if (ret)
		return ret;

	if (plan->split == PMC_SPLIT_FILTERED &&
	    !pmc_selftest(pmu, &config->cpus, plan->split))
		plan->split = PMC_SPLIT_BRACKETED;
	if (plan->split != PMC_SPLIT_FILTERED &&
	    !pmc_selftest(pmu, &config->cpus, plan->split)) {
		withhold_hardware(config, PMC_REASON_BROKEN_PMU);
		goto release;
	}

	ret = pmu->ops->plan(plan, config->events, config->nr_events, err);
	if (ret)
		goto release;

	pmc_engine.ops = pmu->ops;
	pmc_engine.counter_mask = GENMASK_ULL(pmu->width - 1, 0);
	pmc_engine.wrap_guard_ns = div_u64(pmc_engine.counter_mask / 2,
					   PMC_MAX_EVENTS_PER_NS);
	config->flags = flags | PMC_START_PMU_CLAIMED;
	if (plan->split == PMC_SPLIT_BRACKETED)
		config->flags |= PMC_START_GUEST_BRACKETED;
	return 0;

release:
	pmu->ops->release();
	return ret;
}

static void release_pmu(void)
{
	if (pmc_engine.ops)
		pmc_engine.ops->release();
	pmc_engine.ops = NULL;
}

static int build(struct pmc_config *config, struct pmc_error *err)
{
	const u64 migrations = PMC_SW_MIGRATIONS;
	int ret;

	cpumask_copy(&pmc_engine.cpus, &config->cpus);
	pmc_cpus_reset();
	grant_software(config);
	if (wants(config, PMC_EVENT_HARDWARE, NULL)) {
		ret = claim_pmu(config, err);
		if (ret)
			return ret;
	}
	if (!pmc_engine.ops)
		pmc_engine.plan = (struct pmc_plan) { .split = PMC_SPLIT_APART };

	ret = pmc_vms_init();
	if (ret)
		goto err_release_pmu;
	ret = pmc_hooks_attach(wants(config, PMC_EVENT_SOFTWARE, &migrations));
	if (ret)
		goto err_free_vms;
	ret = pmc_kvm_attach();
	if (ret)
		goto err_detach_hooks;
	ret = pmc_power_init();
	if (ret)
		goto err_detach_kvm;
	return 0;

err_detach_kvm:
	pmc_kvm_detach();
err_detach_hooks:
	pmc_hooks_detach();
err_free_vms:
	pmc_vms_exit();
err_release_pmu:
	release_pmu();
	return pmc_fail(err, ret,
			"cannot hook the scheduler and KVM (error %d); pmcmod needs a kernel with tracepoints",
			ret);
}

/*
 * No CPU counts any more. Once the hooks are gone and have returned, nothing
 * reaches the registry. The claim goes last, since perf may then start at once.
 */
static void dismantle(void)
{
	pmc_power_exit();
	pmc_kvm_detach();
	pmc_hooks_detach();
	pmc_vms_exit();
	release_pmu();
}

int pmc_engine_get(struct pmc_session *session, struct pmc_error *err)
{
	int ret;

	mutex_lock(&engine_lock);
	if (holder) {
		ret = pmc_fail(err, -EBUSY,
			       "pmcmod is in use by %s (pid %d) and serves one session at a time; stop that one first",
			       holder->comm, holder->pid);
	} else {
		ret = build(&session->config, err);
		if (!ret)
			holder = session;
	}
	mutex_unlock(&engine_lock);
	return ret;
}

void pmc_engine_put(struct pmc_session *session)
{
	mutex_lock(&engine_lock);
	if (!WARN_ON_ONCE(holder != session)) {
		dismantle();
		holder = NULL;
	}
	mutex_unlock(&engine_lock);
}

/* VMs are found first, so that their threads have an owner from the outset. */
void pmc_engine_subscribe(struct pmc_session *session)
{
	mutex_lock(&engine_lock);
	list_add_tail_rcu(&session->node, &pmc_engine.subscribers);
	pmc_kvm_start();
	pmc_power_start_cpus();
	mutex_unlock(&engine_lock);
}

/* Charges the session up to the last count. Nothing reaches it afterwards. */
void pmc_engine_unsubscribe(struct pmc_session *session)
{
	mutex_lock(&engine_lock);
	pmc_kvm_stop();
	pmc_power_stop_cpus();
	list_del_rcu(&session->node);
	mutex_unlock(&engine_lock);
	synchronize_rcu();
}

/* The caller holds a reference. */
u32 pmc_engine_marker_flags(unsigned int cpu)
{
	return (pmc_cpu_taken(cpu) ? PMC_MARKER_PMU_TAKEN : 0) |
	       (pmc_kvm_unseen() ? PMC_MARKER_KVM_UNSEEN : 0);
}

/* Under vm_lock, which keeps writers apart and, with interrupts off, is RCU too. */
void pmc_engine_broadcast(const struct pmc_record *record)
{
	struct pmc_session *session;

	list_for_each_entry_rcu(session, &pmc_engine.subscribers, node)
		pmc_ring_post(&session->stream->lifetimes, record);
}
