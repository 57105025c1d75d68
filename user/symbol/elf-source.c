// SPDX-License-Identifier: GPL-2.0-only
/* From addresses to the source, by DWARF: their lines, and the functions inlined there. */
#include "elf-file.h"
#include "util/sandbox.h"

#ifdef HAVE_ELFUTILS
#include <dwarf.h>

#include "elf-internal.h"

#define MAX_NESTING 256
#define COMPRESSED_BY_ZSTD 2

struct inlined_call {
	Dwarf_Die die;
	uint32_t outer; /* the one that it lies in, plus 1; or 0 */
};

struct place {
	bool found;
	Dwarf_Die unit;
	uint32_t innermost; /* of its inlinings, plus 1; or 0 */
};

struct lookup {
	const uint64_t *addresses; /* in rising order */
	struct place *places;
	size_t n;
	struct inlined_call *inlinings;
	uint32_t nr_inlinings;
};

enum dwarf_state elf_file_dwarf(struct elf_file *binary)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_section(binary->elf, ".debug_info", &header);
	GElf_Chdr packing;

	if (!section)
		return elf_section(binary->elf, ".zdebug_info", &header) ? DWARF_READABLE :
									   DWARF_NONE;
	if (!(header.sh_flags & SHF_COMPRESSED) || !gelf_getchdr(section, &packing) ||
	    packing.ch_type != COMPRESSED_BY_ZSTD || elf_compress(section, 0, 0) >= 0)
		return DWARF_READABLE;
	return DWARF_IN_ZSTD;
}

static size_t first_from(const struct lookup *lookup, uint64_t address)
{
	size_t low = 0, high = lookup->n;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (lookup->addresses[middle] < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void enter(struct lookup *lookup, struct place *place, Dwarf_Die *die)
{
	if (dwarf_tag(die) == DW_TAG_inlined_subroutine) {
		lookup->inlinings =
			grow(lookup->inlinings, lookup->nr_inlinings, sizeof(struct inlined_call));
		lookup->inlinings[lookup->nr_inlinings] =
			(struct inlined_call){ *die, place->innermost };
		place->innermost = ++lookup->nr_inlinings;
	} else if (!place->found) {
		*place = (struct place){ .found = true, .unit = *die };
	} else if (dwarf_tag(die) == DW_TAG_subprogram) {
		/* Of a template, each unit describes the one copy that the linker has kept. */
		place->innermost = 0;
	}
}

/* Returns whether it has any of the addresses. The linker leaves what it has dropped at 0. */
static bool claim(struct lookup *lookup, Dwarf_Die *die)
{
	Dwarf_Addr base, start, end;
	bool any = false;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		for (size_t i = first_from(lookup, start);
		     start && i < lookup->n && lookup->addresses[i] < end; i++) {
			enter(lookup, &lookup->places[i], die);
			any = true;
		}
	}
	return any;
}

/* dwarf_getscopes() would walk the unit again for each address. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void find_inlinings(struct lookup *lookup, Dwarf_Die *parent, unsigned int depth)
{
	Dwarf_Die die;

	if (depth == MAX_NESTING || dwarf_child(parent, &die))
		return;
	do {
		int tag = dwarf_tag(&die);
		bool is_code = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;

		if (is_code ? claim(lookup, &die) :
			      tag == DW_TAG_lexical_block || tag == DW_TAG_namespace)
			find_inlinings(lookup, &die, depth + 1);
	} while (!dwarf_siblingof(&die, &die));
}

static void put_line(FILE *answer, const char *file, uint64_t number)
{
	if (file && number)
		fprintf(answer, "%s:%llu", file, (unsigned long long)number);
	fputc('\0', answer);
}

static void put_own_line(FILE *answer, struct place *place, uint64_t address)
{
	Dwarf_Line *line = place->found ? dwarf_getsrc_die(&place->unit, address) : NULL;
	int number = 0;

	dwarf_lineno(line, &number);
	put_line(answer, dwarf_linesrc(line, NULL, NULL), (unsigned int)number);
}

static void put_inlining(FILE *answer, Dwarf_Die *die, bool lines)
{
	Dwarf_Attribute attr;
	const char *name = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attr));
	char *plain autofree = name ? demangle(name) : NULL;
	Dwarf_Word file = 0, number = 0;
	Dwarf_Files *files = NULL;
	Dwarf_Die unit;

	name = plain ?: dwarf_diename(die);
	answer_put_text(answer, name && *name ? name : "[unknown]");
	if (lines && !dwarf_formudata(dwarf_attr(die, DW_AT_call_file, &attr), &file) &&
	    !dwarf_formudata(dwarf_attr(die, DW_AT_call_line, &attr), &number))
		dwarf_getsrcfiles(dwarf_diecu(die, &unit, NULL, NULL), &files, NULL);
	put_line(answer, dwarf_filesrc(files, file, NULL, NULL), number);
}

/* dwarf_addrdie() needs .debug_aranges, which clang leaves out. */
void elf_file_put_source(struct elf_file *binary, struct source_request request,
			 const uint64_t *addresses, size_t n, FILE *answer)
{
	struct lookup lookup = { addresses, xcalloc(n, sizeof(struct place)), n, NULL, 0 };
	Dwarf *dwarf = dwarf_begin_elf(binary->elf, DWARF_C_READ, NULL);
	Dwarf_Die die, split;
	Dwarf_CU *unit = NULL;
	uint8_t type;

	while (dwarf && !dwarf_get_units(dwarf, unit, &unit, NULL, &type, &die, NULL)) {
		if (!claim(&lookup, &die) || !request.inlines)
			continue;
		if (type == DW_UT_skeleton &&
		    !dwarf_cu_info(unit, NULL, NULL, NULL, &split, NULL, NULL, NULL) && split.addr)
			die = split;
		find_inlinings(&lookup, &die, 0);
	}
	for (size_t i = 0; i < n; i++) {
		lookup.places[i].found &= request.lines;
		put_own_line(answer, &lookup.places[i], addresses[i]);
		for (uint32_t at = lookup.places[i].innermost; at && lookup.inlinings;
		     at = lookup.inlinings[at - 1].outer)
			put_inlining(answer, &lookup.inlinings[at - 1].die, request.lines);
		answer_put_text(answer, NULL);
	}
	free(lookup.places);
	free(lookup.inlinings);
	dwarf_end(dwarf);
}

#else

enum dwarf_state elf_file_dwarf(struct elf_file *binary)
{
	return DWARF_NONE;
}

void elf_file_put_source(struct elf_file *binary, struct source_request request,
			 const uint64_t *addresses, size_t n, FILE *answer)
{
}

#endif /* HAVE_ELFUTILS */
