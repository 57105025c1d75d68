/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing Perfetto's format: tracks, and slices, instants and values on them. */
#ifndef PMCREAD_EXPORT_PERFETTO_PROTO_H
#define PMCREAD_EXPORT_PERFETTO_PROTO_H

#include <stdbool.h>

#include "util/protobuf.h"

#define NO_TRACK 0

struct perfetto {
	FILE *out;
	uint64_t nr_tracks;
	struct protobuf packet; /* that is being put together */
};

enum track_kind {
	TRACK_GROUP, /* of others, which stand by rising rank */
	TRACK_SLICES,
	TRACK_COUNTER,
};

/* Texts may have any bytes. Events need not come in time order. */
uint64_t perfetto_track(struct perfetto *trace, enum track_kind kind, uint64_t parent,
			uint32_t rank, const char *name);
void perfetto_value(struct perfetto *trace, uint64_t track, uint64_t time, double value);

/* Arguments go between this and its end. A slice of no length is an instant. */
void perfetto_slice(struct perfetto *trace, const char *name);
void perfetto_number(struct perfetto *trace, const char *key, uint64_t n);
void perfetto_text(struct perfetto *trace, const char *key, const char *text);
void perfetto_slice_end(struct perfetto *trace, uint64_t track, uint64_t from, uint64_t to);

void perfetto_free(struct perfetto *trace);

#endif /* PMCREAD_EXPORT_PERFETTO_PROTO_H */
