/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_CORE_FD_SCAN_H
#define PMC_CORE_FD_SCAN_H

#include <linux/types.h>

struct task_struct;

/* Called under spinlocks that keep @object alive, and @task's mm too. */
typedef void pmc_file_fn(void *object, struct task_struct *task);

/* Their objects are a struct kvm and a struct kvm_vcpu. @on_vm may be NULL. */
void pmc_scan_fds(pmc_file_fn *on_vm, pmc_file_fn *on_vcpu);

#endif /* PMC_CORE_FD_SCAN_H */
