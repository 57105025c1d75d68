// SPDX-License-Identifier: GPL-2.0-only
/*
 * Follows KVM as it is loaded and unloaded, and VMs as they come and go,
 * without linking against kvm.ko or pinning it.
 */
#include <linux/kprobes.h>
#include <linux/kvm_host.h>
#include <linux/module.h>
#include <linux/tracepoint.h>

#include "cpu.h"
#include "files.h"
#include "kvm.h"
#include "vm.h"

static bool unseen;

static int vcpu_created(struct kprobe *kprobe, struct pt_regs *regs)
{
	pmc_vm_register_vcpu(pmc_arch_kvm.first_argument(regs), current);
	pmc_cpu_reidentify();
	return 0;
}

static int vm_destroyed(struct kprobe *kprobe, struct pt_regs *regs)
{
	pmc_vm_retire(pmc_arch_kvm.first_argument(regs));
	pmc_cpu_reidentify();
	return 0;
}

static struct kprobe destruction, creation;
static struct kprobe *kprobes[] = { &destruction, &creation };
static bool kprobes_placed;

/* Without them, a VM lives from its first entry until its process ends. */
static void place_kprobes(struct module *module)
{
	int ret;

	destruction = (struct kprobe) {
		.symbol_name = "kvm_arch_destroy_vm",
		.pre_handler = vm_destroyed,
	};
	creation = (struct kprobe) {
		.symbol_name = "kvm_arch_vcpu_postcreate",
		.pre_handler = vcpu_created,
	};
	ret = register_kprobes(kprobes, ARRAY_SIZE(kprobes));
	kprobes_placed = !ret;
	/* A module that is on its way out takes no kprobe, and needs none. */
	if (ret && (!module || module_is_live(module)))
		pr_warn_once("no kprobes on KVM (error %d); successive VMs of one process may be taken for one\n",
			     ret);
}

static bool is_kvm(const struct module *module)
{
	return module ? !strcmp(module->name, "kvm") : pmc_arch_kvm.built_in;
}

static int attach(struct module *module)
{
	int ret = pmc_arch_kvm.attach(module);

	if (!ret && is_kvm(module))
		place_kprobes(module);
	return ret;
}

static void detach(struct module *module)
{
	if (is_kvm(module) && kprobes_placed) {
		unregister_kprobes(kprobes, ARRAY_SIZE(kprobes));
		kprobes_placed = false;
	}
	pmc_arch_kvm.detach(module);
}

/*
 * Serialized by the tracepoint core. Registering replays COMING for the modules
 * that are loaded, and unregistering replays GOING.
 */
static int module_changed(struct notifier_block *nb, unsigned long state,
			  void *data)
{
	struct module *module = ((struct tp_module *)data)->mod;

	if (state == MODULE_STATE_COMING && attach(module))
		pmc_kvm_expect_unseen();
	else if (state == MODULE_STATE_GOING)
		detach(module);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = {
	.notifier_call = module_changed,
};

int pmc_kvm_attach(void)
{
	int ret;

	unseen = false;
	ret = attach(NULL);
	if (ret)
		return ret;
	ret = register_tracepoint_module_notifier(&module_notifier);
	if (ret)
		detach(NULL);
	return ret;
}

void pmc_kvm_detach(void)
{
	unregister_tracepoint_module_notifier(&module_notifier);
	detach(NULL);
}

/* Some guest is going unnoticed, so no figure can be trusted from here on. */
void pmc_kvm_lost_sight(void)
{
	WRITE_ONCE(unseen, true);
}

static bool counts(int cpu, void *unused)
{
	return pmc_cpu_counts(cpu);
}

static void reidentify(void *unused)
{
	pmc_cpu_reidentify();
}

/* The same before such a guest can run: batched samplers stop first. May sleep. */
void pmc_kvm_expect_unseen(void)
{
	pmc_kvm_lost_sight();
	on_each_cpu_cond(counts, reidentify, NULL, true);
}

bool pmc_kvm_unseen(void)
{
	return READ_ONCE(unseen);
}

static bool register_file(enum pmc_file_kind kind, void *object,
			  struct task_struct *task, void *data)
{
	if (kind == PMC_FILE_VM)
		pmc_vm_register(object, task);
	else if (kind == PMC_FILE_VCPU)
		pmc_vm_register_vcpu(object, task);
	return false;
}

/* Tells the sessions of every VM and vCPU, also of those that never run. */
void pmc_kvm_announce(void)
{
	pmc_vms_announce();
	pmc_walk_files(true, register_file, NULL);
}

static bool adopt_file(enum pmc_file_kind kind, void *object,
		       struct task_struct *task, void *data)
{
	if (kind == PMC_FILE_VCPU &&
	    pmc_vm_register(((struct kvm_vcpu *)object)->kvm, task))
		pmc_arch_kvm.adopt(object);
	return false;
}

void pmc_kvm_follow(const struct pmc_roster *roster)
{
	if (pmc_arch_kvm.follow)
		pmc_arch_kvm.follow(roster);
	if (pmc_arch_kvm.adopt && roster)
		pmc_walk_files(true, adopt_file, NULL);
}
