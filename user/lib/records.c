// SPDX-License-Identifier: GPL-2.0-only
/* What each type of record must hold, and where a sample's values are. */
#include <stddef.h>

#include "recording.h"

#define KNOWN_PARTS (2 * PMC_SAMPLE_HAS_GUEST_STACK - 1)

static size_t fixed_size(unsigned int type)
{
	static const uint8_t sizes[] = {
		[PMC_RECORD_PAD] = sizeof(struct pmc_record),
		[PMC_RECORD_COUNTS] = sizeof(struct pmc_record_counts),
		[PMC_RECORD_MARKER] = sizeof(struct pmc_record_marker),
		[PMC_RECORD_VM] = sizeof(struct pmc_record_vm),
		[PMC_RECORD_VCPU] = sizeof(struct pmc_record_vcpu),
		[PMC_RECORD_VM_END] = sizeof(struct pmc_record_vm_end),
		[PMC_RECORD_SAMPLE] = sizeof(struct pmc_record_sample),
		[PMC_RECORD_THROTTLE] = sizeof(struct pmc_record_throttle),
		[PMC_RECORD_FORK] = sizeof(struct pmc_record_task),
		[PMC_RECORD_EXEC] = sizeof(struct pmc_record_task),
		[PMC_RECORD_EXIT] = sizeof(struct pmc_record_task),
		[PMC_RECORD_COMM] = sizeof(struct pmc_record_task),
		[PMC_RECORD_MAP] = sizeof(struct pmc_record_map),
		[PMC_RECORD_MODULE] = sizeof(struct pmc_record_module),
		[PMC_RECORD_SWITCH] = sizeof(struct pmc_record_switch),
		[PMC_RECORD_VM_ENTRY] = sizeof(struct pmc_record_crossing),
		[PMC_RECORD_VM_EXIT] = sizeof(struct pmc_record_crossing),
		[PMC_RECORD_PROGRAM] = sizeof(struct pmc_record_program),
		[PMC_RECORD_VM_STATS] = sizeof(struct pmc_record_vm_stats),
		[PMC_RECORD_WAIT] = sizeof(struct pmc_record_wait),
		[PMC_RECORD_MEMORY] = sizeof(struct pmc_record_memory),
		[PMC_RECORD_WAKEUP] = sizeof(struct pmc_record_wakeup),
		[PMC_RECORD_INTERRUPT] = sizeof(struct pmc_record_interrupt),
	};

	if (type < sizeof(sizes))
		return sizes[type];
	if (type == PMC_RECORD_SYMBOL)
		return sizeof(struct pmc_record_symbol);
	if (type == PMC_RECORD_GUEST_MAP)
		return sizeof(struct pmc_record_guest_map);
	return type == PMC_RECORD_TASK ? sizeof(struct pmc_record_task) :
					 sizeof(struct pmc_record_info);
}

struct cursor {
	const __u64 *at;
	size_t left;
	bool overrun;
};

static const __u64 *take(struct cursor *cursor, bool present, uint64_t n)
{
	if (!present)
		return NULL;
	cursor->overrun |= n > cursor->left;
	if (cursor->overrun)
		return NULL;
	cursor->left -= n;
	cursor->at += n;
	return cursor->at - n;
}

static void take_stack(struct cursor *cursor, uint64_t n, struct pmc_sample_values *values)
{
	const size_t fixed = sizeof(*values->stack) / sizeof(__u64);

	cursor->overrun |= n < fixed;
	values->stack = (const void *)take(cursor, true, n);
	if (values->stack)
		values->stack_size = (n - fixed) * sizeof(__u64);
}

