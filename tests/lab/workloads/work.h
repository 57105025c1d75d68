/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Hand-counted work, for processes and guests alike. The code is in x86.S
 * and ppc.S.
 */
#ifndef LAB_WORK_H
#define LAB_WORK_H

#include <stdbool.h>
#include <stdint.h>

/* The assembly knows this layout. */
struct work {
	uint64_t spins; /* instructions that do nothing else */
	uint64_t misses;
	uint64_t hits;
	uint64_t mispredicts;
	uint64_t fmas; /* of doubles, in 256 bits; in 128 on POWER */
	uint64_t rounds; /* of a steady mix of all these; see docs/dev/lab.md */
};

/* What a vCPU does: work in its kernel, exits, then work in user mode. */
struct guest_work {
	struct work kernel;
	struct work user;
	uint64_t exits;
	uint64_t enter_user;
	uint64_t kernel_exits; /* for guest_exiting alone */
};

/* An I/O port on x86, a hypercall on POWER. */
#define GUEST_EXIT 0xe0
#define GUEST_DONE 0xe1

#ifdef __powerpc64__
#define EXIT_INSTRUCTIONS 4
#define ROUND_INSTRUCTIONS 12
#else
#define EXIT_INSTRUCTIONS 2
#define ROUND_INSTRUCTIONS 17
#endif

/* Instructions besides the spins, as the assembly counts them. */
static inline uint64_t work_overhead(const struct work *work)
{
	return 23 + 3 * work->misses + 3 * work->hits + work->mispredicts + 3 * work->fmas +
	       ROUND_INSTRUCTIONS * work->rounds;
}

static inline uint64_t guest_kernel_overhead(const struct guest_work *work)
{
	return work_overhead(&work->kernel) + 6 + EXIT_INSTRUCTIONS * work->exits +
	       work->enter_user;
}

void do_work(const struct work *work);

/* Position-independent guest code; each entry takes a guest_work's address. */
extern const char guest_start[], guest_user[], guest_halt[], guest_counter[];
extern const char guest_exiting[], guest_msrs[], guest_decrementer[];
extern const char guest_end[];

/* args.c */
bool arg_number(const char *arg, const char *key, uint64_t *value);
const char *arg_text(const char *arg, const char *key);
bool arg_work(const char *arg, struct work *work, uint64_t *instructions);
void work_fill(struct work *work, uint64_t instructions, uint64_t overhead);
uint64_t now_us(void);
uint64_t now_ms(void);
void sleep_ms(uint64_t ms);

#endif /* LAB_WORK_H */
