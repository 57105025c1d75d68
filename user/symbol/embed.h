/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The symbols that a stream needs, and that no file elsewhere can give: the kernels',
 * the vDSO's, a JIT's, and those of files that the capture holds. Only functions
 * that have been sampled are sent, so a recording grows by little.
 */
#ifndef PMCREAD_SYMBOL_EMBED_H
#define PMCREAD_SYMBOL_EMBED_H

#include "dso-capture.h"
#include "kernel-syms.h"
#include "maps.h"
#include "stream/info.h"
#include "stream/ordered-records.h"

struct embedder {
	struct dso_capture *capture;
	struct maps *maps;
	/* The caller may set these. */
	const struct kernels *kernels; /* for guests */
	void (*complain)(const char *subject, const char *why);
	bool is_replay; /* of the past, which does not tell what the capture still needs */

	struct hashmap vms;
	uint64_t time; /* of the latest interval */
	struct ordered_records queue;

	struct hashmap places;
	struct hashmap sent; /* both since the last sending */
	struct hashmap listings; /* what kallsyms had for each DSO, while that was there */
	bool kernel_due; /* a module has samples, and no listing */
	char *kernel_why; /* there are none */
	uint64_t text; /* where the kernel starts */
	bool text_sent;
};

void embedder_init(struct embedder *embedder, struct dso_capture *capture, struct maps *maps);
/* Sooner than a sample would have it done: for the kernel, and its modules as of @time. */
void embedder_read_kernel(struct embedder *embedder, uint64_t time);
void embedder_free(struct embedder *embedder);

/*
 * Takes every record, in the order of the rings, and feeds and sweeps the maps. An interval
 * may use the sandbox. Its data is an embedder.
 */
pmc_record_fn embedder_take;
/* In place of that, for a caller that feeds the maps: each record, just before they get it. */
void embedder_note(struct embedder *embedder, const struct pmc_record *record);
/* And in place of maps_sweep(). */
void embedder_sweep(struct embedder *embedder);

/* Sends all that the samples need, from the last call up to @until. */
void embedder_send(struct embedder *embedder, uint64_t until, struct sink sink);
/* Complains of each file that is for a VM that it has not seen. */
void embedder_check_kernels(const struct embedder *embedder);

#endif /* PMCREAD_SYMBOL_EMBED_H */