static void take_guest_stack(struct cursor *cursor, uint64_t n, struct pmc_sample_values *values)
{
	const struct pmc_guest_stack *stack = (const void *)take(cursor, true, n);

	if (stack && n * sizeof(__u64) >= sizeof(*stack) &&
	    stack->parts[0].size <= PMC_MAX_GUEST_STACK &&
	    stack->parts[1].size == n * sizeof(__u64) - sizeof(*stack) - stack->parts[0].size &&
	    stack->parts[1].size <= PMC_MAX_GUEST_STACK)
		values->guest_stack = stack;
	else
		cursor->overrun = true;
}

/* Behind a part that is newer than this code, the frames cannot be found. */
static bool split(const struct pmc_record_sample *sample, struct pmc_sample_values *values)
{
	struct cursor cursor = { pmc_values(&sample->header), sample->header.nr_values, false };
	unsigned int has = sample->header.misc;
	const __u64 *nr_raw, *nr_stack;

	*values = (struct pmc_sample_values){ 0 };
	values->address = take(&cursor, has & PMC_SAMPLE_HAS_ADDRESS, 1);
	values->source = take(&cursor, has & PMC_SAMPLE_HAS_SOURCE, 1);
	values->latency = take(&cursor, has & PMC_SAMPLE_HAS_LATENCY, 1);
	values->registers = take(&cursor, has & PMC_SAMPLE_HAS_REGISTERS, PMC_NR_REGISTERS);
	nr_raw = take(&cursor, has & PMC_SAMPLE_HAS_RAW, 1);
	if (nr_raw) {
		values->nr_raw = (unsigned int)*nr_raw;
		values->raw = take(&cursor, true, *nr_raw);
	}
	nr_stack = take(&cursor, has & PMC_SAMPLE_HAS_STACK, 1);
	if (nr_stack && *nr_stack)
		take_stack(&cursor, *nr_stack, values);
	nr_stack = take(&cursor, has & PMC_SAMPLE_HAS_GUEST_STACK, 1);
	if (nr_stack && *nr_stack)
		take_guest_stack(&cursor, *nr_stack, values);
	if (has & ~KNOWN_PARTS)
		return !cursor.overrun;

	values->nr_kernel_frames = sample->nr_kernel_frames;
	values->kernel_frames = take(&cursor, sample->nr_kernel_frames, sample->nr_kernel_frames);
	values->nr_user_frames = (unsigned int)cursor.left;
	values->user_frames = take(&cursor, cursor.left, cursor.left);
	return !cursor.overrun;
}

void pmc_sample_values(const struct pmc_record_sample *sample, struct pmc_sample_values *values)
{
	split(sample, values);
}

static bool sample_is_sound(const struct pmc_record_sample *sample)
{
	struct pmc_sample_values values;

	if (!sample->header.misc)
		return sample->nr_kernel_frames <= sample->header.nr_values;
	return split(sample, &values);
}

static bool ends_with_text(const struct pmc_record *record)
{
	return record->nr_values && !((const char *)record)[record->size - 1];
}

static bool file_id_is_sound(const struct pmc_record_map *map)
{
	const struct pmc_file_id *id = pmc_map_file_id(map);

	return !id ||
	       ((const char *)id >= (const char *)(map + 1) && id->size <= sizeof(id->bytes));
}

static bool guest_map_is_sound(const struct pmc_record_guest_map *map)
{
	return map->id.size <= sizeof(map->id.bytes);
}

bool pmc_record_is_sound(const struct pmc_record *record)
{
	if (record->size % sizeof(__u64) ||
	    record->size < fixed_size(record->type) + record->nr_values * sizeof(__u64))
		return false;

	switch (record->type) {
	case PMC_RECORD_SAMPLE:
		return sample_is_sound((const void *)record);
	case PMC_RECORD_MAP:
		return ends_with_text(record) && file_id_is_sound((const void *)record);
	case PMC_RECORD_GUEST_MAP:
		return ends_with_text(record) && guest_map_is_sound((const void *)record);
	case PMC_RECORD_MODULE:
	case PMC_RECORD_INFO:
	case PMC_RECORD_SYMBOL:
		return ends_with_text(record);
	default:
		return true;
	}
}
