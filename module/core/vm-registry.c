// SPDX-License-Identifier: GPL-2.0-only
/*
 * The registry of VMs. It gives each an id that is never reused, and says which
 * VM a task works for, at a cost that does not depend on their number.
 *
 * It holds no reference on a VM or its process, so it never delays their end.
 * Their addresses serve as keys and are not followed. VMs may be registered
 * with interrupts off, and therefore come from a pool.
 */
#include <linux/hashtable.h>
#include <linux/kvm_host.h>
#include <linux/llist.h>
#include <linux/pid_namespace.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "alloc.h"
#include "lifetime.h"
#include "vm-registry.h"

#define MAX_VMS		8192
/* Anyone can make VMs that never run, so beyond this many a VM gets in only as it runs. */
#define MAX_IDLE_VMS	4096

#define PIT_THREAD_PREFIX "kvm-pit/"

enum vm_key {
	BY_PID,		/* the VMM's threads */
	BY_KVM,
	BY_MM,		/* vhost's kernel threads, which borrow it */
	BY_INNER_PID,	/* in the VMM's namespace; the PIT's thread has it as its name */
	NR_KEYS
};

struct vm_alias {
	struct hlist_node node;
	unsigned long key;
	struct vm_entry *vm;
};

struct vm_entry {
	struct vm_alias aliases[NR_KEYS];
	struct pmc_record_vm record;
	struct pmc_vm_hints hints;
	struct llist_node free;
	struct rcu_head rcu;
};

struct vm_registry {
	struct hlist_head tables[NR_KEYS][PMC_VM_BUCKETS];
	struct llist_head free;
	unsigned int nr_vms;
	struct vm_entry pool[MAX_VMS];
};

/* Guards changes to the registry, and orders their records. Lookups use RCU. */
static DEFINE_RAW_SPINLOCK(vm_lock);
static struct vm_registry *registry __read_mostly;
static u64 last_id;

unsigned int pmc_vm_generation __read_mostly;

static struct hlist_head *bucket(enum vm_key by, unsigned long key)
{
	return &registry->tables[by][hash_32(key, PMC_VM_HASH_BITS)];
}

/* Finds the oldest, if a process holds several VMs. */
static struct vm_entry *find(enum vm_key by, unsigned long key)
{
	struct vm_alias *alias;

	hlist_for_each_entry_rcu(alias, bucket(by, key), node)
		if (alias->key == key)
			return container_of(alias - by, struct vm_entry, aliases[0]);
	return NULL;
}

/* VMMs in different containers may share a pid; then nobody can tell. */
static struct vm_entry *find_by_pit_thread(const struct task_struct *task)
{
	struct vm_alias *alias;
	struct vm_entry *vm = NULL;
	unsigned long pid;

	if (!str_has_prefix(task->comm, PIT_THREAD_PREFIX) ||
	    kstrtoul(task->comm + strlen(PIT_THREAD_PREFIX), 10, &pid))
		return NULL;

	hlist_for_each_entry_rcu(alias, bucket(BY_INNER_PID, pid), node) {
		if (alias->key != pid)
			continue;
		if (!vm)
			vm = alias->vm;
		else if (vm->record.pid != alias->vm->record.pid)
			return NULL;
	}
	return vm;
}

static u64 id_of(const struct vm_entry *vm)
{
	return vm ? vm->record.vm_id : 0;
}

static struct pmc_vm describe(const struct vm_entry *vm)
{
	if (!vm)
		return (struct pmc_vm) { };
	return (struct pmc_vm) { vm->record.vm_id, (const void *)vm->aliases[BY_KVM].key };
}

static noinline struct pmc_vm vm_of_kthread(const struct task_struct *task)
{
	if (!task->pid)
		return describe(NULL);
	return describe(task->mm ? find(BY_MM, (unsigned long)task->mm) : find_by_pit_thread(task));
}

/* The VM that it works for. Interrupts are off. */
struct pmc_vm pmc_vm_of_task(const struct task_struct *task)
{
	if (unlikely(task->flags & PF_KTHREAD))
		return vm_of_kthread(task);
	return describe(find(BY_PID, task->tgid));
}

/* Takes no lock, so an NMI may ask. Returns 0 for one that is not registered. */
u64 pmc_vm_id(const struct kvm *kvm)
{
	return id_of(find(BY_KVM, (unsigned long)kvm));
}

