// SPDX-License-Identifier: GPL-2.0-only
/*
 * stacks STEP...: calls leaf() by known ways. It has symbols, and no frame pointers
 * but where that is said.
 *
 *   turns=N       of leaf()'s loop, in a later step; default 10^7
 *   deep=N        from N frames of descend()
 *   framed=N      from N of framed(), which have frame pointers and take 1 KiB each
 *   buffer=N      from buffered(), which has N bytes on the stack and touches none
 *   aligned       from aligned(), whose frame only a DWARF expression can find
 *   library       from compare(), which qsort() calls
 *   signal        from handle(), while signalled() raises a signal
 *   thread        from in_thread()
 *   jit           from code that it makes, and that keeps a frame pointer
 *   secret        from secretive(), which has "attack at dawn" on the stack
 *   kernel        no leaf(): asking() makes a system call for every 100 turns
 *   doze=MS       no leaf(): dozing() sleeps
 *   poll=MS       likewise polling()
 */
#include <alloca.h>
#include <err.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "work.h"

#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

/* After a call, it also makes that no tail call. */
#define USE(value) asm volatile("" : : "r"(value) : "memory")

static uint64_t turns = 10000000;

static APART void leaf(void)
{
	for (uint64_t n = turns; n; n--)
		asm volatile("");
}

/* NOLINTBEGIN(misc-no-recursion) */
static APART void descend(uint64_t n)
{
	n > 1 ? descend(n - 1) : leaf();
	USE(n);
}

static APART void framed(uint64_t n)
{
	char room[1024];

	USE(room);
	n > 1 ? framed(n - 1) : leaf();
	USE(__builtin_frame_address(0));
}
/* NOLINTEND(misc-no-recursion) */

static APART void buffered(uint64_t size)
{
	void *room = alloca(size);

	leaf();
	USE(room);
}

static APART void aligned(uint64_t size)
{
	char line[64] __attribute__((aligned(64)));
	void *room = alloca(size);

	USE(line);
	leaf();
	USE(room);
}

static APART int compare(const void *a, const void *b)
{
	leaf();
	return 0;
}

static APART void handle(int number)
{
	leaf();
	USE(number);
}

static APART void signalled(void)
{
	signal(SIGUSR1, handle);
	USE(raise(SIGUSR1));
}

static APART void *in_thread(void *nothing)
{
	leaf();
	return nothing;
}

static APART void call_made_code(void)
{
#ifdef __powerpc64__
	/* mflr 0; std 0,16(1); stdu 1,-32(1); mr 12,3; mtctr 12; bctrl; and back again */
	static const uint32_t code[] = {
		0x7c0802a6, 0xf8010010, 0xf821ffe1, 0x7c6c1b78, 0x7d8903a6,
		0x4e800421, 0x38210020, 0xe8010010, 0x7c0803a6, 0x4e800020
	};
#else
	/* push %rbp; mov %rsp,%rbp; call *%rdi; pop %rbp; ret */
	static const uint8_t code[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3 };
#endif
	char *page = mmap(NULL, sizeof(code), PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED)
		err(1, "cannot make code");
	memcpy(page, code, sizeof(code));
	__builtin___clear_cache(page, page + sizeof(code));
	((void (*)(void (*)(void)))page)(leaf);
	USE(page);
}

static APART void secretive(void)
{
	char words[] = "attack at dawn";

	USE(words);
	leaf();
	USE(words);
}

static APART void asking(void)
{
	for (uint64_t n = turns / 100; n; n--)
		USE(getppid());
}

static APART void dozing(uint64_t ms)
{
	USE(usleep((useconds_t)(ms * 1000)));
}

static APART void polling(uint64_t ms)
{
	USE(poll(NULL, 0, (int)ms));
}

static APART void take_step(const char *step)
{
	pthread_t thread;
	uint64_t n;

	if (arg_number(step, "deep", &n))
		descend(n);
	else if (arg_number(step, "framed", &n))
		framed(n);
	else if (arg_number(step, "buffer", &n))
		buffered(n);
	else if (arg_number(step, "doze", &n))
		dozing(n);
	else if (arg_number(step, "poll", &n))
		polling(n);
	else if (!strcmp(step, "aligned"))
		aligned(strlen(step));
	else if (!strcmp(step, "library"))
		qsort((int[]){ 1, 2 }, 2, sizeof(int), compare);
	else if (!strcmp(step, "signal"))
		signalled();
	else if (!strcmp(step, "thread") && !pthread_create(&thread, NULL, in_thread, NULL))
		pthread_join(thread, NULL);
	else if (!strcmp(step, "jit"))
		call_made_code();
	else if (!strcmp(step, "secret"))
		secretive();
	else if (!strcmp(step, "kernel"))
		asking();
	else
		errx(2, "%s: unknown; see docs/dev/lab.md", step);
	USE(step);
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		if (!arg_number(argv[i], "turns", &turns))
			take_step(argv[i]);
	return 0;
}
