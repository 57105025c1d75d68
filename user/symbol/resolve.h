/* SPDX-License-Identifier: GPL-2.0-only */
/* The namer's work on one image. */
#ifndef PMCREAD_SYMBOL_RESOLVE_H
#define PMCREAD_SYMBOL_RESOLVE_H

#include "symbolizer.h"

/* The symbols that a recording has for one image. */
struct recorded {
	struct {
		uint32_t kind, pid;
		uint64_t owner;
	} key;
	struct symtab table;
	char *why; /* the recorder has none */
};

/* One image's spots, by rising offset. */
struct batch {
	struct namer *namer;
	const struct image *image;
	struct lookup *lookup;
	struct spot **spots;
	size_t n;
};

/* Valid until the next call. */
struct recorded *namer_recorded(struct namer *namer, uint32_t kind,
				uint64_t owner, uint32_t pid);

/* Moves @text, which may be NULL, to the pool. */
const char *batch_keep(const struct batch *batch, char *text);
/* The first stays: it is the nearest to the cause. Frees @text. */
void batch_remark(struct batch *batch, char *text);
void batch_name_spot(struct batch *batch, struct spot *spot,
		     const struct symbol *symbol);
/* Returns whether some are still without a name. */
bool batch_name_from(struct batch *batch, struct symtab *table);
void batch_read_lines(struct batch *batch, const char *path);
void batch_demangle(struct batch *batch);

/* resolve-user.c */
void batch_name_file(struct batch *batch);
void batch_name_jit(struct batch *batch);

/* resolve-kernel.c */
void batch_name_kernel(struct batch *batch);
void batch_name_function(struct batch *batch);
void batch_name_guest(struct batch *batch);

#endif /* PMCREAD_SYMBOL_RESOLVE_H */
