// SPDX-License-Identifier: GPL-2.0-only
/* The address spaces of guests. Only those that were inspected have mappings. */
#include "maps.h"

/* A VM's code of one mode, where no mapping is known. */
struct unmapped {
	struct {
		uint64_t vm_id, mode;
	} key;
	uint32_t dso;
};

struct guest_space {
	struct {
		uint64_t vm_id;
		struct pmc_guest_process process;
	} key;
	struct range_map mappings; /* their values are DSOs, or NO_DSO */
	uint64_t time; /* of the latest */
};

#define NO_DSO HASHMAP_NONE

void guest_maps_init(struct guest_maps *guests)
{
	guests->unmapped = HASHMAP_OF(struct unmapped);
	guests->spaces = HASHMAP_OF(struct guest_space);
}

static bool stays(void *item, void *since)
{
	struct guest_space *space = item;

	if (space->time >= *(uint64_t *)since)
		return true;
	range_map_free(&space->mappings);
	return false;
}

void guest_maps_prune(struct guest_maps *guests, uint64_t since)
{
	hashmap_filter(&guests->spaces, stays, &since);
}

void guest_maps_free(struct guest_maps *guests)
{
	hashmap_for_each(struct guest_space, space, &guests->spaces)
		range_map_free(&space->mappings);
	hashmap_free(&guests->spaces);
	hashmap_free(&guests->unmapped);
}

void guest_maps_sweep(struct guest_maps *guests, struct dsos *dsos)
{
	hashmap_for_each(const struct guest_space, space, &guests->spaces)
		for_each_range(mapping, &space->mappings)
			if (mapping->value != NO_DSO)
				dso_at(dsos, (uint32_t)mapping->value)->needed = true;
	hashmap_free(&guests->unmapped);
}

/* Each VM's code is its own, so that no tenant names another's functions, or the host's. */
void guest_maps_feed(struct guest_maps *guests, struct dsos *dsos,
		     const struct pmc_record_guest_map *map)
{
	struct guest_space *space = hashmap_get(
		&guests->spaces, &(struct guest_space){ .key = { map->vm_id, map->process } });
	struct dso_key key = { .kind = DSO_GUEST_KERNEL,
			       .pid = (uint32_t)map->vm_id,
			       .owner = map->vm_id,
			       .inspected = map->owner,
			       .path = "[guest kernel]" };

	if (map->process.pid) {
		key.kind = DSO_FILE;
		key.path = pmc_text(&map->header);
		key.id = map->id;
		key.id.number = 0;
	}
	space->time = map->time;
	range_map_put(&space->mappings,
		      (struct range){ .start = map->start,
				      .end = map->start + map->size,
				      .offset = map->offset,
				      .value = map->owner ? dsos_add(dsos, key) : NO_DSO });
}

static uint32_t unmapped_dso(struct guest_maps *guests, struct dsos *dsos, uint64_t vm_id,
			     uint8_t mode)
{
	struct unmapped *code =
		hashmap_get(&guests->unmapped, &(struct unmapped){ .key = { vm_id, mode } });
	bool kernel = mode == PMC_SAMPLE_GUEST_KERNEL;

	if (!code->dso)
		code->dso = dsos_add(
			dsos,
			(struct dso_key){ .kind = kernel ? DSO_GUEST_KERNEL : DSO_GUEST_OTHER,
					  .owner = vm_id,
					  .path = kernel			? "[guest kernel]" :
						  mode == PMC_SAMPLE_GUEST_USER ? "[guest user]" :
										  "[guest]" });
	return code->dso;
}

struct dso_offset guest_maps_resolve(struct guest_maps *guests, struct dsos *dsos,
				     const struct pmc_record_sample *sample, uint8_t mode,
				     uint64_t address)
{
	const struct pmc_guest_task *task = pmc_sample_guest_task(sample);
	struct guest_space wanted = { .key.vm_id = sample->vm_id };
	bool kernel = mode == PMC_SAMPLE_GUEST_KERNEL;
	const struct guest_space *space = NULL;
	const struct range *mapping;

	if (task && !(task->process.flags & PMC_GUEST_UNNAMED) && (kernel || task->process.pid)) {
		wanted.key.process =
			kernel ? (struct pmc_guest_process){ .kernel = task->process.kernel } :
				 task->process;
		space = hashmap_find(&guests->spaces, &wanted);
	}
	mapping = space ? range_map_find(&space->mappings, address) : NULL;
	if (mapping && mapping->value != NO_DSO)
		return (struct dso_offset){ (uint32_t)mapping->value, 0,
					    address - mapping->start + mapping->offset };
	return (struct dso_offset){ unmapped_dso(guests, dsos, sample->vm_id, mode), 0,
				    kernel ? address : 0 };
}
