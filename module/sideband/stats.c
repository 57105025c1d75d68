// SPDX-License-Identifier: GPL-2.0-only
/*
 * Totals that KVM, the scheduler and the memory manager keep anyway. We read them when
 * a session asks, and once more as they are about to go. So a switch and an exit pay nothing.
 */
#include <linux/file.h>
#include <linux/kvm_host.h>
#include <linux/pid_namespace.h>
#include <linux/sched/clock.h>
#include <linux/sched/mm.h>
#include <linux/sched/stat.h>

#include "module/core/compat.h"
#include "module/core/fd-scan.h"
#include "module/core/kvm.h"
#include "module/core/lifetime.h"
#include "module/core/session.h"
#include "module/core/state.h"
#include "module/core/vcpu.h"
#include "module/core/vm-registry.h"
#include "stats.h"

struct vm_reading {
	struct pmc_ksession *session;	/* NULL: each that has ever asked */
	struct pmc_vm_ref vm;
};

/* Under RCU. */
static bool anyone_reads(void)
{
	const struct pmc_ksession *session;

	list_for_each_entry_rcu(session, &pmc_engine.sessions, node)
		if (READ_ONCE(session->reads_vms))
			return true;
	return false;
}

/* Under RCU. */
static void post(const struct vm_reading *reading, const struct pmc_record *record)
{
	struct pmc_ksession *session;

	if (reading->session) {
		pmc_lifetime_post(reading->session, record);
		return;
	}
	list_for_each_entry_rcu(session, &pmc_engine.sessions, node)
		if (READ_ONCE(session->reads_vms))
			pmc_lifetime_post(session, record);
}

/* The kernel leaves huge pages from hugetlbfs out of the RSS. */
static u64 resident_bytes(struct mm_struct *mm)
{
	u64 pages = get_mm_rss(mm);

#ifdef CONFIG_HUGETLB_PAGE
	pages += atomic_long_read(&mm->hugetlb_usage);
#endif
	return pages << PAGE_SHIFT;
}

static void post_stats(const struct vm_reading *reading, struct kvm *kvm, u64 peak)
{
	struct {
		struct pmc_record_vm_stats head;
		u64 values[PMC_NR_VM_STATS];
	} record = { {
		.header = { PMC_RECORD_VM_STATS, sizeof(record), PMC_NR_VM_STATS },
		.time = ktime_get_mono_fast_ns(),
		.vm_id = reading->vm.id,
		.resident = peak,
		.valid = pmc_arch_kvm.stats | BIT(PMC_VM_STAT_POLL_SUCCESS_NS) |
			 BIT(PMC_VM_STAT_POLL_FAIL_NS),
	} };
	struct kvm_vcpu *vcpu;
	int i;

	if (sched_info_on())
		record.head.header.misc |= PMC_VM_HAS_WAITS;
	/* A VM keeps its struct mm_struct, but not the pages. */
	if (atomic_read(&kvm->mm->mm_users))
		record.head.resident = resident_bytes(kvm->mm);
	else
		record.head.header.misc |= PMC_VM_RESIDENT_IS_PEAK;

	for (i = 0; (vcpu = pmc_online_vcpu(kvm, i)); i++) {
		record.values[PMC_VM_STAT_POLL_SUCCESS_NS] +=
			pmc_generic_stat(vcpu, halt_poll_success_ns);
		record.values[PMC_VM_STAT_POLL_FAIL_NS] += pmc_generic_stat(vcpu, halt_poll_fail_ns);
		pmc_arch_kvm.add_stats(vcpu, record.values);
	}
	post(reading, &record.head.header);
}

/*
 * The scheduler adds a wait to its total only as that ends, so a vCPU that starves would
 * seem not to wait at all. Without the runqueue's lock, a wait that is ending just now
 * may be left out, or where stores pass each other be seen twice. Later readings are right.
 */
static u64 wait_ns(const struct task_struct *task)
{
#ifdef CONFIG_SCHED_INFO
	u64 now = cpu_clock(task_cpu(task)), ended, since;

	ended = READ_ONCE(task->sched_info.run_delay);
	/* The scheduler clears the start before it adds to the total. */
	smp_rmb();
	since = READ_ONCE(task->sched_info.last_queued);
	if (!since || !task_is_running(task))
		return ended;
	return ended + now - min(now, since);
#else
	return 0;
#endif
}

static void post_wait(const struct vm_reading *reading, const struct task_struct *task, u32 vcpu)
{
	struct pmc_record_wait record = {
		.header = { PMC_RECORD_WAIT, sizeof(record) },
		.time = ktime_get_mono_fast_ns(),
		.vm_id = reading->vm.id,
		.wait_ns = wait_ns(task),
		.start_time = task->start_boottime,
		.started = task->start_time,
		.tid = task->pid,
		.vcpu = vcpu,
		.cpu = task_cpu(task),
	};

	if (sched_info_on())
		post(reading, &record.header);
}

/* Under RCU. Unless @in_use, nobody can run a vCPU any more, and no lock is taken. */
static void post_vm(const struct vm_reading *reading, struct kvm *kvm, bool in_use)
{
	const struct task_struct *thread;
	struct kvm_vcpu *vcpu;
	int i;

	post_stats(reading, kvm, 0);
	for (i = 0; (vcpu = pmc_online_vcpu(kvm, i)); i++) {
		if (in_use)
			pmc_lock_vcpu_pid(vcpu);
		thread = pid_task(pmc_vcpu_pid(vcpu), PIDTYPE_PID);
		if (in_use)
			pmc_unlock_vcpu_pid(vcpu);
		if (thread)
			post_wait(reading, thread, vcpu->vcpu_id);
	}
}

