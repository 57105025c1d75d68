// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "maps.h"
#include "stream/info.h"

/* /proc rounds a start time down to a tick, which is no longer than this. */
#define TICK_NS (10 * NSEC_PER_MSEC)
/* A task has samples after its exit record, while the kernel takes it apart. */
#define AFTERLIFE_NS (10 * NSEC_PER_SEC)

struct thread {
	uint32_t key; /* its tid */
	char comm[COMM_SIZE];
	uint64_t ended; /* as for a process */
};

void maps_init(struct maps *maps)
{
	*maps = (struct maps){
		.processes = HASHMAP_OF(struct process),
		.threads = HASHMAP_OF(struct thread),
	};
	guest_maps_init(&maps->guests);
	dsos_init(&maps->dsos);
}

void maps_free(struct maps *maps)
{
	hashmap_for_each(struct process, process, &maps->processes)
		range_map_free(&process->mappings);
	range_map_free(&maps->modules);
	hashmap_free(&maps->processes);
	hashmap_free(&maps->threads);
	guest_maps_free(&maps->guests);
	dsos_free(&maps->dsos);
}

struct process *maps_process(struct maps *maps, uint32_t pid)
{
	struct process *process = hashmap_get(&maps->processes, &pid);

	if (!process->serial) {
		process->serial = ++maps->serials;
		process->maker.uid = NO_USER;
	}
	return process;
}

const char *maps_comm(const struct maps *maps, uint32_t tid)
{
	const struct thread *thread = hashmap_find(&maps->threads, &tid);

	return thread ? thread->comm : NULL;
}

static void renew_memory(struct maps *maps, struct process *process, uint64_t time)
{
	if (process->jit)
		dso_at(&maps->dsos, process->jit)->gone = true;
	process->jit = process->tmp = 0;
	process->maker = (struct pmc_code_maker){ .uid = NO_USER };
	process->born = time;
	range_map_free(&process->mappings);
}

static void begin_process(struct maps *maps, struct process *process,
			  const struct pmc_record_task *task)
{
	const struct process *parent = hashmap_find(&maps->processes, &task->parent_pid);

	renew_memory(maps, process, task->time);
	process->serial = ++maps->serials;
	process->ended = 0;
	if (task->header.type != PMC_RECORD_FORK || !parent)
		return;
	process->mappings = range_map_copy(&parent->mappings);
	process->maker.uid = parent->maker.uid;
}

/* Its start time shows a pid's new owner even if the record of its fork is lost. */
static bool is_another(const struct process *process, const struct pmc_record_task *task)
{
	return task->header.type == PMC_RECORD_FORK ||
	       (process->start_time &&
		MAX(process->start_time, task->start_time) >
			MIN(process->start_time, task->start_time) + TICK_NS);
}

static void feed_task(struct maps *maps, const struct pmc_record_task *task)
{
	struct thread *thread = hashmap_get(&maps->threads, &task->tid);
	struct process *process = maps_process(maps, task->pid);
	size_t len = strnlen(task->comm, COMM_SIZE - 1);

	memset(thread->comm, 0, COMM_SIZE);
	memcpy(thread->comm, task->comm, len);
	if (task->pid == task->tid) {
		if (is_another(process, task))
			begin_process(maps, process, task);
		process->start_time = task->start_time;
	}
	if (task->header.type == PMC_RECORD_EXEC)
		renew_memory(maps, process, task->time);
	thread->ended = task->header.type == PMC_RECORD_EXIT ? task->time : 0;
	if (thread->ended && task->header.misc & PMC_TASK_LAST)
		process->ended = task->time;
	if (task->header.type == PMC_RECORD_TASK)
		process->ended = 0;
}

static bool is_recent(uint64_t ended, const uint64_t *now)
{
	return !ended || ended + AFTERLIFE_NS >= *now;
}

static bool thread_stays(void *thread, void *now)
{
	return is_recent(((struct thread *)thread)->ended, now);
}

static bool process_stays(void *item, void *now)
{
	struct process *process = item;

	if (is_recent(process->ended, now))
		return true;
	range_map_free(&process->mappings);
	/* A JIT's DSO has to learn of the pid's next owner, whose perf map is not its own. */
	return process->jit;
}

