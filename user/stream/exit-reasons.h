/* SPDX-License-Identifier: GPL-2.0-only */
/* VM exits: what their reasons are called, and which entries they lie between. */
#ifndef PMCREAD_STREAM_EXIT_REASONS_H
#define PMCREAD_STREAM_EXIT_REASONS_H

#include "lib/pmcmod.h"

#define EXIT_NAME_SIZE 32

/* A rare one is named by its number, in @room. */
const char *exit_name(char room[EXIT_NAME_SIZE], unsigned int kind, uint32_t reason);

/*
 * Both kinds of record have a number, which shows whether any were lost between two.
 * An exit has that of its entry. The next entry has one more, unless KVM has left the
 * exit out of its count.
 */
static inline bool exit_follows_entry(uint32_t exit, uint32_t entry)
{
	return exit == entry;
}

static inline bool entry_follows_exit(uint32_t entry, uint32_t exit)
{
	return entry - exit <= 1;
}

#endif /* PMCREAD_STREAM_EXIT_REASONS_H */
