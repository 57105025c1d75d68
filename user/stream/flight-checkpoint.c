// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "flight-checkpoint.h"
#include "header.h"
#include "record-buffer.h"
#include "util/range-map.h"
#include "util/util.h"

/* In the order in which they are played. */
enum subject {
	SESSION,
	MARKER, /* by CPU */
	VM,
	VM_LABELS,
	VM_STATS, /* with the waits that follow */
	BASELINE,
	MODULE, /* by address */
	THREAD,
	MAPPINGS, /* by process */
};

struct subject_id {
	uint64_t subject, id;
};

/* The records on one subject. */
struct checkpoint_entry {
	struct subject_id key;
	struct record_buffer records;
	struct range_map mappings; /* in place of those, each with its record */
};

void checkpoint_init(struct checkpoint *checkpoint)
{
	checkpoint->entries = HASHMAP_OF(struct checkpoint_entry);
}

static struct checkpoint_entry *find(struct checkpoint *checkpoint, enum subject subject,
				     uint64_t id)
{
	return hashmap_find(&checkpoint->entries, &(struct subject_id){ subject, id });
}

static struct checkpoint_entry *get_entry(struct checkpoint *checkpoint, enum subject subject,
					  uint64_t id)
{
	return hashmap_get(&checkpoint->entries, &(struct subject_id){ subject, id });
}

static struct record_buffer *get(struct checkpoint *checkpoint, enum subject subject, uint64_t id)
{
	return &get_entry(checkpoint, subject, id)->records;
}

static void empty(struct checkpoint_entry *entry)
{
	record_buffer_free(&entry->records);
	range_map_free(&entry->mappings);
}

static void drop(struct checkpoint *checkpoint, enum subject subject, uint64_t id)
{
	struct checkpoint_entry *entry = find(checkpoint, subject, id);

	if (!entry)
		return;
	empty(entry);
	hashmap_remove(&checkpoint->entries, entry);
}

/* Returns the copy, which is the only one in its entry. */
static struct pmc_record *replace(struct checkpoint *checkpoint, enum subject subject, uint64_t id,
				  const struct pmc_record *record, int cpu)
{
	struct record_buffer *buffer = get(checkpoint, subject, id);

	buffer->size = 0;
	record_buffer_add(record, cpu, buffer);
	return (void *)(buffer->bytes + buffer->size - record->size);
}

static void feed_map(struct checkpoint *checkpoint, const struct pmc_record_map *map)
{
	struct range range = { .start = map->start,
			       .end = map->start + map->size,
			       .offset = map->offset };

	if (range.end <= range.start)
		return;
	range.attachment = xcalloc(1, sizeof(*range.attachment) + map->header.size);
	memcpy(range.attachment->words, map, map->header.size);
	range_map_put(&get_entry(checkpoint, MAPPINGS, map->pid)->mappings, range);
}

static void inherit_maps(struct checkpoint *checkpoint, uint32_t pid, uint32_t from)
{
	const struct checkpoint_entry *parent = find(checkpoint, MAPPINGS, from);
	struct range_map copy = parent ? range_map_copy(&parent->mappings) :
					 (struct range_map){ 0 };

	drop(checkpoint, MAPPINGS, pid);
	get_entry(checkpoint, MAPPINGS, pid)->mappings = copy;
}

static void feed_task(struct checkpoint *checkpoint, const struct pmc_record_task *task)
{
	unsigned int type = task->header.type;

	if (type == PMC_RECORD_EXIT)
		drop(checkpoint, THREAD, task->tid);
	else
		replace(checkpoint, THREAD, task->tid, &task->header, -1)->type = PMC_RECORD_TASK;

	if (type == PMC_RECORD_FORK && task->pid == task->tid)
		inherit_maps(checkpoint, task->pid, task->parent_pid);
	else if (type == PMC_RECORD_EXEC || task->header.misc & PMC_TASK_LAST)
		drop(checkpoint, MAPPINGS, task->pid);
}

static void feed_module(struct checkpoint *checkpoint, const struct pmc_record_module *module)
{
	if (module->header.misc & PMC_MODULE_GONE)
		drop(checkpoint, MODULE, module->start);
	else
		replace(checkpoint, MODULE, module->start, &module->header, -1)->misc |=
			PMC_FROM_SNAPSHOT;
}

static bool keep_unless_task(void *item, void *unused)
{
	struct checkpoint_entry *entry = item;

	if (entry->key.subject >= THREAD)
		empty(entry);
	return entry->key.subject < THREAD;
}

