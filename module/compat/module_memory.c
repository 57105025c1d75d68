// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>

const int probe = sizeof(struct module_memory);
