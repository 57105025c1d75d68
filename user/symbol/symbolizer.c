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

void namer_init(struct namer *namer)
{
	namer->recorded = INDEX_OF(struct recorded);
	namer->lookups = INDEX_OF(struct lookup);
	sandbox_start();
}

static bool stays(void *item, void *data)
{
	struct lookup *lookup = item;

	lookup->idle = lookup->in_use ? 0 : lookup->idle + 1;
	lookup->dso = lookup->remark = NULL;
	lookup->unnamed = 0;
	lookup->in_use = false;
	if (lookup->idle < MOST_IDLE_NAMINGS)
		return true;
	original_free(&lookup->original);
	return false;
}

void namer_clear(struct namer *namer)
{
	for (uint32_t i = 0; i < namer->recorded.n; i++) {
		struct recorded *some = index_at(&namer->recorded, i);

		symtab_free(&some->table);
		free(some->why);
	}
	index_free(&namer->recorded);
	index_filter(&namer->lookups, stays, NULL);
}

void namer_need_images(const struct namer *namer)
{
	for (uint32_t i = 0; i < namer->lookups.n; i++)
		image_at(namer->images,
			 ((struct lookup *)index_at(&namer->lookups, i))->key)
			->needed = true;
}

void namer_free(struct namer *namer)
{
	namer_clear(namer);
	for (uint32_t i = 0; i < namer->lookups.n; i++)
		original_free(&((struct lookup *)index_at(&namer->lookups, i))
				       ->original);
	index_free(&namer->lookups);
	symtab_free(&namer->own_kernel);
	free(namer->own_kernel_why);
}

static void feed_unnamed(struct namer *namer, const struct pmc_record *info)
{
	struct recorded *some =
		namer_recorded(namer, (uint32_t)info_number(info, "kind", 0),
			       info_number(info, "owner", 0),
			       (uint32_t)info_number(info, "pid", 0));

	if (!some->why && info_text(info, "why"))
		some->why = xstrdup(info_text(info, "why"));
}

static void feed_symbol(struct namer *namer,
			const struct pmc_record_symbol *symbol)
{
	const char *name = pmc_text(&symbol->header);
	struct symtab *table = &namer_recorded(namer, symbol->header.misc,
					       symbol->owner, symbol->pid)
					->table;

	if (!symbol->size) {
		table->text = symbol->start;
		return;
	}
	symtab_add(table, (struct symbol){
				  .start = symbol->start,
				  .size = symbol->size,
				  .name = name,
				  .module = info_next(&symbol->header, name) });
}

void namer_feed(struct namer *namer, const struct pmc_record *record)
{
	const char *id, *boot;
	char *own_boot;

	if (record->type == PMC_RECORD_SYMBOL)
		feed_symbol(namer, (const void *)record);
	if (info_is(record, "unnamed"))
		feed_unnamed(namer, record);
	if (!info_is(record, "session"))
		return;
	id = info_text(record, "kernel_build_id");
	file_id_parse(&namer->kernel_id, id ? id : "");
	boot = info_text(record, "boot_id");
	own_boot = identity_of_boot();
	namer->same_boot = boot && own_boot && !strcmp(boot, own_boot);
	free(own_boot);
}

static const char *label_of(const struct batch *batch, const struct spot *spot)
{
	enum image_kind kind = batch->image->key.kind;
	uint64_t offset = spot->key.offset;

	if (kind == IMAGE_FILE ||
	    (kind == IMAGE_MODULE && batch->image->key.owner))
		return batch_keep(batch,
				  xasprintf("%s+%#" PRIx64, spot->dso,
					    offset - batch->image->key.owner));
	return offset || kind == IMAGE_GUEST_KERNEL ?
		       batch_keep(batch, xasprintf("0x%" PRIx64, offset)) :
		       spot->dso;
}

