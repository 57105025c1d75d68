// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "info.h"
#include "spaces.h"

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

	if (!process->serial)
		process->serial = ++spaces->serials;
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
	process->jit = 0;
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
	if (task->header.type == PMC_RECORD_FORK && parent)
		process->mappings = ranges_copy(&parent->mappings);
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

/* Freeing a large guest's memory takes minutes. */
static void prolong(struct spaces *spaces, struct process *process,
		    const struct pmc_record_sample *sample)
{
	struct thread *thread = index_find(&spaces->threads, &sample->tid);

	process->ended = MAX(process->ended, sample->time);
	if (thread && thread->ended)
		thread->ended = process->ended;
}

static void feed_map(struct spaces *spaces, const struct pmc_record_map *map)
{
	struct range mapping = { .start = map->start,
				 .end = map->start + map->size,
				 .offset = map->start,
				 .value = OWN_JIT };

	if (!map_is_anonymous(map)) {
		mapping.offset = map->offset;
		mapping.value =
			images_add_file(&spaces->images, map, spaces->realtime);
	}
	ranges_put(&spaces_process(spaces, map->pid)->mappings, mapping);
}

/* Its size may take in data that lies elsewhere, so it stops at the next module. */
static void feed_module(struct spaces *spaces,
			const struct pmc_record_module *module)
{
	char *name = xasprintf("[%s]", pmc_text(&module->header));
	struct range mapping = { .start = module->start,
				 .end = module->start + module->size };
	uint32_t image = images_add(&spaces->images,
				    (struct image_key){ .kind = IMAGE_MODULE,
							.owner = module->start,
							.path = name });
	bool gone = module->header.misc & PMC_MODULE_GONE;

	free(name);
	image_at(&spaces->images, image)->gone = gone;
	for (const struct range *next =
		     ranges_next(&spaces->modules, mapping.start);
	     next && next->start < mapping.end;
	     next = ranges_next(&spaces->modules, next->end))
		if (next->start > mapping.start &&
		    next->value != IMAGE_OF_KERNEL)
			mapping.end = next->start;
	mapping.value = gone ? IMAGE_OF_KERNEL : image;
	ranges_put(&spaces->modules, mapping);
}

static void feed_info(struct spaces *spaces, const struct pmc_record *record)
{
	if (info_is(record, "interval"))
		bury(spaces, pmc_time(record));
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
	const struct range *module = ranges_find(&spaces->modules, address);

	return (struct place){ module ? (uint32_t)module->value :
					IMAGE_OF_KERNEL,
			       0, address };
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
	image_at(&spaces->images, process->jit)->start_time =
		process->start_time;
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
