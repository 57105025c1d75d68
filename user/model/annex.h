/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The symbols that a stream needs, and that no file elsewhere can give: the kernels',
 * the vDSO's, a JIT's, and those of files that the witness holds. Only functions
 * that have been sampled are sent, so a recording grows by little.
 */
#ifndef PMCREAD_ANNEX_H
#define PMCREAD_ANNEX_H

#include "info.h"
#include "kernels.h"
#include "queue.h"
#include "spaces.h"
#include "witness.h"

struct annex {
	const struct witness *witness;
	/* The caller may set these. */
	const struct kernels *kernels; /* for guests */
	void (*complain)(const char *subject, const char *why);

	struct index vms;
	uint64_t time; /* of the latest interval */
	struct pool pool;
	struct spaces spaces;
	struct queue queue;

	struct index places;
	struct index sent; /* both since the last sending */
	struct symtab kernel;
	bool kernel_read; /* since a module last came or went */
	bool text_sent;
};

void annex_init(struct annex *annex, const struct witness *witness);
void annex_free(struct annex *annex);

/* It takes a while, so a caller may want it done before any ring can fill. */
void annex_read_kernel(struct annex *annex);
/* Takes every record, in the order of the rings. */
void annex_take(struct annex *annex, const struct pmc_record *record, int cpu);
/* Sends all that the samples need, from the last call up to @until. */
void annex_send(struct annex *annex, uint64_t until, struct sink sink);
/* Complains of each file that is for a VM that it has not seen. */
void annex_check_kernels(const struct annex *annex);

#endif /* PMCREAD_ANNEX_H */
