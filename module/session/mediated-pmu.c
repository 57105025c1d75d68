// SPDX-License-Identifier: GPL-2.0-only
/*
 * Leaving the PMU to a KVM that hands it to its guests.
 *
 * KVM settles that as it loads. Sessions that are under way then give the registers
 * back before modprobe returns, and have only their software events from then on.
 * The notifier must not wait for engine_lock, whose holder may be waiting to register
 * a notifier; so the claim and the configuration stay as they are.
 */
#include <linux/module.h>

#include "module/core/kvm.h"
#include "module/core/state.h"
#include "hotplug.h"
#include "mediated-pmu.h"

/* Outside apply_lock. The notifier may run on several CPUs at once. */
static DEFINE_MUTEX(mediation_lock);

static void check_kvm(void)
{
	bool before;

	mutex_lock(&mediation_lock);
	before = pmc_engine.mediated;
	WRITE_ONCE(pmc_engine.mediated, pmc_kvm_mediates());
	if (pmc_engine.mediated && !before)
		pmc_cpus_restart();
	mutex_unlock(&mediation_lock);
}

/* A module's parameters are final only once it is live. */
static int module_changed(struct notifier_block *nb, unsigned long state, void *data)
{
	if (state == MODULE_STATE_LIVE)
		check_kvm();
	return NOTIFY_DONE;
}

static struct notifier_block module_notifier = {
	.notifier_call = module_changed,
};

/* Before any CPU counts. KVM may have come since the PMU was claimed. */
void pmc_mediation_watch(void)
{
	register_module_notifier(&module_notifier);
	check_kvm();
}

void pmc_mediation_unwatch(void)
{
	unregister_module_notifier(&module_notifier);
	WRITE_ONCE(pmc_engine.mediated, false);
}
