// SPDX-License-Identifier: GPL-2.0-only
/*
 * Unwinds a copy of an x86 kernel's stack. For each range of instructions, an ORC entry says
 * how to get the caller's stack pointer and frame pointer. See the kernel's orc-unwinder.rst.
 */
#include "kernel.h"

#define MOST_ENTRIES (4 << 20)

/* These have kept their numbers. */
#define REG_UNDEFINED 0
#define REG_SP_INDIRECT 9
#define REG_BP_INDIRECT_OLD 8
#define REG_BP_INDIRECT_NEW 10

/* In a struct pt_regs. Its last five words are what the CPU pushes, from the ip on. */
#define REGS_BP 32
#define REGS_IP 128
#define IRET_CS 8
#define IRET_SP 24

struct orc_entry {
	int16_t sp_offset, bp_offset;
	uint8_t registers; /* the stack pointer's base, and above that the frame pointer's */
	uint8_t type;
};

enum frame_type {
	FRAME_CALL,
	FRAME_REGS,
	FRAME_IRET,
};

struct unwind_state {
	uint64_t ip, sp, bp;
	bool interrupted; /* the ip is the next to run, and no return address */
};

void orc_read(struct orc_table *table, const struct guest_memory *memory, uint64_t ips,
	      uint64_t entries, uint64_t n)
{
	*table = (struct orc_table){ .address = ips, .n = n };
	if (n && n <= MOST_ENTRIES) {
		table->ips = memory_copy(memory, ips, n * sizeof(*table->ips), SIZE_MAX);
		table->entries =
			memory_copy(memory, entries, n * sizeof(*table->entries), SIZE_MAX);
	}
	if (!table->ips || !table->entries)
		orc_free(table);
}

void orc_free(struct orc_table *table)
{
	free(table->ips);
	free(table->entries);
	*table = (struct orc_table){ 0 };
}

/* Each address is kept as its distance from its own place. */
const struct orc_entry *orc_find(const struct orc_table *table, uint64_t ip)
{
	size_t low = 0, high = table->n;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (table->address + middle * sizeof(*table->ips) + (uint64_t)table->ips[middle] <=
		    ip)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &table->entries[low - 1] : NULL;
}

/* Linux 6.3 added the signal bit, 6.4 two more types before the others, and 7 renumbered registers. */
bool orc_find_format(struct orc_format *format, const struct orc_table *table, uint64_t function,
		     bool has_signal)
{
	const struct orc_entry *entry = orc_find(table, function);

	if (!entry || entry->sp_offset != sizeof(uint64_t))
		return false;
	format->sp = entry->registers & 0xf;
	format->bp = 4;
	format->previous_sp = format->sp == 5 ? 1 : 8;
	format->call = entry->type;
	format->type_mask = format->call ? 7 : 3;
	format->signal = format->call || has_signal ? format->type_mask + 1 : 0;
	return (format->sp == 5 || format->sp == 3) && (format->call == 0 || format->call == 2);
}

static bool stack_word(const struct pmc_guest_stack *stack, uint64_t address, uint64_t *word)
{
	const char *bytes = (const char *)(stack + 1);

	for (size_t i = 0; i < ARRAY_SIZE(stack->parts); bytes += stack->parts[i++].size) {
		uint64_t within = address - stack->parts[i].start;

		if (within < stack->parts[i].size &&
		    stack->parts[i].size - within >= sizeof(*word)) {
			memcpy(word, bytes + within, sizeof(*word));
			return true;
		}
	}
	return false;
}

/* False at user mode, which the module has unwound. */
static bool leave_interrupt(const struct pmc_guest_stack *stack, struct unwind_state *state,
			    uint64_t iret)
{
	uint64_t cs;

	state->interrupted = true;
	return stack_word(stack, iret + IRET_CS, &cs) && !(cs & 3) &&
	       stack_word(stack, iret, &state->ip) && stack_word(stack, iret + IRET_SP, &state->sp);
}

