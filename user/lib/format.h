/* SPDX-License-Identifier: GPL-2.0-only */
/* The frame around a recording's records, as docs/reference/file-format.md has it. */
#ifndef LIBPMCMOD_FORMAT_H
#define LIBPMCMOD_FORMAT_H

#include <stddef.h>

#include "recording.h"

/* The last two bytes show whether it has been taken for text on its way. */
#define FILE_MAGIC "PMCMOD\r\n"

struct file_header {
	char magic[8];
	uint32_t version;
	uint32_t zero;
};

#define BLOCK_ZSTD (1U << 0)
#define BLOCK_LAST (1U << 1)
#define MAX_BLOCK_SIZE (1U << 24)
/* Of a block by zstd. Readers hold what they unpack, so a small file must stay small. */
#define MAX_SHRINKAGE 256

struct block_header {
	uint32_t checksum; /* of the rest of the header, and of the stored bytes */
	uint32_t flags;
	uint32_t stored_size;
	uint32_t size;
	uint64_t number;
};

/* The records after it in its block are of this CPU, or with -1 of none. */
#define RECORD_SOURCE 0xffff

struct source_record {
	struct pmc_record header;
	int64_t cpu;
};

/* crc.c: CRC-32C. @crc is that of what went before, or 0. */
uint32_t pmc_crc(uint32_t crc, const void *data, size_t size);
uint32_t pmc_crc_by_table(uint32_t crc, const void *data, size_t size);

static inline uint32_t block_checksum(const struct block_header *header, const void *stored)
{
	size_t skipped = sizeof(header->checksum);
	uint32_t crc = pmc_crc(0, (const char *)header + skipped, sizeof(*header) - skipped);

	return pmc_crc(crc, stored, header->stored_size);
}

#endif /* LIBPMCMOD_FORMAT_H */
