/* SPDX-License-Identifier: GPL-2.0-only */
/* A list of events on a CPU of the test's choice. Each test is a process of its own. */
#ifndef UNIT_LISTS_H
#define UNIT_LISTS_H

#include "events/events.h"

extern struct catalog catalog;
extern struct event_list list;
extern struct pmc_request request;

/* A name as for list --cpu, with these PMC_PMU_F_*. */
void choose_cpu(const char *name, uint32_t flags);
/* As -e and -M, either of which may be NULL. Returns the error, if any. */
const char *resolve(const char *events, const char *metrics);
/* Plays the module's part, with its own scheduler, and again if turns are needed. */
void grant(void);
const struct metric *metric_named(const char *name);

#endif /* UNIT_LISTS_H */
