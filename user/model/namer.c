// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "binary.h"
#include "inspect.h"
#include "namer.h"

#define SHORT_ID 8
/* Reading a file again takes a while, and most tasks sleep now and then. */
#define MOST_IDLE_NAMINGS 30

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

/* Valid until the next call. */
static struct recorded *recorded(struct namer *namer, uint32_t kind,
				 uint64_t owner, uint32_t pid)
{
	return index_get(&namer->recorded,
			 &(struct recorded){ .key = { kind, pid, owner } });
}

static void feed_unnamed(struct namer *namer, const struct pmc_record *info)
{
	struct recorded *some = recorded(namer,
					 (uint32_t)info_number(info, "kind", 0),
					 info_number(info, "owner", 0),
					 (uint32_t)info_number(info, "pid", 0));

	if (!some->why && info_text(info, "why"))
		some->why = xstrdup(info_text(info, "why"));
}

static void feed_symbol(struct namer *namer,
			const struct pmc_record_symbol *symbol)
{
	const char *name = pmc_text(&symbol->header);
	struct symtab *table = &recorded(namer, symbol->header.misc,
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

static const char *keep(const struct batch *batch, char *text)
{
	return text ? pool_take(batch->namer->pool, text) : NULL;
}

/* The first stays: it is the nearest to the cause. Frees @text. */
static void remark(struct batch *batch, char *text)
{
	const char *kept = keep(batch, text);

	if (!batch->lookup->remark)
		batch->lookup->remark = kept;
}

static void name_spot(struct batch *batch, struct spot *spot,
		      const struct symbol *symbol)
{
	bool guest = batch->image->key.kind == IMAGE_GUEST_KERNEL;

	if (!symbol || spot->named)
		return;
	spot->named = true;
	spot->symbol = pool_add(batch->namer->pool, symbol->name);
	if (symbol->module)
		spot->dso =
			keep(batch, xasprintf("[%s%s]", guest ? "guest " : "",
					      symbol->module));
}

/* The spots of one function follow one another. */
static bool starts_mangled_run(const struct batch *batch, size_t i)
{
	const struct spot *spot = batch->spots[i];

	return spot->named && is_mangled(spot->symbol) &&
	       (!i || spot->symbol != batch->spots[i - 1]->symbol);
}

static void demangle_spots(struct batch *batch)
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
		remark(batch, xasprintf("its names stay mangled: %s", why));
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

/* Returns whether some are still without a name. */
static bool name_from(struct batch *batch, struct symtab *table)
{
	bool left = false;

	for (size_t i = 0; i < batch->n; i++) {
		struct spot *spot = batch->spots[i];

		name_spot(batch, spot, symtab_find(table, spot->key.offset));
		left |= !spot->named;
	}
	return left;
}

static void read_lines(struct batch *batch, const char *path)
{
	uint64_t *addresses = xcalloc(batch->n, sizeof(*addresses));
	struct route route = route_to(path);
	struct answer lines;
	const char *why;

	for (size_t i = 0; i < batch->n; i++)
		addresses[i] = batch->spots[i]->address;
	why = inspect_lines(&route, addresses, batch->n, &lines);
	if (why)
		remark(batch,
		       xasprintf("cannot read the source lines in %s: %s", path,
				 why));
	for (size_t i = 0; i < batch->n; i++) {
		const char *line = answer_take_text(&lines);

		if (*line && batch->spots[i]->linked)
			batch->spots[i]->line =
				pool_add(batch->namer->pool, line);
	}
	answer_free(&lines);
	free(addresses);
}

static char *why_gaps(const struct batch *batch, const struct recorded *own)
{
	const struct original *original = &batch->lookup->original;
	const struct pmc_file_id *id = original->found ?
					       &original->identity.id :
					       &batch->image->key.id;
	char text[ID_TEXT_SIZE];

	if (own->why && !original->found)
		return xasprintf("no symbols were recorded for it: %s",
				 own->why);
	if (original->why && !own->table.n && !own->table.text)
		return xstrdup(original->why);
	if (original->whole)
		return xstrdup("its symbols leave some of its code out");
	if (id->flags & PMC_FILE_CHECKSUM)
		return xstrdup(
			"it is stripped, and has no build id to find its symbols by; build it with them");
	return xasprintf(
		"it names only some of its functions; install its debugging symbols, of build id %s",
		file_id_text(text, id));
}

static void name_file(struct batch *batch)
{
	struct original *original = &batch->lookup->original;
	struct namer *namer = batch->namer;
	struct recorded *own = recorded(namer, PMC_SYMBOL_FILE,
					batch->image->key.id.number, 0);

	if (!original->searched)
		original_search(original, batch->image, namer->paths->symfs,
				namer->lines);
	for (size_t i = 0; i < batch->n; i++) {
		struct spot *spot = batch->spots[i];

		spot->linked = original_address(original, batch->image,
						spot->key.offset,
						&spot->address);
		if (spot->linked)
			name_spot(batch, spot,
				  symtab_find(&original->table, spot->address));
	}
	if (original->unchecked)
		remark(batch,
		       xstrdup("the recording has no build id for it, so the file under --symfs is taken on trust"));
	if (name_from(batch, &own->table))
		remark(batch, why_gaps(batch, own));
	if (namer->lines && !original->with_lines)
		remark(batch,
		       xstrdup("no file has its source lines; build it with -g, or install its debugging symbols"));
	if (original->with_lines)
		read_lines(batch, original->with_lines);
}

/* A JVM can be made to write its map after the recording has ended. */
static void name_jit(struct batch *batch)
{
	const struct image *image = batch->image;
	const char *symfs = batch->namer->paths->symfs;
	struct recorded *own = recorded(batch->namer, PMC_SYMBOL_JIT,
					image->key.owner, image->key.pid);
	bool wanted = !own->table.n && !image->gone;
	struct route ours = { .fd = -1 };
	struct symtab table = { 0 };
	struct jit jit = image->jit;

	/* Outside its container, a map goes by the pid that it has there. */
	jit.own_pid = jit.pid;
	if (wanted && symfs)
		remark(batch, jit_read_map(&table, jit, ours, symfs));
	if (wanted && !table.n && batch->namer->same_boot)
		remark(batch, jit_read_map(&table, jit, ours, NULL));
	if (own->why && !table.n)
		remark(batch, xstrdup(own->why));
	if (name_from(batch, own->table.n ? &own->table : &table))
		remark(batch,
		       xasprintf(
			       "pid %u made this code, and does not name it in /tmp/perf-%u.map; see its runtime's options for perf",
			       image->key.pid, image->key.pid));
	symtab_free(&table);
}

static void name_from_file(struct batch *batch, struct kernel_file *file,
			   uint64_t text)
{
	struct placement *placement = &batch->lookup->placement;
	uint64_t *addresses = xcalloc(batch->n, sizeof(*addresses));

	for (size_t i = 0; i < batch->n; i++)
		addresses[i] = batch->spots[i]->key.offset;
	remark(batch, kernel_place(placement, file, text, addresses, batch->n));
	free(addresses);
	if (!placement->file)
		return;
	if (placement->inferred)
		remark(batch,
		       xasprintf("%s fits the samples with a slide of %#" PRIx64
				 ", and with no other",
				 file->path, placement->slide));
	for (size_t i = 0; i < batch->n; i++) {
		struct spot *spot = batch->spots[i];
		const struct symbol *symbol =
			placement_find(placement, spot->key.offset);

		if (symbol && (batch->image->key.kind != IMAGE_MODULE ||
			       image_owns(batch->image, symbol)))
			name_spot(batch, spot, symbol);
		spot->address -= placement->slide;
	}
	if (batch->namer->lines && file->is_elf)
		read_lines(batch, file->path);
}

static void name_guest(struct batch *batch)
{
	struct namer *namer = batch->namer;
	uint64_t id = batch->image->key.owner;
	struct kernel_file *file = kernels_choose(&namer->paths->kernels,
						  vms_get(namer->vms, id, 0));
	struct symtab *table = &recorded(namer, PMC_SYMBOL_GUEST, id, 0)->table;

	if (file)
		name_from_file(batch, file, 0);
	if (!name_from(batch, table))
		return;
	remark(batch,
	       xstrdup(file || table->n ?
			       "its symbols leave some addresses out, such as those of modules that came later" :
			       "it has no symbols; name a copy of its /proc/kallsyms with --guest-kallsyms VM=FILE"));
}

static bool is_other_kernel(struct batch *batch, const struct kernel_file *file)
{
	const struct pmc_file_id *id = &batch->namer->kernel_id;
	char wanted[ID_TEXT_SIZE], found[ID_TEXT_SIZE];

	if (!file->is_elf || !id->size || same_file_id(id, &file->id))
		return false;
	remark(batch,
	       xasprintf("build id mismatch: %s was recorded, but %s has %s",
			 file_id_text(wanted, id), file->path,
			 file_id_text(found, &file->id)));
	return true;
}

/*
 * Like name_from(), but never by another module that has had the address. What the
 * kernel has made counts only in a list that is @of_the_time.
 */
static bool name_own(struct batch *batch, struct symtab *table,
		     bool of_the_time)
{
	bool left = false;

	for (size_t i = 0; i < batch->n; i++) {
		struct spot *spot = batch->spots[i];
		const struct symbol *symbol =
			symtab_find(table, spot->key.offset);

		if (symbol && (image_owns(batch->image, symbol) ||
			       (of_the_time && is_made_by_kernel(symbol))))
			name_spot(batch, spot, symbol);
		left |= !spot->named;
	}
	return left;
}

/* A module that stays to the end may have its symbols among the kernel's. */
static struct symtab *recorded_for_kernel(const struct batch *batch)
{
	struct symtab *table = &recorded(batch->namer, PMC_SYMBOL_KERNEL,
					 batch->image->key.loaded, 0)
					->table;

	if (table->text || batch->image->gone)
		return table;
	return &recorded(batch->namer, PMC_SYMBOL_KERNEL, 0, 0)->table;
}

static void name_function(struct batch *batch)
{
	for (size_t i = 0; i < batch->n; i++)
		name_spot(
			batch, batch->spots[i],
			&(struct symbol){ .name = batch->image->key.function });
}

/* A recording that was cut off has lost its symbols, which come last. */
static void name_kernel(struct batch *batch)
{
	struct namer *namer = batch->namer;
	struct kernel_file *file = kernels_choose(&namer->paths->kernels, NULL);
	uint64_t text = recorded(namer, PMC_SYMBOL_KERNEL, 0, 0)->table.text;
	struct symtab *table = recorded_for_kernel(batch);
	bool has_own = table->n || table->text;

	if (batch->lookup->key == IMAGE_OF_VACANCY) {
		remark(batch,
		       xstrdup("code without a name has run where other code was unloaded"));
		return;
	}
	/* These are certain, whereas a list may be of another build and still fit. */
	if (name_own(batch, table, true) && batch->image->gone)
		remark(batch,
		       xstrdup("it was unloaded before its symbols could be read"));
	if (batch->image->gone)
		return;
	if (file && !is_other_kernel(batch, file) &&
	    (batch->image->key.kind == IMAGE_KERNEL || !file->as_linked))
		name_from_file(batch, file, text);
	if (!name_own(batch, table, true))
		return;
	if (!has_own && namer->same_boot) {
		if (!namer->own_kernel.n && !namer->own_kernel_why)
			namer->own_kernel_why =
				kernel_read_own(&namer->own_kernel);
		if (!name_own(batch, &namer->own_kernel, false))
			return;
		if (namer->own_kernel_why)
			remark(batch, xstrdup(namer->own_kernel_why));
	}
	remark(batch,
	       xstrdup(has_own || namer->own_kernel.n ?
			       "kallsyms has no function at some of its addresses" :
			       "the recording has no symbols for it; name a copy of that boot's /proc/kallsyms with --kallsyms"));
}

static const char *label_of(const struct batch *batch, const struct spot *spot)
{
	enum image_kind kind = batch->image->key.kind;
	uint64_t offset = spot->key.offset;

	if (kind == IMAGE_FILE ||
	    (kind == IMAGE_MODULE && batch->image->key.owner))
		return keep(batch, xasprintf("%s+%#" PRIx64, spot->dso,
					     offset - batch->image->key.owner));
	return offset || kind == IMAGE_GUEST_KERNEL ?
		       keep(batch, xasprintf("0x%" PRIx64, offset)) :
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
		name_file(batch);
	else if (kind == IMAGE_JIT)
		name_jit(batch);
	else if (batch->image->key.function)
		name_function(batch);
	else if (kind == IMAGE_KERNEL || kind == IMAGE_MODULE)
		name_kernel(batch);
	else if (kind == IMAGE_GUEST_KERNEL)
		name_guest(batch);
	else if (batch->lookup->key == IMAGE_OF_NO_MAPPING)
		remark(batch,
		       xstrdup("no known mapping has these addresses; in stacks, that is mostly code without frame pointers"));
	demangle_spots(batch);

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
