/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Differences between kernels. Stable and vendor kernels backport freely, so
 * each PMC_HAVE_* comes from a trial compilation of a file in compat/.
 */
#ifndef PMC_CORE_COMPAT_H
#define PMC_CORE_COMPAT_H

#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/once.h>
#include <linux/perf_event.h>
#include <linux/sched.h>
#include <linux/syscore_ops.h>
#include <linux/timer.h>

#include "features.h"

#ifndef nmi_count	/* before 5.11 */
#define nmi_count()	(preempt_count() & NMI_MASK)
#endif

#ifndef PMC_HAVE_FILES_LOOKUP_FD_LOCKED	/* before 5.11 */
#define files_lookup_fd_locked	fcheck_files
#endif

/* set_active_memcg() for a task. Before 5.14 that does not link, which no trial would show. */
static inline struct mem_cgroup *pmc_set_active_memcg(struct mem_cgroup *memcg)
{
#ifdef CONFIG_MEMCG
	swap(current->active_memcg, memcg);
#endif
	return memcg;
}

#ifdef PMC_HAVE_TASK_STATE	/* from 5.14 */
#define pmc_task_state(task)	READ_ONCE((task)->__state)
#else
#define pmc_task_state(task)	READ_ONCE((task)->state)
#endif

#ifndef task_is_running	/* before 5.14 */
#define task_is_running(task)	(pmc_task_state(task) == TASK_RUNNING)
#endif

/* Where the probe of sched_switch is not given @state, that holds anything. */
#ifdef PMC_HAVE_SWITCH_STATE	/* from 5.18 */
#define pmc_switch_state(prev, state)	((void)(prev), (state))
#else
#define pmc_switch_state(prev, state)	((void)(state), pmc_task_state(prev))
#endif

#ifdef PMC_HAVE_GENERIC_VCPU_STAT	/* from 5.14 */
#define pmc_generic_stat(vcpu, name)	READ_ONCE((vcpu)->stat.generic.name)
#else
#define pmc_generic_stat(vcpu, name)	READ_ONCE((vcpu)->stat.name)
#endif

#ifdef PMC_HAVE_MEMSLOT_HASH	/* from 5.17 */
#define pmc_for_each_memslot(slot, bucket, slots)	kvm_for_each_memslot(slot, bucket, slots)
#else
#define pmc_for_each_memslot(slot, bucket, slots)	\
	for ((bucket) = 0; !(bucket); (bucket)++)	\
		kvm_for_each_memslot(slot, slots)
#endif

#ifdef PMC_HAVE_SAMPLE_WEIGHT_STRUCT	/* from 5.12 */
#define pmc_sample_weight(data)	((data)->weight.full)
#else
#define pmc_sample_weight(data)	((data)->weight)
#endif

#ifndef PERF_SAMPLE_WEIGHT_TYPE	/* before 5.12 */
#define PERF_SAMPLE_WEIGHT_TYPE	PERF_SAMPLE_WEIGHT
#endif

/* Which of the fields that a precise event has asked for are filled in. */
#ifdef PMC_HAVE_SAMPLE_FLAGS	/* from 6.1 */
#define pmc_sample_flags(data)	((data)->sample_flags)
#else
#define pmc_sample_flags(data)						\
	(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_ADDR |			\
	 ((data)->data_src.val != PERF_MEM_NA ? PERF_SAMPLE_DATA_SRC : 0) |	\
	 (pmc_sample_weight(data) ? PERF_SAMPLE_WEIGHT : 0))
#endif

#ifndef DO_ONCE_SLEEPABLE	/* before 6.1 */
#define DO_ONCE_SLEEPABLE(func, ...) do {	\
	static DEFINE_MUTEX(__once_lock);	\
	static bool __done;			\
						\
	mutex_lock(&__once_lock);		\
	if (!__done)				\
		func(__VA_ARGS__);		\
	__done = true;				\
	mutex_unlock(&__once_lock);		\
} while (0)
#endif

#ifndef PMC_HAVE_TIMER_DELETE	/* before 6.2 */
#define timer_delete		del_timer
#endif

#ifndef PMC_HAVE_TIMER_DELETE_SYNC	/* before 6.2 */
#define timer_delete_sync	del_timer_sync
#endif

#ifndef PMC_HAVE_VM_FLAGS_SET	/* before 6.3 */
#define vm_flags_set(vma, flags)	((vma)->vm_flags |= (flags))
#define vm_flags_clear(vma, flags)	((vma)->vm_flags &= ~(flags))
#endif

#ifdef PMC_HAVE_MODULE_MEMORY	/* from 6.4 */
#define pmc_module_text(module)		(&(module)->mem[MOD_TEXT])
#else
#define pmc_module_text(module)		(&(module)->core_layout)
#endif

#ifdef PMC_HAVE_GUP_WITHOUT_VMAS	/* from 6.5 */
#define pmc_get_user_pages_remote(args...)	get_user_pages_remote(args, NULL)
#else
#define pmc_get_user_pages_remote(args...)	get_user_pages_remote(args, NULL, NULL)
#endif

/* The thread that ran a vCPU last. Under RCU too. */
#ifdef PMC_HAVE_VCPU_PID_LOCK	/* from 6.13 */
#define pmc_lock_vcpu_pid(vcpu)		read_lock(&(vcpu)->pid_lock)
#define pmc_unlock_vcpu_pid(vcpu)	read_unlock(&(vcpu)->pid_lock)
#define pmc_vcpu_pid(vcpu)		((vcpu)->pid)
#else
#define pmc_lock_vcpu_pid(vcpu)		((void)(vcpu))
#define pmc_unlock_vcpu_pid(vcpu)	((void)(vcpu))
#define pmc_vcpu_pid(vcpu)		rcu_dereference((vcpu)->pid)
#endif

#ifndef PMC_HAVE_FILE_USER_PATH	/* before 6.7 */
#define file_user_path(file)		(&(file)->f_path)
#endif

#ifndef PMC_HAVE_HRTIMER_SETUP	/* before 6.13 */
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

/* What turns local_clock() into the time of a perf context. On its CPU, with interrupts off. */
#ifdef PMC_HAVE_PERF_TIME_CTX
#define pmc_perf_time_offset(ctx)	READ_ONCE((ctx)->time.offset)
#else
#define pmc_perf_time_offset(ctx)	((ctx)->time - (ctx)->timestamp)
#endif

#ifdef PMC_HAVE_REGISTER_SYSCORE
#define PMC_DEFINE_SYSCORE(name, on_suspend, on_resume)			\
	static int name##_suspend(void *data) { return on_suspend(); }	\
	static void name##_resume(void *data) { on_resume(); }		\
	static const struct syscore_ops name##_ops = {			\
		.suspend = name##_suspend,				\
		.resume = name##_resume,				\
	};								\
	static struct syscore name = { .ops = &name##_ops }
#define pmc_register_syscore	register_syscore
#define pmc_unregister_syscore	unregister_syscore
#else
#define PMC_DEFINE_SYSCORE(name, on_suspend, on_resume)			\
	static struct syscore_ops name = {				\
		.suspend = on_suspend,					\
		.resume = on_resume,					\
	}
#define pmc_register_syscore	register_syscore_ops
#define pmc_unregister_syscore	unregister_syscore_ops
#endif

#endif /* PMC_CORE_COMPAT_H */
