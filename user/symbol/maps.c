// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "maps.h"
#include "stream/info.h"

/* /proc rounds a start time down to a tick, which is no longer than this. */
#define TICK_NS (10 * NSEC_PER_MSEC)
/* A task has samples after its exit record, while the kernel takes it apart. */
#define AFTERLIFE_NS (10 * NSEC_PER_SEC)
/* In a mapping: whichever process has it, that one's own code. */
#define OWN_JIT INDEX_NONE

struct thread {
	uint32_t key; /* its tid */
	char comm[COMM_SIZE];
	uint64_t ended; /* as for a process */
};

struct guest {
	struct {
		uint64_t vm_id, mode;
	} key;
	uint32_t image;
};

void spaces_init(struct spaces *spaces, struct pool *pool)
{
	*spaces = (struct spaces){
		.processes = INDEX_OF(struct process),
		.threads = INDEX_OF(struct thread),
		.guests = INDEX_OF(struct guest),
	};
	images_init(&spaces->images, pool);
}

void spaces_free(struct spaces *spaces)
{
	for (uint32_t i = 0; i < spaces->processes.n; i++)
		ranges_free(&((struct process *)index_at(&spaces->processes, i))
				     ->mappings);
	ranges_free(&spaces->modules);
	index_free(&spaces->processes);
	index_free(&spaces->threads);
	index_free(&spaces->guests);
	images_free(&spaces->images);
}

struct process *spaces_process(struct spaces *spaces, uint32_t pid)
{
	struct process *process = index_get(&spaces->processes, &pid);

	if (!process->serial) {
		process->serial = ++spaces->serials;
		process->maker.uid = NO_USER;
	}
	return process;
}

const char *spaces_comm(const struct spaces *spaces, uint32_t tid)
{
	const struct thread *thread = index_find(&spaces->threads, &tid);

	return thread ? thread->comm : NULL;
}

static void renew_memory(struct spaces *spaces, struct process *process,
			 uint64_t time)
{
	if (process->jit)
		image_at(&spaces->images, process->jit)->gone = true;
	process->jit = process->tmp = 0;
	process->maker = (struct pmc_code_maker){ .uid = NO_USER };
	process->born = time;
	ranges_free(&process->mappings);
}

static void begin_process(struct spaces *spaces, struct process *process,
			  const struct pmc_record_task *task)
{
	const struct process *parent =
		index_find(&spaces->processes, &task->parent_pid);

	renew_memory(spaces, process, task->time);
	process->serial = ++spaces->serials;
	process->ended = 0;
	if (task->header.type != PMC_RECORD_FORK || !parent)
		return;
	process->mappings = ranges_copy(&parent->mappings);
	process->maker.uid = parent->maker.uid;
}

/* Its start time shows a pid's new owner even if the record of its fork is lost. */
static bool is_another(const struct process *process,
		       const struct pmc_record_task *task)
{
	return task->header.type == PMC_RECORD_FORK ||
	       (process->start_time &&
		MAX(process->start_time, task->start_time) >
			MIN(process->start_time, task->start_time) + TICK_NS);
}

static void feed_task(struct spaces *spaces, const struct pmc_record_task *task)
{
	struct thread *thread = index_get(&spaces->threads, &task->tid);
	struct process *process = spaces_process(spaces, task->pid);
	size_t len = strnlen(task->comm, COMM_SIZE - 1);

	memset(thread->comm, 0, COMM_SIZE);
	memcpy(thread->comm, task->comm, len);
	if (task->pid == task->tid) {
		if (is_another(process, task))
			begin_process(spaces, process, task);
		process->start_time = task->start_time;
	}
	if (task->header.type == PMC_RECORD_EXEC)
		renew_memory(spaces, process, task->time);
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
	ranges_free(&process->mappings);
	/* A JIT's image has to learn of the pid's next owner, whose perf map is not its own. */
	return process->jit;
}

