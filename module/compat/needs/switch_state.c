// SPDX-License-Identifier: GPL-2.0-only
/* Needs: the outgoing task's state as the last argument of the sched_switch tracepoint */
#include <trace/events/sched.h>

typedef void expected(bool, struct task_struct *, struct task_struct *, unsigned int);

static_assert(__same_type(trace_sched_switch, expected));
