/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_CORE_FD_SCAN_H
#define PMC_CORE_FD_SCAN_H

#include <linux/types.h>

struct task_struct;

enum pmc_file_kind {
	PMC_FILE_VM,		/* @object is a struct kvm */
	PMC_FILE_VCPU,		/* struct kvm_vcpu */
};

/* Called under spinlocks that keep @object alive, and @task's mm too. */
typedef void pmc_file_fn(enum pmc_file_kind kind, void *object, struct task_struct *task);

void pmc_scan_fds(pmc_file_fn *fn);

#endif /* PMC_CORE_FD_SCAN_H */
