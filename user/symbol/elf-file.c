// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "elf-file.h"
#include "util/util.h"

#ifdef HAVE_ELFUTILS
#include <elfutils/libdwelf.h>
#include <unistd.h>
#include <zlib.h>

#include "elf-internal.h"

const char *const elf_file_unsupported;

/* libelf reads a section whole, and a sparse file can claim any size at no cost. */
#define LARGEST_SECTION (512 << 20)

/* No linked file has more than its header can count. libelf would set up each of them. */
static bool has_countless_sections(int fd)
{
	union {
		Elf64_Ehdr wide;
		Elf32_Ehdr narrow;
	} header;

	if (pread(fd, &header, sizeof(header), 0) != sizeof(header))
		return false;
	if (header.wide.e_ident[EI_CLASS] == ELFCLASS32)
		return header.narrow.e_shoff && !header.narrow.e_shnum;
	return header.wide.e_shoff && !header.wide.e_shnum;
}

/* Read rather than mapped: a file that shrinks meanwhile would be a SIGBUS. */
struct elf_file *elf_file_open(int fd)
{
	struct elf_file *binary;
	Elf *elf;

	if (has_countless_sections(fd))
		return NULL;
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	if (!elf || elf_kind(elf) != ELF_K_ELF) {
		elf_end(elf);
		return NULL;
	}
	binary = xcalloc(1, sizeof(*binary));
	binary->fd = fd;
	binary->elf = elf;
	return binary;
}

void elf_file_close(struct elf_file *binary)
{
	if (!binary)
		return;
	elf_end(binary->elf);
	free(binary);
}

/* Linkers compress neither symbols nor names, and what is compressed has any size. */
bool elf_is_affordable(Elf *elf, size_t number)
{
	GElf_Shdr header;

	return gelf_getshdr(elf_getscn(elf, number), &header) &&
	       header.sh_size <= LARGEST_SECTION && !(header.sh_flags & SHF_COMPRESSED);
}

Elf_Scn *elf_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;
	size_t names;

	if (elf_getshdrstrndx(elf, &names) || !elf_is_affordable(elf, names))
		return NULL;
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, header))
		if (!strcmp(elf_strptr(elf, names, header->sh_name) ?: "", name))
			return header->sh_type == SHT_NOBITS ? NULL : section;
	return NULL;
}

Elf_Data *elf_section_data(Elf *elf, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = elf_section(elf, name, header);

	return section && elf_is_affordable(elf, elf_ndxscn(section)) ? elf_getdata(section, NULL) :
									NULL;
}

static bool is_code(Elf *elf, const GElf_Sym *symbol)
{
	int type = GELF_ST_TYPE(symbol->st_info);
	GElf_Shdr section;

	if (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE)
		return false;
	if (symbol->st_shndx == SHN_XINDEX)
		return type != STT_NOTYPE;
	return gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) &&
	       section.sh_flags & SHF_EXECINSTR &&
	       symbol->st_value - section.sh_addr < section.sh_size;
}

enum binding elf_binding(const GElf_Sym *symbol)
{
	if (GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE)
		return BINDING_LABEL;
	if (GELF_ST_BIND(symbol->st_info) == STB_WEAK)
		return BINDING_WEAK;
	return GELF_ST_BIND(symbol->st_info) == STB_LOCAL ? BINDING_LOCAL : BINDING_GLOBAL;
}

/* Among the exported, what follows one without a size may be any other's code. */
static void read_table(Elf *elf, Elf_Scn *section, const GElf_Shdr *header, struct symtab *table)
{
	Elf_Data *data = NULL;
	GElf_Sym symbol;

	if (elf_is_affordable(elf, elf_ndxscn(section)) && elf_is_affordable(elf, header->sh_link))
		data = elf_getdata(section, NULL);
	for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(elf, header->sh_link, symbol.st_name);

		if (name && *name && is_code(elf, &symbol) &&
		    (symbol.st_size || header->sh_type == SHT_SYMTAB))
			symtab_add(table, (struct symbol){
						  .start = symbol.st_value,
						  .size = symbol.st_size,
						  .name = name,
						  .binding = elf_binding(&symbol),
					  });
	}
}

/* No symbol reaches past its section. What the linker adds to its stubs goes by that. */
static void read_bounds(const GElf_Shdr *header, const char *name, struct symtab *table)
{
	if (name && !strncmp(name, ".plt", strlen(".plt")) && header->sh_size &&
	    header->sh_type != SHT_NOBITS)
		symtab_add(table, (struct symbol){ .start = header->sh_addr,
						   .size = header->sh_size,
						   .name = name });
	symtab_add(table, (struct symbol){ .start = header->sh_addr + header->sh_size });
}

bool elf_file_read_symbols(struct elf_file *binary, struct symtab *table)
{
	Elf_Scn *section = NULL;
	unsigned int tables = 0;
	bool whole = false;
	GElf_Shdr header;
	size_t names = 0;

	if (elf_getshdrstrndx(binary->elf, &names) || !elf_is_affordable(binary->elf, names))
		return false;
	while ((section = elf_nextscn(binary->elf, section)) && gelf_getshdr(section, &header)) {
		bool is_table = header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM;

		whole |= header.sh_type == SHT_SYMTAB;
		/* ELF allows one of each. */
		if (is_table && tables++ < 2)
			read_table(binary->elf, section, &header, table);
		else if (header.sh_flags & SHF_EXECINSTR)
			read_bounds(&header, elf_strptr(binary->elf, names, header.sh_name), table);
	}
	if (!whole)
		elf_add_stripped_names(binary, table);
	elf_add_plt_stubs(binary->elf, table);
	if (!whole)
		elf_add_nameless_functions(binary->elf, table);
	return whole;
}

bool elf_file_is_stripped(struct elf_file *binary)
{
	GElf_Shdr header;

	return !elf_section(binary->elf, ".symtab", &header);
}

const char *elf_file_debug_link(struct elf_file *binary, uint32_t *crc)
{
	return dwelf_elf_gnu_debuglink(binary->elf, crc);
}

uint32_t elf_file_crc(struct elf_file *binary)
{
	unsigned char bytes[1 << 16];
	uLong crc = 0;
	ssize_t n;

	for (off_t at = 0; (n = pread(binary->fd, bytes, sizeof(bytes), at)) > 0; at += n)
		crc = crc32(crc, bytes, (uInt)n);
	return (uint32_t)crc;
}

#else

const char *const elf_file_unsupported =
	"this pmcread was built without elfutils; install libdw-dev (apt) or elfutils-devel (dnf), and build it again";

struct elf_file *elf_file_open(int fd)
{
	return NULL;
}

void elf_file_close(struct elf_file *binary)
{
}

bool elf_file_read_symbols(struct elf_file *binary, struct symtab *table)
{
	return false;
}

bool elf_file_is_stripped(struct elf_file *binary)
{
	return false;
}

const char *elf_file_debug_link(struct elf_file *binary, uint32_t *crc)
{
	return NULL;
}

uint32_t elf_file_crc(struct elf_file *binary)
{
	return 0;
}

#endif /* HAVE_ELFUTILS */
