/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading a guest's memory, for a session that has shown its right to. */
#ifndef PMC_INSPECT_INSPECT_H
#define PMC_INSPECT_INSPECT_H

#include <linux/err.h>

#include "module/core/compat.h"
#include "module/core/error.h"
#include "guest.h"

struct pmc_ksession;

/* PMC_CMD_INSPECT. The caller fills in the first part. */
struct pmc_inspect_request {
	u64 vm_id;
	struct file *vmm_memory;
	struct pmc_guest_layout layout;

	unsigned int nr_spaces;
	u64 spaces[PMC_MAX_ADDRESS_SPACES];
};

#if defined(PMC_HAVE_FOLL_NOFAULT) && !defined(PMC_NO_INSPECT)
#define PMC_INSPECTS

/* These hold the session's lock. The first returns the file of the guest's memory. */
struct file *pmc_inspect(struct pmc_ksession *session, struct pmc_inspect_request *request,
			 struct pmc_error *err);
void pmc_inspect_end(struct pmc_ksession *session, u64 vm_id);
void pmc_inspect_end_all(struct pmc_ksession *session);

/* The rest is for a sample, with interrupts off or in NMI context. */
const struct pmc_guest *pmc_inspected(struct pmc_ksession *session, u64 vm_id);
bool pmc_inspect_task(struct pmc_guest_view *view, const struct kvm_vcpu *vcpu,
		      struct pmc_guest_task *task);
unsigned int pmc_inspect_frames(struct pmc_guest_view *view, u64 *frames);
void pmc_inspect_copy_stack(struct pmc_guest_view *view, struct pmc_guest_stack *to);
void pmc_inspect_end_sample(struct pmc_guest_view *view);

#else

static inline struct file *pmc_inspect(struct pmc_ksession *session,
				       struct pmc_inspect_request *request, struct pmc_error *err)
{
	return ERR_PTR(pmc_fail(err, -EOPNOTSUPP, "%s", __is_defined(PMC_NO_INSPECT) ?
				"the module was built with WITHOUT=inspect; build it again without that" :
				"this kernel cannot read a guest's pages without bringing absent ones in; that takes Linux 5.16"));
}

static inline void pmc_inspect_end(struct pmc_ksession *session, u64 vm_id) { }
static inline void pmc_inspect_end_all(struct pmc_ksession *session) { }

static inline const struct pmc_guest *pmc_inspected(struct pmc_ksession *session, u64 vm_id)
{
	return NULL;
}

static inline bool pmc_inspect_task(struct pmc_guest_view *view, const struct kvm_vcpu *vcpu,
				    struct pmc_guest_task *task)
{
	return false;
}

static inline unsigned int pmc_inspect_frames(struct pmc_guest_view *view, u64 *frames)
{
	return 0;
}

static inline void pmc_inspect_copy_stack(struct pmc_guest_view *view,
					  struct pmc_guest_stack *to) { }
static inline void pmc_inspect_end_sample(struct pmc_guest_view *view) { }

#endif
#endif /* PMC_INSPECT_INSPECT_H */
