// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "census.h"
#include "description.h"
#include "spool.h"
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

static struct spool *get(struct census *census, enum subject subject,
			 uint64_t id)
{
	struct shelf *shelf = find(census, subject, id);

	if (!shelf) {
		shelf = xcalloc(1, sizeof(*shelf));
		shelf->subject = subject;
		shelf->id = id;
		must(tsearch(shelf, tree_of(census, subject), compare));
	}
	return &shelf->records;
}

static void free_shelf(void *shelf)
{
	spool_free(&((struct shelf *)shelf)->records);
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

/* Mappings on their way to a shelf, but for those that a newer one hides. */
struct copying {
	struct spool to;
	uint32_t pid;
	uint64_t hidden_from, hidden_to;
};

static void copy_map(const struct pmc_record *record, int cpu, void *data)
{
	const struct pmc_record_map *map = (const void *)record;
	struct copying *copying = data;
	struct pmc_record_map *copy;

	if (map->start >= copying->hidden_from &&
	    map->start + map->size <= copying->hidden_to)
		return;
	spool_add(record, -1, &copying->to);
	copy = (void *)(copying->to.bytes + copying->to.size - record->size);
	copy->header.misc |= PMC_FROM_SNAPSHOT;
	copy->pid = copy->tid = copying->pid;
}

/* Gives process @pid the mappings of @from, and then @newest if there is one. */
static void set_maps(struct census *census, uint32_t pid, uint32_t from,
		     const struct pmc_record_map *newest)
{
	const struct shelf *old = find(census, MAPPINGS, from);
	struct copying copying = { .pid = pid };

	if (newest) {
		copying.hidden_from = newest->start;
		copying.hidden_to = newest->start + newest->size;
	}
	if (old)
		spool_play(&old->records, copy_map, &copying);
	copying.hidden_to = 0;
	if (newest)
		copy_map(&newest->header, -1, &copying);
	drop(census, MAPPINGS, pid);
	*get(census, MAPPINGS, pid) = copying.to;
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
		set_maps(census, task->pid, task->parent_pid, NULL);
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
	const struct pmc_record_map *map = (const void *)record;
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
		set_maps(census, map->pid, map->pid, map);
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

static void play_shelf(const void *node, VISIT visit, void *data)
{
	const struct shelf *shelf = *(struct shelf *const *)node;
	const struct sink *sink = data;

	if (visit == postorder || visit == leaf)
		spool_play(&shelf->records, sink->fn, sink->data);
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
