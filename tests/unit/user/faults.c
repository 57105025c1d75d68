// SPDX-License-Identifier: GPL-2.0-only
/*
 * What each command that reads a recording says and returns, for records that are
 * malformed or merely new, and for output that cannot be written.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "lib/format.h"
#include "tests/unit/support/unit.h"

#define RECORDING "tests/recordings/1-x86.data"
#define UNKNOWN 999
#define LARGEST (UINT16_MAX / 8 * 8)

static const struct command {
	const struct cmd *cmd;
	char *option;
} commands[] = {
	{ &cmd_export, "--to=perf" }, /* it takes no pipe */
	{ &cmd_export, "--to=trace" },	    { &cmd_export, "--to=folded" },
	{ &cmd_export, "--to=flamegraph" }, { &cmd_dump, "--type=sample,counts,exec" },
	{ &cmd_stat, "--per-thread" },	    { &cmd_vm, "--format=csv" },
	{ &cmd_report, "--inclusive" },	    { &cmd_diff, "--inclusive" },
};

#define NR_COMMANDS ARRAY_SIZE(commands)

static char *notices;

static char *path_of(int fd)
{
	static char paths[2][32];
	static unsigned int turn;
	char *path = paths[turn++ % 2];

	snprintf(path, sizeof(*paths), "/proc/self/fd/%d", fd);
	return path;
}

/* Without @output, to standard output. */
static int run(const struct command *command, char *input, char *output)
{
	char *argv[7] = {
		"pmcread", command->option,	 command->cmd == &cmd_diff ? input : "-i", input,
		"-o",	   output ? output : "-"
	};
	int argc = output || command->cmd == &cmd_export ? 6 : 4, status;
	struct options *options;
	FILE *real_stderr = stderr;
	size_t size;

	ck_assert_ptr_null(cmd_parse(command->cmd, argc, argv, &options));
	free(notices);
	stderr = open_memstream(&notices, &size);
	status = command->cmd->run(options);
	fclose(stderr);
	stderr = real_stderr;
	cmd_free(command->cmd, options);
	return status;
}

/* Under one name, since diff shows that. */
static int run_into(const struct command *command, int input, char **bytes, size_t *size)
{
	int output = memfd_create("output", 0);
	int status = run(command, path_of(dup2(input, 100)), path_of(output));

	*bytes = read_file(AT_FDCWD, path_of(output), size);
	return status;
}

static void assert_output_is_whole(const struct command *command, int input, int status,
				   const char *says)
{
	size_t size, whole_size;
	char *bytes, *whole;

	ck_assert_int_eq(run_into(command, open(RECORDING, O_RDONLY), &whole, &whole_size), 0);
	ck_assert_int_eq(run_into(command, input, &bytes, &size), status);
	assert_contains(notices, says);
	/* For a recording that ends early, stat leaves out the command's times. */
	if (command->cmd != &cmd_stat || !*says)
		ck_assert_uint_eq(size, whole_size);
	ck_assert(size && size <= whole_size && !memcmp(bytes, whole, size));
	free(bytes);
	free(whole);
}

static const struct last_block {
	struct pmc_record record;
	uint32_t stored, claimed; /* the block's bytes: those written, and its sizes */
	int status;
	const char *says;
} endings[] = {
	/* Of no length: a block, and a record. */
	{ { 0 }, 0, 0, 0, "" },
	{ { UNKNOWN, 0, 0, 0 }, 16, 16, 1, "a record is malformed" },
	/* Truncated: a record, its values, and a block. */
	{ { PMC_RECORD_VM, 16, 0, 0 }, 16, 16, 1, "a record is malformed" },
	{ { UNKNOWN, 24, 2, 0 }, 24, 24, 1, "a record is malformed" },
	{ { UNKNOWN, 64, 0, 0 }, 32, 64, 0, "cut off" },
	/* Too large: a record for its block, and a block. */
	{ { UNKNOWN, LARGEST, 0, 0 }, 64, 64, 1, "a record is malformed" },
	{ { UNKNOWN, 64, 0, 0 }, 64, MAX_BLOCK_SIZE + 8, 1, "impossible size" },
	/* Unknown: the module's, the collector's, and as large as can be. */
	{ { PMC_RECORD_COLLECTOR - 1, 16, 0, 0 }, 16, 16, 0, "" },
	{ { UNKNOWN, 32, 1, 0xffff }, 32, 32, 0, "" },
	{ { UNKNOWN, LARGEST, 8000, 0 }, LARGEST, LARGEST, 0, "" },
};

/* The recording's last block is empty. This one takes its place. */
static int recording_with(const struct last_block *block)
{
	static char stored[LARGEST];
	int fd = memfd_create("recording", 0);
	struct block_header last;
	size_t size;
	char *bytes = read_file(AT_FDCWD, RECORDING, &size);

	size -= sizeof(last);
	memcpy(&last, bytes + size, sizeof(last));
	memset(stored, 'x', sizeof(stored));
	memcpy(stored, &block->record, sizeof(block->record));
	last.size = last.stored_size = block->stored;
	last.checksum = block_checksum(&last, stored);
	last.size = last.stored_size = block->claimed;

	ck_assert_int_eq(write(fd, bytes, size), size);
	ck_assert_int_eq(write(fd, &last, sizeof(last)), sizeof(last));
	ck_assert_int_eq(write(fd, stored, block->stored), block->stored);
	free(bytes);
	return fd;
}

