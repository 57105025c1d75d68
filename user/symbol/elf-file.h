/* SPDX-License-Identifier: GPL-2.0-only */
/* An ELF file's functions and source lines, through elfutils. Only for the sandbox's parser. */
#ifndef PMCREAD_SYMBOL_ELF_FILE_H
#define PMCREAD_SYMBOL_ELF_FILE_H

#include <stdio.h>

#include "symtab.h"

struct elf_file;

/* NULL, or the words for a pmcread that cannot read such files. */
extern const char *const elf_file_unsupported;

/* @fd stays the caller's, and must stay open. NULL unless it is ELF. */
struct elf_file *elf_file_open(int fd);
void elf_file_close(struct elf_file *binary);

/* Adds its functions. Returns false if it is stripped to those that it exports. */
bool elf_file_read_symbols(struct elf_file *binary, struct symtab *table);
/* The name of its file of debugging information, and that file's checksum; or NULL. */
const char *elf_file_debug_link(struct elf_file *binary, uint32_t *crc);
/* The checksum that a link has for it. */
uint32_t elf_file_crc(struct elf_file *binary);
bool elf_file_is_stripped(struct elf_file *binary);

enum dwarf_state {
	DWARF_NONE,
	DWARF_READABLE,
	DWARF_IN_ZSTD, /* which this elfutils cannot unpack */
};

/* Whole words, since addresses follow it. */
struct source_request {
	uint32_t lines, inlines;
};

/* elf-source.c */
enum dwarf_state elf_file_dwarf(struct elf_file *binary);
/*
 * For each of the rising @addresses, these texts: its "FILE:LINE"; the name of each function
 * that is inlined there, from the innermost, and the line of its call; and an empty one.
 */
void elf_file_put_source(struct elf_file *binary, struct source_request request,
			 const uint64_t *addresses, size_t n, FILE *answer);

/* demangle.c: the name as C++ or Rust has it, to be freed; or NULL. */
char *demangle(const char *name);
bool is_mangled(const char *name);
/* NULL, or the words for a pmcread that leaves such names as they are. */
extern const char *const demangle_unsupported;

#endif /* PMCREAD_SYMBOL_ELF_FILE_H */
