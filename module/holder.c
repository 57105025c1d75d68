// SPDX-License-Identifier: GPL-2.0-only
/* Names whoever holds the PMU through perf. */
#include <linux/kvm_host.h>
#include <linux/perf_event.h>

#include "files.h"
#include "holder.h"
#include "kvm.h"

struct holders {
	unsigned int count;
	bool guest;	/* the rest describes the first */
	pid_t pid;
	char comm[TASK_COMM_LEN];
};

static bool holds_pmu(enum pmc_file_kind kind, void *object,
		      struct task_struct *task)
{
	const struct perf_event *event = object;

	if (kind == PMC_FILE_PERF_EVENT)
		return event->pmu->task_ctx_nr == perf_hw_context;
	return kind == PMC_FILE_VCPU && pmc_arch_kvm.holds_pmu &&
	       pmc_arch_kvm.holds_pmu(object);
}

static bool note_holder(enum pmc_file_kind kind, void *object,
			struct task_struct *task, void *data)
{
	struct holders *holders = data;

	if (!holds_pmu(kind, object, task))
		return false;
	if (!holders->count++) {
		holders->guest = kind == PMC_FILE_VCPU;
		holders->pid = task->tgid;
		strscpy(holders->comm, task->group_leader->comm,
			sizeof(holders->comm));
	}
	return true;
}

int pmc_refuse_busy_pmu(struct pmc_error *err)
{
	struct holders holders = { };
	char more[32] = "";

	err->perf_has_pmu = true;
	pmc_walk_files(false, note_holder, &holders);
	if (!holders.count)
		return pmc_fail(err, -EBUSY,
				"the PMU is held inside the kernel, by a BPF program's perf event or another driver; stop or unload that first");

	if (holders.count > 1)
		snprintf(more, sizeof(more), " and %u more", holders.count - 1);
	if (holders.guest)
		return pmc_fail(err, -EBUSY,
				"the PMU is held by the guest of %s (pid %d)%s, through its virtual PMU; stop its use there, hide the PMU from that VM, or load kvm with enable_pmu=0",
				holders.comm, holders.pid, more);
	return pmc_fail(err, -EBUSY,
			"the PMU is held by %s (pid %d)%s, through perf events; stop that first",
			holders.comm, holders.pid, more);
}
