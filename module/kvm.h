/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_KVM_H
#define PMC_KVM_H

#include <linux/types.h>

struct module;

int pmc_kvm_attach(void);
void pmc_kvm_detach(void);
void pmc_kvm_announce(void);
bool pmc_kvm_unseen(void);

/*
 * Hook or unhook VM entry and exit, if they are in @module. Called for the
 * kernel itself (NULL) first and last, and for each module with tracepoints.
 */
int pmc_arch_kvm_attach(struct module *module);
void pmc_arch_kvm_detach(struct module *module);

#endif /* PMC_KVM_H */
