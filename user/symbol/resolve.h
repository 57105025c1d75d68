/* SPDX-License-Identifier: GPL-2.0-only */
/* The symbolizer's work on one DSO. */
#ifndef PMCREAD_SYMBOL_RESOLVE_H
#define PMCREAD_SYMBOL_RESOLVE_H

#include "symbolizer.h"

/* The symbols that a recording has for one DSO. */
struct recorded {
	struct {
		uint32_t kind, pid;
		uint64_t owner;
	} key;
	struct symtab table;
	char *why; /* the recorder has none */
};

/*
 * Guests have the same files many times over, and one may claim a build id for thousands.
 * So only one DSO at a time has the tables of such a file.
 */
struct table_holder {
	uint8_t key[sizeof(((struct pmc_file_id *)0)->bytes)];
	uint32_t dso; /* whose number may since have gone to another */
};

/* One DSO's locations, by rising offset. */
struct resolver {
	struct symbolizer *symbolizer;
	const struct dso *dso;
	struct dso_lookup *lookup;
	struct addr_location **locations;
	size_t n;
};

/* Valid until the next call. */
struct recorded *symbolizer_recorded(struct symbolizer *symbolizer, uint32_t kind, uint64_t owner,
				     uint32_t pid);
/* Likewise, what a guest's memory has said of the DSO; NULL unless it is from there. */
struct recorded *resolver_inspected(const struct resolver *resolver);

/* Moves @text, which may be NULL, to the pool. */
const char *resolver_keep(const struct resolver *resolver, char *text);
/* The first stays: it is the nearest to the cause. Frees @text. */
void resolver_warn(struct resolver *resolver, char *text);
/* @address is the location's in the table of @symbol, which may be NULL. */
void resolver_name_location(struct resolver *resolver, struct addr_location *al,
			    const struct symbol *symbol, uint64_t address);
/* Returns whether some are still without a name. */
bool resolver_name_from(struct resolver *resolver, struct symtab *table);
/* Their lines and inlined functions, as far as those are wanted. */
void resolver_read_source(struct resolver *resolver, const char *path);
void resolver_demangle(struct resolver *resolver);

/* resolve-user.c */
void resolver_name_file(struct resolver *resolver);
void resolver_name_jit(struct resolver *resolver);

/* resolve-kernel.c */
void resolver_name_kernel(struct resolver *resolver);
void resolver_name_function(struct resolver *resolver);
void resolver_name_guest(struct resolver *resolver);

#endif /* PMCREAD_SYMBOL_RESOLVE_H */
