/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_ABI_DEVICE_H
#define PMC_ABI_DEVICE_H

struct file;
struct pmc_ksession;

int pmc_device_init(void);
void pmc_device_exit(void);
struct pmc_ksession *pmc_device_session(const struct file *file);

#endif /* PMC_ABI_DEVICE_H */