/* A frame pointer with its lowest bit set leads to the registers of an interrupt. */
static bool step_by_pointer(const struct pmc_guest_stack *stack, struct unwind_state *state)
{
	uint64_t frame = state->bp & ~1ULL;

	if (state->bp & 1)
		return stack_word(stack, frame + REGS_BP, &state->bp) &&
		       leave_interrupt(stack, state, frame + REGS_IP);
	state->interrupted = false;
	state->sp = frame + 2 * sizeof(frame);
	return stack_word(stack, frame + sizeof(frame), &state->ip) &&
	       stack_word(stack, frame, &state->bp);
}

/* The other bases are registers that the sample lacks, and serve for a few instructions each. */
static bool find_frame(const struct kernel_unwinding *unwinding, const struct unwind_state *state,
		       const struct orc_entry *entry, uint64_t *frame)
{
	const struct orc_format *format = unwinding->format;
	uint64_t offset = (uint64_t)entry->sp_offset;
	unsigned int base = entry->registers & 0xf;

	if (base == format->sp || base == format->bp) {
		*frame = (base == format->sp ? state->sp : state->bp) + offset;
		return true;
	}
	if (base == (format->sp == 5 ? REG_BP_INDIRECT_OLD : REG_BP_INDIRECT_NEW))
		return stack_word(unwinding->stack, state->bp + offset, frame);
	if (base != REG_SP_INDIRECT || !stack_word(unwinding->stack, state->sp, frame))
		return false;
	*frame += offset;
	return true;
}

static bool step_by_entry(const struct kernel_unwinding *unwinding, struct unwind_state *state,
			  const struct orc_entry *entry)
{
	const struct pmc_guest_stack *stack = unwinding->stack;
	const struct orc_format *format = unwinding->format;
	int type = (entry->type & format->type_mask) - format->call;
	unsigned int base = entry->registers >> 4;
	uint64_t frame;

	if (type < FRAME_CALL || type > FRAME_IRET || !find_frame(unwinding, state, entry, &frame))
		return false;
	/* An epilogue has popped it, and the copy starts at the stack pointer. */
	if (base == format->previous_sp || base == format->bp)
		stack_word(stack,
			   (base == format->bp ? state->bp : frame) + (uint64_t)entry->bp_offset,
			   &state->bp);
	else if (base != REG_UNDEFINED ||
		 (type == FRAME_REGS && !stack_word(stack, frame + REGS_BP, &state->bp)))
		return false;

	if (type != FRAME_CALL &&
	    !leave_interrupt(stack, state, frame + (type == FRAME_REGS ? REGS_IP : 0)))
		return false;
	state->interrupted = format->signal ? entry->type & format->signal : type != FRAME_CALL;
	if (type != FRAME_CALL)
		return true;
	state->sp = frame;
	return stack_word(stack, frame - sizeof(frame), &state->ip);
}

/* Readers take the byte before each frame, so one that was interrupted gets 1 added. */
unsigned int kernel_unwind(const struct kernel_unwinding *unwinding, uint64_t ip,
			   __u64 frames[PMC_MAX_FRAMES])
{
	const struct pmc_guest_stack *stack = unwinding->stack;
	struct unwind_state state = { ip, stack->parts[0].start, stack->fp, true };
	const struct orc_entry *entry;
	unsigned int n = 0;

	if (!unwinding->entry_at(ip, &entry, unwinding->data))
		return 0;
	while (n < PMC_MAX_FRAMES) {
		uint64_t sp = state.sp;

		if (!(entry ? step_by_entry(unwinding, &state, entry) :
			      step_by_pointer(stack, &state)) ||
		    state.sp == sp ||
		    !unwinding->entry_at(state.ip - !state.interrupted, &entry, unwinding->data))
			break;
		frames[n++] = state.ip + state.interrupted;
	}
	return n;
}
