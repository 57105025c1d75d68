/* SPDX-License-Identifier: GPL-2.0-only */
/* What the programs that drive libpmcmod have in common. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include <sys/types.h>

#include "lib/pmcmod.h"

#define COUNT(array) (sizeof(array) / sizeof(*(array)))

/* Checks, which report as tests/run reads them. */
void is(const char *what, long long actual, long long expected);
void at_least(const char *what, long long actual, long long least);

/* Of this machine, once a session has been opened. */
extern struct pmc_caps caps;
struct pmc_event_request llc_misses(void);
struct pmc_event_request instructions(void);
struct pmc_event_request cycles(void);
struct pmc_event_request software(enum pmc_sw_event event);

/* An open session, and a request for LLC misses by thread. These end on failure. */
struct pmc_session *open_session(struct pmc_request *request);
void must_start(struct pmc_session *session, const struct pmc_request *request);
struct pmc_session *start_session(uint32_t ring_size);

/* -1 if the file cannot be read. */
long number_in(const char *path);
long open_sessions(void);
bool perf_has_driver(void);

/* Keeps the calling thread on that CPU. */
void pin(int cpu);
/* Zeroed, and shared with children. */
void *shared_memory(size_t size);
/* Its exit status, or 128 and its signal. */
int status_of(pid_t child);

#endif /* SUPPORT_H */
