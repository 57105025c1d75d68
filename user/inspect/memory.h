/* SPDX-License-Identifier: GPL-2.0-only */
/* A guest's memory, by its kernel's addresses. It changes while it is read. */
#ifndef PMCREAD_INSPECT_MEMORY_H
#define PMCREAD_INSPECT_MEMORY_H

#include "util/util.h"

/* The smallest that any guest has. */
#define GUEST_PAGE 4096
/* Where each architecture has its kernel's image. POWER's linear mapping starts there too. */
#define X86_IMAGE 0xffffffff80000000
#define POWER_IMAGE 0xc000000000000000

struct guest_memory {
	uint64_t root; /* the physical address of x86's page tables */
	unsigned int levels; /* of those; 0 for POWER's linear mapping */
};

/* All that one entry of a page table maps, or leaves out. */
struct guest_span {
	uint64_t start, size;
	uint64_t physical;
	bool writable;
};

/*
 * For each request. @fd is the module's file of physical memory. Once @allowance bytes have
 * been read of it, all reads fail. Until the next call, a small read may be answered as before.
 */
void memory_begin(int fd, uint64_t allowance);
bool memory_is_exhausted(void);

bool memory_read_physical(void *to, uint64_t from, size_t size);
/* Gives the span in either case. */
bool memory_translate(const struct guest_memory *memory, uint64_t address, struct guest_span *span);
bool memory_physical(const struct guest_memory *memory, uint64_t address, uint64_t *physical);
/* x86: the table that a root has for the kernel's image; or 0. */
uint64_t memory_image_table(const struct guest_memory *memory);

bool memory_read(const struct guest_memory *memory, void *to, uint64_t from, size_t size);
/* These give 0 if it cannot be read. The last is never answered as before. */
uint64_t memory_u64(const struct guest_memory *memory, uint64_t address);
uint32_t memory_u32(const struct guest_memory *memory, uint64_t address);
uint64_t memory_u64_now(const struct guest_memory *memory, uint64_t address);
/* With a NUL after it, and to be freed. NULL if it cannot be read, or is over @limit. */
void *memory_copy(const struct guest_memory *memory, uint64_t from, uint64_t size, size_t limit);

#endif /* PMCREAD_INSPECT_MEMORY_H */
