// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "resolve.h"
#include "util/sandbox.h"

#define SHORT_ID 8
/* Reading a file again takes a while, and most tasks sleep now and then. */
#define MOST_IDLE_NAMINGS 30

void symbolizer_init(struct symbolizer *symbolizer)
{
	symbolizer->recorded = HASHMAP_OF(struct recorded);
	symbolizer->lookups = HASHMAP_OF(struct dso_lookup);
	symbolizer->holders = HASHMAP_OF(struct table_holder);
	sandbox_start();
}

static bool stays(void *item, void *data)
{
	struct dso_lookup *lookup = item;

	lookup->idle = lookup->in_use ? 0 : lookup->idle + 1;
	lookup->dso_name = lookup->warning = NULL;
	lookup->unnamed = 0;
	lookup->in_use = false;
	if (lookup->idle < MOST_IDLE_NAMINGS)
		return true;
	dso_file_free(&lookup->file);
	return false;
}

void symbolizer_clear(struct symbolizer *symbolizer)
{
	hashmap_for_each(struct recorded, some, &symbolizer->recorded) {
		symtab_free(&some->table);
		free(some->why);
	}
	hashmap_free(&symbolizer->recorded);
	while (symbolizer->nr_inlined)
		free(symbolizer->inlined[--symbolizer->nr_inlined]);
	hashmap_filter(&symbolizer->lookups, stays, NULL);
}

static bool has_dso(void *item, void *dsos)
{
	struct dso_lookup *lookup = item;

	if (dso_at(dsos, lookup->key)->key.path)
		return true;
	dso_file_free(&lookup->file);
	return false;
}

void symbolizer_sweep(struct symbolizer *symbolizer)
{
	hashmap_filter(&symbolizer->lookups, has_dso, symbolizer->dsos);
}

void symbolizer_free(struct symbolizer *symbolizer)
{
	symbolizer_clear(symbolizer);
	hashmap_for_each(struct dso_lookup, lookup, &symbolizer->lookups)
		dso_file_free(&lookup->file);
	hashmap_free(&symbolizer->lookups);
	hashmap_free(&symbolizer->holders);
	free(symbolizer->inlined);
	symtab_free(&symbolizer->own_kernel);
	free(symbolizer->own_kernel_why);
}

static void feed_unnamed(struct symbolizer *symbolizer, const struct pmc_record *info)
{
	struct recorded *some = symbolizer_recorded(symbolizer,
						    (uint32_t)info_number(info, "kind", 0),
						    info_number(info, "owner", 0),
						    (uint32_t)info_number(info, "pid", 0));

	if (!some->why && info_text(info, "why"))
		some->why = xstrdup(info_text(info, "why"));
}

static void feed_symbol(struct symbolizer *symbolizer, const struct pmc_record_symbol *symbol)
{
	const char *name = pmc_text(&symbol->header);
	struct symtab *table =
		&symbolizer_recorded(symbolizer, symbol->header.misc, symbol->owner, symbol->pid)
			 ->table;

	if (!symbol->size) {
		table->text = symbol->start;
		return;
	}
	symtab_add(table, (struct symbol){ .start = symbol->start,
					   .size = symbol->size,
					   .name = name,
					   .module = info_next(&symbol->header, name) });
}

void symbolizer_feed(struct symbolizer *symbolizer, const struct pmc_record *record)
{
	const char *id, *boot;
	char *own_boot;

	if (record->type == PMC_RECORD_SYMBOL)
		feed_symbol(symbolizer, (const void *)record);
	if (info_is(record, "unnamed"))
		feed_unnamed(symbolizer, record);
	symbolizer->inspects |= info_is(record, "inspection");
	if (!info_is(record, "session"))
		return;
	id = info_text(record, "kernel_build_id");
	file_id_parse(&symbolizer->kernel_id, id ?: "");
	boot = info_text(record, "boot_id");
	own_boot = read_boot_id();
	symbolizer->same_boot = boot && own_boot && !strcmp(boot, own_boot);
	free(own_boot);
}

static const char *label_of(const struct resolver *resolver, const struct addr_location *al)
{
	enum dso_kind kind = resolver->dso->key.kind;
	uint64_t offset = al->key.offset - al->within;
	uint64_t start = kind == DSO_MODULE ? resolver->dso->key.owner : 0;

	if (kind == DSO_FILE || start)
		return resolver_keep(resolver,
				     xasprintf("%s+%#" PRIx64, al->dso_name, offset - start));
	return offset || kind == DSO_GUEST_KERNEL ?
		       resolver_keep(resolver, xasprintf("0x%" PRIx64, offset)) :
		       al->dso_name;
}

