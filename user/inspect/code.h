/* SPDX-License-Identifier: GPL-2.0-only */
/* The code that comes and goes in a guest: its modules, and the files that its processes map. */
#ifndef PMCREAD_INSPECT_CODE_H
#define PMCREAD_INSPECT_CODE_H

#include <elf.h>

#include "kernel.h"
#include "stream/elf-id.h"
#include "util/range-map.h"

#define LONGEST_GUEST_PATH 1024
#define LONGEST_GUEST_NAME 4096

/* In place of a code's key: there is code, and nothing names it. */
#define ANONYMOUS_CODE 0

struct guest_code {
	uint64_t key; /* a hash of what tells it from others; its symbols' owner in the stream */
	char *name; /* a file's path, or a module's name */
	struct pmc_file_id id;
	struct symtab symbols; /* a file's by their offsets, a module's by their addresses */
	struct orc_table orc;
	size_t weight; /* the bytes that it counts for */
	uint32_t used; /* in that batch */
	uint32_t attempts, next_attempt; /* to read a file that has no symbols so far */
};

struct guest_module {
	uint64_t address; /* of its struct module */
	struct range text; /* its value is the code's key */
};

/* What is known of one. */
struct guest_state {
	struct guest_kernel kernel;
	struct hashmap codes;
	size_t weight; /* of those */
	uint32_t batch;
	struct guest_module *modules;
	size_t nr_modules;
	uint32_t next_listing; /* the batch from which the list may be read again */
	const char *damage; /* that has been found in this batch */
};

/* code.c */
/* NULL if there is none. It counts as used. */
struct guest_code *code_find(struct guest_state *guest, uint64_t key);
/* NULL if the guest has too much already. Either is valid until the next is added. */
struct guest_code *code_add(struct guest_state *guest, uint64_t key, const char *name);
/* Functions of a table whose names have a NUL after them. @file is NULL for a module. */
void code_add_symbols(struct guest_state *guest, struct guest_code *code, const Elf64_Sym *symbols,
		      size_t n, const char *names, size_t names_size, const struct elf_id *file);
void code_add_weight(struct guest_state *guest, struct guest_code *code, size_t bytes);
/* Drops those that have not been used since that batch. */
void codes_prune(struct guest_state *guest, uint32_t since);

/* These give the code at an address as it is now, with its key as the range's value. */
/* modules.c */
bool modules_find(struct guest_state *guest, uint64_t address, struct range *range);
/* mappings.c. False if the process has none there, or is gone. */
bool mappings_find(struct guest_state *guest, const struct pmc_guest_task *task, uint64_t address,
		   struct range *range);

/* files.c. It is in the page cache of a struct address_space, or else in the kernel's memory. */
struct guest_file {
	const struct guest_kernel *kernel;
	uint64_t mapping, address;
	uint64_t size;
};

/* Its build id and its functions, as far as it is in memory. */
void file_describe(struct guest_state *guest, struct guest_code *code,
		   const struct guest_file *file);

#endif /* PMCREAD_INSPECT_CODE_H */