/* It takes a look at every task, and so is not done at each interval. */
static void bury(struct maps *maps, uint64_t now)
{
	if (now < maps->pruned + AFTERLIFE_NS / 2)
		return;
	maps->pruned = now;
	hashmap_filter(&maps->threads, thread_stays, &now);
	hashmap_filter(&maps->processes, process_stays, &now);
	guest_maps_prune(&maps->guests, now - MIN(now, AFTERLIFE_NS));
}

/* Their ends may have been lost. The snapshot that follows revives those that live. */
static void end_all(struct maps *maps, uint64_t now)
{
	hashmap_for_each(struct thread, thread, &maps->threads)
		thread->ended = thread->ended ?: now;
	hashmap_for_each(struct process, process, &maps->processes)
		process->ended = process->ended ?: now;
}

static void need_dso(const struct range *mapping, void *dsos)
{
	if (mapping->value != OWN_JIT)
		dso_at(dsos, (uint32_t)mapping->value)->needed = true;
}

void maps_sweep(struct maps *maps)
{
	struct dsos *dsos = &maps->dsos;

	maps->swept = maps->pruned;
	range_map_visit(&maps->modules, ++maps->sweeps, need_dso, dsos);
	hashmap_for_each(struct process, process, &maps->processes) {
		struct dso *jit = dso_at(dsos, process->jit);

		range_map_visit(&process->mappings, maps->sweeps, need_dso, dsos);
		jit->needed |= is_recent(process->ended, &maps->pruned);
		if (!jit->needed)
			process->jit = 0;
	}
	guest_maps_sweep(&maps->guests, dsos);
	dsos_sweep(dsos);
}

/* Freeing a large guest's memory takes minutes. */
struct process *maps_process_of(struct maps *maps, const struct pmc_record_sample *sample)
{
	struct process *process = maps_process(maps, sample->pid);
	struct thread *thread;

	if (!process->ended)
		return process;
	process->ended = MAX(process->ended, sample->time);
	thread = hashmap_find(&maps->threads, &sample->tid);
	if (thread && thread->ended)
		thread->ended = process->ended;
	return process;
}

static void describe_jit(struct maps *maps, const struct process *process)
{
	struct dso *dso = dso_at(&maps->dsos, process->jit);

	dso->jit = (struct jit){ process->key, process->maker.pid ?: process->key,
				 process->maker.uid, process->start_time };
	dso->tmp = process->tmp;
}

/* Less is known of one that was gone when it was looked for. */
static void take_maker(struct maps *maps, struct process *process, const struct pmc_file_id *id)
{
	if (!id || !(id->flags & PMC_FILE_HAS_MAKER))
		return;
	if (id->maker.uid != NO_USER)
		process->maker.uid = id->maker.uid;
	if (id->maker.pid)
		process->maker.pid = id->maker.pid;
	if (id->number)
		process->tmp = id->number;
	if (process->jit)
		describe_jit(maps, process);
}

static void feed_map(struct maps *maps, const struct pmc_record_map *map)
{
	struct process *process = maps_process(maps, map->pid);
	struct range mapping = { .start = map->start,
				 .end = map->start + map->size,
				 .offset = map->start,
				 .value = OWN_JIT };

	if (map_is_anonymous(map)) {
		take_maker(maps, process, pmc_map_file_id(map));
	} else {
		mapping.offset = map->offset;
		mapping.value = dsos_add_file(&maps->dsos, map, maps->realtime);
	}
	range_map_put(&process->mappings, mapping);
}

uint32_t maps_kernel_dso(const struct maps *maps, uint64_t address)
{
	const struct range *module = range_map_find(&maps->modules, address);

	return module ? (uint32_t)module->value : DSO_OF_KERNEL;
}

/*
 * Each loading is a DSO of its own, since it may be of another build. A snapshot
 * after a loss repeats those that are known.
 */
