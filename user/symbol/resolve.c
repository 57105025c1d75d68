// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>

#include "parser.h"
#include "resolve.h"

struct recorded *symbolizer_recorded(struct symbolizer *symbolizer, uint32_t kind, uint64_t owner,
				     uint32_t pid)
{
	return hashmap_get(&symbolizer->recorded,
			   &(struct recorded){ .key = { kind, pid, owner } });
}

struct recorded *resolver_inspected(const struct resolver *resolver)
{
	const struct dso_key *key = &resolver->dso->key;

	return key->inspected ? symbolizer_recorded(resolver->symbolizer, PMC_SYMBOL_INSPECTED,
						    key->inspected, key->pid) :
				NULL;
}

const char *resolver_keep(const struct resolver *resolver, char *text)
{
	return text ? strpool_take(resolver->symbolizer->pool, text) : NULL;
}

void resolver_warn(struct resolver *resolver, char *text)
{
	const char *kept = resolver_keep(resolver, text);

	if (!resolver->lookup->warning)
		resolver->lookup->warning = kept;
}

void resolver_name_location(struct resolver *resolver, struct addr_location *al,
			    const struct symbol *symbol, uint64_t address)
{
	bool guest = resolver->dso->key.kind == DSO_GUEST_KERNEL;

	if (!symbol || al->named)
		return;
	al->within = (uint32_t)(address - symbol->start);
	al->function_size = (uint32_t)symbol->size;
	al->named = has_name(symbol);
	if (!al->named)
		return;
	al->symbol = strpool_add(resolver->symbolizer->pool, symbol->name);
	if (symbol->module)
		al->dso_name = resolver_keep(resolver, xasprintf("[%s%s]", guest ? "guest " : "",
								 symbol->module));
}

/* The locations of one function follow one another. */
static bool starts_mangled_run(const struct resolver *resolver, size_t i)
{
	const struct addr_location *al = resolver->locations[i];

	return al->named && is_mangled(al->symbol) &&
	       (!i || al->symbol != resolver->locations[i - 1]->symbol);
}

void resolver_demangle(struct resolver *resolver)
{
	struct sandbox_answer plain = { 0 };
	const char *why = NULL;
	char *names;
	size_t size;
	FILE *list = must(open_memstream(&names, &size));

	for (size_t i = resolver->n; i--;)
		if (starts_mangled_run(resolver, i))
			answer_put_text(list, resolver->locations[i]->symbol);
	fclose(list);
	if (size && demangle_unsupported)
		resolver->symbolizer->why_mangled = demangle_unsupported;
	else if (size)
		why = parser_names(names, size, &plain);
	if (why)
		resolver_warn(resolver, xasprintf("its names stay mangled: %s", why));
	for (size_t i = resolver->n; plain.size && i--;) {
		const char *mangled = resolver->locations[i]->symbol;
		const char *name = starts_mangled_run(resolver, i) ? answer_take_text(&plain) : "";

		name = *name ? strpool_add(resolver->symbolizer->pool, name) : NULL;
		for (size_t at = i;
		     name && at < resolver->n && resolver->locations[at]->symbol == mangled; at++)
			resolver->locations[at]->symbol = name;
	}
	answer_free(&plain);
	free(names);
}

bool resolver_name_from(struct resolver *resolver, struct symtab *table)
{
	bool left = false;

	for (size_t i = 0; i < resolver->n; i++) {
		struct addr_location *al = resolver->locations[i];

		resolver_name_location(resolver, al, symtab_find(table, al->key.offset),
				       al->key.offset);
		left |= !al->named;
	}
	return left;
}

static const char *take_line(struct resolver *resolver, struct sandbox_answer *texts)
{
	const char *line = answer_take_text(texts);

	return *line ? strpool_add(resolver->symbolizer->pool, line) : NULL;
}

/* Each has the line at which it calls the one before it. */
static void take_inlined(struct resolver *resolver, struct addr_location *al,
			 struct sandbox_answer *texts)
{
	struct symbolizer *symbolizer = resolver->symbolizer;
	struct addr_location frame = *al, *frames = NULL;
	uint32_t n = 0;

	for (const char *name; *(name = answer_take_text(texts)); n++) {
		frames = xreallocarray(frames, n + 2, sizeof(frame));
		frames[n] = frame;
		frames[n].symbol = resolver_keep(resolver, joined(name, INLINED_SUFFIX, ""));
		frames[n].is_inlined = true;
		frame.line = take_line(resolver, texts);
	}
	if (!n)
		return;
	frames[n] = frame;
	al->frames = frames;
	al->nr_inlined = n;
	symbolizer->inlined = grow(symbolizer->inlined, symbolizer->nr_inlined, sizeof(void *));
	symbolizer->inlined[symbolizer->nr_inlined++] = frames;
}

void resolver_read_source(struct resolver *resolver, const char *path)
{
	const struct symbolizer *symbolizer = resolver->symbolizer;
	struct source_request request = { symbolizer->lines, symbolizer->inlines };
	uint64_t *addresses autofree = xcalloc(resolver->n, sizeof(*addresses));
	struct sandbox_route route = route_to(path);
	struct sandbox_answer texts;
	const char *why;
	size_t n = 0;

	if (!request.lines && !request.inlines)
		return;
	for (size_t i = 0; i < resolver->n; i++)
		if (resolver->locations[i]->linked)
			addresses[n++] = resolver->locations[i]->address;
	why = parser_source(&route, request, addresses, n, &texts);
	if (why)
		resolver_warn(resolver, xasprintf("cannot read the DWARF in %s: %s", path, why));
	for (size_t i = 0; i < resolver->n; i++) {
		struct addr_location *al = resolver->locations[i];

		if (!al->linked)
			continue;
		al->line = take_line(resolver, &texts);
		take_inlined(resolver, al, &texts);
	}
	answer_free(&texts);
}
