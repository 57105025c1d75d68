// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>

void *const probe = vm_flags_set;