static void broadcast(struct pmc_record *record, u64 *time)
{
	lockdep_assert_held(&vm_lock);

	*time = ktime_get_mono_fast_ns();
	pmc_lifetime_broadcast(record);
}

/*
 * Besides weeding out a VM that @task has merely inherited, this catches a
 * kvm.ko whose structures differ from our headers. We import none of its
 * symbols, so modversions cannot.
 */
bool pmc_vm_belongs_to(const struct kvm *kvm, const struct task_struct *task)
{
	struct mm_struct *mm;

	return !copy_from_kernel_nofault(&mm, &kvm->mm, sizeof(mm)) &&
	       mm && mm == task->mm;
}

/* KVM loads its vCPUs once more on the way, after the VM has been retired. */
static bool is_being_destroyed(const struct kvm *kvm)
{
	return !refcount_read(&kvm->users_count);
}

static struct vm_entry *add(const struct kvm *kvm, struct task_struct *task, bool runs)
{
	struct task_struct *leader = task->group_leader;
	struct pid *tgid = task_tgid(task);
	const unsigned long keys[NR_KEYS] = {
		[BY_KVM] = (unsigned long)kvm,
		[BY_PID] = task->tgid,
		[BY_MM] = (unsigned long)task->mm,
		[BY_INNER_PID] = tgid->numbers[tgid->level].nr,
	};
	struct llist_node *free;
	enum vm_key by;
	struct vm_entry *vm;

	/* Its VMs have been retired, but it may still have its memory and descriptors. */
	if (!atomic_read(&task->signal->live))
		return NULL;
	free = runs || registry->nr_vms < MAX_IDLE_VMS ? llist_del_first(&registry->free) : NULL;
	if (!free)
		return NULL;
	registry->nr_vms++;

	vm = llist_entry(free, struct vm_entry, free);
	vm->hints = (struct pmc_vm_hints) { .old_peak = READ_ONCE(task->signal->maxrss) };
	vm->record = (struct pmc_record_vm) {
		.header = { PMC_RECORD_VM, sizeof(vm->record), .misc = runs ? PMC_VM_FOUND_RUNNING : 0 },
		.vm_id = ++last_id,
		.start_time = leader->start_boottime,
		.pid = task->tgid,
	};
	strscpy_pad(vm->record.comm, leader->comm, sizeof(vm->record.comm));
	for (by = 0; by < NR_KEYS; by++) {
		vm->aliases[by].key = keys[by];
		vm->aliases[by].vm = vm;
		hlist_add_tail_rcu(&vm->aliases[by].node, bucket(by, keys[by]));
	}
	broadcast(&vm->record.header, &vm->record.time);
	return vm;
}

/**
 * pmc_vm_register() - find a VM's id, giving it one if it is new
 * @kvm: the VM, which the caller keeps alive
 * @task: a thread of its VMM: current, one that is inside KVM_RUN, or one
 *	whose task_lock() is held
 * @runs: one of its vCPUs is being run
 *
 * Return: the id, or 0 if the VM is not @task's, is on its way out or finds no room.
 */
u64 pmc_vm_register(const struct kvm *kvm, struct task_struct *task, bool runs)
{
	unsigned long flags;
	struct vm_entry *vm;
	u64 id;

	rcu_read_lock();
	vm = find(BY_KVM, (unsigned long)kvm);
	if (!vm && pmc_vm_belongs_to(kvm, task) && !is_being_destroyed(kvm)) {
		raw_spin_lock_irqsave(&vm_lock, flags);
		vm = find(BY_KVM, (unsigned long)kvm) ?: add(kvm, task, runs);
		raw_spin_unlock_irqrestore(&vm_lock, flags);
	}
	id = id_of(vm);
	rcu_read_unlock();
	return id;
}

/* As pmc_vm_register(), and tells the sessions of the vCPU. False if the id is 0. */
bool pmc_vm_register_vcpu(const struct kvm_vcpu *vcpu, struct task_struct *task)
{
	struct pmc_record_vcpu record = {
		.header = { PMC_RECORD_VCPU, sizeof(record) },
		.vm_id = pmc_vm_register(vcpu->kvm, task, false),
		.vcpu = vcpu->vcpu_id,
	};
	unsigned long flags;

	if (!record.vm_id)
		return false;
	raw_spin_lock_irqsave(&vm_lock, flags);
	broadcast(&record.header, &record.time);
	raw_spin_unlock_irqrestore(&vm_lock, flags);
	return true;
}

