/* SPDX-License-Identifier: GPL-2.0-only */
/* Gives places their names, from a recording's own symbols and from files. */
#ifndef PMCREAD_SYMBOL_SYMBOLIZER_H
#define PMCREAD_SYMBOL_SYMBOLIZER_H

#include "count/vms.h"
#include "dso-search.h"
#include "kernel-syms.h"

/* For long work. Its last call has @done equal to @total. */
typedef void progress_fn(const char *doing, uint64_t done, uint64_t total);

#define INLINED_SUFFIX " (inlined)"

/* Where the user says that symbols are. */
struct symbol_paths {
	const char *symfs;
	struct kernels kernels;
};

/* The caller fills in the first part. The texts are from the pool. */
struct addr_location {
	struct dso_offset key;
	uint64_t samples; /* that were taken at it */

	const char *dso_name;
	const char *symbol; /* without a name, "DSO+0xOFFSET" or the address */
	const char *line; /* NULL if it is not known, or was not wanted */
	bool named;
	bool linked; /* the address is as its DSO's file has it */
	uint8_t marks; /* for the caller */
	bool is_inlined; /* it stands for a function that is, at another location */
	uint32_t nr_inlined;
	uint64_t address;
	uint32_t within, function_size; /* how far it is into its function; both 0 if it has none */
	/* Those inlined here, from the innermost; and then itself, with the line of that call. */
	struct addr_location *frames;
};

/* What is known of a DSO beside its symbols. */
struct dso_lookup {
	uint32_t key; /* the DSO */
	struct dso_file file;
	struct kernel_layout placement;
	unsigned int idle; /* namings in a row that had none of it */
	/* As of the latest naming: */
	const char *dso_name;
	const char *warning; /* why some of it has no name, or how it got one */
	uint64_t unnamed; /* samples */
	bool in_use;
};

/* The caller fills in the first part. */
struct symbolizer {
	struct strpool *pool;
	struct dsos *dsos;
	const struct symbol_paths *paths;
	struct vms *vms;
	bool lines, inlines;
	bool needs_lines; /* a file without them is worth a warning and a download */
	bool downloads;
	progress_fn *on_progress; /* optional */

	struct hashmap recorded, lookups, holders;
	struct addr_location **inlined; /* the frames of all locations */
	size_t nr_inlined;
	struct pmc_file_id kernel_id;
	bool inspects; /* the stream has its own words for what guests lack */
	bool same_boot; /* this machine's kernel is the recording's */
	struct symtab own_kernel;
	char *own_kernel_why;
	const char *why_mangled;
};

static inline void tell_progress(progress_fn *fn, const char *doing, uint64_t done, uint64_t total)
{
	if (fn)
		fn(doing, done, total);
}

void symbolizer_init(struct symbolizer *symbolizer);
void symbolizer_free(struct symbolizer *symbolizer);
/* Between namings. Forgets the recorded symbols, and all that is from the pool. */
void symbolizer_clear(struct symbolizer *symbolizer);
/* After a sweep of the DSOs, and before another is added. */
void symbolizer_sweep(struct symbolizer *symbolizer);
/* Takes any record. */
void symbolizer_feed(struct symbolizer *symbolizer, const struct pmc_record *record);
/* All locations of a stream at once: only together do they tell where a kernel lay. */
void symbolizer_resolve(struct symbolizer *symbolizer, const struct hashmap *locations);

/* resolve-user.c; to be freed. */
char *why_no_lines(const struct dso_file *file);

#endif /* PMCREAD_SYMBOL_SYMBOLIZER_H */