/* A snapshot of everything also tells of the tasks whose ends were lost. */
static void feed_info(struct checkpoint *checkpoint, const struct pmc_record *record)
{
	if (info_is(record, "vm-name"))
		record_buffer_add(record, -1, get(checkpoint, VM, info_number(record, "vm_id", 0)));
	else if (info_is(record, "vm-labels"))
		replace(checkpoint, VM_LABELS, info_number(record, "vm_id", 0), record, -1);
	else if (info_is(record, "baseline"))
		replace(checkpoint, BASELINE, 0, record, -1);
	else if (info_is(record, "snapshot") && info_number(record, "whole", 0))
		hashmap_filter(&checkpoint->entries, keep_unless_task, NULL);
	else if (is_header_record(record))
		record_buffer_add(record, -1, get(checkpoint, SESSION, 0));
}

bool checkpoint_needs(const struct pmc_record *record)
{
	return record->type != PMC_RECORD_SAMPLE && record->type != PMC_RECORD_COUNTS &&
	       record->type != PMC_RECORD_SWITCH && record->type != PMC_RECORD_VM_ENTRY &&
	       record->type != PMC_RECORD_VM_EXIT && record->type != PMC_RECORD_WAKEUP &&
	       record->type != PMC_RECORD_INTERRUPT;
}

void checkpoint_feed(const struct pmc_record *record, int cpu, void *data)
{
	const struct pmc_record_vm_end *of_vm = (const void *)record;
	struct checkpoint *checkpoint = data;

	switch (record->type) {
	case PMC_RECORD_MARKER:
		replace(checkpoint, MARKER, (uint64_t)cpu, record, cpu);
		break;
	case PMC_RECORD_VM:
		replace(checkpoint, VM, of_vm->vm_id, record, cpu);
		break;
	case PMC_RECORD_VCPU:
		record_buffer_add(record, cpu, get(checkpoint, VM, of_vm->vm_id));
		break;
	case PMC_RECORD_VM_END:
		drop(checkpoint, VM, of_vm->vm_id);
		drop(checkpoint, VM_LABELS, of_vm->vm_id);
		drop(checkpoint, VM_STATS, of_vm->vm_id);
		break;
	case PMC_RECORD_VM_STATS:
		if (find(checkpoint, VM, of_vm->vm_id))
			replace(checkpoint, VM_STATS, of_vm->vm_id, record, cpu);
		break;
	case PMC_RECORD_WAIT:
		if (find(checkpoint, VM_STATS, of_vm->vm_id))
			record_buffer_add(record, cpu, get(checkpoint, VM_STATS, of_vm->vm_id));
		break;
	case PMC_RECORD_TASK:
	case PMC_RECORD_FORK:
	case PMC_RECORD_EXEC:
	case PMC_RECORD_EXIT:
	case PMC_RECORD_COMM:
		feed_task(checkpoint, (const void *)record);
		break;
	case PMC_RECORD_MAP:
		feed_map(checkpoint, (const void *)record);
		break;
	case PMC_RECORD_MODULE:
		feed_module(checkpoint, (const void *)record);
		break;
	case PMC_RECORD_PROGRAM:
		record_buffer_add(record, cpu, get(checkpoint, SESSION, 0));
		break;
	case PMC_RECORD_INFO:
		feed_info(checkpoint, record);
		break;
	}
}

/* The record serves every process that has a part of it, and so is filled in for each. */
static void play_map(const struct range *range, uint32_t pid, const struct sink *sink)
{
	struct pmc_record_map *map = (void *)range->attachment->words;

	map->header.misc |= PMC_FROM_SNAPSHOT;
	map->start = range->start;
	map->size = range->end - range->start;
	map->offset = range->offset;
	map->pid = map->tid = pid;
	sink->fn(&map->header, -1, sink->data);
}

static int compare(const void *left, const void *right)
{
	const struct subject_id *a = left, *b = right;

	return cmp_int(a->subject, b->subject) ?: cmp_int(a->id, b->id);
}

void checkpoint_play(const struct checkpoint *checkpoint, struct sink sink)
{
	size_t n = checkpoint->entries.n;
	struct checkpoint_entry *sorted autofree = xcalloc(n + 1, sizeof(*sorted));

	if (n)
		memcpy(sorted, checkpoint->entries.items, n * sizeof(*sorted));
	qsort(sorted, n, sizeof(*sorted), compare);
	for (const struct checkpoint_entry *entry = sorted; entry < sorted + n; entry++) {
		record_buffer_play(&entry->records, sink.fn, sink.data);
		for_each_range(range, &entry->mappings)
			play_map(range, (uint32_t)entry->key.id, &sink);
	}
}

void checkpoint_free(struct checkpoint *checkpoint)
{
	hashmap_for_each(struct checkpoint_entry, entry, &checkpoint->entries)
		empty(entry);
	hashmap_free(&checkpoint->entries);
}
