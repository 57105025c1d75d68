/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Of the records so far, those that still hold: the session's description, each
 * CPU's last marker, and the VMs, modules, tasks and mappings that exist. With
 * them before it, the rest of a stream is complete in itself.
 */
#ifndef PMCREAD_STREAM_FLIGHT_CHECKPOINT_H
#define PMCREAD_STREAM_FLIGHT_CHECKPOINT_H

#include "info.h"
#include "util/hashmap.h"

struct checkpoint {
	struct hashmap entries;
};

void checkpoint_init(struct checkpoint *checkpoint);
/* Its data is a checkpoint. Records of tasks and mappings must come in time order. */
pmc_record_fn checkpoint_feed;
bool checkpoint_needs(const struct pmc_record *record);
void checkpoint_play(const struct checkpoint *checkpoint, struct sink sink);
void checkpoint_free(struct checkpoint *checkpoint);

#endif /* PMCREAD_STREAM_FLIGHT_CHECKPOINT_H */
