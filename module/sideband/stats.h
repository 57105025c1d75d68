/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SIDEBAND_STATS_H
#define PMC_SIDEBAND_STATS_H

#include <linux/types.h>

struct kvm;
struct pmc_ksession;

/* Under the lock of a session that runs. The first returns the next cursor, or 0. */
u32 pmc_stats_read_vms(struct pmc_ksession *session, u32 cursor);
void pmc_stats_read_memory(struct pmc_ksession *session, u32 pid);

/* The last readings. These do not sleep, and come before the VM is retired. */
void pmc_stats_vm_destroyed(struct kvm *kvm);
void pmc_stats_task_exits(bool last);

#endif /* PMC_SIDEBAND_STATS_H */
