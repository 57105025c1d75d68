/* SPDX-License-Identifier: GPL-2.0-only */
/* Looking for a mapped file on this machine, and for its debugging information. */
#ifndef PMCREAD_SYMBOL_DSO_SEARCH_H
#define PMCREAD_SYMBOL_DSO_SEARCH_H

#include "debuginfod.h"
#include "dso.h"

/* No file is taken unless it is shown to be the right one, or @unchecked says so. */
struct dso_file {
	bool searched; /* to the end; there may be no time for that */
	bool for_dwarf; /* that too was looked for */
	bool found;
	bool whole; /* not stripped */
	bool unchecked; /* the recording has no id for it, and --symfs has one such */
	struct elf_id identity;
	struct symtab own, debug; /* only the first has the linker's stubs */
	char *with_code; /* the path of the file itself */
	char *with_dwarf; /* and of one that has that, if it was wanted */
	char *with_zstd; /* and of one whose DWARF cannot be unpacked */
	char *why; /* none has been found, or one could not be read */
};

/* @symfs may be NULL. */
void dso_file_search(struct dso_file *file, const struct dso *dso, const char *symfs, bool dwarf);
/* In place of that, from one with the same id. @from loses its tables, and is not searched. */
void dso_file_take_over(struct dso_file *file, struct dso_file *from);
/* After either. Returns whether a server has had it. */
bool dso_file_download(struct dso_file *file, const struct dso *dso, enum download kind);
/* The address at which the code at @offset was linked. */
bool dso_file_address(const struct dso_file *file, const struct dso *dso, uint64_t offset,
		      uint64_t *address);
void dso_file_free(struct dso_file *file);

/* A name from either table, or else a function without one; or NULL. */
const struct symbol *find_function_in(struct symtab *own, struct symtab *debug, uint64_t address);

#define MAX_DEBUG_PATHS 4

/* Where gdb looks for the debugging file of the one at @path. Returns how many; to be freed. */
size_t debug_paths(char *paths[MAX_DEBUG_PATHS], const char *path, const struct pmc_file_id *id,
		   const char *link);

#endif /* PMCREAD_SYMBOL_DSO_SEARCH_H */
