/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a session is of, and the records that say so at the start of its stream.
 * docs/reference/file-format.md lists their keys.
 */
#ifndef PMCREAD_STREAM_HEADER_H
#define PMCREAD_STREAM_HEADER_H

#include "events/events.h"
#include "info.h"
#include "record-buffer.h"
#include "topology.h"

/* How "what" ends, unless all CPUs were counted. */
#define ON_SOME_CPUS " on the CPUs of -C"

struct stream_header {
	struct pmc_caps caps;
	struct pmc_grant grant;
	struct topology topology;
	enum pmc_key key;
	bool targeted;
	bool smt;
	uint64_t interval_ns; /* between flushes */
	char *what; /* was counted, in words */
	const struct pmc_record *session; /* as it was read */
};

bool is_header_record(const struct pmc_record *record);
void header_send(const struct stream_header *header, const struct event_list *events, uint64_t time,
		 struct sink sink);
/*
 * Adds the events and the metrics that were asked for to @events. Their texts and the session
 * point into @records. Returns NULL, or what is wrong with those.
 */
const char *header_read(struct stream_header *header, struct event_list *events,
			const struct record_buffer *records);
/* @what for results that are passed around: a command's arguments may be secret. To be freed. */
char *header_title(const struct stream_header *header);
void header_free(struct stream_header *header);

#endif /* PMCREAD_STREAM_HEADER_H */
