/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_POWERPC_GUEST_PMU_H
#define PMC_POWERPC_GUEST_PMU_H

#include "power8.h"

struct kvm_vcpu;

enum loan_state {
	LOAN_NONE,
	LOAN_HELD,
	LOAN_REFUSED,	/* the guest is using its PMU */
};

/* A vCPU's saved PMU state, as it was before we borrowed it. */
struct pmc_loan {
	enum loan_state state;
	const void *vpa;	/* compared, never followed */
	struct power8_mmcr mmcr;
	u64 siar, sdar, sier;
	u32 pmc[POWER8_NR_PMCS];
};

/* The vCPU is in KVM_RUN, but not running and unable to start. */
void pmc_borrow(struct pmc_loan *loan, struct kvm_vcpu *vcpu,
		const struct power8_mmcr *ours);
enum loan_state pmc_give_back(struct pmc_loan *loan, struct kvm_vcpu *vcpu,
			      const struct power8_mmcr *ours,
			      u32 counts[POWER8_NR_PMCS]);

#endif /* PMC_POWERPC_GUEST_PMU_H */
