// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <obstack.h>
#include <stdlib.h>
#include <string.h>

#include "symtab.h"
#include "util/range-map.h"
#include "util/util.h"

#define obstack_chunk_alloc malloc
#define obstack_chunk_free free

/* A list with lines missing must not give their addresses to those that are left. */
#define LONGEST_GUESS 65536
#define SMALLEST_PAGE 4096
/* Several times a browser's. Any task's file may be read, and its names may overlap. */
#define LARGEST_TABLE (512 << 20)

static const char *keep(struct symtab *table, const char *text)
{
	if (!text)
		return NULL;
	if (!table->names) {
		table->names = xcalloc(1, sizeof(*table->names));
		obstack_init(table->names);
	}
	table->bytes += strlen(text);
	return obstack_copy0(table->names, text, strlen(text));
}

void symtab_add(struct symtab *table, struct symbol symbol)
{
	if (table->bytes > LARGEST_TABLE)
		return;
	table->bytes += sizeof(symbol);
	if (symbol.name &&
	    (!strcmp(symbol.name, "_text") || (!table->text && !strcmp(symbol.name, "_stext"))))
		table->text = symbol.start;
	symbol.name = keep(table, symbol.name);
	symbol.module = keep(table, symbol.module);
	symbol.order = (uint32_t)table->n;
	table->symbols = grow(table->symbols, table->n, sizeof(symbol));
	table->symbols[table->n++] = symbol;
	table->settled = false;
}

void symtab_merge(struct symtab *table, struct symtab *more)
{
	for (size_t i = 0; i < more->n; i++)
		symtab_add(table, more->symbols[i]);
	symtab_free(more);
}

static int by_start(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return cmp_int(a->start, b->start) ?: cmp_int(a->order, b->order);
}

/* Of kallsyms' 100,000 lines, only the modules' at its end are out of order. */
static void sort(struct symtab *table)
{
	struct symbol *all = table->symbols;
	uint64_t least = UINT64_MAX;
	size_t sorted = 1;

	while (sorted < table->n && all[sorted - 1].start <= all[sorted].start)
		sorted++;
	for (size_t i = sorted; i < table->n; i++)
		least = MIN(least, all[i].start);
	while (sorted && all[sorted - 1].start >= least)
		sorted--;
	qsort(all + sorted, table->n - sorted, sizeof(*all), by_start);
}

static bool is_better(const struct symbol *later, const struct symbol *earlier)
{
	if (!later->name || !earlier->name)
		return later->name;
	if (!later->size != !earlier->size)
		return later->size;
	if (later->binding == BINDING_LABEL || earlier->binding == BINDING_LABEL)
		return earlier->binding == BINDING_LABEL;
	if (strspn(later->name, "_") != strspn(earlier->name, "_"))
		return strspn(later->name, "_") < strspn(earlier->name, "_");
	return later->binding >= earlier->binding;
}

static bool same_module(const struct symbol *a, const struct symbol *b)
{
	return a->module && b->module ? !strcmp(a->module, b->module) : a->module == b->module;
}

static uint64_t guess_size(const struct symbol *symbol, const struct symbol *next)
{
	uint64_t in_page = SMALLEST_PAGE - symbol->start % SMALLEST_PAGE;

	if (!next)
		return in_page;
	return MIN(next->start - symbol->start,
		   same_module(symbol, next) ? LONGEST_GUESS : in_page);
}

void symtab_settle(struct symtab *table)
{
	struct symbol *all = table->symbols;
	size_t n = 1;

	if (!table->n || table->settled)
		return;
	sort(table);
	for (size_t i = 1; i < table->n; i++) {
		struct symbol *last = &all[n - 1];

		if (all[i].start == last->start) {
			if (is_better(&all[i], last))
				*last = all[i];
		} else if (all[i].size || all[i].start - last->start >= last->size) {
			all[n++] = all[i];
		}
	}
	for (size_t i = 0; i < n; i++) {
		if (!all[i].size)
			all[i].size = guess_size(&all[i], i + 1 < n ? &all[i + 1] : NULL);
		all[i].order = (uint32_t)i;
	}
	table->n = n;
	table->settled = true;
}

const struct symbol *symtab_find(struct symtab *table, uint64_t address)
{
	const struct symbol *symbol;
	size_t low = 0, high;

	symtab_settle(table);
	for (high = table->n; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (table->symbols[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return NULL;
	symbol = &table->symbols[low - 1];
	return symbol->name && address - symbol->start < symbol->size ? symbol : NULL;
}

void symtab_free(struct symtab *table)
{
	if (table->names)
		obstack_free(table->names, NULL);
	free(table->names);
	free(table->symbols);
	*table = (struct symtab){ 0 };
}

/* Moves @line past the number and the white space after it. */
static bool take_hex(char **line, uint64_t *number)
{
	char *digits = *line + strspn(*line, WHITE_SPACE);

	*number = strtoull(digits, line, 16);
	if (!isxdigit((unsigned char)*digits) || !isblank((unsigned char)**line))
		return false;
	*line += strspn(*line, WHITE_SPACE);
	return true;
}

static bool ends_code(const char *name)
{
	return !strcmp(name, "_etext") || !strcmp(name, "_einittext");
}

struct symbol kernel_symbol(uint64_t start, uint64_t size, char type, const char *name)
{
	return (struct symbol){ .start = start,
				.size = size,
				.name = strchr("tTwW", type) && !ends_code(name) ? name : NULL,
				.binding = strchr("wW", type) ? BINDING_WEAK : BINDING_GLOBAL };
}

static bool parse_kernel_line(char *line, struct symbol *symbol)
{
	const char *type;
	char *rest;

	*symbol = (struct symbol){ 0 };
	if (!take_hex(&line, &symbol->start))
		return false;
	type = strtok_r(line, WHITE_SPACE, &rest);
	symbol->name = type ? strtok_r(NULL, WHITE_SPACE, &rest) : NULL;
	if (!symbol->name || type[1])
		return false;
	*symbol = kernel_symbol(symbol->start, 0, *type, symbol->name);
	symbol->module = strtok_r(NULL, "[]" WHITE_SPACE, &rest);
	return true;
}

bool symtab_parse_kallsyms(struct symtab *table, char *text, bool *hidden)
{
	struct symbol symbol;
	bool any = false;

	*hidden = false;
	while (text) {
		if (!parse_kernel_line(strsep(&text, "\r\n"), &symbol))
			continue;
		*hidden |= !symbol.start;
		any |= symbol.start && symbol.name;
		if (symbol.start)
			symtab_add(table, symbol);
	}
	return any;
}

/* A line's name stays in @text, and a range's value is its place there. */
static void put_perf_line(struct range_map *code, char *line, const char *text)
{
	uint64_t start, size;
	char *end;

	if (!take_hex(&line, &start) || !take_hex(&line, &size))
		return;
	for (end = line + strlen(line); end > line && isspace((unsigned char)end[-1]);)
		*--end = '\0';
	if (*line)
		range_map_put(code, (struct range){ .start = start,
						    .end = start + size,
						    .value = (uint64_t)(line - text) });
}

void symtab_parse_perf_map(struct symtab *table, char *text)
{
	struct range_map code = { 0 };

	for (char *rest = text; rest;)
		put_perf_line(&code, strsep(&rest, "\r\n"), text);
	for_each_range(range, &code)
		symtab_add(table, (struct symbol){ .start = range->start,
						   .size = range->end - range->start,
						   .name = text + range->value });
	range_map_free(&code);
}
