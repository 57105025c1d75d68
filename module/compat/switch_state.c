// SPDX-License-Identifier: GPL-2.0-only
#include <trace/events/sched.h>

typedef void expected(bool, struct task_struct *, struct task_struct *, unsigned int);

static_assert(__same_type(trace_sched_switch, expected));
