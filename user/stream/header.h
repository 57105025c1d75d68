/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a session is of, and the records that say so at the start of its stream.
 * docs/recording.md lists their keys.
 */
#ifndef PMCREAD_STREAM_HEADER_H
#define PMCREAD_STREAM_HEADER_H

#include "events/events.h"
#include "info.h"
#include "record-buffer.h"
#include "topology.h"

struct description {
	struct pmc_caps caps;
	struct pmc_grant grant;
	struct topology topology;
	enum pmc_key key;
	bool targeted;
	bool smt;
	uint64_t interval_ns; /* between flushes */
	char *what; /* was counted, in words */
};

bool is_description(const struct pmc_record *record);
void description_send(const struct description *description,
		      const struct event_list *events, uint64_t time,
		      struct sink sink);
/*
 * Adds the events and the metrics that were asked for to @events, whose texts
 * point into @records. Returns NULL, or what is wrong with those.
 */
const char *description_read(struct description *description,
			     struct event_list *events,
			     const struct spool *records);
/* @what for results that are passed around: a command's arguments may be secret. To be freed. */
char *description_title(const struct description *description);
void description_free(struct description *description);

#endif /* PMCREAD_STREAM_HEADER_H */