static void name_batch(struct batch *batch)
{
	enum image_kind kind = batch->image->key.kind;

	for (size_t i = 0; i < batch->n; i++) {
		struct spot *spot = batch->spots[i];

		*spot = (struct spot){
			.key = spot->key,
			.samples = spot->samples,
			.dso = batch->lookup->dso,
			.address = spot->key.offset,
			.linked = kind == IMAGE_KERNEL ||
				  kind == IMAGE_GUEST_KERNEL,
		};
	}
	if (kind == IMAGE_FILE)
		batch_name_file(batch);
	else if (kind == IMAGE_JIT)
		batch_name_jit(batch);
	else if (batch->image->key.function)
		batch_name_function(batch);
	else if (kind == IMAGE_KERNEL || kind == IMAGE_MODULE)
		batch_name_kernel(batch);
	else if (kind == IMAGE_GUEST_KERNEL)
		batch_name_guest(batch);
	else if (batch->lookup->key == IMAGE_OF_NO_MAPPING)
		batch_remark(
			batch,
			xstrdup("no known mapping has these addresses; in stacks, that is mostly code without frame pointers"));
	batch_demangle(batch);

	for (size_t i = 0; i < batch->n; i++) {
		struct spot *spot = batch->spots[i];

		if (spot->named)
			continue;
		spot->symbol = label_of(batch, spot);
		batch->lookup->unnamed += spot->samples;
	}
}

static bool is_same_file(const struct image_key *a, const struct image_key *b)
{
	return same_file_id(&a->id, &b->id) && a->device == b->device &&
	       a->inode == b->inode;
}

/* Files go by their last names. Where two share one, each gets its id beside it. */
static void choose_dsos(struct namer *namer)
{
	struct use {
		const char *key;
		const struct image_key *first;
		bool shared;
	} * use;
	struct index uses = INDEX_OF(struct use);
	struct pool *pool = namer->pool;
	char id[ID_TEXT_SIZE];

	for (int pass = 0; pass < 2; pass++) {
		for (uint32_t i = 0; i < namer->lookups.n; i++) {
			struct lookup *lookup = index_at(&namer->lookups, i);
			const struct image_key *key =
				&image_at(namer->images, lookup->key)->key;

			if (!lookup->in_use)
				continue;
			lookup->dso = pool_add(pool, basename(key->path));
			use = index_get(&uses, &lookup->dso);
			use->first = use->first ? use->first : key;
			use->shared |= !is_same_file(use->first, key);
			if (!use->shared)
				continue;
			if (!*file_id_text(id, &key->id))
				snprintf(id, sizeof(id), "%" PRIu64,
					 key->inode);
			else if (key->id.flags & PMC_FILE_CHECKSUM)
				memmove(id, id + 2 * sizeof(uint64_t),
					SHORT_ID);
			lookup->dso = pool_take(pool, xasprintf("%s (%.*s)",
								lookup->dso,
								SHORT_ID, id));
		}
	}
	index_free(&uses);
}

static int by_place(const void *left, const void *right)
{
	return compare_places(*(struct spot *const *)left,
			      *(struct spot *const *)right);
}

void namer_name(struct namer *namer, const struct index *spots)
{
	struct spot **sorted = xcalloc(spots->n, sizeof(struct spot *));
	struct batch batch = { .namer = namer };

	for (uint32_t i = 0; i < spots->n; i++) {
		sorted[i] = index_at(spots, i);
		batch.lookup =
			index_get(&namer->lookups, &sorted[i]->key.image);
		batch.lookup->in_use = true;
	}
	choose_dsos(namer);
	qsort(sorted, spots->n, sizeof(struct spot *), by_place);

	for (size_t at = 0; at < spots->n; at += batch.n) {
		uint32_t image = sorted[at]->key.image;

		batch.image = image_at(namer->images, image);
		batch.lookup = index_get(&namer->lookups, &image);
		batch.spots = sorted + at;
		for (batch.n = 1; at + batch.n < spots->n &&
				  sorted[at + batch.n]->key.image == image;)
			batch.n++;
		tell_progress(namer->on_progress, "naming", at, spots->n);
		name_batch(&batch);
	}
	tell_progress(namer->on_progress, "naming", spots->n, spots->n);
	free(sorted);
}
