// SPDX-License-Identifier: GPL-2.0-only
/*
 * Hypervisors other than KVM. They enter their guests unseen, so PEBS would stay
 * on and write to the guests' memory.
 */
#include <linux/module.h>
#include <linux/namei.h>
#include <linux/smp.h>
#include <asm/processor.h>

#include "module/count/kvm-hooks.h"
#include "x86.h"

#define IN_SYSFS "/sys/module/"

/* VirtualBox's and VMware's. */
static const char *const hypervisors[] = { IN_SYSFS "vboxdrv", IN_SYSFS "vmmon" };

static const char *name_of(unsigned int i)
{
	return hypervisors[i] + strlen(IN_SYSFS);
}

static int module_changed(struct notifier_block *nb, unsigned long state, void *data)
{
	const struct module *module = data;
	unsigned int i;

	for (i = 0; state == MODULE_STATE_COMING && i < ARRAY_SIZE(hypervisors); i++)
		if (!strcmp(module->name, name_of(i)))
			pmc_kvm_expect_unseen();
	return NOTIFY_DONE;
}

static struct notifier_block module_notifier = {
	.notifier_call = module_changed,
};

/* The kernel exports no other way to ask for a module. */
static bool is_loaded(unsigned int i)
{
	struct path path;

	if (kern_path(hypervisors[i], 0, &path))
		return false;
	path_put(&path);
	return true;
}

static void find_vmx(void *found)
{
	if (__read_cr4() & X86_CR4_VMXE)
		WRITE_ONCE(*(bool *)found, true);
}

/* After KVM has been hooked. pmc_other_hypervisors_unwatch() undoes it, even if it fails. */
int pmc_other_hypervisors_watch(const struct cpumask *cpus, struct pmc_error *err)
{
	bool vmx = false;
	unsigned int i;

	register_module_notifier(&module_notifier);
	for (i = 0; i < ARRAY_SIZE(hypervisors); i++)
		if (is_loaded(i))
			return pmc_fail(err, -EBUSY,
					"PEBS could write to the memory of %s's guests; unload that module, or sample without precision",
					name_of(i));

	on_each_cpu_mask(cpus, find_vmx, &vmx, true);
	if (vmx && !pmc_x86_kvm_is_hooked())
		return pmc_fail(err, -EBUSY,
				"a hypervisor whose guests pmcmod cannot see is running, and PEBS could write to their memory; stop it, or sample without precision");
	return 0;
}

void pmc_other_hypervisors_unwatch(void)
{
	unregister_module_notifier(&module_notifier);
}
