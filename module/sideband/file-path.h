/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_SIDEBAND_FILE_PATH_H
#define PMC_SIDEBAND_FILE_PATH_H

#include <linux/types.h>

struct file;

bool pmc_path_of(struct file *file, char *text, size_t size);

#endif /* PMC_SIDEBAND_FILE_PATH_H */