static uint32_t module_dso(struct maps *maps, const struct pmc_record_module *module,
			   uint32_t before)
{
	struct dso_key key = { .kind = DSO_MODULE, .owner = module->start };
	const struct dso *previous = dso_at(&maps->dsos, before);
	bool was_there = module->header.misc & PMC_FROM_SNAPSHOT;
	const char *name = pmc_text(&module->header);
	uint32_t number;

	if (module->header.misc & PMC_MODULE_FUNCTION)
		key.function = name;
	key.path = strpool_take(&maps->dsos.pool,
				xasprintf("[%s]", key.function ? made_by(name) : name));
	if (key.function)
		return dsos_add(&maps->dsos, key);
	if (was_there && previous->key.owner == key.owner && previous->key.path == key.path)
		return before;
	if (!was_there || before == DSO_OF_GONE_CODE || previous->key.owner == key.owner)
		key.loaded = module->time;
	number = dsos_add(&maps->dsos, key);
	dso_at(&maps->dsos, number)->since = module->time;
	return number;
}

/* The size in /proc takes in data that may lie elsewhere, so it stops at other code. */
static uint64_t end_of(const struct maps *maps, const struct pmc_record_module *module)
{
	const struct range *next = range_map_next(&maps->modules, module->start);
	uint64_t end = module->start + module->size;

	if (!(module->header.misc & PMC_FROM_SNAPSHOT))
		return end;
	for (; next && next->start < end; next = range_map_next(&maps->modules, next->end))
		if (next->start > module->start && next->value != DSO_OF_GONE_CODE)
			end = next->start;
	return end;
}

static void feed_module(struct maps *maps, const struct pmc_record_module *module)
{
	uint32_t before = maps_kernel_dso(maps, module->start);
	struct range code = { .start = module->start,
			      .end = end_of(maps, module),
			      .value = DSO_OF_GONE_CODE };
	struct dso *previous;

	if (!(module->header.misc & PMC_MODULE_GONE))
		code.value = module_dso(maps, module, before);
	previous = dso_at(&maps->dsos, before);
	if (code.value != before && previous->key.owner == module->start)
		previous->gone = true;
	range_map_put(&maps->modules, code);
}

/* Their ends may be among what was lost, and no snapshot has them. */
static void forget_functions(struct maps *maps)
{
	struct range_map all = range_map_copy(&maps->modules);

	for_each_range(code, &all)
		if (dso_at(&maps->dsos, (uint32_t)code->value)->key.function)
			range_map_put(&maps->modules, (struct range){ .start = code->start,
								      .end = code->end,
								      .value = DSO_OF_GONE_CODE });
	range_map_free(&all);
}

static void feed_info(struct maps *maps, const struct pmc_record *record)
{
	if (info_is(record, "interval"))
		bury(maps, pmc_time(record));
	if (info_is(record, "snapshot") && info_number(record, "whole", 0))
		end_all(maps, pmc_time(record));
	if (info_is(record, "lost"))
		forget_functions(maps);
	if (!info_is(record, "session"))
		return;
	maps->realtime = info_number(record, "realtime_ns", 0) - pmc_time(record);
	maps->power = info_text(record, "machine") &&
		      !strncmp(info_text(record, "machine"), "ppc", 3);
}

void maps_feed(struct maps *maps, const struct pmc_record *record)
{
	switch (record->type) {
	case PMC_RECORD_FORK ... PMC_RECORD_COMM:
	case PMC_RECORD_TASK:
		feed_task(maps, (const void *)record);
		break;
	case PMC_RECORD_MAP:
		feed_map(maps, (const void *)record);
		break;
	case PMC_RECORD_MODULE:
		feed_module(maps, (const void *)record);
		break;
	case PMC_RECORD_GUEST_MAP:
		guest_maps_feed(&maps->guests, &maps->dsos, (const void *)record);
		break;
	case PMC_RECORD_INFO:
		feed_info(maps, record);
		break;
	}
}

static struct dso_offset in_kernel(const struct maps *maps, uint64_t address)
{
	return (struct dso_offset){ maps_kernel_dso(maps, address), 0, address };
}

