/* SPDX-License-Identifier: GPL-2.0-only */
/* A stream's way into the model, from the module or from a recording alike. */
#ifndef PMCREAD_RUN_DISPATCH_H
#define PMCREAD_RUN_DISPATCH_H

#include "lib/sample-batch.h"
#include "options.h"
#include "stream/header.h"

struct feed {
	struct sink tap; /* optional; gets each record after the model */
	pmc_run_fn *
		run_tap; /* optional; may get runs of samples in its place, with its data */

	struct description description;
	struct model model;
	uint64_t mode_told; /* the model's mode_since, as the user knows it */
	bool has_usage; /* of a command that has ended */
	uint64_t user_ns, system_ns;
};

/* Once the description is there. */
void feed_begin(struct feed *feed, const struct options *options);
/* Its data is a feed. */
pmc_record_fn feed_record;
/* The same, but the model counts from after the record. */
pmc_record_fn feed_uncounted;
/* Keeps the taps. */
void feed_free(struct feed *feed);

static inline struct sink sink_of(struct feed *feed)
{
	return (struct sink){ feed_record, feed };
}

#endif /* PMCREAD_RUN_DISPATCH_H */
