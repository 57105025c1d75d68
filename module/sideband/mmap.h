/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SIDEBAND_MMAP_H
#define PMC_SIDEBAND_MMAP_H

#include <linux/types.h>

/* They may sleep. The second does nothing unless the first has succeeded. */
bool pmc_mmap_attach(void);
void pmc_mmap_detach(void);

#endif /* PMC_SIDEBAND_MMAP_H */