/* It takes a look at every task, and so is not done at each interval. */
static void bury(struct spaces *spaces, uint64_t now)
{
	if (now < spaces->buried + AFTERLIFE_NS / 2)
		return;
	spaces->buried = now;
	index_filter(&spaces->threads, thread_stays, &now);
	index_filter(&spaces->processes, process_stays, &now);
}

/* Their ends may have been lost. The snapshot that follows revives those that live. */
static void end_all(struct spaces *spaces, uint64_t now)
{
	for (uint32_t i = 0; i < spaces->threads.n; i++) {
		struct thread *thread = index_at(&spaces->threads, i);

		thread->ended = thread->ended ? thread->ended : now;
	}
	for (uint32_t i = 0; i < spaces->processes.n; i++) {
		struct process *process = index_at(&spaces->processes, i);

		process->ended = process->ended ? process->ended : now;
	}
}

static void need_image(const struct range *mapping, void *images)
{
	if (mapping->value != OWN_JIT)
		image_at(images, (uint32_t)mapping->value)->needed = true;
}

void spaces_sweep(struct spaces *spaces)
{
	struct images *images = &spaces->images;

	spaces->swept = spaces->buried;
	ranges_visit(&spaces->modules, ++spaces->sweeps, need_image, images);
	for (uint32_t i = 0; i < spaces->processes.n; i++) {
		struct process *process = index_at(&spaces->processes, i);
		struct image *jit = image_at(images, process->jit);

		ranges_visit(&process->mappings, spaces->sweeps, need_image,
			     images);
		jit->needed |= is_recent(process->ended, &spaces->buried);
		if (!jit->needed)
			process->jit = 0;
	}
	index_free(&spaces->guests);
	images_sweep(images);
}

/* Freeing a large guest's memory takes minutes. */
static void prolong(struct spaces *spaces, struct process *process,
		    const struct pmc_record_sample *sample)
{
	struct thread *thread = index_find(&spaces->threads, &sample->tid);

	process->ended = MAX(process->ended, sample->time);
	if (thread && thread->ended)
		thread->ended = process->ended;
}

static void describe_jit(struct spaces *spaces, const struct process *process)
{
	struct image *image = image_at(&spaces->images, process->jit);

	image->jit = (struct jit){ process->key,
				   process->maker.pid ? process->maker.pid :
							process->key,
				   process->maker.uid, process->start_time };
	image->tmp = process->tmp;
}

/* Less is known of one that was gone when it was looked for. */
static void take_maker(struct spaces *spaces, struct process *process,
		       const struct pmc_file_id *id)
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
		describe_jit(spaces, process);
}

static void feed_map(struct spaces *spaces, const struct pmc_record_map *map)
{
	struct process *process = spaces_process(spaces, map->pid);
	struct range mapping = { .start = map->start,
				 .end = map->start + map->size,
				 .offset = map->start,
				 .value = OWN_JIT };

	if (map_is_anonymous(map)) {
		take_maker(spaces, process, pmc_map_file_id(map));
	} else {
		mapping.offset = map->offset;
		mapping.value =
			images_add_file(&spaces->images, map, spaces->realtime);
	}
	ranges_put(&process->mappings, mapping);
}

uint32_t spaces_kernel_image(const struct spaces *spaces, uint64_t address)
{
	const struct range *module = ranges_find(&spaces->modules, address);

	return module ? (uint32_t)module->value : IMAGE_OF_KERNEL;
}

/*
 * Each loading is an image of its own, since it may be of another build. A snapshot
 * after a loss repeats those that are known.
 */
