/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_HOOKS_H
#define PMC_HOOKS_H

#include <linux/types.h>

int pmc_hooks_attach(bool migrations);
void pmc_hooks_detach(void);

#endif /* PMC_HOOKS_H */
