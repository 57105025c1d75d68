/* SPDX-License-Identifier: GPL-2.0-only */
/* What the reasons of VM exits are called. */
#ifndef PMCREAD_STREAM_EXIT_REASONS_H
#define PMCREAD_STREAM_EXIT_REASONS_H

#include "lib/pmcmod.h"

#define EXIT_NAME_SIZE 32

/* A rare one is named by its number, in @room. */
const char *exit_name(char room[EXIT_NAME_SIZE], unsigned int kind, uint32_t reason);
/* Of an enum pmc_exit_subject; or NULL. */
const char *exit_subject_name(uint64_t subject);

#endif /* PMCREAD_STREAM_EXIT_REASONS_H */
