/* SPDX-License-Identifier: GPL-2.0-only */
/* The VMs of a session, living and dead, with their vCPUs and threads. */
#ifndef PMCREAD_VMS_H
#define PMCREAD_VMS_H

#include "label.h"
#include "tally.h"

#define VM_ALIVE UINT64_MAX

struct vcpu {
	uint32_t id;
	struct vm *vm;
	struct account account; /* with its thread's work on the host */
};

struct vm {
	uint64_t id;
	uint32_t pid;
	uint64_t start_time; /* of its process */
	struct label label;
	bool described; /* its own record has come, not only counts */
	uint64_t born, died, last_announced;

	struct vcpu **vcpus; /* by rising id */
	size_t nr_vcpus;
	struct account threads; /* those that run no vCPU */
	struct standing standing;
	bool active; /* it has counts in the open interval */
	bool present; /* it has a row in the interval closed last */
};

struct vms {
	struct vm **all; /* by rising id */
	size_t n;
	void *runners; /* trees, for tsearch() */
	void *undecided;
};

struct vm *vms_get(struct vms *vms, uint64_t id, uint64_t time);
struct vcpu *vm_get_vcpu(struct vm *vm, uint32_t id);
struct tally *vms_tally_for(struct vms *vms,
			    const struct pmc_record_counts *counts);
void vms_close_interval(struct vms *vms, uint64_t from, uint64_t to,
			const struct verdict *verdict);
void vms_free(struct vms *vms);

#endif /* PMCREAD_VMS_H */
