/* SPDX-License-Identifier: GPL-2.0-only */
/* Looking for a mapped file on this machine, and for its debugging information. */
#ifndef PMCREAD_SYMBOL_DSO_SEARCH_H
#define PMCREAD_SYMBOL_DSO_SEARCH_H

#include "dso.h"

/* No file is taken unless it is shown to be the right one, or @unchecked says so. */
struct dso_file {
	bool searched; /* to the end; there may be no time for that */
	bool found;
	bool whole; /* not stripped */
	bool unchecked; /* the recording has no id for it, and --symfs has one such */
	struct elf_id identity;
	struct symtab table;
	char *with_lines; /* the path of a file that has them, if they were wanted */
	char *why; /* none has been found, or one could not be read */
};

/* @symfs may be NULL. */
void dso_file_search(struct dso_file *file, const struct dso *dso, const char *symfs, bool lines);
/* The address at which the code at @offset was linked. */
bool dso_file_address(const struct dso_file *file, const struct dso *dso, uint64_t offset,
		      uint64_t *address);
void dso_file_free(struct dso_file *file);

#endif /* PMCREAD_SYMBOL_DSO_SEARCH_H */
