/* SPDX-License-Identifier: GPL-2.0-only */
/* What module/compat.h is to the core. */
#ifndef PMC_X86_COMPAT_H
#define PMC_X86_COMPAT_H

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

#endif /* PMC_X86_COMPAT_H */
