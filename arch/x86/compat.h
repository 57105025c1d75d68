/* SPDX-License-Identifier: GPL-2.0-only */
/* What module/core/compat.h is to the core. */
#ifndef PMC_X86_COMPAT_H
#define PMC_X86_COMPAT_H

#include <linux/perf_event.h>

#include <uapi/asm/kvm.h>

#include "features.h"

#ifdef PMC_HAVE_CPUID_API
#include <asm/cpuid/api.h>
#else
#include <asm/processor.h>
#endif

/* The kernel keeps all of CPUID leaf 7's EDX, whether or not it has names for the bits. */
#ifndef X86_FEATURE_RTM_ALWAYS_ABORT
#define X86_FEATURE_RTM_ALWAYS_ABORT	(CPUID_7_EDX * 32 + 11)
#endif
#ifndef X86_FEATURE_HYBRID_CPU
#define X86_FEATURE_HYBRID_CPU		(CPUID_7_EDX * 32 + 15)
#endif

/* If not, perf drives such a PMU as it does AMD's older ones. */
#ifdef X86_FEATURE_PERFMON_V2	/* from 5.19 */
#define pmc_perf_knows_perfmon_v2()	boot_cpu_has(X86_FEATURE_PERFMON_V2)
#else
#define pmc_perf_knows_perfmon_v2()	false
#endif

#ifdef PMC_HAVE_PROTECTED_GUESTS	/* from 5.11 */
#define pmc_state_is_protected(vcpu)	((vcpu)->arch.guest_state_protected)
#else
#define pmc_state_is_protected(vcpu)	((void)(vcpu), false)
#endif

/* SEV, TDX and whatever else keeps memory from the host. */
#ifdef PMC_HAVE_VM_TYPE	/* from 6.8 */
#define pmc_is_private_vm(kvm)	((kvm)->arch.vm_type != 0)
#else
#define pmc_is_private_vm(kvm)	((void)(kvm), false)
#endif

/*
 * In 5.10, VMX's fast path enters again without passing the tracepoint kvm_entry. No header
 * shows that, so any kernel whose KVM is older than 5.16's is taken to.
 */
#ifdef PMC_HAVE_REASONLESS_EXIT_INFO	/* before 5.16 */
#define PMC_VMX_MAY_ENTER_UNTRACED	true
#else
#define PMC_VMX_MAY_ENTER_UNTRACED	false
#endif

#ifdef PMC_HAVE_VCPU_RIP
#define pmc_vcpu_rip(vcpu)	((vcpu)->arch.rip)
#else
#define pmc_vcpu_rip(vcpu)	((vcpu)->arch.regs[VCPU_REGS_RIP])
#endif

#ifdef PMC_HAVE_DISABLED_EXITS
#define pmc_idles_in_guest(kvm) \
	((kvm)->arch.disabled_exits & (KVM_X86_DISABLE_EXITS_HLT | KVM_X86_DISABLE_EXITS_MWAIT))
#else
#define pmc_idles_in_guest(kvm)	((kvm)->arch.hlt_in_guest | (kvm)->arch.mwait_in_guest)
#endif

/* Where perf's driver does not know these bits, it drops them without a word. */
#ifndef ARCH_PERFMON_EVENTSEL_UMASK2
#define ARCH_PERFMON_EVENTSEL_UMASK2	0
#define ARCH_PERFMON_EVENTSEL_EQ	0
#endif

#ifdef GLOBAL_STATUS_ARCH_PEBS_THRESHOLD	/* from 6.19 */
#define PMC_PERF_HAS_ARCH_PEBS	true
#else
#define PMC_PERF_HAS_ARCH_PEBS	false
#endif

/* No header shows that, but it came with those flags, which it needs. */
#ifdef PMC_HAVE_SAMPLE_FLAGS	/* from 6.1 */
#define PMC_PERF_DECODES_IBS	true
#else
#define PMC_PERF_DECODES_IBS	false
#endif

#endif /* PMC_X86_COMPAT_H */
