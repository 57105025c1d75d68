/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SIDEBAND_MMAP_H
#define PMC_SIDEBAND_MMAP_H

#include <linux/types.h>

/* They may sleep. The second does nothing unless the first has succeeded. */
bool pmc_code_attach(void);
void pmc_code_detach(void);

#endif /* PMC_SIDEBAND_MMAP_H */
