// SPDX-License-Identifier: GPL-2.0-only
/*
 * Recordings whose checksums are right and whose records are not, as another
 * program might write them. Whatever pmcread makes of one, the sanitizers stay quiet.
 */
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "lib/recording.h"
#include "tests/unit/support/unit.h"

#define ROUNDS 150

static const char *const recordings[] = { "tests/recordings/1-x86.data",
					  "tests/recordings/1-power8.data" };

static const struct {
	const struct cmd *cmd;
	const char *option;
} commands[] = {
	{ &cmd_dump, "--raw" },	   { &cmd_stat, "-I10" },	 { &cmd_stat, "--per-thread" },
	{ &cmd_vm, "--per-vcpu" }, { &cmd_vm, "--format=json" },
};

/* Digits stay digits, or most changes to a description would just remove a key. */
static void spoil(struct pmc_record *record, unsigned int *seed)
{
	unsigned char *byte = (unsigned char *)record + 4 + rand_r(seed) % (record->size - 4);

	*byte = *byte >= '0' && *byte <= '9' ? '0' + rand_r(seed) % 10 : rand_r(seed);
}

static int spoiled_copy(const char *path, unsigned int seed)
{
	int from = open(path, O_RDONLY), to = memfd_create("spoiled", 0), cpu;
	struct pmc_reader *reader = pmc_reader_new(from);
	struct pmc_writer *writer = pmc_writer_new(to, 0);
	const struct pmc_record *record;
	static __u64 copy[UINT16_MAX / 8];

	ck_assert_int_ge(from, 0);
	while (pmc_reader_next(reader, &record, &cpu) == 1) {
		int fate = rand_r(&seed) % 200;

		memcpy(copy, record, record->size);
		if (fate < 30)
			spoil((void *)copy, &seed);
		if (fate != 30)
			pmc_write(writer, (void *)copy, fate == 31 ? rand_r(&seed) % 4 - 1 : cpu);
	}
	ck_assert_int_eq(pmc_writer_end(writer), 0);
	pmc_writer_free(writer);
	pmc_reader_free(reader);
	close(from);
	return to;
}

LOOP_TEST(spoiled_records_harm_nothing, ARRAY_SIZE(recordings) * ARRAY_SIZE(commands))
{
	size_t which = _i / ARRAY_SIZE(recordings);
	struct options *options;
	unsigned int read = 0;

	stderr = fopen("/dev/null", "w");
	for (unsigned int seed = 0; seed < ROUNDS; seed++) {
		int fd = spoiled_copy(recordings[_i % ARRAY_SIZE(recordings)], seed + _i * ROUNDS);
		char *argv[] = { "pmcread", xasprintf("-i/proc/self/fd/%d", fd), "-o/dev/null",
				 (char *)commands[which].option, NULL };

		ck_assert_ptr_null(cmd_parse(commands[which].cmd, 4, argv, &options));
		read += !commands[which].cmd->run(options);
		cmd_free(commands[which].cmd, options);
		free(argv[1]);
		close(fd);
	}
	/* The second recording has no threads. */
	ck_assert_uint_ge(read, _i == 5 ? 0 : ROUNDS / 20);
}
