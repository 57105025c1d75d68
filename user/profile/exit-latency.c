// SPDX-License-Identifier: GPL-2.0-only
/* A profile's VM exits. Each lasts until its vCPU's next entry. */
#include "profile.h"
#include "stream/exit-reasons.h"

struct open_exit {
	struct {
		uint64_t vm_id, vcpu;
	} key;
	bool open;
	uint32_t number;
	uint64_t time;
	struct entry_key entry;
};

void exit_latency_init(struct profile *profile)
{
	profile->open_exits = HASHMAP_OF(struct open_exit);
}

void exit_latency_feed(struct profile *profile, const struct pmc_record_crossing *crossing, int cpu)
{
	struct open_exit *open =
		hashmap_get(&profile->open_exits,
			    &(struct open_exit){ .key = { crossing->vm_id, crossing->vcpu } });
	bool entering = crossing->header.type == PMC_RECORD_VM_ENTRY;

	if (entering && open->open && entry_follows_exit(crossing->number, open->number))
		profile_add_cost(profile, open->entry, crossing->time - open->time, 1);
	open->open = !entering && profile_wants(profile, &crossing->header, cpu, crossing->tid);
	if (!open->open)
		return;
	open->number = crossing->number;
	open->time = crossing->time;
	open->entry = profile_add(
		profile,
		(struct context){
			.vm_id = crossing->vm_id,
			.pid = vms_get(&profile->model->vms, crossing->vm_id, crossing->time)->pid,
			.tid = crossing->tid,
			.vcpu = crossing->vcpu,
			.cpu = (uint32_t)cpu,
			.reason = crossing->reason,
			.exit_kind = (uint8_t)crossing->header.misc,
		},
		HASHMAP_NONE, 1);
}
