// SPDX-License-Identifier: GPL-2.0-only
/* The format of recordings: whole, cut off and damaged. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/format.h"
#include "lib/sample-batch.h"
#include "tests/unit/support/unit.h"

#define SAMPLES 3000

static int cpu_of(unsigned int i)
{
	return (int)(i / 7 % 3);
}

static struct pmc_record_sample sample_of(unsigned int i)
{
	return (struct pmc_record_sample){
		.header = { PMC_RECORD_SAMPLE, sizeof(struct pmc_record_sample), 0, 0 },
		.time = i,
		.ip = 0x400000 + i * i,
	};
}

static int write_samples(int level, size_t *size)
{
	int fd = memfd_create("recording", 0);
	struct pmc_writer *writer = pmc_writer_new(fd, level);

	for (unsigned int i = 0; i < SAMPLES; i++) {
		const struct pmc_record_sample sample = sample_of(i);

		ck_assert_int_eq(pmc_write(writer, &sample.header, cpu_of(i)), 0);
	}
	ck_assert_int_eq(pmc_writer_end(writer), 0);
	*size = pmc_writer_size(writer);
	ck_assert_int_eq(lseek(fd, 0, SEEK_END), *size);
	pmc_writer_free(writer);
	return fd;
}

static char *error;

/* Whatever is read at all must be right. Returns how the reading ended. */
static int read_samples(int fd, unsigned int *n)
{
	struct pmc_reader *reader = pmc_reader_new(fd);
	const struct pmc_record_sample *sample;
	const struct pmc_record *record;
	int ret, cpu;

	lseek(fd, 0, SEEK_SET);
	for (*n = 0; (ret = pmc_reader_next(reader, &record, &cpu)) == 1; ++*n) {
		sample = (const void *)record;
		if (sample->time != *n || sample->ip != 0x400000 + *n * *n || cpu != cpu_of(*n))
			ck_abort_msg("record %u is wrong", *n);
	}
	free(error);
	error = xstrdup(pmc_reader_error(reader));
	pmc_reader_free(reader);
	return ret;
}

static char *bytes_of_runs(bool whole, size_t *size)
{
	int fd = memfd_create("recording", 0);
	struct pmc_writer *writer = pmc_writer_new(fd, 0);
	struct pmc_record_sample run[PMC_MAX_BATCH];
	char name[32];

	for (unsigned int n = 1; n <= PMC_MAX_BATCH; n++) {
		run[n - 1] = sample_of(n);
		for (unsigned int i = 0; !whole && i < n; i++)
			pmc_write(writer, &run[i].header, cpu_of(n));
		if (whole)
			pmc_write_batch(writer, run, n, cpu_of(n));
	}
	ck_assert_int_eq(pmc_writer_end(writer), 0);
	pmc_writer_free(writer);
	sprintf(name, "/proc/self/fd/%d", fd);
	return read_file(AT_FDCWD, name, size);
}

TEST(a_run_is_written_as_its_samples_would_be)
{
	size_t size, expected_size;
	char *bytes = bytes_of_runs(true, &size);
	char *expected = bytes_of_runs(false, &expected_size);

	ck_assert_uint_eq(size, expected_size);
	ck_assert(!memcmp(bytes, expected, size));
	free(bytes);
	free(expected);
}

TEST(long_checksums_are_the_same_either_way)
{
	unsigned char bytes[7000];

	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = (unsigned char)lrand48();
	for (size_t size = 0; size < sizeof(bytes); size += 7)
		ck_assert_uint_eq(pmc_crc(5, bytes, size), pmc_crc_by_table(5, bytes, size));
}

/* The value is RFC 3720's, for the bytes from 0 to 31. */
TEST(the_checksum_is_crc32c)
{
	unsigned char bytes[32];

	for (unsigned int i = 0; i < sizeof(bytes); i++)
		bytes[i] = (unsigned char)i;
	ck_assert_uint_eq(pmc_crc_by_table(0, bytes, 32), 0x46dd794e);
	for (size_t head = 0; head <= 32; head++)
		ck_assert_uint_eq(pmc_crc(pmc_crc(0, bytes, head), bytes + head, 32 - head),
				  0x46dd794e);
}

LOOP_TEST(what_is_written_is_read, 2)
{
	unsigned int n;
	size_t size;

	ck_assert_int_eq(read_samples(write_samples(_i, &size), &n), 0);
	ck_assert_uint_eq(n, SAMPLES);
	ck_assert_int_eq(size < SAMPLES * sizeof(struct pmc_record_sample) / 2, _i);
}

