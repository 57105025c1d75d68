/* SPDX-License-Identifier: GPL-2.0-only */
/* An ELF file's functions and source lines, through elfutils. Only for the sandbox's parser. */
#ifndef PMCREAD_SYMBOL_ELF_FILE_H
#define PMCREAD_SYMBOL_ELF_FILE_H

#include "symtab.h"

struct elf_file;

/* NULL, or the words for a pmcread that cannot read such files. */
extern const char *const elf_file_unsupported;

/* @fd stays the caller's, and must stay open. NULL unless it is ELF. */
struct elf_file *elf_file_open(int fd);
void elf_file_close(struct elf_file *binary);

/* Adds its functions. Returns false if it is stripped to those that it exports. */
bool elf_file_read_symbols(struct elf_file *binary, struct symtab *table);
/* The name of its file of debugging information, or NULL. */
const char *elf_file_debug_link(struct elf_file *binary);
bool elf_file_has_lines(struct elf_file *binary);
/* "FILE:LINE", to be freed; or NULL. */
char *elf_file_line(struct elf_file *binary, uint64_t address);

/* demangle.c: the name as C++ or Rust has it, to be freed; or NULL. */
char *demangle(const char *name);
bool is_mangled(const char *name);
/* NULL, or the words for a pmcread that leaves such names as they are. */
extern const char *const demangle_unsupported;

#endif /* PMCREAD_SYMBOL_ELF_FILE_H */