LOOP_TEST(an_odd_record_costs_nothing_before_it, NR_COMMANDS)
{
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		assert_output_is_whole(&commands[_i], recording_with(&endings[i]),
				       endings[i].status, endings[i].says);
}

/* As a later release may write it: with new fields in each record, and new types. */
LOOP_TEST(what_is_new_is_passed_over, NR_COMMANDS)
{
	struct pmc_reader *reader = pmc_reader_new(open(RECORDING, O_RDONLY));
	int fd = memfd_create("newer", 0), cpu;
	struct pmc_writer *writer = pmc_writer_new(fd, 0);
	static __u64 words[LARGEST / 8];
	struct pmc_record *copy = (void *)words;
	const struct pmc_record *record;

	while (pmc_reader_next(reader, &record, &cpu) == 1) {
		size_t values = record->nr_values * sizeof(*words);

		memset(words, 0xff, sizeof(words));
		memcpy(copy, record, record->size - values);
		copy->size = record->type == PMC_RECORD_SAMPLE ? LARGEST : record->size + 8;
		memcpy((void *)pmc_values(copy), pmc_values(record), values);
		pmc_write(writer, copy, cpu);
		copy->type = UNKNOWN;
		if (record->type != PMC_RECORD_INFO)
			pmc_write(writer, copy, cpu);
	}
	ck_assert_int_eq(pmc_writer_end(writer), 0);
	pmc_writer_free(writer);
	pmc_reader_free(reader);
	assert_output_is_whole(&commands[_i], fd, 0, "");
}

LOOP_TEST(a_cut_anywhere_is_told, NR_COMMANDS)
{
	int fd = recording_with(&endings[0]);

	for (off_t size = lseek(fd, 0, SEEK_END) - 1; size > 8; size -= 97) {
		ck_assert_int_eq(ftruncate(fd, size), 0);
		ck_assert_int_le(run(&commands[_i], path_of(fd), "/dev/null"), 1);
		assert_contains(notices, "cut off");
	}
	ck_assert_int_eq(ftruncate(fd, 0), 0);
	ck_assert_int_eq(run(&commands[_i], path_of(fd), "/dev/null"), 1);
	assert_contains(notices, "it is empty");
}

LOOP_TEST(a_full_disk_is_a_failure, NR_COMMANDS)
{
	ck_assert_int_eq(run(&commands[_i], RECORDING, "/dev/full"), 1);
	assert_contains(notices, strerror(ENOSPC));
	ck_assert_ptr_null(strstr(notices, "wrote"));
}

/* Where SIGPIPE is ignored, as systemd has it, that does not end the command. */
static int closed_pipe(void)
{
	int ends[2];

	signal(SIGPIPE, SIG_IGN);
	ck_assert_int_eq(pipe(ends), 0);
	close(ends[0]);
	return ends[1];
}

/* But for the first, which tests/cli/export sees refuse one. */
LOOP_TEST(a_closed_pipe_is_a_failure, NR_COMMANDS - 1)
{
	dup2(closed_pipe(), STDOUT_FILENO);
	ck_assert_int_eq(run(&commands[_i + 1], RECORDING, NULL), 1);
	assert_contains(notices, strerror(EPIPE));
}

static const struct pmc_record_vm_end filler = { { PMC_RECORD_VM_END, sizeof(filler), 0, 0 },
						 1,
						 2 };

/* pmcread record asks only at a flush, so the failure must last. */
LOOP_TEST(the_writer_keeps_its_failure, 4)
{
	int fd = _i & 1 ? closed_pipe() : open("/dev/full", O_WRONLY);
	struct pmc_writer *writer = pmc_writer_new(fd, _i / 2);
	int error = _i & 1 ? -EPIPE : -ENOSPC;

	for (int i = 0; i < 20000; i++)
		pmc_write(writer, &filler.header, i % 2);
	ck_assert_int_eq(pmc_writer_flush(writer), error);
	dup2(open("/dev/null", O_WRONLY), fd);
	ck_assert_int_eq(pmc_write(writer, &filler.header, 0), error);
	ck_assert_int_eq(pmc_writer_end(writer), error);
	ck_assert_uint_eq(pmc_writer_size(writer), 0);
	pmc_writer_free(writer);
}

/* A limit on files lets a write succeed in part, as a disk does that is nearly full. */
TEST(what_fitted_can_be_read)
{
	int fd = memfd_create("recording", 0), n = 0, cpu, ret;
	struct pmc_writer *writer = pmc_writer_new(fd, 0);
	struct pmc_reader *reader = pmc_reader_new(fd);
	const struct pmc_record *record;
	struct rlimit before;

	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &before);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 100001, before.rlim_max });
	for (int i = 0; i < 20000; i++)
		pmc_write(writer, &filler.header, -1);
	setrlimit(RLIMIT_FSIZE, &before);
	ck_assert_int_eq(pmc_writer_end(writer), -EFBIG);
	ck_assert_uint_eq(pmc_writer_size(writer), 100001);

	lseek(fd, 0, SEEK_SET);
	while ((ret = pmc_reader_next(reader, &record, &cpu)) == 1)
		n += !memcmp(record, &filler, sizeof(filler));
	ck_assert_int_eq(ret, -ENODATA);
	ck_assert_uint_gt(n * sizeof(filler), 95000);
	pmc_writer_free(writer);
	pmc_reader_free(reader);
}
