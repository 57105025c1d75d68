// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel's own list of its symbols, in order of address. A name is its length, of one
 * byte or two, and so many tokens. Its first letter is its type.
 */
#include "kernel.h"

#define MOST_SYMBOLS (2 << 20)
#define MOST_ALIASES 16
#define MORE_LENGTH 0x80

static const struct {
	const char *name;
	enum landmark landmark;
} landmarks[] = {
	{ "_stext", STEXT },
	{ "vmcoreinfo_data", VMCOREINFO_DATA },
	{ "__start_BTF", BTF_START },
	{ "__stop_BTF", BTF_STOP },
	{ "__start_orc_unwind_ip", ORC_IPS },
	{ "__stop_orc_unwind_ip", ORC_IPS_STOP },
	{ "__start_orc_unwind", ORC_ENTRIES },
	{ "schedule", SCHEDULE },
	{ "current_task", CURRENT_TASK },
	{ "cpu_current_top_of_stack", TOP_OF_STACK },
	{ "pcpu_hot", PCPU_HOT },
	{ "modules", MODULES },
	{ "vmemmap_base", VMEMMAP_BASE },
	{ "vdso_image_64", VDSO_IMAGE },
	{ "vdso64_image", VDSO_IMAGE },
};

/* Returns its tokens. The names are followed by at least one more byte. */
static const uint8_t *tokens_at(const uint8_t *name, size_t *n)
{
	*n = *name & MORE_LENGTH ? (*name - MORE_LENGTH) | (size_t)name[1] << 7 : *name;
	return name + 1 + !!(*name & MORE_LENGTH);
}

/* Stops once it has @size - 1 letters. */
static void expand(const struct kallsyms *kallsyms, uint32_t name, char *text, size_t size)
{
	size_t n, len = 0;
	const uint8_t *token = tokens_at(kallsyms->names + name, &n);

	for (n = MIN(n, size); n && len < size - 1; n--)
		for (const char *letter = kallsyms->tokens[*token++]; *letter && len < size - 1;)
			text[len++] = *letter++;
	text[len] = '\0';
}

static bool is_code(char type)
{
	return type == 't' || type == 'T' || type == 'w' || type == 'W';
}

static bool read_tokens(struct kallsyms *kallsyms, const struct guest_memory *memory,
			const struct kallsyms_tables *tables)
{
	uint16_t index[NR_TOKENS];

	if (!memory_read(memory, index, tables->token_index, sizeof(index)))
		return false;
	kallsyms->tokens = xcalloc(NR_TOKENS, TOKEN_SIZE);
	for (size_t i = 0; i < NR_TOKENS; i++)
		if (!memory_read(memory, kallsyms->tokens[i], tables->token_table + index[i],
				 TOKEN_SIZE - 1))
			return false;
	return true;
}

static void note_landmark(struct kallsyms *kallsyms, uint32_t name, uint64_t address)
{
	char text[32];

	expand(kallsyms, name, text, sizeof(text));
	for (size_t i = 0; *text && i < ARRAY_SIZE(landmarks); i++)
		if (text[1] == *landmarks[i].name && !strcmp(text + 1, landmarks[i].name) &&
		    !kallsyms->landmarks[landmarks[i].landmark])
			kallsyms->landmarks[landmarks[i].landmark] = address;
}

/* Where the per-CPU variables have addresses from 0, all the others count down. */
static uint64_t address_of(const struct kallsyms_tables *tables, uint64_t base,
			   const int32_t *offsets, size_t i, size_t n)
{
	if (!tables->relative_base)
		return tables->offsets + i * sizeof(*offsets) + (uint64_t)offsets[i];
	if (offsets[n - 1] >= 0)
		return base + (uint32_t)offsets[i];
	return offsets[i] >= 0 ? (uint64_t)offsets[i] : base - 1 - (uint64_t)offsets[i];
}

