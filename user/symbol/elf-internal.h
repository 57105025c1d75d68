/* SPDX-License-Identifier: GPL-2.0-only */
/* For the files that read parts of an ELF file. It needs elfutils. */
#ifndef PMCREAD_SYMBOL_ELF_INTERNAL_H
#define PMCREAD_SYMBOL_ELF_INTERNAL_H

#include <elfutils/libdw.h>
#include <gelf.h>

#include "elf-file.h"
#include "util/util.h"

struct elf_file {
	int fd;
	Elf *elf;
};

/* NULL if there is none, or it has no bytes in this file. */
Elf_Scn *elf_section(Elf *elf, const char *name, GElf_Shdr *header);
/* NULL also if it is too large, or compressed. */
Elf_Data *elf_section_data(Elf *elf, const char *name, GElf_Shdr *header);
/* Whether the section with that number may be read. */
bool elf_is_affordable(Elf *elf, size_t number);

enum binding elf_binding(const GElf_Sym *symbol);

/* elf-stripped.c: those of MiniDebugInfo and of Go; and what has no name yet. */
void elf_add_stripped_names(struct elf_file *binary, struct symtab *table);
void elf_add_nameless_functions(Elf *elf, struct symtab *table);
/* elf-plt.c */
void elf_add_plt_stubs(Elf *elf, struct symtab *table);

#endif /* PMCREAD_SYMBOL_ELF_INTERNAL_H */
