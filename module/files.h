/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_FILES_H
#define PMC_FILES_H

#include <linux/types.h>

struct task_struct;

enum pmc_file_kind {
	PMC_FILE_VM,		/* @object is a struct kvm */
	PMC_FILE_VCPU,		/* struct kvm_vcpu */
	PMC_FILE_PERF_EVENT,	/* struct perf_event */
};

/*
 * Called under spinlocks that keep @object alive, and @task's mm too. Returns
 * true to skip the process's other files.
 */
typedef bool pmc_file_fn(enum pmc_file_kind kind, void *object,
			 struct task_struct *task, void *data);

void pmc_walk_files(bool monitors_only, pmc_file_fn *fn, void *data);

#endif /* PMC_FILES_H */
