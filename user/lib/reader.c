// SPDX-License-Identifier: GPL-2.0-only
/* Reads a recording, and trusts nothing in it. */
#include <byteswap.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#ifdef HAVE_ZSTD
#include <zstd.h>
#endif

#include "format.h"

struct pmc_reader {
	int fd;
	int error;
	bool ended;
	uint64_t offset; /* in the file, of what comes next */
	uint64_t sound_until; /* where the block in hand starts */
	uint64_t blocks;

	char *bytes; /* its records */
	size_t size, at;
	int cpu;

	const char *input_at;
	size_t input_left;
	char input[65536];

	char message[200];
};

struct pmc_reader *pmc_reader_new(int fd)
{
	struct pmc_reader *reader = calloc(1, sizeof(*reader));

	if (reader)
		reader->fd = fd;
	return reader;
}

void pmc_reader_free(struct pmc_reader *reader)
{
	if (reader)
		free(reader->bytes);
	free(reader);
}

const char *pmc_reader_error(const struct pmc_reader *reader)
{
	return reader->message;
}

__attribute__((format(printf, 3, 4))) static int fail(struct pmc_reader *reader, int code,
						      const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(reader->message, sizeof(reader->message), format, args);
	va_end(args);
	reader->error = code;
	return code;
}

static int cut_off(struct pmc_reader *reader)
{
	return fail(reader, -ENODATA,
		    "it was cut off after %" PRIu64 " good bytes, as by a crash or a full disk",
		    reader->sound_until);
}

static int damaged(struct pmc_reader *reader, const char *how)
{
	return fail(reader, -EBADMSG, "it is damaged after %" PRIu64 " good bytes (%s)",
		    reader->sound_until, how);
}

/* Returns how many bytes are at hand; 0 at the end, or a negative errno. */
static ssize_t fill(struct pmc_reader *reader)
{
	while (!reader->input_left) {
		ssize_t n = read(reader->fd, reader->input, sizeof(reader->input));

		if (!n || (n < 0 && errno != EINTR))
			return n ? -errno : 0;
		reader->input_at = reader->input;
		reader->input_left = n < 0 ? 0 : (size_t)n;
	}
	return (ssize_t)reader->input_left;
}

static int get(struct pmc_reader *reader, void *data, size_t size)
{
	for (size_t done = 0, part; done < size; done += part) {
		ssize_t n = fill(reader);

		if (n < 0)
			return fail(reader, (int)n, "%s", strerror((int)-n));
		if (!n)
			return cut_off(reader);
		part = MIN((size_t)n, size - done);
		memcpy((char *)data + done, reader->input_at, part);
		reader->input_at += part;
		reader->input_left -= part;
		reader->offset += part;
	}
	return 0;
}

static int get_file_header(struct pmc_reader *reader)
{
	struct file_header header = { 0 };
	int ret = get(reader, &header, sizeof(header));

	if (ret && ret != -ENODATA)
		return ret;
	if (!reader->offset)
		return fail(reader, -EPROTO, "it is empty");
	if (!memcmp(header.magic, "PERFILE2", sizeof(header.magic)))
		return fail(reader, -EPROTO, "it is perf's; use perf report");
	if (memcmp(header.magic, FILE_MAGIC, sizeof(header.magic)) != 0)
		return fail(
			reader, -EPROTO,
			"it is no recording of pmcread's, or was copied as text; make one with pmcread record");
	if (ret)
		return ret;
	if (bswap_32(header.version) == PMC_RECORDING_VERSION)
		return fail(reader, -EPROTO,
			    "it is from a machine of the other byte order; read it on such a one");
	if (header.version != PMC_RECORDING_VERSION || header.zero)
		return fail(
			reader, -EPROTO,
			"it has format version %u, and this release knows only %d; use a newer one",
			header.version, PMC_RECORDING_VERSION);
	return 0;
}