static uint32_t module_image(struct spaces *spaces,
			     const struct pmc_record_module *module,
			     uint32_t before)
{
	struct image_key key = { .kind = IMAGE_MODULE, .owner = module->start };
	const struct image *holder = image_at(&spaces->images, before);
	bool was_there = module->header.misc & PMC_FROM_SNAPSHOT;
	const char *name = pmc_text(&module->header);
	uint32_t number;

	if (module->header.misc & PMC_MODULE_FUNCTION)
		key.function = name;
	key.path = pool_take(spaces->images.pool,
			     xasprintf("[%s]",
				       key.function ? made_by(name) : name));
	if (key.function)
		return images_add(&spaces->images, key);
	if (was_there && holder->key.owner == key.owner &&
	    holder->key.path == key.path)
		return before;
	if (!was_there || before == IMAGE_OF_VACANCY ||
	    holder->key.owner == key.owner)
		key.loaded = module->time;
	number = images_add(&spaces->images, key);
	image_at(&spaces->images, number)->since = module->time;
	return number;
}

/* The size in /proc takes in data that may lie elsewhere, so it stops at other code. */
static uint64_t end_of(const struct spaces *spaces,
		       const struct pmc_record_module *module)
{
	const struct range *next = ranges_next(&spaces->modules, module->start);
	uint64_t end = module->start + module->size;

	if (!(module->header.misc & PMC_FROM_SNAPSHOT))
		return end;
	for (; next && next->start < end;
	     next = ranges_next(&spaces->modules, next->end))
		if (next->start > module->start &&
		    next->value != IMAGE_OF_VACANCY)
			end = next->start;
	return end;
}

static void feed_module(struct spaces *spaces,
			const struct pmc_record_module *module)
{
	uint32_t before = spaces_kernel_image(spaces, module->start);
	struct range code = { .start = module->start,
			      .end = end_of(spaces, module),
			      .value = IMAGE_OF_VACANCY };
	struct image *holder;

	if (!(module->header.misc & PMC_MODULE_GONE))
		code.value = module_image(spaces, module, before);
	holder = image_at(&spaces->images, before);
	if (code.value != before && holder->key.owner == module->start)
		holder->gone = true;
	ranges_put(&spaces->modules, code);
}

/* Their ends may be among what was lost, and no snapshot has them. */
static void forget_functions(struct spaces *spaces)
{
	struct ranges all = ranges_copy(&spaces->modules);

	for_each_range(code, &all)
		if (image_at(&spaces->images, (uint32_t)code->value)
			    ->key.function)
			ranges_put(&spaces->modules,
				   (struct range){ .start = code->start,
						   .end = code->end,
						   .value = IMAGE_OF_VACANCY });
	ranges_free(&all);
}

static void feed_info(struct spaces *spaces, const struct pmc_record *record)
{
	if (info_is(record, "interval"))
		bury(spaces, pmc_time(record));
	if (info_is(record, "snapshot") && info_number(record, "whole", 0))
		end_all(spaces, pmc_time(record));
	if (info_is(record, "lost"))
		forget_functions(spaces);
	if (!info_is(record, "session"))
		return;
	spaces->realtime =
		info_number(record, "realtime_ns", 0) - pmc_time(record);
	spaces->power = info_text(record, "machine") &&
			!strncmp(info_text(record, "machine"), "ppc", 3);
}

void spaces_feed(struct spaces *spaces, const struct pmc_record *record)
{
	switch (record->type) {
	case PMC_RECORD_FORK ... PMC_RECORD_COMM:
	case PMC_RECORD_TASK:
		feed_task(spaces, (const void *)record);
		break;
	case PMC_RECORD_MAP:
		feed_map(spaces, (const void *)record);
		break;
	case PMC_RECORD_MODULE:
		feed_module(spaces, (const void *)record);
		break;
	case PMC_RECORD_INFO:
		feed_info(spaces, record);
		break;
	}
}

static struct place in_kernel(const struct spaces *spaces, uint64_t address)
{
	return (struct place){ spaces_kernel_image(spaces, address), 0,
			       address };
}

