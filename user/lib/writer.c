// SPDX-License-Identifier: GPL-2.0-only
/* Writes a recording. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#ifdef HAVE_ZSTD
#include <zstd.h>
#endif

#include "format.h"
#include "sample-batch.h"

/* A cut spoils the block that it goes through, but zstd needs more to work on. */
#define FULL_BLOCK 2048
#define FULL_ZSTD_BLOCK 32768
#define BLOCK_ROOM (FULL_ZSTD_BLOCK + sizeof(struct source_record) + UINT16_MAX)
#define FULL_OUTPUT 131072

struct pmc_writer {
	int fd;
	int level;
	int error;
	int cpu; /* of the last record in the open block */
	uint64_t blocks;
	uint64_t size; /* written so far */
	void *zstd;

	/* @closed bytes of whole blocks; then room for a header, and @used bytes. */
	size_t closed, used;
	char output[FULL_OUTPUT + sizeof(struct block_header) + BLOCK_ROOM];
	char packed[BLOCK_ROOM];
};

static char *open_block(struct pmc_writer *writer)
{
	return writer->output + writer->closed + sizeof(struct block_header);
}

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
	size = ZSTD_compressCCtx(writer->zstd, writer->packed, writer->used, open_block(writer),
				 writer->used, writer->level);
	return ZSTD_isError(size) || writer->used / MAX_SHRINKAGE > size ? 0 : size;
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
	static const struct file_header file = { FILE_MAGIC, PMC_RECORDING_VERSION, 0 };
	struct pmc_writer *writer = calloc(1, sizeof(*writer));

	if (!writer)
		return NULL;
	writer->fd = fd;
	writer->level = level;
	writer->cpu = -1;
	writer->closed = sizeof(file);
	memcpy(writer->output, &file, sizeof(file));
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
		ssize_t n = write(writer->fd, (const char *)data + done, size - done);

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

static int put_closed(struct pmc_writer *writer)
{
	put(writer, writer->output, writer->closed);
	writer->closed = 0;
	return writer->error;
}

static void close_block(struct pmc_writer *writer, uint32_t flags)
{
	size_t packed = writer->level && writer->used ? pack(writer) : 0;
	struct block_header header = {
		.flags = flags | (packed ? BLOCK_ZSTD : 0),
		.stored_size = (uint32_t)(packed ?: writer->used),
		.size = (uint32_t)writer->used,
		.number = writer->blocks++,
	};

	memcpy(open_block(writer), writer->packed, packed);
	header.checksum = block_checksum(&header, open_block(writer));
	memcpy(writer->output + writer->closed, &header, sizeof(header));
	writer->closed += sizeof(header) + header.stored_size;
	writer->used = 0;
	writer->cpu = -1;
}

static void add(struct pmc_writer *writer, const void *records, size_t size)
{
	memcpy(open_block(writer) + writer->used, records, size);
	writer->used += size;
}

static void set_source(struct pmc_writer *writer, int cpu)
{
	const struct source_record source = { { .type = RECORD_SOURCE, .size = sizeof(source) },
					      cpu };

	if (cpu != writer->cpu)
		add(writer, &source, sizeof(source));
	writer->cpu = cpu;
}

/* The bytes that would fill the open block. */
static size_t wanting(const struct pmc_writer *writer)
{
	size_t full = writer->level ? FULL_ZSTD_BLOCK : FULL_BLOCK;

	return full - MIN(full, writer->used);
}

static int pass_on_if_full(struct pmc_writer *writer)
{
	if (wanting(writer))
		return writer->error;
	close_block(writer, 0);
	return writer->closed < FULL_OUTPUT ? writer->error : put_closed(writer);
}

int pmc_write(struct pmc_writer *writer, const struct pmc_record *record, int cpu)
{
	set_source(writer, cpu);
	add(writer, record, record->size);
	return pass_on_if_full(writer);
}

int pmc_write_batch(struct pmc_writer *writer, const struct pmc_record_sample *samples, size_t n,
		    int cpu)
{
	while (n) {
		size_t now;

		set_source(writer, cpu);
		now = MIN(n, howmany(MAX(wanting(writer), 1), sizeof(*samples)));
		add(writer, samples, now * sizeof(*samples));
		pass_on_if_full(writer);
		samples += now;
		n -= now;
	}
	return writer->error;
}

int pmc_writer_flush(struct pmc_writer *writer)
{
	if (writer->used)
		close_block(writer, 0);
	return put_closed(writer);
}

/* In a block of its own, so that losing the last bytes loses no record. */
int pmc_writer_end(struct pmc_writer *writer)
{
	pmc_writer_flush(writer);
	close_block(writer, BLOCK_LAST);
	return put_closed(writer);
}
