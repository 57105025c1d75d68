// SPDX-License-Identifier: GPL-2.0-only
/*
 * The engine: the claim on the PMU, the schedule, the hooks and the VM registry.
 *
 * A session takes a reference, which settles what it is granted, and then
 * subscribes to the boundaries. There is room for one session's events at a
 * time, so the first reference builds the engine and a second is refused.
 */
#include <linux/rculist.h>
#include <linux/security.h>

#include "claim.h"
#include "code.h"
#include "cpu.h"
#include "engine.h"
#include "hooks.h"
#include "kvm.h"
#include "power.h"
#include "sample.h"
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

static bool is_host_event(enum pmc_sw_event event)
{
	return event == PMC_SW_SWITCHES || event == PMC_SW_MIGRATIONS ||
	       event == PMC_SW_FAULTS || event == PMC_SW_MINOR_FAULTS ||
	       event == PMC_SW_MAJOR_FAULTS;
}

static void grant_software(struct pmc_event *event)
{
	u32 always = GENMASK(pmc_engine.schedule.nr_turns - 1, 0);

	if (event->domains & BIT(PMC_HOST))
		event->turns[PMC_HOST] = always;
	if (!is_host_event(event->config) && event->domains & BIT(PMC_GUEST))
		event->turns[PMC_GUEST] = always;
	event->reason = PMC_REASON_HOST_EVENT;
}

/* A turn's time is like an event that is counted in that turn alone. */
static void lay_out(struct pmc_config *config)
{
	const struct pmc_schedule *schedule = &pmc_engine.schedule;
	struct pmc_layout *layout = &config->layout;
	unsigned int i, turn;

	config->nr_turns = schedule->nr_turns > 1 ? schedule->nr_turns : 0;
	layout->nr_values = config->nr_events + config->nr_turns;
	memset(layout->slots, PMC_ZERO_SLOT, sizeof(layout->slots));

	for (turn = 0; turn < schedule->nr_turns; turn++) {
		u8 *slots = layout->slots[turn];

		for (i = 0; i < config->nr_events; i++) {
			if (config->events[i].type == PMC_EVENT_SOFTWARE) {
				grant_software(&config->events[i]);
				slots[i] = config->events[i].config;
			} else if (pmc_engine.ops) {
				slots[i] = schedule->slots[turn][i];
			}
		}
		slots[config->nr_events + turn] = PMC_COUNTED_TIME_SLOT;
	}
}

static unsigned int hooks_for(const struct pmc_config *config)
{
	const u64 migrations = PMC_SW_MIGRATIONS;

	return (wants(config, PMC_EVENT_SOFTWARE, &migrations) ? PMC_HOOK_MIGRATIONS : 0) |
	       (config->targets || config->side_band & PMC_SIDE_TASKS ? PMC_HOOK_BIRTHS : 0) |
	       (config->key == PMC_KEY_CGROUP ? PMC_HOOK_CGROUPS : 0);
}

static int attach_hooks(struct pmc_config *config, struct pmc_error *err)
{
	int ret;

	ret = pmc_vms_init();
	if (ret)
		goto err;
	ret = pmc_hooks_attach(hooks_for(config));
	if (ret)
		goto err_free_vms;
	ret = pmc_kvm_attach();
	if (ret)
		goto err_detach_hooks;
	ret = pmc_power_init();
	if (ret)
		goto err_detach_kvm;
	if (config->side_band & PMC_SIDE_CODE && !pmc_code_attach())
		config->side_band &= ~PMC_SIDE_CODE;
	return 0;

err_detach_kvm:
	pmc_kvm_detach();
err_detach_hooks:
	pmc_hooks_detach();
err_free_vms:
	pmc_vms_exit();
err:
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
	pmc_code_detach();
	pmc_power_exit();
	pmc_kvm_detach();
	pmc_hooks_detach();
	pmc_vms_exit();
	pmc_sampling_exit();
	pmc_release_pmu();
}

static int build(struct pmc_session *session, struct pmc_error *err)
{
	struct pmc_config *config = &session->config;
	int ret;

	if ((config->samples || config->side_band) && security_locked_down(LOCKDOWN_PERF))
		return pmc_fail(err, -EPERM,
				"the kernel is locked down for confidentiality, and samples would show its addresses; count instead");

	cpumask_copy(&pmc_engine.cpus, &config->cpus);
	pmc_engine.pmu = pmc_arch_pmu();
	pmc_engine.samples = config->samples;
	pmc_engine.side_band = config->side_band;
	pmc_engine.cgroups = config->key == PMC_KEY_CGROUP;
	if (wants(config, PMC_EVENT_HARDWARE, NULL)) {
		ret = pmc_claim_pmu(session, err);
		if (ret)
			return ret;
	}
	if (!pmc_engine.ops) {
		pmc_engine.schedule.nr_turns = 1;
		pmc_engine.schedule.plans[0] = (struct pmc_plan) { .split = PMC_SPLIT_APART };
	}
	pmc_engine.batches = pmc_engine.schedule.plans[0].nr_batched;
	pmc_cpus_reset();
	lay_out(config);

	ret = attach_hooks(config, err);
	if (ret) {
		pmc_release_pmu();
		return ret;
	}

	/* After the hooks: whether batches are safe depends on KVM's. */
	ret = config->samples ? pmc_sampling_init(session, err) : 0;
	if (ret)
		dismantle();
	return ret;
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
		ret = build(session, err);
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

/* With interrupts off, which is RCU too. */
void pmc_engine_broadcast(const struct pmc_record *record)
{
	struct pmc_session *session;

	list_for_each_entry_rcu(session, &pmc_engine.subscribers, node)
		pmc_session_post_lifetime(session, record);
}
