/* SPDX-License-Identifier: GPL-2.0-only */
/* Feeds a model from a recording. */
#ifndef PMCREAD_RUN_REPLAY_H
#define PMCREAD_RUN_REPLAY_H

#include "dispatch.h"

struct replay {
	struct dispatch *dispatch;
	const char *name;
	int fd;
	struct pmc_reader *reader;
	struct record_buffer header; /* the events' texts lie here */
	struct record_buffer pending; /* the records of an interval that has yet to end */
	struct catalog catalog; /* events and metrics point to its texts */
	uint64_t sequence; /* of the last that has */
	bool unclosed; /* the model has not closed it */
	bool released; /* it has a command's start */
	int end; /* 1 while more may come; then as pmc_reader_next() */
	const char *nonsense; /* what ended it, if the reader did not */
};

/* Those that return text return NULL, or a message that the caller frees. */
char *replay_open(struct replay *replay, struct dispatch *dispatch, struct options *options);
/*
 * Has the model close an interval of about @ms, or with 0 as recorded. Returns
 * false if there is none left.
 */
bool replay_interval(struct replay *replay, uint64_t ms);
/* After that: why the recording ends early. @harmless is set if it was just cut off. */
char *replay_trouble(const struct replay *replay, bool *harmless);
/* In bytes; 0 for a pipe. */
uint64_t replay_size(const struct replay *replay);
uint64_t replay_position(const struct replay *replay);
void replay_free(struct replay *replay);

#endif /* PMCREAD_RUN_REPLAY_H */
