// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>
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
	MODULE, /* by address */
	THREAD,
	MAPPINGS, /* by process */
};

/* The records on one subject. */
struct shelf {
	enum subject subject;
	uint64_t id;
	struct spool records;
	struct ranges mappings; /* in place of those, each with its record */
};

static int compare(const void *left, const void *right)
{
	const struct shelf *a = left, *b = right;

	if (a->subject != b->subject)
		return a->subject < b->subject ? -1 : 1;
	return (a->id > b->id) - (a->id < b->id);
}

static void **tree_of(struct census *census, enum subject subject)
{
	return subject >= THREAD ? &census->task_shelves : &census->shelves;
}

static struct shelf *find(struct census *census, enum subject subject,
			  uint64_t id)
{
	const struct shelf key = { .subject = subject, .id = id };
	struct shelf **node = tfind(&key, tree_of(census, subject), compare);

	return node ? *node : NULL;
}

static struct shelf *get_shelf(struct census *census, enum subject subject,
			       uint64_t id)
{
	struct shelf *shelf = find(census, subject, id);

	if (!shelf) {
		shelf = xcalloc(1, sizeof(*shelf));
		shelf->subject = subject;
		shelf->id = id;
		must(tsearch(shelf, tree_of(census, subject), compare));
	}
	return shelf;
}

static struct spool *get(struct census *census, enum subject subject,
			 uint64_t id)
{
	return &get_shelf(census, subject, id)->records;
}

static void free_shelf(void *shelf)
{
	spool_free(&((struct shelf *)shelf)->records);
	ranges_free(&((struct shelf *)shelf)->mappings);
	free(shelf);
}

static void drop(struct census *census, enum subject subject, uint64_t id)
{
	struct shelf *shelf = find(census, subject, id);

	if (!shelf)
		return;
	tdelete(shelf, tree_of(census, subject), compare);
	free_shelf(shelf);
}

/* Returns the copy, which is the only one on its shelf. */
static struct pmc_record *replace(struct census *census, enum subject subject,
				  uint64_t id, const struct pmc_record *record,
				  int cpu)
{
	struct spool *spool = get(census, subject, id);

	spool->size = 0;
	spool_add(record, cpu, spool);
	return (void *)(spool->bytes + spool->size - record->size);
}

static void feed_map(struct census *census, const struct pmc_record_map *map)
{
	struct range range = { .start = map->start,
			       .end = map->start + map->size,
			       .offset = map->offset };

	if (range.end <= range.start)
		return;
	range.attachment =
		xcalloc(1, sizeof(*range.attachment) + map->header.size);
	memcpy(range.attachment->words, map, map->header.size);
	ranges_put(&get_shelf(census, MAPPINGS, map->pid)->mappings, range);
}

static void inherit_maps(struct census *census, uint32_t pid, uint32_t from)
{
	const struct shelf *parent = find(census, MAPPINGS, from);
	struct ranges copy = parent ? ranges_copy(&parent->mappings) :
				      (struct ranges){ 0 };

	drop(census, MAPPINGS, pid);
	get_shelf(census, MAPPINGS, pid)->mappings = copy;
}

static void feed_task(struct census *census, const struct pmc_record_task *task)
{
	unsigned int type = task->header.type;

	if (type == PMC_RECORD_EXIT)
		drop(census, THREAD, task->tid);
	else
		replace(census, THREAD, task->tid, &task->header, -1)->type =
			PMC_RECORD_TASK;

	if (type == PMC_RECORD_FORK && task->pid == task->tid)
		inherit_maps(census, task->pid, task->parent_pid);
	else if (type == PMC_RECORD_EXEC || task->header.misc & PMC_TASK_LAST)
		drop(census, MAPPINGS, task->pid);
}

static void feed_module(struct census *census,
			const struct pmc_record_module *module)
{
	if (module->header.misc & PMC_MODULE_GONE)
		drop(census, MODULE, module->start);
	else
		replace(census, MODULE, module->start, &module->header, -1)
			->misc |= PMC_FROM_SNAPSHOT;
}

static void forget_tasks(struct census *census)
{
	tdestroy(census->task_shelves, free_shelf);
	census->task_shelves = NULL;
}

/* A snapshot of everything also tells of the tasks whose ends were lost. */
static void feed_info(struct census *census, const struct pmc_record *record)
{
	if (info_is(record, "vm-name"))
		spool_add(record, -1,
			  get(census, VM, info_number(record, "vm_id", 0)));
	else if (info_is(record, "snapshot") && info_number(record, "whole", 0))
		forget_tasks(census);
	else if (is_description(record))
		spool_add(record, -1, get(census, SESSION, 0));
}

bool census_needs(const struct pmc_record *record)
{
	return record->type != PMC_RECORD_SAMPLE &&
	       record->type != PMC_RECORD_COUNTS &&
	       record->type != PMC_RECORD_SWITCH &&
	       record->type != PMC_RECORD_VM_ENTRY &&
	       record->type != PMC_RECORD_VM_EXIT;
}

void census_feed(const struct pmc_record *record, int cpu, void *data)
{
	const struct pmc_record_vm_end *of_vm = (const void *)record;
	struct census *census = data;

	switch (record->type) {
	case PMC_RECORD_MARKER:
		replace(census, MARKER, (uint64_t)cpu, record, cpu);
		break;
	case PMC_RECORD_VM:
		replace(census, VM, of_vm->vm_id, record, cpu);
		break;
	case PMC_RECORD_VCPU:
		spool_add(record, cpu, get(census, VM, of_vm->vm_id));
		break;
	case PMC_RECORD_VM_END:
		drop(census, VM, of_vm->vm_id);
		break;
	case PMC_RECORD_TASK:
	case PMC_RECORD_FORK:
	case PMC_RECORD_EXEC:
	case PMC_RECORD_EXIT:
	case PMC_RECORD_COMM:
		feed_task(census, (const void *)record);
		break;
	case PMC_RECORD_MAP:
		feed_map(census, (const void *)record);
		break;
	case PMC_RECORD_MODULE:
		feed_module(census, (const void *)record);
		break;
	case PMC_RECORD_PROGRAM:
		spool_add(record, cpu, get(census, SESSION, 0));
		break;
	case PMC_RECORD_INFO:
		feed_info(census, record);
		break;
	}
}

/* The record serves every process that has a part of it, and so is filled in for each. */
static void play_map(const struct range *range, uint32_t pid,
		     const struct sink *sink)
{
	struct pmc_record_map *map = (void *)range->attachment->words;

	map->header.misc |= PMC_FROM_SNAPSHOT;
	map->start = range->start;
	map->size = range->end - range->start;
	map->offset = range->offset;
	map->pid = map->tid = pid;
	sink->fn(&map->header, -1, sink->data);
}

static void play_shelf(const void *node, VISIT visit, void *data)
{
	const struct shelf *shelf = *(struct shelf *const *)node;
	const struct sink *sink = data;

	if (visit != postorder && visit != leaf)
		return;
	spool_play(&shelf->records, sink->fn, sink->data);
	for_each_range(range, &shelf->mappings)
		play_map(range, (uint32_t)shelf->id, sink);
}

void census_play(const struct census *census, struct sink sink)
{
	twalk_r(census->shelves, play_shelf, &sink);
	twalk_r(census->task_shelves, play_shelf, &sink);
}

void census_free(struct census *census)
{
	tdestroy(census->shelves, free_shelf);
	census->shelves = NULL;
	forget_tasks(census);
}
