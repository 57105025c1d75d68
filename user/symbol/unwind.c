// SPDX-License-Identifier: GPL-2.0-only
#include "cfi.h"
#include "unwind.h"
#include "util/hashmap.h"
#include "util/util.h"

/* Those of a whole desktop take a quarter of this. */
#define LARGEST_TABLES (256 << 20)

struct table {
	uint64_t key; /* its file's number */
	struct cfi *cfi;
};

static struct hashmap tables = { .item_size = sizeof(struct table), .key_size = sizeof(uint64_t) };

struct walk {
	const struct pmc_record_sample *sample;
	struct pmc_sample_values copy;
	const struct unwind_mapping *mappings;
	size_t nr_mappings;
	struct cfi_frame frame;
	struct unwind_result result;
	uint64_t frames[PMC_MAX_UNWOUND_FRAMES];
};

static void limit_tables(void)
{
	size_t size = 0;

	hashmap_for_each(struct table, table, &tables)
		size += cfi_size(table->cfi);
	if (size <= LARGEST_TABLES)
		return;
	hashmap_for_each(struct table, table, &tables)
		cfi_close(table->cfi);
	hashmap_free(&tables);
}

void unwind_take_file(const void *what, size_t size, int fd, FILE *answer)
{
	const struct unwind_file *file = what;
	struct cfi *cfi = cfi_open(fd, &file->id);

	limit_tables();
	if (cfi)
		((struct table *)hashmap_get(&tables, &file->number))->cfi = cfi;
	fputc(!!cfi, answer);
}

static int holds(const void *key, const void *item)
{
	const struct unwind_mapping *mapping = item;
	uint64_t address = *(const uint64_t *)key;

	return address < mapping->start ? -1 : address >= mapping->end;
}

static const struct unwind_mapping *mapping_of(const struct walk *walk, uint64_t address)
{
	return bsearch(&address, walk->mappings, walk->nr_mappings, sizeof(*walk->mappings), holds);
}

static bool add_frame(struct walk *walk, uint64_t address)
{
	if (walk->result.nr_frames + walk->copy.nr_kernel_frames == PMC_MAX_UNWOUND_FRAMES)
		return false;
	walk->frames[walk->result.nr_frames++] = address;
	return true;
}

/* As the module does it. Where the chain ends, the caller's address is 0. */
static bool follow_pointer(const struct pmc_sample_values *copy, struct cfi_frame *frame)
{
	uint64_t at = frame->regs[FRAME_POINTER], next, ip = 0;

	if (at < frame->regs[STACK_POINTER] || !stack_read(copy, at, &next))
		return false;
#ifdef __powerpc64__
	if (next && (next <= at || !stack_read(copy, next + 2 * sizeof(at), &ip)))
		return false;
#else
	if (!stack_read(copy, at + sizeof(at), &ip))
		return false;
	frame->regs[STACK_POINTER] = at + 2 * sizeof(at);
#endif
	frame->regs[FRAME_POINTER] = next;
	frame->regs[NR_GPRS] = frame->ip = ip;
	frame->interrupted = false;
	return true;
}

static struct cfi_frame first_frame(const struct pmc_user_stack *stack)
{
	struct cfi_frame frame = { .ip = stack->ip, .interrupted = true };

	for (int i = 0; i < NR_GPRS; i++)
		frame.regs[i] = stack->gprs[i];
	frame.regs[NR_GPRS] = RETURN_COLUMN == NR_GPRS ? stack->ip : stack->link;
	return frame;
}

/*
 * The module has followed frame pointers too, and beyond the copy's end. If its chain
 * leaves the copy at the very frame where we are stuck, the rest of it is ours.
 */
