/* SPDX-License-Identifier: GPL-2.0-only */
/* What pmcread top shows on a terminal, and what its keys do. */
#ifndef PMCREAD_TUI_TOP_VIEW_H
#define PMCREAD_TUI_TOP_VIEW_H

#include "profile/hist.h"
#include "screen.h"

/* Those that a key can turn to. */
#define TOP_KEYS (KEY(KEY_VM) | KEY(KEY_VCPU) | KEY(KEY_COMM) | KEY(KEY_PID))

/* The caller fills in the first part. */
struct top_view {
	const struct profile *profile;
	struct query query;
	bool usual; /* the user has not chosen its keys */
	bool ready; /* the profile has had an interval, and has its names */

	unsigned int grouping; /* 0 for the query's own keys */
	unsigned int event; /* of those that sample */
};

struct panel top_panel(struct top_view *view);

#endif /* PMCREAD_TUI_TOP_VIEW_H */
