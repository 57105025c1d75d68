/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All that is parsed in the sandbox, and the checks of what comes back. Each of these
 * returns NULL, or why it has failed. A table that they fill must be empty.
 */
#ifndef PMCREAD_SYMBOL_PARSER_H
#define PMCREAD_SYMBOL_PARSER_H

#include <limits.h>

#include "elf-file.h"
#include "stream/elf-id.h"
#include "util/sandbox.h"

/* The regular file at @path, which must last. */
struct sandbox_route route_to(const char *path);
/* The one that an O_PATH descriptor refers to. */
struct sandbox_route route_through(int handle, uint64_t mount);

/* Its identity is always told. The rest is left out unless it matches. */
struct elf_request {
	struct pmc_file_id id; /* or none, for any */
	uint32_t crc; /* unless 0, a link's checksum that it must have in place of that */
	bool symbols, dwarf, link;
};

struct elf_facts {
	bool opened;
	int error; /* if it was not: an errno, or 0 */
	bool is_elf, matches;
	struct elf_id identity;
	bool whole; /* not stripped */
	uint8_t dwarf; /* enum dwarf_state */
	char link[NAME_MAX + 1]; /* to a file of debugging information */
	uint32_t link_crc;
};

const char *parser_elf(const struct sandbox_route *route, struct elf_request request,
		       struct elf_facts *facts, struct symtab *table);
/* @texts are as elf_file_put_source() has them. */
const char *parser_source(const struct sandbox_route *route, struct source_request request,
			  const uint64_t *addresses, size_t n, struct sandbox_answer *texts);
/* @plain gets a text, which may be empty, for each of those in @names. */
const char *parser_names(const char *names, size_t size, struct sandbox_answer *plain);
/* If the finder refuses the file, @refusal gets what it says. The caller frees that. */
const char *parser_perf_map(const struct sandbox_route *route, struct symtab *table,
			    char **refusal);
/* A vmlinux or a list. @flaw is NULL unless that leaves @table empty. */
const char *parser_kernel(const struct sandbox_route *route, struct elf_facts *facts,
			  struct symtab *table, const char **flaw);

/* What those make of an answer, whatever it holds. */
void take_elf_facts(struct sandbox_answer *answer, struct elf_facts *facts);
void take_symbols(struct sandbox_answer *answer, struct symtab *table);

#define LARGEST_PERF_MAP_MIB 256

#endif /* PMCREAD_SYMBOL_PARSER_H */