TEST(what_would_shrink_too_much_for_a_reader_stays_plain)
{
	static __u64 zeros[4096];
	int fd = memfd_create("recording", 0), cpu;
	struct pmc_writer *writer = pmc_writer_new(fd, 1);
	struct pmc_reader *reader = pmc_reader_new(fd);
	const struct pmc_record *record = (void *)zeros;

	memcpy(zeros, &(struct pmc_record){ 999, sizeof(zeros), 0, 0 }, 8);
	pmc_write(writer, record, -1);
	ck_assert_int_eq(pmc_writer_end(writer), 0);
	lseek(fd, 0, SEEK_SET);
	ck_assert_int_eq(pmc_reader_next(reader, &record, &cpu), 1);
	ck_assert_uint_eq(record->size, sizeof(zeros));
	pmc_writer_free(writer);
	pmc_reader_free(reader);
}

LOOP_TEST(a_cut_anywhere_is_told_and_costs_at_most_a_block, 2)
{
	size_t whole, size;
	int fd = write_samples(_i, &whole);
	unsigned int n;

	for (size = whole - 1; size >= sizeof(struct file_header);
	     size -= size > whole - 40 || size < 1000 ? 1 : 613) {
		ck_assert_int_eq(ftruncate(fd, (off_t)size), 0);
		ck_assert_int_eq(read_samples(fd, &n), -ENODATA);
		assert_contains(error, "cut off");
		if (size >= whole - sizeof(struct block_header))
			ck_assert_uint_eq(n, SAMPLES);
		if (!_i)
			ck_assert_uint_ge(n + 50, size * SAMPLES / whole);
	}
}

LOOP_TEST(zeros_after_a_crash_are_a_cut, 2)
{
	size_t size;
	int fd = write_samples(0, &size);
	size_t written = _i ? 40960 : size - sizeof(struct block_header);
	unsigned int n;

	ck_assert_int_eq(ftruncate(fd, (off_t)written), 0);
	ck_assert_int_eq(ftruncate(fd, (off_t)size + 4096), 0);
	ck_assert_int_eq(read_samples(fd, &n), -ENODATA);
	ck_assert_uint_ge(n + 50, written * SAMPLES / size);
}

LOOP_TEST(no_changed_byte_goes_unnoticed, 2)
{
	size_t size;
	int fd = write_samples(_i, &size);
	char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	unsigned int n;

	for (size_t at = 0; at < size; at += at < 80 || at > size - 400 ? 1 : 331) {
		bytes[at] ^= 0x10;
		ck_assert_int_lt(read_samples(fd, &n), 0);
		bytes[at] ^= 0x10;
	}
}

TEST(two_recordings_in_one_file_do_not_pass_for_the_first)
{
	size_t size;
	int fd = write_samples(0, &size);
	unsigned int n;

	ck_assert_int_eq(write(fd, FILE_MAGIC, 8), 8);
	ck_assert_int_eq(read_samples(fd, &n), -EBADMSG);
	assert_contains(error, "follows its end");
}

static const struct {
	const char *start;
	size_t size;
	const char *says;
} strangers[] = {
	{ "", 0, "empty" },
	{ "PERFILE2........", 16, "perf report" },
	{ "PMCMOD\n\1\0\0\0\0\0\0\0\0", 16, "copied as text" },
	{ FILE_MAGIC "\2\0\0\0\0\0\0\0", 16, "version 2" },
	{ FILE_MAGIC "\0\0\0\1\0\0\0\0", 16, "byte order" },
};

LOOP_TEST(other_files_are_named, ARRAY_SIZE(strangers))
{
	int fd = memfd_create("stranger", 0);
	unsigned int n;

	ck_assert_int_eq(write(fd, strangers[_i].start, strangers[_i].size), strangers[_i].size);
	ck_assert_int_eq(read_samples(fd, &n), -EPROTO);
	assert_contains(error, strangers[_i].says);
}

TEST(a_samples_values_are_told_apart)
{
	struct {
		struct pmc_record_sample sample;
		__u64 values[8];
	} whole = {
		.sample.header = { PMC_RECORD_SAMPLE, sizeof(whole), 8,
				   PMC_SAMPLE_HAS_ADDRESS | PMC_SAMPLE_HAS_LATENCY |
					   PMC_SAMPLE_HAS_RAW },
		.sample.nr_kernel_frames = 1,
		.values = { 0xda7a, 99, 2, 7, 8, 0xff01, 0x401, 0x402 },
	};
	struct pmc_sample_values values;

	ck_assert(pmc_record_is_sound(&whole.sample.header));
	pmc_sample_values(&whole.sample, &values);
	ck_assert(*values.address == 0xda7a && !values.source && *values.latency == 99);
	ck_assert(values.nr_raw == 2 && values.raw[1] == 8);
	ck_assert(values.nr_kernel_frames == 1 && *values.kernel_frames == 0xff01);
	ck_assert(values.nr_user_frames == 2 && values.user_frames[1] == 0x402);
	whole.values[2] = 5;
	ck_assert(!pmc_record_is_sound(&whole.sample.header));
}
