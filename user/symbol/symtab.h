/* SPDX-License-Identifier: GPL-2.0-only */
/* Functions by their addresses, and the lists that name them as text. */
#ifndef PMCREAD_SYMBOL_SYMTAB_H
#define PMCREAD_SYMBOL_SYMTAB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Of names for one address that are alike in their underscores, the highest is shown. */
enum binding {
	BINDING_LABEL, /* it has no type, and may not be a function's start */
	BINDING_WEAK,
	BINDING_LOCAL,
	BINDING_GLOBAL,
};

/* The name of a function of which only the extent is known. */
#define NAMELESS_FUNCTION "[no name]"

struct symbol {
	uint64_t start, size;
	const char *name; /* NULL if it only ends the one before it */
	const char *module; /* of a kernel, or NULL */
	enum binding binding;
	uint32_t order; /* in which they were added */
};

struct symtab {
	struct symbol *symbols;
	size_t n, bytes;
	bool settled;
	uint64_t text; /* where a kernel starts, or 0 */
	struct obstack *names;
};

/* Copies the texts. With a @size of 0 it reaches to the next. A full table drops it. */
void symtab_add(struct symtab *table, struct symbol symbol);
/* Adds all of @more, and frees that. */
void symtab_merge(struct symtab *table, struct symtab *more);
/* Puts them in order, one to an address and each with a size. A search does so too. */
void symtab_settle(struct symtab *table);
/* NULL unless a function holds @address. Valid until the next is added. */
const struct symbol *symtab_find(struct symtab *table, uint64_t address);
/* Leaves it empty, and ready for use. */
void symtab_free(struct symtab *table);

static inline bool has_name(const struct symbol *symbol)
{
	return symbol && strcmp(symbol->name, NAMELESS_FUNCTION) != 0;
}

/* By its type in kallsyms. One that is no function has no name. */
struct symbol kernel_symbol(uint64_t start, uint64_t size, char type, const char *name);

/* These change @text, and pass over lines of any other form. */

/* "ADDRESS TYPE NAME [MODULE]". False if it has no functions. Zeros are @hidden. */
bool symtab_parse_kallsyms(struct symtab *table, char *text, bool *hidden);
/* "START SIZE NAME". Code takes the place of earlier code, so the later line wins. */
void symtab_parse_perf_map(struct symtab *table, char *text);

#endif /* PMCREAD_SYMBOL_SYMTAB_H */
