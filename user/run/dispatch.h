/* SPDX-License-Identifier: GPL-2.0-only */
/* A stream's way into the model, from the module or from a recording alike. */
#ifndef PMCREAD_RUN_DISPATCH_H
#define PMCREAD_RUN_DISPATCH_H

#include "lib/sample-batch.h"
#include "options.h"
#include "stream/header.h"

struct dispatch {
	struct sink sink; /* optional; gets each record after the model */
	pmc_batch_fn *on_batch; /* optional; may get runs of samples in its place, with its data */

	struct stream_header header;
	struct model model;
	uint64_t mode_told; /* the model's mode_since, as the user knows it */
	bool has_usage; /* of a command that has ended */
	uint64_t user_ns, system_ns;
};

/* Once the description is there. */
void dispatch_begin(struct dispatch *dispatch, const struct options *options);
/* Its data is a dispatch. */
pmc_record_fn dispatch_record;
/* The same, but the model counts from after the record. */
pmc_record_fn dispatch_uncounted;
/* Keeps the sink. */
void dispatch_free(struct dispatch *dispatch);

static inline struct sink sink_of(struct dispatch *dispatch)
{
	return (struct sink){ dispatch_record, dispatch };
}

#endif /* PMCREAD_RUN_DISPATCH_H */
