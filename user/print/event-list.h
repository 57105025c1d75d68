/* SPDX-License-Identifier: GPL-2.0-only */
/* The entries of pmcread list, in each format. */
#ifndef PMCREAD_PRINT_EVENT_LIST_H
#define PMCREAD_PRINT_EVENT_LIST_H

#include "print.h"

struct list_entry {
	const char *kind; /* "event", "metric" or "group" */
	const char *name;
	const char *source;
	const char *description;
	const char *caveat;
	const char *unavailable;
	const struct encoding *encoding; /* an event's */
	const char *formula; /* a metric's, or a group's members */
};

struct listing {
	FILE *out;
	enum format format;
	const struct catalog *catalog;
	size_t nr_entries;
};

void listing_put(struct listing *listing, const struct list_entry *entry);

#endif /* PMCREAD_PRINT_EVENT_LIST_H */
