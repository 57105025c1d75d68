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

#endif /* PMC_X86_COMPAT_H */
