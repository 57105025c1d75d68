// SPDX-License-Identifier: GPL-2.0-only
/* A profile's VM exits. Each lasts until its vCPU's next entry. */
#include "profile.h"

struct passage {
	struct {
		uint64_t vm_id, vcpu;
	} key;
	bool open;
	uint32_t number;
	uint64_t time;
	struct entry_key entry;
};

void passages_init(struct profile *profile)
{
	profile->passages = INDEX_OF(struct passage);
}

void passages_feed(struct profile *profile,
		   const struct pmc_record_crossing *crossing, int cpu)
{
	struct passage *passage =
		index_get(&profile->passages,
			  &(struct passage){
				  .key = { crossing->vm_id, crossing->vcpu } });
	bool entering = crossing->header.type == PMC_RECORD_VM_ENTRY;

	if (entering && passage->open &&
	    crossing->number - passage->number <= 1)
		profile_add_cost(profile, passage->entry,
				 crossing->time - passage->time, 1);
	passage->open = !entering && profile_wants(profile, &crossing->header,
						   cpu, crossing->tid);
	if (!passage->open)
		return;
	passage->number = crossing->number;
	passage->time = crossing->time;
	passage->entry = profile_add(
		profile,
		(struct context){
			.vm_id = crossing->vm_id,
			.pid = vms_get(&profile->model->vms, crossing->vm_id,
				       crossing->time)
				       ->pid,
			.tid = crossing->tid,
			.vcpu = crossing->vcpu,
			.cpu = (uint32_t)cpu,
			.reason = crossing->reason,
			.exit_kind = (uint8_t)crossing->header.misc,
		},
		INDEX_NONE, 1);
}
