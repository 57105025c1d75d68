// SPDX-License-Identifier: GPL-2.0-only
/*
 * libdw runs a function's whole CFI program for each address, and libdwfl would do that at
 * every frame, and for each process anew. So the rules for an address are kept, and all
 * processes share them.
 */
#include <string.h>

#include "cfi.h"

bool stack_read(const struct pmc_sample_values *copy, uint64_t address, uint64_t *word)
{
	uint64_t at = address - copy->stack->start;

	if (at >= copy->stack_size || copy->stack_size - at < sizeof(*word))
		return false;
	memcpy(word, (const char *)(copy->stack + 1) + at, sizeof(*word));
	return true;
}

#ifdef HAVE_ELFUTILS
#include <dwarf.h>

#include "elf-internal.h"
#include "stream/elf-id.h"
#include "util/hashmap.h"

#define LONGEST_EXPRESSION 16
/* What libdw keeps for a file, and for each function in it that is asked for. */
#define FILE_OVERHEAD 16384
#define ROW_OVERHEAD 256
/* Thrice a browser's. */
#define LARGEST_TABLE (64 << 20)
/* A table that takes longer than this is given up, or it would hold up all others. */
#define FILE_NS NSEC_PER_SEC
#define ROW_NS NSEC_PER_MSEC

/* Beside the registers, what a rule can give. */
enum {
	TO_CFA = NR_GPRS + 1,
	TO_IP,
};

struct rule {
	uint32_t first_op;
	uint8_t nr_ops;
	uint8_t target;
};

/* Its rules are the CFA's, the return address's unless that stays, and the registers'. */
struct cfi_row {
	uint64_t key; /* an offset in the file */
	uint32_t first_rule;
	uint8_t nr_rules;
	bool outermost, signal;
};

struct cfi {
	struct elf_file *file;
	struct elf_id identity;
	Dwarf *dwarf;
	Dwarf_CFI *eh_frame, *debug_frame;
	size_t section_size;
	uint64_t spent_ns;
	struct hashmap rows;
	struct rule *rules;
	Dwarf_Op *ops;
	uint32_t nr_rules, nr_ops;
};

/* Go has frame pointers, and its table does not say where they are saved. */
static void open_debug_frame(struct cfi *cfi, size_t file_size)
{
	struct elf_file *file = cfi->file;
	GElf_Shdr header;

	if (file_size > LARGEST_TABLE || elf_section(file->elf, ".note.go.buildid", &header) ||
	    !elf_section(file->elf, ".debug_frame", &header))
		return;
	cfi->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	cfi->debug_frame = dwarf_getcfi(cfi->dwarf);
	cfi->section_size += file_size;
}

struct cfi *cfi_open(int fd, const struct pmc_file_id *id)
{
	struct cfi *cfi = xcalloc(1, sizeof(*cfi));
	GElf_Shdr header;

	cfi->rows = HASHMAP_OF(struct cfi_row);
	if (elf_id_read(&cfi->identity, fd) && same_file_id(id, &cfi->identity.id))
		cfi->file = elf_file_open(fd);
	if (cfi->file) {
		size_t size = (size_t)lseek(fd, 0, SEEK_END);

		cfi->section_size =
			elf_section(cfi->file->elf, ".eh_frame", &header) ? header.sh_size : size;
		if (cfi->section_size <= LARGEST_TABLE)
			cfi->eh_frame = dwarf_getcfi_elf(cfi->file->elf);
		else
			cfi->section_size = 0;
		open_debug_frame(cfi, size);
		elf_cntl(cfi->file->elf, ELF_C_FDDONE);
	}
	if (cfi->eh_frame || cfi->debug_frame)
		return cfi;
	cfi_close(cfi);
	return NULL;
}

void cfi_close(struct cfi *cfi)
{
	if (!cfi)
		return;
	dwarf_cfi_end(cfi->eh_frame);
	dwarf_end(cfi->dwarf);
	elf_file_close(cfi->file);
	hashmap_free(&cfi->rows);
	free(cfi->rules);
	free(cfi->ops);
	free(cfi);
}

