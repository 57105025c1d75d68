// SPDX-License-Identifier: GPL-2.0-only
/*
 * The engine: what exists once for all sessions. The first builds the hooks and
 * the VM registry, and the last takes them down.
 *
 * Whenever a session joins or leaves, a new roster is drawn up beside the one in
 * use. Each CPU moves to it at a boundary, so the others lose no count.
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
#include "roster.h"
#include "sample.h"
#include "session.h"
#include "vm.h"

struct pmc_engine pmc_engine __read_mostly = {
	.subscribers = LIST_HEAD_INIT(pmc_engine.subscribers),
};

/* Inside a session's lock. */
static DEFINE_MUTEX(engine_lock);
static struct pmc_roster rosters[PMC_NR_ROSTERS];
static const struct pmc_roster *present;	/* NULL without sessions */

static struct pmc_roster *next_roster(const struct pmc_session *without)
{
	unsigned int index = present ? !present->index : 0;

	rosters[index].index = index;
	pmc_roster_begin(&rosters[index], present, without);
	return &rosters[index];
}

/* Returns when the CPUs moved. Nothing refers to the old roster afterwards. */
static u64 follow(const struct pmc_roster *roster)
{
	present = roster;
	pmc_kvm_follow(roster);
	return pmc_power_follow(roster);
}

static unsigned int hooks_for(const struct pmc_config *config)
{
	return (pmc_software_events(config) & BIT(PMC_SW_MIGRATIONS) ? PMC_HOOK_MIGRATIONS : 0) |
	       (config->targets || config->side_band & PMC_SIDE_TASKS ? PMC_HOOK_BIRTHS : 0) |
	       (config->key == PMC_KEY_CGROUP ? PMC_HOOK_CGROUPS : 0);
}

/* So that a session which stays pays for none that has gone. Cannot fail for fewer. */
static int fit_hooks(const struct pmc_roster *roster)
{
	const struct pmc_session *session;
	unsigned int hooks = 0;
	u32 side_band = 0;

	pmc_for_each_session(session, roster) {
		hooks |= hooks_for(&session->config);
		side_band |= session->config.side_band;
	}
	WRITE_ONCE(pmc_engine.side_band, side_band);
	WRITE_ONCE(pmc_engine.cgroups, hooks & PMC_HOOK_CGROUPS);
	if (!(side_band & PMC_SIDE_CODE))
		pmc_code_detach();
	return pmc_hooks_attach(hooks);
}

static int build(void)
{
	int ret;

	pmc_cpus_reset();
	ret = pmc_vms_init();
	if (ret)
		return ret;
	ret = pmc_hooks_attach(0);
	if (ret)
		goto err_detach_hooks;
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
	pmc_vms_exit();
	return ret;
}

/* No CPU counts. Once the hooks are gone and have returned, nothing reaches the registry. */
static void dismantle(void)
{
	pmc_code_detach();
	pmc_power_exit();
	pmc_kvm_detach();
	pmc_hooks_detach();
	pmc_vms_exit();
}

static void shed_hooks(void)
{
	if (present)
		fit_hooks(present);
	else
		dismantle();
}

static int attach_hooks(struct pmc_config *config, const struct pmc_roster *roster,
			struct pmc_error *err)
{
	int ret = present ? 0 : build();

	if (!ret) {
		if (config->side_band & PMC_SIDE_CODE && !pmc_code_attach())
			config->side_band &= ~PMC_SIDE_CODE;
		ret = fit_hooks(roster);
		if (!ret)
			return 0;
		shed_hooks();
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
	if (present && present->nr_sessions == PMC_MAX_SESSIONS)
		return pmc_fail(err, -EBUSY,
				"pmcmod serves %d sessions already, the oldest for %s (pid %d); stop one first",
				PMC_MAX_SESSIONS, present->sessions[0]->comm,
				present->sessions[0]->pid);
	if (present && present->sampler && config->samples)
		return pmc_fail(err, -EBUSY,
				"%s (pid %d) is sampling, which one session can do at a time; stop that first",
				present->sampler->comm, present->sampler->pid);
	return 0;
}

static int join(struct pmc_session *session, struct pmc_error *err)
{
	struct pmc_roster *roster = next_roster(NULL);
	struct pmc_config *config = &session->config;
	int ret;

	pmc_roster_add(roster, session);
	ret = pmc_claim_for(session, roster, err);
	if (ret)
		goto err_unclaim;
	ret = attach_hooks(config, roster, err);
	if (ret)
		goto err_unclaim;
	/* After the hooks: whether batches are safe depends on KVM's. */
	ret = config->samples ? pmc_sampling_init(roster, err) : 0;
	if (ret)
		goto err_shed_hooks;
	ret = pmc_session_open_stream(session, roster, err);
	if (ret)
		goto err_end_sampling;

	/* VMs are found first, so that their threads have an owner from the outset. */
	list_add_tail_rcu(&session->node, &pmc_engine.subscribers);
	pmc_kvm_announce();
	follow(roster);
	return 0;

err_end_sampling:
	if (config->samples)
		pmc_sampling_exit();
err_shed_hooks:
	shed_hooks();
err_unclaim:
	if (!present || !present->ops)
		pmc_claim_release();
	return ret;
}

/* Narrows session->config to what is granted, gives it a stream, and starts counting. */
int pmc_engine_join(struct pmc_session *session, struct pmc_error *err)
{
	int ret;

	mutex_lock(&engine_lock);
	if (!pmc_engine.pmu)
		pmc_engine.pmu = pmc_arch_pmu();
	ret = admit(&session->config, err) ?: join(session, err);
	mutex_unlock(&engine_lock);
	return ret;
}

/* Between the two claims, hardware events wait. */
static void hand_pmu_to_perf(void)
{
	struct pmc_roster *roster = next_roster(NULL);

	pmc_roster_plan(roster, NULL, NULL);
	follow(roster);
	roster = next_roster(NULL);
	pmc_claim_share(roster);
	follow(roster);
}

/* Returns the time of its last count. Nothing reaches the session afterwards. */
u64 pmc_engine_leave(struct pmc_session *session)
{
	struct pmc_roster *roster;
	u64 time;

	mutex_lock(&engine_lock);
	roster = next_roster(session);
	if (roster->nr_sessions)
		pmc_claim_keep(roster);
	time = follow(roster->nr_sessions ? roster : NULL);
	list_del_rcu(&session->node);
	WRITE_ONCE(session->flags, session->flags | pmc_kvm_marker_flags());

	shed_hooks();
	if (session->config.samples)
		pmc_sampling_exit();
	/* Last, since perf may then start at once. */
	if (!present || !present->ops)
		pmc_claim_release();
	else if (pmc_claim_should_share(present))
		hand_pmu_to_perf();
	mutex_unlock(&engine_lock);

	synchronize_rcu();
	return time;
}

/* With interrupts off, which is RCU too. */
void pmc_engine_broadcast(const struct pmc_record *record)
{
	struct pmc_session *session;

	list_for_each_entry_rcu(session, &pmc_engine.subscribers, node)
		pmc_session_post_lifetime(session, record);
}
