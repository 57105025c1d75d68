// SPDX-License-Identifier: GPL-2.0-only
#include <linux/sched.h>

const int probe = offsetof(struct task_struct, __state);