size_t cfi_size(const struct cfi *cfi)
{
	return FILE_OVERHEAD + cfi->section_size + (size_t)cfi->rows.n * ROW_OVERHEAD +
	       cfi->nr_ops * sizeof(*cfi->ops);
}

/* One that is too long is kept empty, and fails. */
static void add_rule(struct cfi *cfi, unsigned int target, const Dwarf_Op *ops, size_t n)
{
	n = n > LONGEST_EXPRESSION ? 0 : n;
	cfi->rules = grow(cfi->rules, cfi->nr_rules, sizeof(*cfi->rules));
	cfi->rules[cfi->nr_rules++] = (struct rule){ cfi->nr_ops, (uint8_t)n, (uint8_t)target };
	while (n--) {
		cfi->ops = grow(cfi->ops, cfi->nr_ops, sizeof(*ops));
		cfi->ops[cfi->nr_ops++] = *ops++;
	}
}

/*
 * Returns false if the register is undefined. It is then left as it is all the same,
 * since libdw's defaults for x86 leave out one that functions preserve.
 */
static bool add_register(struct cfi *cfi, Dwarf_Frame *frame, int column, unsigned int target)
{
	Dwarf_Op room[3], *ops;
	size_t n;

	if (dwarf_frame_register(frame, column, room, &ops, &n))
		return false;
	if (n)
		add_rule(cfi, target, ops, n);
	return n || !ops;
}

static void read_row(struct cfi *cfi, struct cfi_row *row)
{
	Dwarf_Frame *frame autofree = NULL;
	uint64_t address;
	Dwarf_Op *ops;
	size_t n;

	if (!elf_id_address(&cfi->identity, row->key, &address) ||
	    (dwarf_cfi_addrframe(cfi->eh_frame, address, &frame) &&
	     dwarf_cfi_addrframe(cfi->debug_frame, address, &frame)) ||
	    dwarf_frame_cfa(frame, &ops, &n))
		return;
	row->first_rule = cfi->nr_rules;
	add_rule(cfi, TO_CFA, ops, n);
	row->outermost =
		!add_register(cfi, frame, dwarf_frame_info(frame, NULL, NULL, &row->signal), TO_IP);
	for (int i = 0; i < NR_GPRS; i++)
		add_register(cfi, frame, i, (unsigned int)i);
	if (row->signal)
		add_register(cfi, frame, RETURN_COLUMN, NR_GPRS);
	row->nr_rules = (uint8_t)(cfi->nr_rules - row->first_rule);
}

struct evaluation {
	const struct pmc_sample_values *copy;
	const struct cfi_frame *frame;
	uint64_t cfa;
	uint64_t values[LONGEST_EXPRESSION];
	unsigned int n;
};

static bool push(struct evaluation *state, uint64_t value)
{
	state->values[state->n++] = value;
	return true;
}

static bool push_register(struct evaluation *state, uint64_t column, uint64_t offset)
{
	return (column < NR_GPRS || column == RETURN_COLUMN) &&
	       push(state, state->frame->regs[MIN(column, NR_GPRS)] + offset);
}

static bool combine(uint8_t atom, uint64_t *left, uint64_t right)
{
	switch (atom) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_shl:
		*left <<= right % 64;
		return true;
	case DW_OP_ge:
		*left = (int64_t)*left >= (int64_t)right;
		return true;
	default:
		return false;
	}
}