/* It keeps those from the text's start up to the first after the last function. */
static bool read_entries(struct kallsyms *kallsyms, const struct kallsyms_tables *tables,
			 uint64_t base, const int32_t *offsets, size_t n)
{
	size_t size = tables->token_table - tables->names, at = 0, kept = 0, nr_tokens;
	uint64_t last = 0;

	kallsyms->entries = xcalloc(n, sizeof(*kallsyms->entries));
	for (size_t i = 0; i < n; i++) {
		const uint8_t *tokens = tokens_at(kallsyms->names + at, &nr_tokens);
		size_t end = (size_t)(tokens - kallsyms->names) + nr_tokens;
		uint64_t address = address_of(tables, base, offsets, i, n);
		char type;

		if (!nr_tokens || end >= size || address < last)
			return false;
		type = *kallsyms->tokens[*tokens];
		if (type != 't')
			note_landmark(kallsyms, (uint32_t)at, address);
		if (address - tables->stext <= UINT32_MAX) {
			kallsyms->entries[kept++] =
				(struct kallsyms_entry){ (uint32_t)(address - tables->stext),
							 (uint32_t)at };
			kallsyms->n = is_code(type) ? kept + 1 : kallsyms->n;
		}
		last = address;
		at = end;
	}
	kallsyms->n = MIN(kallsyms->n, kept);
	return kallsyms->n && kallsyms->landmarks[STEXT] == tables->stext;
}

bool kallsyms_read(struct kallsyms *kallsyms, const struct guest_memory *memory,
		   const struct kallsyms_tables *tables)
{
	uint64_t n = memory_u32(memory, tables->num_syms);
	int32_t *offsets autofree = memory_copy(memory, tables->offsets, n * sizeof(*offsets),
						MOST_SYMBOLS * sizeof(*offsets));

	*kallsyms = (struct kallsyms){
		.text = tables->stext,
		.names = memory_copy(memory, tables->names, tables->token_table - tables->names,
				     LARGEST_TABLE_COPY),
	};
	if (n && offsets && kallsyms->names && tables->token_table != tables->names &&
	    read_tokens(kallsyms, memory, tables) &&
	    read_entries(kallsyms, tables, memory_u64(memory, tables->relative_base), offsets, n)) {
		kallsyms->entries =
			xreallocarray(kallsyms->entries, kallsyms->n, sizeof(*kallsyms->entries));
		kallsyms->end = kallsyms->text + kallsyms->entries[kallsyms->n - 1].offset;
		return true;
	}
	kallsyms_free(kallsyms);
	return false;
}

/* The first that starts after it; 0 if it is outside the code. */
static size_t entry_after(const struct kallsyms *kallsyms, uint64_t address)
{
	size_t low = 0, high = kallsyms->n;

	if (address < kallsyms->text || address >= kallsyms->end)
		return 0;
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (kallsyms->entries[middle].offset <= address - kallsyms->text)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

uint64_t kallsyms_start(const struct kallsyms *kallsyms, uint64_t address)
{
	size_t next = entry_after(kallsyms, address);

	return next ? kallsyms->text + kallsyms->entries[next - 1].offset : 0;
}

void kallsyms_add_to(const struct kallsyms *kallsyms, uint64_t address, struct symtab *table)
{
	size_t next = entry_after(kallsyms, address), first = next;
	const struct kallsyms_entry *entries = kallsyms->entries;
	char text[1 + LONGEST_SYMBOL];

	while (first && next - first < MOST_ALIASES &&
	       entries[first - 1].offset == entries[next - 1].offset)
		first--;
	for (size_t i = first; i < next; i++) {
		expand(kallsyms, entries[i].name, text, sizeof(text));
		if (*text)
			symtab_add(table, kernel_symbol(kallsyms->text + entries[i].offset,
							entries[next].offset - entries[i].offset,
							*text, text + 1));
	}
}

void kallsyms_free(struct kallsyms *kallsyms)
{
	free(kallsyms->entries);
	free(kallsyms->names);
	free(kallsyms->tokens);
	*kallsyms = (struct kallsyms){ 0 };
}
