/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_CORE_ALLOC_H
#define PMC_CORE_ALLOC_H

#include <linux/mm.h>
#include <linux/gfp.h>

/* A session is refused rather than anyone killed for it. Its caller's cgroup pays. */
#define PMC_GFP (GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

/* __vmalloc() of Linux 6.19 warns at __GFP_RETRY_MAYFAIL. */
#define PMC_GFP_VMALLOC (GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_NORETRY | __GFP_NOWARN)

/* The allocator of per-CPU memory heeds only this way of saying so. */
#define pmc_alloc_percpu(type) alloc_percpu_gfp(type, GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN)

#endif /* PMC_CORE_ALLOC_H */