#ifdef HAVE_ZSTD
static int unpack(struct pmc_reader *reader, const struct block_header *header)
{
	char *plain = malloc(header->size + 1);
	size_t size;

	if (!plain)
		return fail(reader, -ENOMEM, "out of memory");
	size = ZSTD_decompress(plain, header->size, reader->bytes, header->stored_size);
	free(reader->bytes);
	reader->bytes = plain;
	return size == header->size ? 0 : damaged(reader, "a block does not unpack");
}
#else
static int unpack(struct pmc_reader *reader, const struct block_header *header)
{
	return fail(
		reader, -ENOTSUP,
		"it is compressed, and this build has no zstd; install libzstd-dev (apt) or libzstd-devel (dnf) and build again");
}
#endif

/* After a crash, a file system may have zeros for what it had yet to write. */
static bool only_zeros_follow(struct pmc_reader *reader)
{
	while (fill(reader) > 0)
		for (; reader->input_left; reader->input_left--)
			if (*reader->input_at++)
				return false;
	return true;
}

static int spoiled(struct pmc_reader *reader, int last_byte, const char *how)
{
	return !last_byte && fill(reader) > 0 && only_zeros_follow(reader) ? cut_off(reader) :
									     damaged(reader, how);
}

static int get_payload(struct pmc_reader *reader, const struct block_header *header)
{
	int ret;

	free(reader->bytes);
	reader->bytes = malloc(header->stored_size + 1);
	if (!reader->bytes)
		return fail(reader, -ENOMEM, "out of memory");
	ret = get(reader, reader->bytes, header->stored_size);
	if (ret)
		return ret;
	if (header->checksum != block_checksum(header, reader->bytes))
		return spoiled(reader,
			       header->stored_size ? reader->bytes[header->stored_size - 1] : 0,
			       "a checksum is wrong");
	if (header->number != reader->blocks++)
		return damaged(reader, "a block is missing");
	return header->flags & BLOCK_ZSTD ? unpack(reader, header) : 0;
}

static int get_block(struct pmc_reader *reader)
{
	struct block_header header = { 0 };
	int ret;

	reader->sound_until = reader->offset;
	ret = get(reader, &header, sizeof(header));
	if (ret)
		return ret;
	if (header.size > MAX_BLOCK_SIZE || header.stored_size > header.size ||
	    header.size % sizeof(__u64) || header.size / MAX_SHRINKAGE > header.stored_size ||
	    (!(header.flags & BLOCK_ZSTD) && header.size != header.stored_size))
		return spoiled(reader, 0, "a block has an impossible size");
	ret = get_payload(reader, &header);
	if (ret)
		return ret;

	reader->size = header.size;
	reader->at = 0;
	reader->cpu = -1;
	reader->ended = header.flags & BLOCK_LAST;
	return 0;
}

/* As where two recordings have been joined. */
static int check_end(struct pmc_reader *reader)
{
	reader->sound_until = reader->offset;
	return fill(reader) > 0 ? damaged(reader, "something follows its end") : 0;
}

static int follow_source(struct pmc_reader *reader, const struct pmc_record *record)
{
	const struct source_record *source = (const void *)record;

	if (source->cpu < -1 || source->cpu >= PMC_MAX_CPUS)
		return damaged(reader, "it names an impossible CPU");
	reader->cpu = (int)source->cpu;
	return 0;
}

int pmc_reader_next(struct pmc_reader *reader, const struct pmc_record **record, int *cpu)
{
	if (!reader->offset && !reader->error)
		get_file_header(reader);

	while (!reader->error) {
		const struct pmc_record *next;

		if (reader->at == reader->size) {
			if (reader->ended)
				return check_end(reader);
			get_block(reader);
			continue;
		}
		next = (const void *)(reader->bytes + reader->at);
		if (next->size > reader->size - reader->at || !pmc_record_is_sound(next))
			return damaged(reader, "a record is malformed");
		reader->at += next->size;
		if (next->type == RECORD_SOURCE) {
			follow_source(reader, next);
		} else if (next->type != PMC_RECORD_PAD) {
			*record = next;
			*cpu = reader->cpu;
			return 1;
		}
	}
	return reader->error;
}
