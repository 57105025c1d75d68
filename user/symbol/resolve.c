// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>

#include "elf-file.h"
#include "parser.h"
#include "resolve.h"

struct recorded *namer_recorded(struct namer *namer, uint32_t kind,
				uint64_t owner, uint32_t pid)
{
	return index_get(&namer->recorded,
			 &(struct recorded){ .key = { kind, pid, owner } });
}

const char *batch_keep(const struct batch *batch, char *text)
{
	return text ? pool_take(batch->namer->pool, text) : NULL;
}

void batch_remark(struct batch *batch, char *text)
{
	const char *kept = batch_keep(batch, text);

	if (!batch->lookup->remark)
		batch->lookup->remark = kept;
}

void batch_name_spot(struct batch *batch, struct spot *spot,
		     const struct symbol *symbol)
{
	bool guest = batch->image->key.kind == IMAGE_GUEST_KERNEL;

	if (!symbol || spot->named)
		return;
	spot->named = true;
	spot->symbol = pool_add(batch->namer->pool, symbol->name);
	if (symbol->module)
		spot->dso = batch_keep(batch, xasprintf("[%s%s]",
							guest ? "guest " : "",
							symbol->module));
}

/* The spots of one function follow one another. */
static bool starts_mangled_run(const struct batch *batch, size_t i)
{
	const struct spot *spot = batch->spots[i];

	return spot->named && is_mangled(spot->symbol) &&
	       (!i || spot->symbol != batch->spots[i - 1]->symbol);
}

void batch_demangle(struct batch *batch)
{
	struct answer plain = { 0 };
	const char *why = NULL;
	char *names;
	size_t size;
	FILE *list = must(open_memstream(&names, &size));

	for (size_t i = batch->n; i--;)
		if (starts_mangled_run(batch, i))
			answer_put_text(list, batch->spots[i]->symbol);
	fclose(list);
	if (size && demangle_unsupported)
		batch->namer->why_mangled = demangle_unsupported;
	else if (size)
		why = inspect_names(names, size, &plain);
	if (why)
		batch_remark(batch,
			     xasprintf("its names stay mangled: %s", why));
	for (size_t i = batch->n; plain.size && i--;) {
		const char *mangled = batch->spots[i]->symbol;
		const char *name = starts_mangled_run(batch, i) ?
					   answer_take_text(&plain) :
					   "";

		name = *name ? pool_add(batch->namer->pool, name) : NULL;
		for (size_t at = i; name && at < batch->n &&
				    batch->spots[at]->symbol == mangled;
		     at++)
			batch->spots[at]->symbol = name;
	}
	answer_free(&plain);
	free(names);
}

bool batch_name_from(struct batch *batch, struct symtab *table)
{
	bool left = false;

	for (size_t i = 0; i < batch->n; i++) {
		struct spot *spot = batch->spots[i];

		batch_name_spot(batch, spot,
				symtab_find(table, spot->key.offset));
		left |= !spot->named;
	}
	return left;
}

void batch_read_lines(struct batch *batch, const char *path)
{
	uint64_t *addresses = xcalloc(batch->n, sizeof(*addresses));
	struct route route = route_to(path);
	struct answer lines;
	const char *why;

	for (size_t i = 0; i < batch->n; i++)
		addresses[i] = batch->spots[i]->address;
	why = inspect_lines(&route, addresses, batch->n, &lines);
	if (why)
		batch_remark(batch,
			     xasprintf("cannot read the source lines in %s: %s",
				       path, why));
	for (size_t i = 0; i < batch->n; i++) {
		const char *line = answer_take_text(&lines);

		if (*line && batch->spots[i]->linked)
			batch->spots[i]->line =
				pool_add(batch->namer->pool, line);
	}
	answer_free(&lines);
	free(addresses);
}