static uint32_t jit_of(struct spaces *spaces, struct process *process)
{
	if (process->jit)
		return process->jit;
	process->jit = images_add(&spaces->images,
				  (struct image_key){ .kind = IMAGE_JIT,
						      .pid = process->key,
						      .owner = process->born,
						      .path = "[jit]" });
	describe_jit(spaces, process);
	return process->jit;
}

static struct place in_process(struct spaces *spaces, struct process *process,
			       uint64_t address)
{
	const struct range *mapping = ranges_find(&process->mappings, address);

	if (!mapping)
		return (struct place){ IMAGE_OF_NO_MAPPING, 0, address };
	return (struct place){ mapping->value == OWN_JIT ?
				       jit_of(spaces, process) :
				       (uint32_t)mapping->value,
			       0, address - mapping->start + mapping->offset };
}

static struct place in_guest(struct spaces *spaces,
			     const struct pmc_record_sample *sample)
{
	bool kernel = sample->mode == PMC_SAMPLE_GUEST_KERNEL;
	struct guest *guest = index_get(
		&spaces->guests,
		&(struct guest){ .key = { sample->vm_id, sample->mode } });

	if (!guest->image)
		guest->image = images_add(
			&spaces->images,
			(struct image_key){
				.kind = kernel ? IMAGE_GUEST_KERNEL :
						 IMAGE_GUEST_OTHER,
				.owner = sample->vm_id,
				.path = kernel ? "[guest kernel]" :
					sample->mode == PMC_SAMPLE_GUEST_USER ?
						 "[guest user]" :
						 "[guest]" });
	return (struct place){ guest->image, 0, kernel ? sample->ip : 0 };
}

static struct place leaf_of(struct spaces *spaces, struct process *process,
			    const struct pmc_record_sample *sample)
{
	if (sample->flags & PMC_SAMPLE_NO_IP)
		return (struct place){ IMAGE_OF_NO_ADDRESS, 0, 0 };
	if (is_guest_sample(sample))
		return in_guest(spaces, sample);
	return sample->mode == PMC_SAMPLE_KERNEL ?
		       in_kernel(spaces, sample->ip) :
		       in_process(spaces, process, sample->ip);
}

/*
 * On POWER the first caller is the link register. The next is from where the sampled
 * function saves that, if it ever does. Either may be left over from an earlier call.
 */
static bool may_be_stale(const struct spaces *spaces, unsigned int caller)
{
	return spaces->power && caller < 2;
}

/*
 * A return address may be the next function's first, so the byte before it counts.
 * Under a kernel's stack, the task's starts with the very address at which it was.
 * After an address in no mapping, the rest was no stack either.
 */
unsigned int spaces_trace(struct spaces *spaces,
			  const struct pmc_record_sample *sample, bool stack,
			  struct place places[MAX_DEPTH])
{
	struct process *process = spaces_process(spaces, sample->pid);
	unsigned int exact = sample->mode == PMC_SAMPLE_KERNEL, n = 1;
	struct pmc_sample_values values;

	if (process->ended)
		prolong(spaces, process, sample);
	places[0] = leaf_of(spaces, process, sample);
	if (!stack || is_guest_sample(sample))
		return n;
	pmc_sample_values(sample, &values);
	for (unsigned int i = 0; i < values.nr_kernel_frames && n < MAX_DEPTH;
	     i++) {
		places[n] = in_kernel(spaces, values.kernel_frames[i] - 1);
		places[n++].doubtful = may_be_stale(spaces, i);
	}
	for (unsigned int i = 0; i < values.nr_user_frames && n < MAX_DEPTH;
	     i++) {
		places[n] = in_process(spaces, process,
				       values.user_frames[i] - (i >= exact));
		places[n].doubtful = i >= exact &&
				     may_be_stale(spaces, i - exact);
		if (places[n].image != IMAGE_OF_NO_MAPPING) {
			n++;
		} else if (!places[n].doubtful) {
			places[n++].offset = 0;
			break;
		}
	}
	return n;
}
