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
#include <linux/syscore_ops.h>

#include "features.h"

#ifndef PMC_HAVE_VM_FLAGS_SET	/* before 6.3 */
#define vm_flags_set(vma, flags)	((vma)->vm_flags |= (flags))
#define vm_flags_clear(vma, flags)	((vma)->vm_flags &= ~(flags))
#endif

#ifdef PMC_HAVE_MODULE_MEMORY	/* from 6.4 */
#define pmc_module_text(module)		(&(module)->mem[MOD_TEXT])
#else
#define pmc_module_text(module)		(&(module)->core_layout)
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

/* What turns local_clock() into the time of a perf context. */
#ifdef PMC_HAVE_PERF_TIME_CTX
#define pmc_perf_time_offset(ctx)	READ_ONCE((ctx)->time.offset)
#else
#define pmc_perf_time_offset(ctx)	READ_ONCE((ctx)->timeoffset)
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
