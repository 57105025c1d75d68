/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_CORE_FD_SCAN_H
#define PMC_CORE_FD_SCAN_H

#include <linux/types.h>

struct file;
struct kvm;
struct task_struct;

/* Called under spinlocks that keep @object alive, and @task's mm too. */
typedef void pmc_file_fn(void *object, struct task_struct *task);

/* Their objects are a struct kvm and a struct kvm_vcpu. @on_vm may be NULL. */
void pmc_scan_fds(pmc_file_fn *on_vm, pmc_file_fn *on_vcpu);

/* As far as a search goes under a spinlock. A VMM makes its VM early. */
#define PMC_FD_SEARCH_LIMIT	8192U

void pmc_with_live_thread(struct task_struct *process, void (*fn)(struct task_struct *, void *),
			  void *data);
bool pmc_with_vm_file(struct task_struct *process, const struct kvm *wanted, unsigned int *fd,
		      void (*fn)(struct kvm *kvm, void *data), void *data);
struct file *pmc_get_own_vm_file(const struct kvm *wanted, unsigned int hint, int *budget,
				 struct kvm **kvm);

#endif /* PMC_CORE_FD_SCAN_H */