static bool join_chain(struct walk *walk)
{
	const struct pmc_sample_values *copy = &walk->copy;
	struct cfi_frame frame = first_frame(copy->stack);
	unsigned int at = walk->sample->mode == PMC_SAMPLE_KERNEL;
	uint64_t link = copy->stack->link;

	at += !!link;
	while (at < copy->nr_user_frames && follow_pointer(copy, &frame)) {
		at += frame.ip != link;
		link = 0;
	}
	if (at >= copy->nr_user_frames ||
	    frame.regs[FRAME_POINTER] != walk->frame.regs[FRAME_POINTER] ||
	    frame.ip != walk->frame.ip)
		return false;
	while (at < copy->nr_user_frames && mapping_of(walk, copy->user_frames[at] - 1))
		if (!add_frame(walk, copy->user_frames[at++]))
			return false;
	return at + copy->nr_kernel_frames < PMC_MAX_FRAMES;
}

/* A JIT's code has no table, and nor has Go's. Both keep frame pointers. */
static enum cfi_step step(struct walk *walk, struct cfi *cfi, uint64_t offset)
{
	struct cfi_frame *frame = &walk->frame;
	enum cfi_step done = cfi ? cfi_step(cfi, offset, &walk->copy, frame) : CFI_NO_RULE;

	/* Only POWER's stacks end with such an address. An absent page reads so too. */
	if (done == CFI_CALLER && !frame->ip && FRAME_POINTER != STACK_POINTER)
		return CFI_BROKEN;
	if (done != CFI_NO_RULE)
		return done;
	if (!frame->regs[FRAME_POINTER] && !frame->interrupted)
		return CFI_OUTERMOST;
	return follow_pointer(&walk->copy, frame) ? CFI_CALLER : CFI_BROKEN;
}

/* Returns whether it has come to the thread's start. */
static bool walk_stack(struct walk *walk)
{
	struct cfi_frame *frame = &walk->frame;

	for (*frame = first_frame(walk->copy.stack); frame->ip;) {
		uint64_t address = frame->ip - !frame->interrupted, sp = frame->regs[STACK_POINTER];
		const struct unwind_mapping *mapping = mapping_of(walk, address);
		const struct table *table = mapping ? hashmap_find(&tables, &mapping->file) : NULL;
		bool may_be_leaf = frame->interrupted;
		enum cfi_step done;

		/* During an exec, it still has the registers of the last program. */
		if (!mapping && !walk->result.nr_frames && walk->sample->mode == PMC_SAMPLE_KERNEL)
			return true;
		/* A reader takes all but the first for return addresses. */
		if (!walk->result.nr_frames)
			add_frame(walk, address);
		else if (!mapping || !add_frame(walk, address + 1))
			return false;
		if (mapping && mapping->file && !table) {
			walk->result.wanted_at = address;
			return false;
		}
		done = table ? step(walk, table->cfi, address - mapping->start + mapping->offset) :
			       step(walk, NULL, 0);
		if (done != CFI_CALLER)
			return done == CFI_OUTERMOST || join_chain(walk);
		if (frame->ip && !frame->interrupted &&
		    frame->regs[STACK_POINTER] + may_be_leaf <= sp)
			return false;
		/* A handler returns to its trampoline's very start. */
		walk->frames[walk->result.nr_frames - 1] += frame->interrupted && !may_be_leaf;
	}
	return true;
}

void unwind_jobs(const void *what, size_t size, int none, FILE *answer)
{
	const char *request = what, *at = request;
	struct walk walk;

	while (at < request + size) {
		const struct unwind_job *job = (const void *)at;

		at += sizeof(*job);
		walk.mappings = (const void *)(request + job->mappings_at);
		walk.nr_mappings = job->nr_mappings;
		if (request + job->mappings_at == at)
			at += job->nr_mappings * sizeof(*walk.mappings);
		walk.sample = (const void *)at;
		at += walk.sample->header.size;
		pmc_sample_values(walk.sample, &walk.copy);

		walk.result = (struct unwind_result){ 0 };
		walk.result.cut = !walk_stack(&walk);
		fwrite_unlocked(&walk.result, sizeof(walk.result), 1, answer);
		fwrite_unlocked(walk.frames, sizeof(*walk.frames), walk.result.nr_frames, answer);
	}
}
