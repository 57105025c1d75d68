// SPDX-License-Identifier: GPL-2.0-only
/* Needs: the two tasks as the second and third argument of the sched_switch tracepoint */
#include <trace/events/sched.h>

typedef void plain(bool, struct task_struct *, struct task_struct *);
typedef void with_state(bool, struct task_struct *, struct task_struct *, unsigned int);

static_assert(__same_type(trace_sched_switch, plain) ||
	      __same_type(trace_sched_switch, with_state));