static struct task_struct *find_process(u32 pid)
{
	return pid_task(find_pid_ns(pid, &init_pid_ns), PIDTYPE_TGID);
}

static void post_held_vm(struct kvm *kvm, void *reading)
{
	post_vm(reading, kvm, true);
}

/* A search that fails is the longest, and will most likely fail again. */
#define PAUSE_AFTER_FAILURE	15

static bool read_vm(struct pmc_vm_ref vm, void *session)
{
	struct vm_reading reading = { session, vm };
	struct task_struct *process = find_process(vm.pid);
	u8 pause = READ_ONCE(vm.hints->pause);

	if (!process || !pmc_session_targets(session, process))
		return true;
	if (pause)
		WRITE_ONCE(vm.hints->pause, pause - 1);
	else if (!pmc_with_vm_file(process, vm.kvm, &vm.hints->fd, post_held_vm, &reading))
		WRITE_ONCE(vm.hints->pause, PAUSE_AFTER_FAILURE);
	return true;
}

/* The other half of the ring is for births and deaths, which cannot be asked for again. */
u32 pmc_stats_read_vms(struct pmc_ksession *session, u32 cursor)
{
	const struct pmc_ring *ring = &session->stream->lifetimes;

	lockdep_assert_held(&session->lock);
	WRITE_ONCE(session->reads_vms, true);
	for (cursor -= !!cursor; (cursor = pmc_vms_next_bucket(cursor)) < PMC_VM_BUCKETS; cursor++) {
		if (pmc_ring_used(ring) > ring->size / 2)
			return cursor + 1;
		pmc_vms_visit_bucket(cursor, read_vm, session);
		cond_resched();
	}
	return 0;
}

static void post_memory(struct task_struct *thread, void *session)
{
	struct pmc_record_memory record = {
		.header = { PMC_RECORD_MEMORY, sizeof(record) },
		.time = ktime_get_ns(),
		.resident = resident_bytes(thread->mm),
		.pid = thread->tgid,
	};

	pmc_lifetime_post(session, &record.header);
}

void pmc_stats_read_memory(struct pmc_ksession *session, u32 pid)
{
	struct task_struct *process;

	rcu_read_lock();
	process = find_process(pid);
	if (process)
		pmc_with_live_thread(process, post_memory, session);
	rcu_read_unlock();
}

/* It has no user left, but its vCPUs are still there. */
void pmc_stats_vm_destroyed(struct kvm *kvm)
{
	struct vm_reading reading = { };

	rcu_read_lock();
	reading.vm.id = pmc_vm_id(kvm);
	if (reading.vm.id && anyone_reads())
		post_vm(&reading, kvm, false);
	rcu_read_unlock();
}

/* A tenant chooses how many VMs, vCPUs, threads and descriptors there are, and preemption is off. */
#define EXIT_BUDGET	PMC_FD_SEARCH_LIMIT
#define THREAD_COST	4
#define VM_COST		64

struct exit_reading {
	bool last, waits_posted;
	int budget;
};

/*
 * Finding out which threads ran vCPUs would take locks that may sleep. The last thread
 * retires the VMs, perhaps before the others have come here, and so speaks for them.
 */
static void post_exit_waits(const struct vm_reading *reading, struct exit_reading *exit)
{
	const struct task_struct *thread;

	exit->waits_posted = true;
	post_wait(reading, current, PMC_NO_VCPU);
	if (!exit->last)
		return;
	for_each_thread(current, thread) {
		exit->budget -= THREAD_COST;
		if (exit->budget < (int)EXIT_BUDGET / 2)
			break;
		if (thread != current)
			post_wait(reading, thread, PMC_NO_VCPU);
	}
}

/* The memory's own mark is only a lower bound, since it is not raised as the memory goes. */
static u64 peak_bytes(const struct kvm *kvm, const struct pmc_vm_hints *hints)
{
	u64 pages = READ_ONCE(current->signal->maxrss);

	return (pages > hints->old_peak ? pages : READ_ONCE(kvm->mm->hiwater_rss)) << PAGE_SHIFT;
}

/*
 * A process's VMs are retired before it closes their descriptors. Its last thread may have
 * no descriptors and has no memory, so the first of a group that exits reads them too.
 */
static bool post_at_exit(struct pmc_vm_ref vm, void *data)
{
	bool group_exits = READ_ONCE(current->signal->flags) & SIGNAL_GROUP_EXIT;
	struct vm_reading reading = { .vm = vm };
	struct exit_reading *exit = data;
	struct file *file;
	struct kvm *kvm;

	if (!exit->waits_posted)
		post_exit_waits(&reading, exit);
	if (!exit->last && (!group_exits || READ_ONCE(vm.hints->read_at_exit)))
		return false;
	exit->budget -= VM_COST;
	file = pmc_get_own_vm_file(vm.kvm, READ_ONCE(vm.hints->fd), &exit->budget, &kvm);
	if (file) {
		exit->budget -= atomic_read(&kvm->online_vcpus);
		WRITE_ONCE(vm.hints->read_at_exit, true);
		post_stats(&reading, kvm, peak_bytes(kvm, vm.hints));
		fput(file);
	}
	return exit->budget > 0;
}

void pmc_stats_task_exits(bool last)
{
	struct exit_reading exit = { .last = last, .budget = EXIT_BUDGET };

	rcu_read_lock();
	if (anyone_reads())
		pmc_vms_visit_process(current, post_at_exit, &exit);
	rcu_read_unlock();
}
