/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * torture SEED SECONDS [ROUND]: a random mix of all that can happen to the module.
 *
 * In each round, several actors take their steps side by side. What each one does
 * follows from the seed and the round's number alone. How their steps fall among
 * each other does not, so a failure may need a few replays.
 */
#ifndef TORTURE_H
#define TORTURE_H

#include <stdatomic.h>

#include "support.h"

#define MAX_JOBS 512
#define MAX_CLAIMS 16

/* At a time, on the host. */
#define PERF_USERS 2

/* A process that has ended, and the misses that it was built to have. */
struct job {
	pid_t pid;
	enum pmc_domain domain;
	uint64_t misses;
};

/* Shared by all processes. */
extern struct board {
	atomic_long faults, sessions, refusals, kills, sums, samples, lost;
	atomic_long hotplugs, reloads, perf_users, perf_refusals, tenants;

	/* Of this round. */
	unsigned long round;
	enum pmc_pmu_mode mode; /* which most sessions ask for */
	atomic_uint nr_jobs;
	struct job jobs[MAX_JOBS];
	atomic_uint nr_claims;
	atomic_ullong claims[MAX_CLAIMS];
} * board;

/* Below @n, from this process's sequence. */
unsigned int draw(unsigned int n);
#define ONE_IN(n) (!draw(n))
#define PICK(array) ((array)[draw(COUNT(array))])

/* As fork(). The child has a sequence of its own, and takes none from its parent. */
pid_t spawn(void);
__attribute__((format(printf, 1, 2))) void fault(const char *format, ...);

/*
 * A claim is the time until which a session may keep perf out, in milliseconds. It begins
 * before the session starts, and is ended by one who outlives it.
 */
atomic_ullong *new_claim(void);
void begin_claim(atomic_ullong *claim, enum pmc_pmu_mode mode);
void end_claim(atomic_ullong *claim);
bool claimed_since(uint64_t ms);

/* An actor's steps. */
void step_session(void);
void step_guests(void);
void step_tenant(void);
void step_forks(void);
void step_hotplug(void);
void step_perf(void);

/* The session that lasts for a whole round, and knows what it should see. */
void control_begin(void);
void control_read(void);
void control_end(void);

extern long exact_jobs, bounded_jobs, machine_sums;

#endif /* TORTURE_H */
