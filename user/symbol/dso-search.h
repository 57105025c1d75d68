/* SPDX-License-Identifier: GPL-2.0-only */
/* Looking for a mapped file on this machine, and for its debugging information. */
#ifndef PMCREAD_SYMBOL_DSO_SEARCH_H
#define PMCREAD_SYMBOL_DSO_SEARCH_H

#include "dso.h"

/* No file is taken unless it is shown to be the right one, or @unchecked says so. */
struct original {
	bool searched; /* to the end; there may be no time for that */
	bool found;
	bool whole; /* not stripped */
	bool unchecked; /* the recording has no id for it, and --symfs has one such */
	struct elf_identity identity;
	struct symtab table;
	char *with_lines; /* the path of a file that has them, if they were wanted */
	char *why; /* none has been found, or one could not be read */
};

/* @symfs may be NULL. */
void original_search(struct original *original, const struct image *image,
		     const char *symfs, bool lines);
/* The address at which the code at @offset was linked. */
bool original_address(const struct original *original,
		      const struct image *image, uint64_t offset,
		      uint64_t *address);
void original_free(struct original *original);

#endif /* PMCREAD_SYMBOL_DSO_SEARCH_H */
