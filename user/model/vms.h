/* SPDX-License-Identifier: GPL-2.0-only */
/* The VMs of a session, living and dead, with their vCPUs and threads. */
#ifndef PMCREAD_VMS_H
#define PMCREAD_VMS_H

#include "info.h"
#include "label.h"
#include "llc.h"
#include "pressure.h"
#include "util/index.h"

#define VM_ALIVE UINT64_MAX

struct vcpu {
	uint32_t id;
	uint32_t tid; /* of the thread that ran it last, or 0 */
	struct vm *vm;
	struct account
		account; /* with its thread's work on the host; unless folded */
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
	bool folded; /* its vCPUs have no accounts, and count among its threads */
	struct account threads; /* those that run no vCPU */
	struct account whole; /* scaled by itself, not as a sum of estimates */
	struct llc_misses llc_misses; /* the guest's */
	struct pressure pressure;
	bool active; /* it has counts in the open interval */
	bool present; /* it has a row in the interval closed last */
};

/* Returns a monitor's command line, as proc_read_cmdline() does. */
typedef char *cmdline_fn(uint32_t pid, uint64_t start_time, size_t *len);

struct vms {
	const struct layout *layout;
	cmdline_fn *get_cmdline;
	bool fold_vcpus; /* no one will ask for them, and they take most of the memory */
	struct vm **all; /* by rising id */
	size_t n;
	size_t latest; /* where the last search ended, as the next often does */
	struct index runners, undecided; /* threads */
};

/* The caller has filled in the first three members. */
void vms_init(struct vms *vms);
struct vm *vms_get(struct vms *vms, uint64_t id, uint64_t time);
struct vcpu *vm_get_vcpu(struct vm *vm, uint32_t id);
struct account *vms_account_for(struct vms *vms,
				const struct pmc_record_counts *counts);
void vms_close_interval(struct vms *vms, uint64_t from, uint64_t to,
			const struct verdict *verdict);
void vm_settle(struct vm *vm);
void vms_settle(struct vms *vms);
/* Just after an interval has closed. */
void vms_forget(struct vms *vms, uint64_t dead_before);
void vms_free(struct vms *vms);

/* lifetimes.c */
void vms_feed(struct vms *vms, const struct pmc_record *record);
void vm_send_name(const struct vm *vm, struct sink sink);
void vms_bury_unannounced(const struct vms *vms, uint64_t since,
			  struct sink sink);

#endif /* PMCREAD_VMS_H */
