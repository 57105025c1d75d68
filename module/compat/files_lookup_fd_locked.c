// SPDX-License-Identifier: GPL-2.0-only
#include <linux/fdtable.h>

void *const probe = files_lookup_fd_locked;
