/* SPDX-License-Identifier: GPL-2.0-only */
/* What only this host's files know of its VMs, sent to the stream as it is learnt. */
#ifndef PMCREAD_RUN_VM_WATCH_H
#define PMCREAD_RUN_VM_WATCH_H

#include "dispatch.h"
#include "host/label-file.h"
#include "host/resctrl-groups.h"
#include "host/resctrl.h"

struct vm_watch {
	const struct vm_filter *filter; /* NULL unless it has been started */
	struct label_file labels;
	struct resctrl resctrl;
	struct own_groups groups;
	bool explains;
	char *cgroup_mount;
	uint64_t resctrl_due, numa_due, quota_due;
};

/* Before the session is opened. Returns NULL, or a message to be freed. */
char *vm_watch_start(struct vm_watch *watch, const struct options *options);
/* When @vm has got its name. */
void vm_watch_label(const struct vm_watch *watch, struct dispatch *dispatch, const struct vm *vm);
void vm_watch_reload(struct vm_watch *watch, struct dispatch *dispatch);
/* Before an interval ends. Before the @last, it reads what totals need even if that is not due. */
void vm_watch_update(struct vm_watch *watch, struct dispatch *dispatch, bool last);
void vm_watch_free(struct vm_watch *watch);

#endif /* PMCREAD_RUN_VM_WATCH_H */
