// SPDX-License-Identifier: GPL-2.0-only
/*
 * What guests and containers say of their code. The input is taken for a perf-PID.map,
 * for kallsyms, and for a System.map or vmlinux, and for what a parser that has been taken
 * over answers. Each parser also runs outside the sandbox, which would hide its crash.
 */
#include <unistd.h>

#include "fuzz.h"
#include "symbol/elf-file.h"
#include "symbol/kernel-syms.h"
#include "symbol/parser.h"

#define NR_ADDRESSES 8

static void check_find(struct symtab *table, uint64_t address)
{
	const struct symbol *symbol = symtab_find(table, address);

	if (!symbol)
		return;
	require(address >= symbol->start && address - symbol->start < symbol->size);
	touch(symbol->name, strlen(symbol->name) + 1);
	if (symbol->module)
		touch(symbol->module, strlen(symbol->module) + 1);
}

static void check_table(struct symtab *table)
{
	check_find(table, 0);
	check_find(table, UINT64_MAX);
	for (size_t i = 0; i < table->n; i++) {
		const struct symbol symbol = table->symbols[i];

		require(!i || table->symbols[i - 1].start < symbol.start);
		require(!symbol.name || symtab_find(table, symbol.start));
		check_find(table, symbol.start - 1);
		check_find(table, symbol.start + symbol.size);
	}
}

/* With samples in its own first functions, as they lie after that offset. */
static void place(struct kernel_file *file, uint64_t text, uint64_t kaslr_offset)
{
	size_t n = MIN(file->table.n, NR_ADDRESSES);
	struct kernel_layout placement = { 0 };
	uint64_t addresses[NR_ADDRESSES] = { 0 };

	for (size_t i = 0; i < n; i++)
		addresses[i] = file->table.symbols[i].start + kaslr_offset;
	free(kernel_find_kaslr(&placement, file, text, addresses, n));
	for (size_t i = 0; i < n; i++)
		kernel_find_symbol(&placement, addresses[i]);
}

static void parse_here(const char *path, const uint8_t *data, size_t size)
{
	int fd = open_regular(path);
	struct elf_file *binary = elf_file_open(fd);
	char *text = copy_as_text(data, size);
	struct elf_id identity;
	struct symtab table = { 0 };
	bool hidden;

	if (elf_id_read(&identity, fd) && binary)
		elf_file_read_symbols(binary, &table);
	elf_file_close(binary);
	close(fd);
	symtab_parse_kallsyms(&table, text, &hidden);
	check_table(&table);
	symtab_free(&table);
	free(text);
}

static void take_as_answer(const uint8_t *data, size_t size)
{
	struct sandbox_answer answer = { .found = true,
					 .bytes = copy_as_text(data, size),
					 .size = size };
	struct symtab table = { 0 };
	struct elf_facts facts;
	char id[ID_TEXT_SIZE];
	uint64_t address;

	take_elf_facts(&answer, &facts);
	elf_id_address(&facts.identity, 0, &address);
	file_id_text(id, &facts.identity.id);
	answer.taken = 0;
	take_symbols(&answer, &table);
	check_table(&table);
	symtab_free(&table);
	answer_free(&answer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct scratch scratch;
	const char *path = scratch_fill(&scratch, data, size);
	char *text = copy_as_text(data, size);
	struct kernels kernels = { 0 };
	struct symtab table = { 0 };

	symtab_parse_perf_map(&table, text);
	free(text);
	check_table(&table);
	symtab_free(&table);
	parse_here(path, data, size);
	take_as_answer(data, size);

	for (int linked = 0; linked < 2; linked++) {
		struct kernel_file *file;

		require(!kernels_add(&kernels,
				     (struct kernel_file){ .of_guest = true, .as_linked = linked },
				     path));
		file = &kernels.files[linked];
		place(file, 0, 0);
		place(file, 0, 4 << 20);
		place(file, file->table.text + (4 << 20), 4 << 20);
		check_table(&file->table);
	}
	kernels_free(&kernels);
	return 0;
}
