/* SPDX-License-Identifier: GPL-2.0-only */
/* The files that a user names for kernels' symbols, and where each kernel lies. */
#ifndef PMCREAD_SYMBOL_KERNEL_SYMS_H
#define PMCREAD_SYMBOL_KERNEL_SYMS_H

#include "count/vm-filter.h"
#include "stream/elf-id.h"
#include "symtab.h"

/* The caller fills in the first part. */
struct kernel_file {
	bool of_guest;
	bool as_linked; /* a vmlinux or System.map, and not one boot's kallsyms */

	char *path;
	struct vm_filter vms;
	uint64_t text; /* where the user says that the kernel starts, or 0 */
	struct symtab table;
	bool is_elf;
	struct pmc_file_id id;
	char *why_useless;
};

struct kernels {
	struct kernel_file *files;
	size_t n;
};

/* A file's symbols, as they lie in one running kernel. */
struct kernel_layout {
	struct kernel_file *file; /* NULL if there is none that fits */
	uint64_t kaslr_offset;
	bool inferred; /* from the samples */
};

/* Reads "[VM=]FILE[@ADDRESS]". Returns NULL, or a message that the caller frees. */
char *kernels_add(struct kernels *kernels, struct kernel_file file, const char *text);
/* For @vm, or with NULL for the host. NULL if there is none. */
struct kernel_file *kernels_choose(const struct kernels *kernels, const struct vm *vm);
void kernels_free(struct kernels *kernels);

/*
 * Finds the KASLR offset by which @file explains @addresses, which are distinct. @text is
 * where the kernel is known to start, or 0. An earlier @placement holds for as long
 * as it fits. Returns NULL, or why there is none; the caller frees that.
 */
char *kernel_find_kaslr(struct kernel_layout *placement, struct kernel_file *file, uint64_t text,
			const uint64_t *addresses, size_t n);
/* The symbol's own start is that in the file. */
const struct symbol *kernel_find_symbol(const struct kernel_layout *placement, uint64_t address);

/* Of the running kernel. Returns NULL, or why there are none; the caller frees that. */
char *kernel_read_own(struct symtab *table);

#endif /* PMCREAD_SYMBOL_KERNEL_SYMS_H */
