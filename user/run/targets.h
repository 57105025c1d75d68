/* SPDX-License-Identifier: GPL-2.0-only */
/* The tasks of -p and -t, whose end is that of a run without a COMMAND. */
#ifndef PMCREAD_RUN_TARGETS_H
#define PMCREAD_RUN_TARGETS_H

#include "options.h"

struct targets {
	bool watched;
	struct target *all; /* those that may still live */
	size_t n;
};

void targets_watch(struct targets *targets, const struct options *options);
bool targets_have_ended(struct targets *targets);
void targets_free(struct targets *targets);

#endif /* PMCREAD_RUN_TARGETS_H */
