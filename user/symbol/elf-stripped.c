// SPDX-License-Identifier: GPL-2.0-only
/* What a stripped file still tells of its functions. */
#ifdef HAVE_ELFUTILS
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <string.h>

#include "elf-internal.h"

static int find_no_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			const char *file, const char *link, GElf_Word crc, char **found)
{
	return -1;
}

/* Fedora's and RHEL's MiniDebugInfo: a further ELF file, packed into a section. */
static void add_mini_debug_info(struct elf_file *binary, struct symtab *table)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_no_file };
	Dwfl *session = dwfl_begin(&callbacks);
	int fd = dup(binary->fd), n;
	Dwfl_Module *module = dwfl_report_elf(session, "", "", fd, 0, true);

	if (!module)
		close(fd);
	dwfl_report_end(session, NULL, NULL);
	n = dwfl_module_getsymtab(module);
	for (int i = 0; i < n; i++) {
		GElf_Addr address;
		GElf_Sym symbol;
		const char *name =
			dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);

		if (name && *name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size)
			symtab_add(table, (struct symbol){ symbol.st_value, symbol.st_size, name,
							   .binding = elf_binding(&symbol) });
	}
	dwfl_end(session);
}

/* The table by which Go prints its own stacks, as it has been since 1.18. */
struct go_header {
	uint32_t magic;
	uint8_t zeros[2], instruction_size, pointer_size;
	uint64_t nr_functions, nr_files, text;
	uint64_t names, units, files, lines, functions; /* offsets in the table */
};

/* One more follows the last, for its end. */
struct go_function {
	uint32_t start; /* from the text's */
	uint32_t details; /* from the first of these; the second word there leads to its name */
};

static bool go_read(const Elf_Data *data, uint64_t at, void *to, size_t size)
{
	return at < data->d_size && size <= data->d_size - at &&
	       memcpy(to, (const char *)data->d_buf + at, size);
}

/* Where that is left to a relocation, it is known only if all the code is Go's. */
static uint64_t go_text(Elf *elf, const Elf_Data *data, const struct go_header *go)
{
	const uint64_t padding = 64;
	struct go_function end;
	GElf_Shdr text;

	if (go->text || !elf_section(elf, ".text", &text) ||
	    !go_read(data, go->functions + go->nr_functions * sizeof(end), &end, sizeof(end)))
		return go->text;
	return text.sh_size - end.start < padding ? text.sh_addr : 0;
}

static void add_go_functions(Elf *elf, struct symtab *table)
{
	GElf_Shdr header;
	const Elf_Data *data = elf_section_data(elf, ".gopclntab", &header) ?:
				       elf_section_data(elf, ".data.rel.ro.gopclntab", &header);
	struct go_function pair[2];
	uint32_t details[2];
	struct go_header go;
	uint64_t text;

	if (!data || !go_read(data, 0, &go, sizeof(go)) || (go.magic | 1) != 0xfffffff1 ||
	    go.pointer_size != sizeof(uint64_t))
		return;
	text = go_text(elf, data, &go);
	for (uint64_t i = 0; text && i < go.nr_functions; i++) {
		const char *name;
		uint64_t at;

		if (!go_read(data, go.functions + i * sizeof(*pair), pair, sizeof(pair)) ||
		    !go_read(data, go.functions + pair->details, details, sizeof(details)))
			return;
		at = go.names + details[1];
		name = at < data->d_size ? (const char *)data->d_buf + at : NULL;
		if (!name || pair[1].start < pair->start || !memchr(name, 0, data->d_size - at))
			return;
		symtab_add(table, (struct symbol){ text + pair->start, pair[1].start - pair->start,
						   name, .binding = BINDING_LOCAL });
	}
}

/* libdw leaves an entry's addresses encoded. Compilers all use one encoding, and name it last. */
static bool has_usual_addresses(const Dwarf_CIE *common)
{
	const char *last = strchr(common->augmentation, 'R');

	return last && (!last[1] || last[1] == 'S') && common->augmentation_data_size &&
	       common->augmentation_data[common->augmentation_data_size - 1] ==
		       (DW_EH_PE_pcrel | DW_EH_PE_sdata4);
}

/* Each function has an entry in the table for unwinding, which gives its extent. */
void elf_add_nameless_functions(Elf *elf, struct symtab *table)
{
	const unsigned char *ident = (const void *)elf_getident(elf, NULL);
	GElf_Shdr header;
	Elf_Data *data = elf_section_data(elf, ".eh_frame", &header);
	struct symtab found = { 0 };
	Dwarf_CFI_Entry entry, common;
	Dwarf_Off next, unused;

	for (Dwarf_Off at = 0; data && !dwarf_next_cfi(ident, data, true, at, &next, &entry);
	     at = next) {
		int32_t extent[2];
		uint64_t start;

		if (dwarf_cfi_cie_p(&entry) ||
		    entry.fde.end - entry.fde.start < (long)sizeof(extent) ||
		    dwarf_next_cfi(ident, data, true, entry.fde.CIE_pointer, &unused, &common) ||
		    !dwarf_cfi_cie_p(&common) || !has_usual_addresses(&common.cie))
			continue;
		memcpy(extent, entry.fde.start, sizeof(extent));
		start = header.sh_addr +
			(uint64_t)(entry.fde.start - (const uint8_t *)data->d_buf + extent[0]);
		if (extent[1] > 0 && !symtab_find(table, start))
			symtab_add(&found, (struct symbol){ start, (uint64_t)extent[1],
							    .name = NAMELESS_FUNCTION });
	}
	symtab_merge(table, &found);
}

void elf_add_stripped_names(struct elf_file *binary, struct symtab *table)
{
	GElf_Shdr header;

	if (elf_section(binary->elf, ".gnu_debugdata", &header))
		add_mini_debug_info(binary, table);
	add_go_functions(binary->elf, table);
}
#endif /* HAVE_ELFUTILS */
