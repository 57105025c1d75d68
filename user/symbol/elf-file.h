/* SPDX-License-Identifier: GPL-2.0-only */
/* An ELF file's functions and source lines, through elfutils. Only for the sandbox's parser. */
#ifndef PMCREAD_SYMBOL_ELF_FILE_H
#define PMCREAD_SYMBOL_ELF_FILE_H

#include "symtab.h"

struct binary;

/* NULL, or the words for a pmcread that cannot read such files. */
extern const char *const binary_unsupported;

/* @fd stays the caller's, and must stay open. NULL unless it is ELF. */
struct binary *binary_open(int fd);
void binary_close(struct binary *binary);

/* Adds its functions. Returns false if it is stripped to those that it exports. */
bool binary_read_symbols(struct binary *binary, struct symtab *table);
/* The name of its file of debugging information, or NULL. */
const char *binary_debug_link(struct binary *binary);
bool binary_has_lines(struct binary *binary);
/* "FILE:LINE", to be freed; or NULL. */
char *binary_line(struct binary *binary, uint64_t address);

/* demangle.c: the name as C++ or Rust has it, to be freed; or NULL. */
char *demangle(const char *name);
bool is_mangled(const char *name);
/* NULL, or the words for a pmcread that leaves such names as they are. */
extern const char *const demangle_unsupported;

#endif /* PMCREAD_SYMBOL_ELF_FILE_H */