static void name_batch(struct resolver *resolver)
{
	enum dso_kind kind = resolver->dso->key.kind;

	for (size_t i = 0; i < resolver->n; i++) {
		struct addr_location *al = resolver->locations[i];

		*al = (struct addr_location){
			.key = al->key,
			.samples = al->samples,
			.dso_name = resolver->lookup->dso_name,
			.address = al->key.offset,
			.linked = kind == DSO_KERNEL || kind == DSO_GUEST_KERNEL,
		};
	}
	if (kind == DSO_FILE)
		resolver_name_file(resolver);
	else if (kind == DSO_JIT)
		resolver_name_jit(resolver);
	else if (resolver->dso->key.function)
		resolver_name_function(resolver);
	else if (kind == DSO_KERNEL || kind == DSO_MODULE)
		resolver_name_kernel(resolver);
	else if (kind == DSO_GUEST_KERNEL)
		resolver_name_guest(resolver);
	else if (resolver->lookup->key == DSO_OF_NO_MAPPING)
		resolver_warn(
			resolver,
			xstrdup("no known mapping has these addresses; in stacks, that is mostly code without frame pointers"));
	resolver_demangle(resolver);

	for (size_t i = 0; i < resolver->n; i++) {
		struct addr_location *al = resolver->locations[i];

		if (!al->named) {
			al->symbol = label_of(resolver, al);
			resolver->lookup->unnamed += al->samples;
		}
		if (al->frames)
			al->frames[al->nr_inlined].symbol = al->symbol;
	}
}

static bool is_same_file(const struct dso_key *a, const struct dso_key *b)
{
	return same_file_id(&a->id, &b->id) && a->device == b->device && a->inode == b->inode;
}

/* Files go by their last names. Where two share one, each gets its id beside it. */
static void choose_dsos(struct symbolizer *symbolizer)
{
	struct use {
		const char *key;
		const struct dso_key *first;
		bool shared;
	} * use;
	struct hashmap uses = HASHMAP_OF(struct use);
	struct strpool *pool = symbolizer->pool;
	char id[ID_TEXT_SIZE];

	for (int pass = 0; pass < 2; pass++) {
		hashmap_for_each(struct dso_lookup, lookup, &symbolizer->lookups) {
			const struct dso_key *key = &dso_at(symbolizer->dsos, lookup->key)->key;

			if (!lookup->in_use)
				continue;
			lookup->dso_name = strpool_add(pool, basename(key->path));
			use = hashmap_get(&uses, &lookup->dso_name);
			use->first = use->first ?: key;
			use->shared |= !is_same_file(use->first, key);
			if (!use->shared)
				continue;
			if (!*file_id_text(id, &key->id))
				snprintf(id, sizeof(id), "%" PRIu64, key->inode);
			else if (key->id.flags & PMC_FILE_CHECKSUM)
				memmove(id, id + 2 * sizeof(uint64_t), SHORT_ID);
			lookup->dso_name = strpool_take(
				pool, xasprintf("%s (%.*s)", lookup->dso_name, SHORT_ID, id));
		}
	}
	hashmap_free(&uses);
}

static int by_place(const void *left, const void *right)
{
	return compare_dso_offsets(*(struct addr_location *const *)left,
				   *(struct addr_location *const *)right);
}

void symbolizer_resolve(struct symbolizer *symbolizer, const struct hashmap *locations)
{
	struct addr_location **sorted autofree =
		xcalloc(locations->n, sizeof(struct addr_location *));
	struct resolver resolver = { .symbolizer = symbolizer };

	for (uint32_t i = 0; i < locations->n; i++) {
		sorted[i] = hashmap_at(locations, i);
		resolver.lookup = hashmap_get(&symbolizer->lookups, &sorted[i]->key.dso);
		resolver.lookup->in_use = true;
	}
	choose_dsos(symbolizer);
	qsort(sorted, locations->n, sizeof(struct addr_location *), by_place);

	for (size_t at = 0; at < locations->n; at += resolver.n) {
		uint32_t dso = sorted[at]->key.dso;

		resolver.dso = dso_at(symbolizer->dsos, dso);
		resolver.lookup = hashmap_get(&symbolizer->lookups, &dso);
		resolver.locations = sorted + at;
		for (resolver.n = 1;
		     at + resolver.n < locations->n && sorted[at + resolver.n]->key.dso == dso;)
			resolver.n++;
		tell_progress(symbolizer->on_progress, "naming", at, locations->n);
		name_batch(&resolver);
	}
	tell_progress(symbolizer->on_progress, "naming", locations->n, locations->n);
}