static uint32_t jit_of(struct maps *maps, struct process *process)
{
	if (process->jit)
		return process->jit;
	process->jit = dsos_add(&maps->dsos, (struct dso_key){ .kind = DSO_JIT,
							       .pid = process->key,
							       .owner = process->born,
							       .path = "[jit]" });
	describe_jit(maps, process);
	return process->jit;
}

static struct dso_offset in_process(struct maps *maps, struct process *process, uint64_t address)
{
	const struct range *mapping = range_map_find(&process->mappings, address);

	if (!mapping)
		return (struct dso_offset){ DSO_OF_NO_MAPPING, 0, address };
	return (struct dso_offset){ mapping->value == OWN_JIT ? jit_of(maps, process) :
								(uint32_t)mapping->value,
				    0, address - mapping->start + mapping->offset };
}

static struct dso_offset in_guest(struct maps *maps, const struct pmc_record_sample *sample,
				  uint8_t mode, uint64_t address)
{
	return guest_maps_resolve(&maps->guests, &maps->dsos, sample, mode, address);
}

static unsigned int add_guest_frames(struct maps *maps, const struct pmc_record_sample *sample,
				     const struct pmc_sample_values *values,
				     struct dso_offset places[MAX_DEPTH])
{
	unsigned int exact = sample->mode == PMC_SAMPLE_GUEST_KERNEL, n = 1;

	for (unsigned int i = 0; i < values->nr_kernel_frames && n < MAX_DEPTH; i++)
		places[n++] = in_guest(maps, sample, PMC_SAMPLE_GUEST_KERNEL,
				       values->kernel_frames[i] - 1);
	for (unsigned int i = 0; i < values->nr_user_frames && n < MAX_DEPTH; i++)
		places[n++] = in_guest(maps, sample, PMC_SAMPLE_GUEST_USER,
				       values->user_frames[i] - (i >= exact));
	return n;
}

static struct dso_offset leaf_of(struct maps *maps, struct process *process,
				 const struct pmc_record_sample *sample)
{
	if (sample->flags & PMC_SAMPLE_NO_IP)
		return (struct dso_offset){ DSO_OF_NO_ADDRESS, 0, 0 };
	if (is_guest_sample(sample))
		return in_guest(maps, sample, sample->mode, sample->ip);
	return sample->mode == PMC_SAMPLE_KERNEL ? in_kernel(maps, sample->ip) :
						   in_process(maps, process, sample->ip);
}

/*
 * On POWER the first caller is the link register. The next is from where the sampled
 * function saves that, if it ever does. Either may be left over from an earlier call.
 */
static bool may_be_stale(const struct maps *maps, unsigned int caller)
{
	return maps->power && caller < 2;
}

/*
 * A return address may be the next function's first, so the byte before it counts.
 * Under a kernel's stack, the task's starts with the very address at which it was.
 * After an address in no mapping, the rest was no stack either.
 */
unsigned int maps_resolve_stack(struct maps *maps, const struct pmc_record_sample *sample,
				bool stack, struct dso_offset places[MAX_DEPTH])
{
	struct process *process = maps_process_of(maps, sample);
	unsigned int exact = sample->mode == PMC_SAMPLE_KERNEL, n = 1;
	struct pmc_sample_values values;

	places[0] = leaf_of(maps, process, sample);
	if (!stack)
		return n;
	pmc_sample_values(sample, &values);
	if (is_guest_sample(sample))
		return add_guest_frames(maps, sample, &values, places);
	for (unsigned int i = 0; i < values.nr_kernel_frames && n < MAX_DEPTH; i++) {
		places[n] = in_kernel(maps, values.kernel_frames[i] - 1);
		places[n++].doubtful = may_be_stale(maps, i);
	}
	for (unsigned int i = 0; i < values.nr_user_frames && n < MAX_DEPTH; i++) {
		places[n] = in_process(maps, process, values.user_frames[i] - (i >= exact));
		places[n].doubtful = i >= exact && may_be_stale(maps, i - exact) &&
				     !(sample->flags & PMC_SAMPLE_UNWOUND);
		if (places[n].dso != DSO_OF_NO_MAPPING) {
			n++;
		} else if (!places[n].doubtful) {
			places[n++].offset = 0;
			break;
		}
	}
	return n;
}
