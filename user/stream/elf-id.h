/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What tells one ELF file from another. It reads only the headers, and by itself,
 * since a host that has no elfutils must record them too.
 */
#ifndef PMCREAD_STREAM_ELF_ID_H
#define PMCREAD_STREAM_ELF_ID_H

#include <sys/stat.h>

#include "lib/recording.h"
#include "util/util.h"

#define MAX_SEGMENTS 8
#define ID_TEXT_SIZE (2 * sizeof(((struct pmc_file_id *)0)->bytes) + 1)

struct elf_id {
	struct pmc_file_id id;
	bool narrow; /* its addresses have 32 bits */
	unsigned int nr_segments; /* of code */
	struct {
		uint64_t offset, size, address;
	} segments[MAX_SEGMENTS];
};

/* Where a mapping's file was. */
struct mapped_inode {
	uint64_t device, inode;
	uint64_t when; /* it was mapped, by CLOCK_REALTIME */
};

/* A file that has no descriptor. */
struct elf_source {
	bool (*read)(const void *data, void *to, size_t size, uint64_t offset); /* all of that */
	const void *data;
	uint64_t size;
};

/* False unless it is ELF. */
bool elf_id_read(struct elf_id *identity, int fd);
/* The id's size is 0 if the parts that it comes from cannot be read. */
bool elf_id_read_from(struct elf_id *identity, const struct elf_source *source);
/* The address at which the code at @offset was linked. */
bool elf_id_address(const struct elf_id *identity, uint64_t offset, uint64_t *address);
/* The running kernel's. */
void kernel_build_id(struct pmc_file_id *id);
/* Differs from one boot to the next. To be freed; NULL if it is not known. */
char *read_boot_id(void);

bool same_file_id(const struct pmc_file_id *a, const struct pmc_file_id *b);
const char *file_id_text(char text[ID_TEXT_SIZE], const struct pmc_file_id *id);
void file_id_parse(struct pmc_file_id *id, const char *text);

/* @realtime is what CLOCK_REALTIME is ahead of the records' time. */
struct mapped_inode mapped_inode_of(const struct pmc_record_map *map, uint64_t realtime);
/* Whether it has that inode number, and nothing has been done to it since. */
bool is_untouched(const struct stat *file, const struct mapped_inode *mapped);
/* The same, and @path is on that device as far as its file system tells. */
bool is_as_mapped(const char *path, const struct mapped_inode *mapped);

#endif /* PMCREAD_STREAM_ELF_ID_H */
