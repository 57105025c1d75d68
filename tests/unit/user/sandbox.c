// SPDX-License-Identifier: GPL-2.0-only
/* What a parser can do, and what a child that fails or lies costs. */
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "symbol/parser.h"
#include "tests/unit/support/unit.h"

static const struct sandbox_route nowhere = { .fd = -1 };

/* Valid until the next call. */
static const char *outcome(const struct sandbox_route *route, parse_fn *parse)
{
	static char text[4096];
	struct sandbox_answer answer;
	const char *why = sandbox_parse(route, parse, NULL, 0, &answer);

	snprintf(text, sizeof(text), "%s", why ? why : answer.bytes);
	answer_free(&answer);
	return text;
}

static void repeat_file(const void *what, size_t size, int fd, FILE *answer)
{
	char *text = read_rest(fd, &size);

	fputs(text, answer);
	free(text);
}

static void tell_status(const void *what, size_t size, int fd, FILE *answer)
{
	repeat_file(what, size, open("/proc/self/status", O_RDONLY), answer);
}

static void try_everything(const void *what, size_t size, int fd, FILE *answer)
{
	struct stat file;
	int descriptors = 0;

	for (fd = 0; fd < 1024; fd++)
		descriptors += !fstat(fd, &file);
	fprintf(answer, "%d descriptor", descriptors);
	if (socket(AF_UNIX, SOCK_STREAM, 0) >= 0)
		fputs(", sockets", answer);
	if (open("/dev/null", O_WRONLY) >= 0)
		fputs(", writing", answer);
	if (!kill(0, 0))
		fputs(", signals", answer);
	if (mmap(NULL, 5ULL << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
		fputs(", 5 GiB", answer);
}

TEST(the_parser_has_nothing_but_its_socket)
{
	const char *status;

	ck_assert_str_eq(outcome(&nowhere, try_everything), "1 descriptor");
	status = outcome(&nowhere, tell_status);
	assert_contains(status, "\nCapPrm:\t0000000000000000\n");
	assert_contains(status, "\nNoNewPrivs:\t1\n");
	if (!geteuid())
		assert_contains(status, "\nUid:\t65534\t65534\t65534\t65534\n");
}

static void crash(const void *what, size_t size, int fd, FILE *answer)
{
	_exit(EXIT_FAILURE);
}

TEST(a_crash_costs_one_file_and_the_next_may_be_a_secret)
{
	char path[] = "/tmp/sandbox-XXXXXX";
	int fd = mkstemp(path);
	struct sandbox_route secret = route_to(path);
	const char *text = outcome(&secret, crash);

	assert_contains(text, "has crashed");
	dprintf(fd, "only its owner may open this");
	text = outcome(&secret, repeat_file);
	unlink(path);
	ck_assert_str_eq(text, "only its owner may open this");
}

static int hang(const void *where, int fd, FILE *answer)
{
	return pause();
}

static bool count_call(void *calls)
{
	return ++*(int *)calls < 3;
}

TEST(a_mount_that_hangs_is_waited_for_twice_and_holds_up_nothing)
{
	struct sandbox_route hung = { .find = hang, .fd = -1, .mount = 1 };
	struct sandbox_route sound = route_to("/proc/sys/kernel/ostype");
	int calls = 0;

	sandbox_while_waiting(&(struct sandbox_wait){
		.fd = open("/dev/zero", O_RDONLY), .on_input = count_call, .data = &calls });
	for (int i = 0; i < 2; i++)
		ck_assert_str_eq(outcome(&hung, repeat_file), "its file system does not answer");
	ck_assert_int_eq(calls, 3);
	ck_assert_str_eq(outcome(&hung, repeat_file), sandbox_skipped);
	ck_assert_str_eq(outcome(&sound, repeat_file), "Linux\n");
}

TEST(an_answer_is_not_believed)
{
	char ones[sizeof(struct elf_facts) + 100];
	struct sandbox_answer answer = { .found = true, .bytes = ones, .size = sizeof(ones) - 1 };
	struct symtab table = { 0 };
	struct elf_facts facts;

	memset(ones, 0xff, answer.size);
	ones[answer.size] = '\0';
	take_elf_facts(&answer, &facts);
	ck_assert_uint_le(facts.identity.nr_segments, MAX_SEGMENTS);
	ck_assert_uint_le(facts.identity.id.size, sizeof(facts.identity.id.bytes));
	ck_assert_uint_eq(facts.identity.id.number, 0);
	ck_assert_uint_lt(strlen(facts.link), sizeof(facts.link));
	take_symbols(&answer, &table);
	ck_assert_uint_eq(answer.taken, answer.size);
	symtab_free(&table);
}
