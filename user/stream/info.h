/* SPDX-License-Identifier: GPL-2.0-only */
/* Records of keys and values, for what only the collector knows. */
#ifndef PMCREAD_STREAM_INFO_H
#define PMCREAD_STREAM_INFO_H

#include <stddef.h>

#include "lib/recording.h"

/* Where records go. */
struct sink {
	pmc_record_fn *fn;
	void *data;
};

struct info {
	struct pmc_record_info record;
	char text[60000];
	size_t len;
};

struct info *info_begin(const char *kind, uint64_t time);
/* NULL is left out, and text that would take over half of the room is cut. */
void info_put_text(struct info *info, const char *key, const char *text);
void info_put_number(struct info *info, const char *key, uint64_t n);
/* Frees it. */
void info_send(struct info *info, struct sink sink);

/* Pads the @text that follows a record, and sets the header's sizes. */
void record_end_with_text(struct pmc_record *header, char *text, size_t len);

bool info_is(const struct pmc_record *record, const char *kind);
/* The field after @field, starting from pmc_text(); NULL after the last. */
const char *info_next(const struct pmc_record *record, const char *field);
/* What is absent is NULL, or @otherwise. */
const char *info_text(const struct pmc_record *record, const char *key);
uint64_t info_number(const struct pmc_record *record, const char *key, uint64_t otherwise);

#endif /* PMCREAD_STREAM_INFO_H */
