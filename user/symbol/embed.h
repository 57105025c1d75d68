/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The symbols that a stream needs, and that no file elsewhere can give: the kernels',
 * the vDSO's, a JIT's, and those of files that the witness holds. Only functions
 * that have been sampled are sent, so a recording grows by little.
 */
#ifndef PMCREAD_SYMBOL_EMBED_H
#define PMCREAD_SYMBOL_EMBED_H

#include "dso-capture.h"
#include "kernel-syms.h"
#include "maps.h"
#include "stream/info.h"
#include "stream/ordered-records.h"

struct annex {
	struct witness *witness;
	/* The caller may set these. */
	const struct kernels *kernels; /* for guests */
	void (*complain)(const char *subject, const char *why);
	bool is_replay; /* of the past, which does not tell what the witness still needs */

	struct index vms;
	uint64_t time; /* of the latest interval */
	struct pool pool;
	struct spaces spaces;
	struct queue queue;

	struct index places;
	struct index sent; /* both since the last sending */
	struct index
		listings; /* what kallsyms had for each image, while that was there */
	bool kernel_due; /* a module has samples, and no listing */
	char *kernel_why; /* there are none */
	uint64_t text; /* where the kernel starts */
	bool text_sent;
};

void annex_init(struct annex *annex, struct witness *witness);
void annex_free(struct annex *annex);

/* Takes every record, in the order of the rings. An interval may use the sandbox. */
void annex_take(struct annex *annex, const struct pmc_record *record, int cpu);
/* Sends all that the samples need, from the last call up to @until. */
void annex_send(struct annex *annex, uint64_t until, struct sink sink);
/* Complains of each file that is for a VM that it has not seen. */
void annex_check_kernels(const struct annex *annex);

#endif /* PMCREAD_SYMBOL_EMBED_H */