/* Those that compilers, linkers and signal trampolines use. None pushes more than one. */
static bool execute(struct evaluation *state, const Dwarf_Op *op)
{
	uint64_t *top = &state->values[state->n - !!state->n];

	switch (op->atom) {
	case DW_OP_call_frame_cfa:
		return push(state, state->cfa);
	case DW_OP_bregx:
		return push_register(state, op->number, op->number2);
	case DW_OP_breg0 ... DW_OP_breg31:
		return push_register(state, op->atom - DW_OP_breg0, op->number);
	case DW_OP_regx:
		return push_register(state, op->number, 0);
	case DW_OP_lit0 ... DW_OP_lit31:
		return push(state, op->atom - DW_OP_lit0);
	case DW_OP_const1u ... DW_OP_consts:
		return push(state, op->number);
	case DW_OP_plus_uconst:
		return state->n && combine(DW_OP_plus, top, op->number);
	case DW_OP_deref:
		return state->n && stack_read(state->copy, *top, top);
	case DW_OP_drop:
		return state->n && state->n--;
	case DW_OP_stack_value:
		return true;
	default:
		return state->n > 1 && state->n-- && combine(op->atom, top - 1, *top);
	}
}

/* But for the CFA's, an expression says where the value is, unless it ends by denying that. */
static bool evaluate(struct evaluation *state, const Dwarf_Op *ops, const struct rule *rule,
		     uint64_t *value)
{
	uint8_t last = 0;

	state->n = 0;
	for (unsigned int i = 0; i < rule->nr_ops; i++) {
		last = ops[rule->first_op + i].atom;
		if (!execute(state, &ops[rule->first_op + i]))
			return false;
	}
	if (!state->n)
		return false;
	if (rule->target != TO_CFA && last != DW_OP_stack_value && last != DW_OP_regx)
		return stack_read(state->copy, state->values[state->n - 1], value);
	*value = state->values[state->n - 1];
	return true;
}

static enum cfi_step apply(const struct cfi *cfi, const struct cfi_row *row,
			   const struct pmc_sample_values *copy, struct cfi_frame *frame)
{
	const struct rule *rule = &cfi->rules[row->first_rule], *end = rule + row->nr_rules;
	struct evaluation state;
	struct cfi_frame caller = *frame;

	state.copy = copy;
	state.frame = frame;
	state.cfa = 0;
	if (!evaluate(&state, cfi->ops, rule++, &state.cfa))
		return CFI_BROKEN;
	/* A link register that a function has not saved is lost at its first call. */
	if (rule == end || rule->target != TO_IP) {
		if (!frame->interrupted)
			return CFI_OUTERMOST;
		caller.ip = frame->regs[NR_GPRS];
	} else if (!evaluate(&state, cfi->ops, rule++, &caller.ip)) {
		return CFI_BROKEN;
	}
	caller.regs[STACK_POINTER] = state.cfa;
	caller.regs[NR_GPRS] = caller.ip;
	caller.interrupted = row->signal;
	for (; rule < end; rule++)
		evaluate(&state, cfi->ops, rule, &caller.regs[rule->target]);
	*frame = caller;
	return CFI_CALLER;
}

enum cfi_step cfi_step(struct cfi *cfi, uint64_t offset, const struct pmc_sample_values *copy,
		       struct cfi_frame *frame)
{
	uint32_t known = cfi->rows.n;
	struct cfi_row *row = hashmap_get(&cfi->rows, &offset);

	if (cfi->rows.n != known && cfi->spent_ns < FILE_NS + known * ROW_NS) {
		cfi->spent_ns -= clock_ns(CLOCK_THREAD_CPUTIME_ID);
		read_row(cfi, row);
		cfi->spent_ns += clock_ns(CLOCK_THREAD_CPUTIME_ID);
	}
	if (!row->nr_rules)
		return CFI_NO_RULE;
	return row->outermost ? CFI_OUTERMOST : apply(cfi, row, copy, frame);
}

#else

struct cfi *cfi_open(int fd, const struct pmc_file_id *id)
{
	return NULL;
}

void cfi_close(struct cfi *cfi)
{
}

size_t cfi_size(const struct cfi *cfi)
{
	return 0;
}

enum cfi_step cfi_step(struct cfi *cfi, uint64_t offset, const struct pmc_sample_values *copy,
		       struct cfi_frame *frame)
{
	return CFI_NO_RULE;
}

#endif /* HAVE_ELFUTILS */
