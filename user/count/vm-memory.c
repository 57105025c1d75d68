// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stream/topology.h"
#include "vms.h"

static struct info *begin(const char *kind, uint64_t vm_id, uint64_t time)
{
	struct info *info = info_begin(kind, time);

	info_put_number(info, "vm_id", vm_id);
	return info;
}

static void put_known(struct info *info, const char *key, uint64_t n)
{
	if (n != NOT_KNOWN)
		info_put_number(info, key, n);
}

void vm_memory_send_resctrl(uint64_t vm_id, uint64_t time, uint64_t occupancy,
			    struct traffic traffic, struct sink sink)
{
	struct info *info = begin("vm-resctrl", vm_id, time);

	put_known(info, "llc_occupancy", occupancy);
	info_put_number(info, "span_ns", traffic.ns);
	put_known(info, "total_bytes", traffic.bytes);
	put_known(info, "local_bytes", traffic.local_bytes);
	info_send(info, sink);
}

void vm_memory_send_nodes(uint64_t vm_id, uint64_t time, const uint64_t *bytes, size_t nr_nodes,
			  struct sink sink)
{
	struct info *info = begin("vm-nodes", vm_id, time);
	char key[24];

	for (size_t node = 0; node < nr_nodes; node++) {
		snprintf(key, sizeof(key), "N%zu", node);
		if (bytes[node])
			info_put_number(info, key, bytes[node]);
	}
	info_send(info, sink);
}

static struct vm_memory *memory_of(struct vm *vm)
{
	if (!vm->memory) {
		vm->memory = xcalloc(1, sizeof(*vm->memory));
		vm->memory->occupancy = NOT_KNOWN;
	}
	return vm->memory;
}

void vm_memory_feed_resctrl(struct vm *vm, const struct pmc_record *record)
{
	struct vm_memory *memory = memory_of(vm);
	struct traffic *total = &memory->traffic[SPAN_TOTAL];
	struct traffic latest = { info_number(record, "span_ns", 0),
				  info_number(record, "total_bytes", NOT_KNOWN),
				  info_number(record, "local_bytes", NOT_KNOWN) };

	memory->time = pmc_time(record);
	memory->occupancy = info_number(record, "llc_occupancy", NOT_KNOWN);
	memory->traffic[SPAN_INTERVAL] = latest;
	if (latest.ns)
		*total = (struct traffic){ total->ns + latest.ns,
					   known_sum(total->bytes, latest.bytes),
					   known_sum(total->local_bytes, latest.local_bytes) };
}

void vm_memory_feed_nodes(struct vm *vm, const struct pmc_record *record)
{
	struct vm_memory *memory = memory_of(vm);
	uint64_t bytes[MAX_NODES] = { 0 };

	memory->nr_nodes = 0;
	for (const char *field = pmc_text(record); (field = info_next(record, field));) {
		char *end;
		size_t node = strtoul(field + 1, &end, 10);

		if (*field == 'N' && *end == '#' && node < MAX_NODES &&
		    parse_number(end + 1, 0, UINT64_MAX, &bytes[node]))
			memory->nr_nodes = MAX(memory->nr_nodes, node + 1);
	}
	memory->node_bytes =
		xreallocarray(memory->node_bytes, memory->nr_nodes + 1, sizeof(*bytes));
	memcpy(memory->node_bytes, bytes, memory->nr_nodes * sizeof(*bytes));
}

void vm_memory_free(struct vm_memory *memory)
{
	if (memory)
		free(memory->node_bytes);
	free(memory);
}

uint64_t vm_occupancy(const struct vm *vm)
{
	return vm->memory ? vm->memory->occupancy : NOT_KNOWN;
}

uint64_t vm_bandwidth(const struct vm *vm, enum span span, bool local)
{
	const struct traffic *traffic = vm->memory ? &vm->memory->traffic[span] : NULL;
	uint64_t bytes;

	if (!traffic || !traffic->ns)
		return NOT_KNOWN;
	bytes = local ? traffic->local_bytes : traffic->bytes;
	return bytes == NOT_KNOWN ? bytes :
				    (uint64_t)((__uint128_t)bytes * NSEC_PER_SEC / traffic->ns);
}
