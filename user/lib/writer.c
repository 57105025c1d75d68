// SPDX-License-Identifier: GPL-2.0-only
/* Writes a recording. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef HAVE_ZSTD
#include <zstd.h>
#endif

#include "format.h"

/* The most that a cut can spoil. There is room for one more of the longest records. */
#define FULL_BLOCK 65536
#define BLOCK_ROOM (FULL_BLOCK + sizeof(struct source_record) + UINT16_MAX)

struct block {
	struct block_header header;
	char bytes[BLOCK_ROOM];
};

struct pmc_writer {
	int fd;
	int level;
	int error;
	int cpu; /* of the last record in the block */
	uint64_t blocks, size; /* written so far */
	void *zstd;
	size_t used;
	struct block plain, packed;
};

#ifdef HAVE_ZSTD
bool pmc_can_compress(void)
{
	return true;
}

/* Returns the size in writer->packed, or 0 if the block is better left plain. */
static size_t pack(struct pmc_writer *writer)
{
	size_t size;

	if (!writer->zstd)
		writer->zstd = ZSTD_createCCtx();
	if (!writer->zstd)
		return 0;
	size = ZSTD_compressCCtx(writer->zstd, writer->packed.bytes,
				 writer->used, writer->plain.bytes,
				 writer->used, writer->level);
	return ZSTD_isError(size) ? 0 : size;
}

static void free_zstd(struct pmc_writer *writer)
{
	ZSTD_freeCCtx(writer->zstd);
}
#else
bool pmc_can_compress(void)
{
	return false;
}

static size_t pack(struct pmc_writer *writer)
{
	return 0;
}

static void free_zstd(struct pmc_writer *writer)
{
}
#endif

struct pmc_writer *pmc_writer_new(int fd, int level)
{
	struct pmc_writer *writer = calloc(1, sizeof(*writer));

	if (!writer)
		return NULL;
	writer->fd = fd;
	writer->level = level;
	writer->cpu = -1;
	return writer;
}

void pmc_writer_free(struct pmc_writer *writer)
{
	if (writer)
		free_zstd(writer);
	free(writer);
}

uint64_t pmc_writer_size(const struct pmc_writer *writer)
{
	return writer->size;
}

static void put(struct pmc_writer *writer, const void *data, size_t size)
{
	for (size_t done = 0; done < size && !writer->error;) {
		ssize_t n = write(writer->fd, (const char *)data + done,
				  size - done);

		if (n < 0 && errno == EINTR)
			continue;
		if (n <= 0) {
			writer->error = n ? -errno : -EIO;
			return;
		}
		done += (size_t)n;
		writer->size += (size_t)n;
	}
}

static int put_block(struct pmc_writer *writer, uint32_t flags)
{
	static const struct file_header file = { FILE_MAGIC,
						 PMC_RECORDING_VERSION, 0 };
	size_t packed = writer->level && writer->used ? pack(writer) : 0;
	struct block *block = packed ? &writer->packed : &writer->plain;

	if (!writer->blocks)
		put(writer, &file, sizeof(file));
	block->header = (struct block_header){
		.flags = flags | (packed ? BLOCK_ZSTD : 0),
		.stored_size = (uint32_t)(packed ? packed : writer->used),
		.size = (uint32_t)writer->used,
		.number = writer->blocks++,
	};
	block->header.checksum = block_checksum(&block->header, block->bytes);
	put(writer, block, sizeof(block->header) + block->header.stored_size);
	writer->used = 0;
	writer->cpu = -1;
	return writer->error;
}

static void add(struct pmc_writer *writer, const struct pmc_record *record)
{
	memcpy(writer->plain.bytes + writer->used, record, record->size);
	writer->used += record->size;
}

int pmc_write(struct pmc_writer *writer, const struct pmc_record *record,
	      int cpu)
{
	if (cpu != writer->cpu) {
		const struct source_record source = {
			{ .type = RECORD_SOURCE, .size = sizeof(source) }, cpu
		};

		add(writer, &source.header);
		writer->cpu = cpu;
	}
	add(writer, record);
	return writer->used < FULL_BLOCK ? writer->error : put_block(writer, 0);
}

int pmc_writer_flush(struct pmc_writer *writer)
{
	return writer->used ? put_block(writer, 0) : writer->error;
}

/* In a block of its own, so that losing the last bytes loses no record. */
int pmc_writer_end(struct pmc_writer *writer)
{
	pmc_writer_flush(writer);
	return put_block(writer, BLOCK_LAST);
}
