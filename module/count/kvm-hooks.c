// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tracks KVM as it is loaded and unloaded, and VMs as they come and go,
 * without linking against kvm.ko or pinning it.
 */
#include <linux/kvm_host.h>
#include <linux/module.h>
#include <linux/tracepoint.h>

#include "module/core/fd-scan.h"
#include "module/core/kprobe.h"
#include "module/core/percpu.h"
#include "module/core/vcpu.h"
#include "module/core/vm-registry.h"
#include "module/sideband/stats.h"
#include "inline.h"
#include "kvm-hooks.h"
#include "switch.h"

/* Inside the engine's lock, and inside that of the tracepoints' module list. */
static DEFINE_MUTEX(hooks_lock);
static struct {
	bool loaded;
	struct module *module;
	unsigned int wanted;	/* PMC_KVM_HOOK_* */
} hooks;

static void register_vcpu(void *vcpu, struct task_struct *task)
{
	if (pmc_vm_register_vcpu(vcpu, task) && pmc_arch_stops_cycles(vcpu))
		pmc_need_entry_exit();
}

static int vcpu_created(struct kprobe *kprobe, struct pt_regs *regs)
{
	register_vcpu((void *)pmc_arch_argument(regs, 0), current);
	pmc_cpu_update_owner();
	return 0;
}

static int vm_destroyed(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct kvm *kvm = (void *)pmc_arch_argument(regs, 0);

	pmc_stats_vm_destroyed(kvm);
	pmc_vm_retire(kvm);
	pmc_cpu_update_owner();
	return 0;
}

static struct kprobe destruction, creation;
static struct kprobe *kprobes[] = { &destruction, &creation };
static bool kprobes_placed;

/*
 * An optimized kprobe lingers after it is unregistered. If its module goes meanwhile,
 * the kernel keeps it for good, and warns at the next kprobe on that address. So ours
 * are not optimized, except under lockdep, which would report each lock in a
 * breakpoint's handler as taken in an NMI.
 */
static struct kprobe kprobe_on(const char *function, kprobe_pre_handler_t handler)
{
	if (IS_ENABLED(CONFIG_PROVE_LOCKING))
		return PMC_KPROBE(function, handler);
	return pmc_unoptimized_kprobe(function, handler);
}

/* Without them, a VM lives from its first entry until its process ends. */
static void place_kprobes(struct module *module)
{
	int ret;

	destruction = kprobe_on("kvm_arch_destroy_vm", vm_destroyed);
	creation = kprobe_on("kvm_arch_vcpu_postcreate", vcpu_created);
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

static int apply_hooks(void)
{
	lockdep_assert_held(&hooks_lock);

	if (!pmc_arch_kvm.hook)
		return 0;
	return pmc_arch_kvm.hook(hooks.module, hooks.loaded ? hooks.wanted : 0);
}

static int set_loaded(struct module *module, bool loaded)
{
	int ret;

	mutex_lock(&hooks_lock);
	hooks.module = module;
	hooks.loaded = loaded;
	ret = apply_hooks();
	mutex_unlock(&hooks_lock);
	WRITE_ONCE(pmc_kvm_preempt_ops, NULL);
	return ret;
}

static int attach(struct module *module)
{
	int ret = pmc_arch_kvm.attach ? pmc_arch_kvm.attach(module) : 0;

	if (ret || !is_kvm(module))
		return ret;
	place_kprobes(module);
	return set_loaded(module, true);
}

static void detach(struct module *module)
{
	if (is_kvm(module)) {
		set_loaded(module, false);
		if (kprobes_placed)
			unregister_kprobes(kprobes, ARRAY_SIZE(kprobes));
		kprobes_placed = false;
	}
	if (pmc_arch_kvm.detach)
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

	pmc_engine.kvm_unseen = false;
	hooks.wanted = 0;
	pmc_engine.entry_exit_hooked = !pmc_arch_kvm.hook;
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

static bool counts(int cpu, void *unused)
{
	return pmc_cpu_counts(cpu);
}

static void update_owner(void *unused)
{
	pmc_cpu_update_owner();
}

/* Some guest is about to run unnoticed, so batched samplers stop first. May sleep. */
void pmc_kvm_expect_unseen(void)
{
	pmc_kvm_set_unseen();
	on_each_cpu_cond(counts, update_owner, NULL, true);
}

/* Each CPU takes note at a boundary, so a slice has the hooks throughout or not at all. */
static void announce_entry_exit(bool hooked)
{
	if (pmc_engine.entry_exit_hooked == hooked)
		return;
	WRITE_ONCE(pmc_engine.entry_exit_hooked, hooked);
	on_each_cpu_cond(counts, update_owner, NULL, true);
}

/* From now on, whenever KVM is loaded. May sleep. */
void pmc_kvm_hook(unsigned int wanted)
{
	if (!pmc_arch_kvm.hook)
		return;
	mutex_lock(&hooks_lock);
	if (!(wanted & PMC_KVM_HOOK_ENTRY_EXIT))
		announce_entry_exit(false);
	hooks.wanted = wanted;
	if (apply_hooks())
		pmc_kvm_expect_unseen();
	announce_entry_exit(wanted & PMC_KVM_HOOK_ENTRY_EXIT);
	mutex_unlock(&hooks_lock);
}

static void register_vm(void *kvm, struct task_struct *task)
{
	pmc_vm_register(kvm, task, false);
}

/* Tells the sessions of every VM and vCPU, also of those that never run. */
void pmc_kvm_announce(void)
{
	pmc_vms_announce();
	pmc_scan_fds(register_vm, register_vcpu);
}

static void adopt_vcpu(void *object, struct task_struct *task)
{
	struct kvm_vcpu *vcpu = object;

	if (pmc_vm_belongs_to(vcpu->kvm, task))
		pmc_arch_kvm.adopt(vcpu);
}

void pmc_kvm_apply(const struct pmc_active_config *active)
{
	if (pmc_arch_kvm.apply)
		pmc_arch_kvm.apply(active);
	if (pmc_arch_kvm.adopt && active)
		pmc_scan_fds(NULL, adopt_vcpu);
}
