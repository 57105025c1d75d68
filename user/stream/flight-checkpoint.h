/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Of the records so far, those that still hold: the session's description, each
 * CPU's last marker, and the VMs, modules, tasks and mappings that exist. With
 * them before it, the rest of a stream is complete in itself.
 */
#ifndef PMCREAD_STREAM_FLIGHT_CHECKPOINT_H
#define PMCREAD_STREAM_FLIGHT_CHECKPOINT_H

#include "info.h"

struct census {
	void *shelves, *task_shelves; /* trees, for tsearch() */
};

/* Its data is a census. Records of tasks and mappings must come in time order. */
pmc_record_fn census_feed;
bool census_needs(const struct pmc_record *record);
void census_play(const struct census *census, struct sink sink);
void census_free(struct census *census);

#endif /* PMCREAD_STREAM_FLIGHT_CHECKPOINT_H */
