/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes snapshots of a model, and keeps ended VMs in its place, at a tenth of the size. */
#ifndef PMCREAD_SERVE_COLLECT_H
#define PMCREAD_SERVE_COLLECT_H

#include "snapshot.h"

/* The caller fills in the first part, and keeps what it points to. */
struct collector {
	struct model *model;
	const struct stream_header *header;
	const struct vm_filter *filter;

	struct collection_health health; /* the caller counts the lost records */
	struct collector_entry *entries; /* by rising VM id */
	size_t n;
	struct hashmap processes; /* of those */
};

/* Once after each interval. */
void collector_close_interval(struct collector *collector);
/* After model_settle(). */
void collector_settle(struct collector *collector);
struct snapshot *collector_snapshot(const struct collector *collector);
void collector_free(struct collector *collector);

#endif /* PMCREAD_SERVE_COLLECT_H */