static struct pmc_vm_ref ref_of(struct vm_entry *vm)
{
	return (struct pmc_vm_ref) { id_of(vm), describe(vm).kvm, vm->record.pid, &vm->hints };
}

/* The first from @bucket on that has a VM, or PMC_VM_BUCKETS. */
unsigned int pmc_vms_next_bucket(unsigned int bucket)
{
	const struct hlist_head *table = registry->tables[BY_KVM];

	while (bucket < PMC_VM_BUCKETS && hlist_empty(&table[bucket]))
		bucket++;
	return bucket;
}

/* Each VM is in one of the PMC_VM_BUCKETS. */
void pmc_vms_visit_bucket(unsigned int bucket, pmc_vm_fn *fn, void *data)
{
	struct vm_alias *alias;

	rcu_read_lock();
	hlist_for_each_entry_rcu(alias, &registry->tables[BY_KVM][bucket], node)
		if (!fn(ref_of(alias->vm), data))
			break;
	rcu_read_unlock();
}

static void visit(enum vm_key by, unsigned long key, pmc_vm_fn *fn, void *data)
{
	struct vm_alias *alias;

	rcu_read_lock();
	hlist_for_each_entry_rcu(alias, bucket(by, key), node)
		if (alias->key == key && !fn(ref_of(alias->vm), data))
			break;
	rcu_read_unlock();
}

void pmc_vms_visit_process(const struct task_struct *task, pmc_vm_fn *fn, void *data)
{
	visit(BY_PID, task->tgid, fn, data);
}

void pmc_vms_visit_mm(const struct mm_struct *mm, pmc_vm_fn *fn, void *data)
{
	visit(BY_MM, (unsigned long)mm, fn, data);
}

static void return_to_pool(struct rcu_head *rcu)
{
	llist_add(&container_of(rcu, struct vm_entry, rcu)->free, &registry->free);
}

static void retire_all(enum vm_key by, unsigned long key)
{
	struct pmc_record_vm_end record = {
		.header = { PMC_RECORD_VM_END, sizeof(record) },
	};
	unsigned long flags;
	unsigned int i;
	struct vm_entry *vm;

	/* Most processes that end never had a VM, and take no lock. */
	rcu_read_lock();
	while (find(by, key)) {
		raw_spin_lock_irqsave(&vm_lock, flags);
		vm = find(by, key);
		if (vm) {
			for (i = 0; i < NR_KEYS; i++)
				hlist_del_rcu(&vm->aliases[i].node);
			registry->nr_vms--;
			WRITE_ONCE(pmc_vm_generation, pmc_vm_generation + 1);
			record.vm_id = vm->record.vm_id;
			broadcast(&record.header, &record.time);
		}
		raw_spin_unlock_irqrestore(&vm_lock, flags);
		if (vm)
			call_rcu(&vm->rcu, return_to_pool);
	}
	rcu_read_unlock();
}

void pmc_vm_retire(const struct kvm *kvm)
{
	retire_all(BY_KVM, (unsigned long)kvm);
}

void pmc_vm_retire_process(const struct task_struct *task)
{
	retire_all(BY_PID, task->tgid);
}

/* Repeats the record of each registered VM. */
void pmc_vms_announce(void)
{
	struct vm_alias *alias;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(registry->tables[BY_KVM]); i++) {
		struct hlist_head *head = &registry->tables[BY_KVM][i];

		if (hlist_empty(head))
			continue;
		raw_spin_lock_irq(&vm_lock);
		hlist_for_each_entry(alias, head, node)
			broadcast(&alias->vm->record.header,
				  &alias->vm->record.time);
		raw_spin_unlock_irq(&vm_lock);
	}
}

int pmc_vms_init(void)
{
	unsigned int i;

	registry = kvmalloc(sizeof(*registry), PMC_GFP & ~__GFP_ACCOUNT);
	if (!registry)
		return -ENOMEM;
	for (i = 0; i < MAX_VMS; i++)
		llist_add(&registry->pool[i].free, &registry->free);
	return 0;
}

/* Every hook has returned; only VMs on their way back to the pool remain. */
void pmc_vms_exit(void)
{
	rcu_barrier();
	kvfree(registry);
	registry = NULL;
}
