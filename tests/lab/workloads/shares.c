// SPDX-License-Identifier: GPL-2.0-only
/*
 * shares STEP...: a program with known shares for profiles. It has symbols and frame
 * pointers, and takes its steps in order.
 *
 *   turns=N       a later step turns its loops N times in all; default 10^8
 *   split         60% of them in sixty() and 30% in thirty(), both called by
 *                 ninety(), and 10% in ten()
 *   even          a third in each
 *   forever       splits, again and again
 *   first=N, second=N, third=N    the function of that name has N cache misses
 *   pad=N         later, each of those is followed by N turns of a loop
 *   nap=N         and the task sleeps for a millisecond after every N of them
 *   jit           in code that it makes, and names in /tmp/perf-PID.map
 *   clock         asks the vDSO for the time so often
 *   remap         puts an anonymous copy of sixty()'s page in its place
 *   touch=FILE, await=FILE    keeps in step with a test
 *
 * Built with -DOTHER, the functions are other_sixty() and so on.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "work.h"

#ifdef OTHER
#define sixty other_sixty
#define thirty other_thirty
#define ten other_ten
#endif

#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

/* Asking for the frame's address makes even a leaf keep a frame pointer. */
#define KEEP_FRAME() asm volatile("" : : "r"(__builtin_frame_address(0)))

#define LOOP(name)                         \
	static APART void name(uint64_t n) \
	{                                  \
		KEEP_FRAME();              \
		while (n--)                \
			asm volatile("");  \
	}

LOOP(sixty)
LOOP(thirty)
LOOP(ten)

#ifdef __powerpc64__
#define MISS(line) asm volatile("dcbf %y0" : : "Z"(line))
#else
#define MISS(line) asm volatile("clflush %0" : : "m"(line))
#endif

static uint64_t pad, nap;

#define MISSES(name)                                   \
	static APART void name(uint64_t n)             \
	{                                              \
		while (n--) {                          \
			MISS(pad);                     \
			for (uint64_t i = pad; i; i--) \
				asm volatile("");      \
			if (nap && n % nap == 0)       \
				sleep_ms(1);           \
		}                                      \
	}

MISSES(first)
MISSES(second)
MISSES(third)

/* Each has some work after its calls, so that none is a tail call. */
static APART void ninety(uint64_t a, uint64_t b)
{
	sixty(a);
	thirty(b);
	KEEP_FRAME();
}

static APART void share_out(uint64_t a, uint64_t b, uint64_t c)
{
	ninety(a, b);
	ten(c);
	KEEP_FRAME();
}

static void run_made_code(uint64_t turns)
{
#ifdef __powerpc64__
	/* 1: addic. 3, 3, -1; bne 1b; blr */
	static const uint32_t code[] = { 0x3463ffff, 0x4082fffc, 0x4e800020 };
#else
	/* 1: dec %rdi; jnz 1b; ret */
	static const uint8_t code[] = { 0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3 };
#endif
	char *page = mmap(NULL, sizeof(code), PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[32];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	if (page == MAP_FAILED || !map)
		err(1, "cannot make code");
	memcpy(page, code, sizeof(code));
	__builtin___clear_cache(page, page + sizeof(code));
	fprintf(map, "%lx %zx made at run time\n", (unsigned long)page, sizeof(code));
	fclose(map);
	((void (*)(uint64_t))page)(turns);
}

static void remap_code(void)
{
	size_t size = (size_t)getpagesize();
	char *code = (char *)sixty - (uintptr_t)sixty % size;
	void *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (copy == MAP_FAILED || mprotect(memcpy(copy, code, size), size, PROT_READ | PROT_EXEC) ||
	    mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, code) == MAP_FAILED)
		err(1, "cannot move code");
}

static APART void take_step(const char *step, uint64_t turns)
{
	bool forever = !strcmp(step, "forever");
	uint64_t n;

	if (forever || !strcmp(step, "split")) {
		do
			share_out(turns / 10 * 6, turns / 10 * 3, turns / 10);
		while (forever);
	} else if (!strcmp(step, "even")) {
		share_out(turns / 3, turns / 3, turns / 3);
	} else if (arg_number(step, "first", &n)) {
		first(n);
	} else if (arg_number(step, "second", &n)) {
		second(n);
	} else if (arg_number(step, "third", &n)) {
		third(n);
	} else if (!strcmp(step, "jit")) {
		run_made_code(turns);
	} else if (!strcmp(step, "remap")) {
		remap_code();
	} else if (!strcmp(step, "clock")) {
		while (turns--)
			time(NULL);
	} else if (arg_text(step, "touch")) {
		close(creat(arg_text(step, "touch"), 0644));
	} else if (arg_text(step, "await")) {
		while (access(arg_text(step, "await"), F_OK))
			sleep_ms(20);
	} else {
		errx(2, "%s: unknown; see docs/dev/lab.md", step);
	}
}

int main(int argc, char **argv)
{
	uint64_t turns = 100000000;

	for (int i = 1; i < argc; i++)
		if (!arg_number(argv[i], "turns", &turns) && !arg_number(argv[i], "pad", &pad) &&
		    !arg_number(argv[i], "nap", &nap))
			take_step(argv[i], turns);
	return 0;
}
