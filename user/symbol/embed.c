// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "elf-file.h"
#include "embed.h"
#include "parser.h"

#define LONGEST_NAME 16384
#define LONGEST_MODULE 64

struct sampled {
	struct place key;
};

struct sent {
	struct {
		uint64_t image, start;
	} key;
};

struct listing {
	uint32_t key; /* an image of the kernel or of a module */
	bool read;
	struct symtab table;
};

/* The model forgets a VM that has ended, but its samples are still to be named. */
struct known_vm {
	uint64_t key;
	struct vm vm; /* only what a filter looks at */
};

/* One image's places, on their way to records. */
struct batch {
	struct annex *annex;
	struct sink sink;
	uint32_t number;
	struct image image;
	uint64_t *offsets;
	size_t n;
	struct pmc_record_symbol record; /* but for the symbol itself */
};

void annex_init(struct annex *annex, struct witness *witness)
{
	*annex = (struct annex){
		.witness = witness,
		.vms = INDEX_OF(struct known_vm),
		.places = INDEX_OF(struct sampled),
		.sent = INDEX_OF(struct sent),
		.listings = INDEX_OF(struct listing),
	};
	spaces_init(&annex->spaces, &annex->pool);
}

void annex_free(struct annex *annex)
{
	for (uint32_t i = 0; i < annex->vms.n; i++)
		free(((struct known_vm *)index_at(&annex->vms, i))
			     ->vm.label.name);
	index_free(&annex->vms);
	index_free(&annex->places);
	index_free(&annex->sent);
	for (uint32_t i = 0; i < annex->listings.n; i++)
		symtab_free(&((struct listing *)index_at(&annex->listings, i))
				     ->table);
	index_free(&annex->listings);
	free(annex->kernel_why);
	queue_free(&annex->queue);
	spaces_free(&annex->spaces);
	pool_free(&annex->pool);
}

/* Its names are in kallsyms alone. */
static bool is_listed(const struct annex *annex, uint32_t number)
{
	const struct image_key *key =
		&image_at(&annex->spaces.images, number)->key;

	return number == IMAGE_OF_KERNEL ||
	       (key->kind == IMAGE_MODULE && !key->function &&
		number != IMAGE_OF_VACANCY);
}

static struct listing *listing_of(struct annex *annex, uint32_t image)
{
	return index_get(&annex->listings, &image);
}

static bool is_wanted(const struct annex *annex, uint32_t number)
{
	const struct image_key *key =
		&image_at(&annex->spaces.images, number)->key;

	if (key->kind == IMAGE_GUEST_KERNEL)
		return annex->kernels && annex->kernels->n;
	if (key->kind == IMAGE_FILE)
		return key->id.number;
	return key->kind == IMAGE_JIT || is_listed(annex, number);
}

/* A module may be gone by the end, so its names are read while it is sampled. */
static void note_place(struct annex *annex, const struct place *place)
{
	uint32_t known = annex->places.n;

	if (is_wanted(annex, place->image) &&
	    index_add(&annex->places, place) == known &&
	    image_at(&annex->spaces.images, place->image)->key.kind ==
		    IMAGE_MODULE)
		annex->kernel_due |= !listing_of(annex, place->image)->read;
}

/* Of a function that was there from the start, the end may be all that is ever told. */
static void note_module(struct annex *annex,
			const struct pmc_record_module *module)
{
	const unsigned int ended = PMC_MODULE_FUNCTION | PMC_MODULE_GONE;
	uint32_t image = spaces_kernel_image(&annex->spaces, module->start);

	if ((module->header.misc & ended) == ended && is_listed(annex, image) &&
	    module->size)
		symtab_add(&listing_of(annex, image)->table,
			   (struct symbol){ .start = module->start,
					    .size = module->size,
					    .name = pmc_text(&module->header),
					    .module = made_by(pmc_text(
						    &module->header)) });
}

static void note(const struct pmc_record *record, int cpu, void *data)
{
	struct place places[MAX_DEPTH];
	struct annex *annex = data;
	unsigned int n = 0;

	if (record->type == PMC_RECORD_MODULE)
		note_module(annex, (const void *)record);
	if (record->type == PMC_RECORD_SAMPLE)
		n = spaces_trace(&annex->spaces, (const void *)record, true,
				 places);
	else
		spaces_feed(&annex->spaces, record);
	while (n--)
		note_place(annex, &places[n]);
}

/* As far as nothing has come or gone there since the image did. Its size is a guess. */
static void list_symbol(struct annex *annex, struct symbol symbol)
{
	uint32_t number = spaces_kernel_image(&annex->spaces, symbol.start);
	const struct image *image = image_at(&annex->spaces.images, number);
	const struct ranges *changes = &annex->witness->changes;
	const struct range *change = ranges_next(changes, symbol.start);

	if (!symbol.name || !is_listed(annex, number) ||
	    listing_of(annex, number)->read ||
	    !(image_owns(image, &symbol) || is_made_by_kernel(&symbol)))
		return;
	for (; change && change->start < symbol.start + symbol.size;
	     change = ranges_next(changes, change->end))
		if (change->value > image->since)
			symbol.size =
				MAX(change->start, symbol.start) - symbol.start;
	if (symbol.size)
		symtab_add(&listing_of(annex, number)->table, symbol);
}

/* For all images that have no listing yet, since reading takes a while. */
static void read_kernel(struct annex *annex)
{
	struct symtab all = { 0 };

	free(annex->kernel_why);
	annex->kernel_why = kernel_read_own(&all);
	annex->text = all.text;
	for (size_t i = 0; i < all.n; i++)
		list_symbol(annex, all.symbols[i]);
	symtab_free(&all);
	for (uint32_t image = 0; image < annex->spaces.images.n; image++)
		if (is_listed(annex, image))
			listing_of(annex, image)->read = true;
	annex->kernel_due = false;
}

static bool listing_stays(void *item, void *images)
{
	struct listing *listing = item;

	if (image_at(images, listing->key)->key.path)
		return true;
	symtab_free(&listing->table);
	return false;
}

/* What is left is what lives, and what has samples whose symbols are yet to be sent. */
static void sweep(struct annex *annex)
{
	struct spaces *spaces = &annex->spaces;
	struct images *images = &spaces->images;

	for (uint32_t i = 0; i < annex->places.n; i++)
		image_at(images,
			 ((struct place *)index_at(&annex->places, i))->image)
			->needed = true;
	spaces_sweep(spaces);
	index_filter(&annex->listings, listing_stays, images);
	if (annex->is_replay)
		return;
	for (uint32_t i = 0; i < images->n; i++) {
		witness_keep(annex->witness,
			     image_at(images, i)->key.id.number);
		witness_keep(annex->witness, image_at(images, i)->tmp);
	}
	for (uint32_t i = 0; i < spaces->processes.n; i++)
		witness_keep(annex->witness,
			     ((struct process *)index_at(&spaces->processes, i))
				     ->tmp);
	witness_sweep(annex->witness);
}

static void end_interval(struct annex *annex, const struct pmc_record *interval)
{
	annex->time = pmc_time(interval);
	queue_release(&annex->queue, annex->time, note, annex);
	spaces_feed(&annex->spaces, interval);
	if (annex->kernel_due)
		read_kernel(annex);
	if (spaces_sweep_is_due(&annex->spaces))
		sweep(annex);
}

static void note_vm(struct annex *annex, const struct pmc_record *record)
{
	const struct pmc_record_vm *described = (const void *)record;
	bool named = record->type == PMC_RECORD_INFO;
	uint64_t id = named ? info_number(record, "vm_id", 0) :
			      described->vm_id;
	struct vm *vm = &((struct known_vm *)index_get(&annex->vms, &id))->vm;
	const char *name = named ? info_text(record, "vm") : NULL;

	if (!named)
		vm->pid = described->pid;
	if (named && info_text(record, "uuid"))
		uuid_parse(vm->label.uuid, info_text(record, "uuid"));
	if (name || !vm->label.name) {
		free(vm->label.name);
		vm->label.name = xstrdup(name ? name : "");
	}
}

void annex_take(struct annex *annex, const struct pmc_record *record, int cpu)
{
	switch (record->type) {
	case PMC_RECORD_SAMPLE:
	case PMC_RECORD_FORK ... PMC_RECORD_MODULE:
	case PMC_RECORD_TASK:
		queue_add(&annex->queue, record, cpu);
		return;
	}
	if (annex->kernels &&
	    (record->type == PMC_RECORD_VM || info_is(record, "vm-name")))
		note_vm(annex, record);
	if (info_is(record, "interval"))
		end_interval(annex, record);
	else if (info_is(record, "session"))
		spaces_feed(&annex->spaces, record);
	else if (info_is(record, "snapshot") || info_is(record, "lost"))
		queue_add(&annex->queue, record, cpu);
}

static void complain(const struct annex *annex, const char *subject, char *why)
{
	if (why && annex->complain)
		annex->complain(subject, why);
	free(why);
}

/* The stream says so too, for the line above a report. Frees @why. */
static void give_up(const struct batch *batch, const char *subject, char *why)
{
	struct info *info;

	if (!why)
		return;
	info = info_begin("unnamed", batch->record.time);
	info_put_number(info, "kind", batch->record.header.misc);
	info_put_number(info, "owner", batch->record.owner);
	info_put_number(info, "pid", batch->record.pid);
	info_put_text(info, "why", why);
	info_send(info, batch->sink);
	complain(batch->annex, subject, why);
}

/* @start is where the reader will look for it. */
static void send_symbol(struct batch *batch, const struct symbol *symbol,
			uint64_t start)
{
	struct index *sent = &batch->annex->sent;
	uint32_t before = sent->n;
	struct {
		struct pmc_record_symbol record;
		char text[LONGEST_NAME + LONGEST_MODULE + 2 * sizeof(__u64)];
	} draft;
	size_t len = strnlen(symbol->name, LONGEST_NAME);

	if (symbol->size &&
	    index_add(sent, &(struct sent){ { batch->number, start } }) <
		    before)
		return;
	draft.record = batch->record;
	draft.record.start = start;
	draft.record.size = symbol->size;
	memcpy(draft.text, symbol->name, len);
	if (symbol->module) {
		size_t more = strnlen(symbol->module, LONGEST_MODULE);

		draft.text[len++] = '\0';
		memcpy(draft.text + len, symbol->module, more);
		len += more;
	}
	record_end_with_text(&draft.record.header, draft.text, len);
	batch->sink.fn(&draft.record.header, -1, batch->sink.data);
}

static void send_from(struct batch *batch, struct symtab *table)
{
	for (size_t i = 0; i < batch->n; i++) {
		const struct symbol *symbol =
			symtab_find(table, batch->offsets[i]);

		if (symbol)
			send_symbol(batch, symbol, symbol->start);
	}
}

/* _text is what places a vmlinux. A module's start tells that it has its own symbols. */
static void send_kernel(struct batch *batch)
{
	struct annex *annex = batch->annex;

	batch->record.header.misc = PMC_SYMBOL_KERNEL;
	if (!listing_of(annex, batch->number)->read)
		read_kernel(annex);
	if (annex->text && !annex->text_sent)
		send_symbol(batch, &(struct symbol){ .name = "_text" },
			    annex->text);
	if (annex->kernel_why && !annex->text_sent)
		complain(annex, "the kernel", xstrdup(annex->kernel_why));
	annex->text_sent = true;
	batch->record.owner = batch->image.key.loaded;
	if (batch->record.owner)
		send_symbol(batch, &(struct symbol){ .name = ".text" },
			    batch->image.key.owner);
	send_from(batch, &listing_of(annex, batch->number)->table);
}

static void send_guest(struct batch *batch)
{
	const struct known_vm *known =
		index_find(&batch->annex->vms, &batch->image.key.owner);
	struct kernel_file *file =
		known ? kernels_choose(batch->annex->kernels, &known->vm) :
			NULL;
	struct placement placement = { 0 };

	if (!file)
		return;
	batch->record.header.misc = PMC_SYMBOL_GUEST;
	batch->record.owner = batch->image.key.owner;
	complain(batch->annex, known->vm.label.name,
		 kernel_place(&placement, file, 0, batch->offsets, batch->n));
	for (size_t i = 0; i < batch->n; i++) {
		const struct symbol *symbol =
			placement_find(&placement, batch->offsets[i]);

		if (symbol)
			send_symbol(batch, symbol,
				    symbol->start + placement.slide);
	}
}

static void send_file(struct batch *batch)
{
	uint32_t number = batch->image.key.id.number;
	struct route route = witness_file(batch->annex->witness, number);
	const struct elf_identity *identity;
	struct elf_facts facts = { 0 };
	struct symtab table = { 0 };
	const char *why = NULL;
	uint64_t address;

	batch->record.header.misc = PMC_SYMBOL_FILE;
	batch->record.owner = number;
	if (binary_unsupported && *batch->image.key.path == '/')
		complain(batch->annex, batch->image.key.path,
			 xstrdup(binary_unsupported));
	if (route.fd >= 0)
		why = inspect_elf(&route,
				  (struct elf_wish){ batch->image.key.id,
						     .symbols = true },
				  &facts, &table);
	if (why)
		give_up(batch, batch->image.key.path, xstrdup(why));
	if (sandbox_gave_up(why))
		witness_drop(batch->annex->witness, number);
	identity = &facts.identity;
	/* This tells a reader that the file was read, even if it is stripped. */
	if (table.n)
		send_symbol(batch, &(struct symbol){ .name = ".text" },
			    identity->segments[0].address);
	for (size_t i = 0; table.n && i < batch->n; i++) {
		const struct symbol *symbol =
			identity_address(identity, batch->offsets[i],
					 &address) ?
				symtab_find(&table, address) :
				NULL;

		if (symbol)
			send_symbol(batch, symbol,
				    batch->offsets[i] -
					    (address - symbol->start));
	}
	symtab_free(&table);
}

static void send_jit(struct batch *batch)
{
	const struct image *image = &batch->image;
	struct symtab table = { 0 };
	struct route tmp = witness_file(batch->annex->witness, image->tmp);
	char subject[32];

	batch->record.header.misc = PMC_SYMBOL_JIT;
	batch->record.owner = image->key.owner;
	batch->record.pid = image->key.pid;
	if (image->gone || (image->tmp && tmp.fd < 0))
		return;
	snprintf(subject, sizeof(subject), "pid %u", image->key.pid);
	give_up(batch, subject, jit_read_map(&table, image->jit, tmp, NULL));
	send_from(batch, &table);
	symtab_free(&table);
}

static void send_batch(struct batch *batch)
{
	batch->image = *image_at(&batch->annex->spaces.images, batch->number);
	batch->record = (struct pmc_record_symbol){
		.header = { .type = PMC_RECORD_SYMBOL,
			    .size = sizeof(batch->record) },
		.time = batch->annex->time,
	};
	if (batch->image.key.kind == IMAGE_FILE)
		send_file(batch);
	else if (batch->image.key.kind == IMAGE_JIT)
		send_jit(batch);
	else if (batch->image.key.kind == IMAGE_GUEST_KERNEL)
		send_guest(batch);
	else
		send_kernel(batch);
}

void annex_check_kernels(const struct annex *annex)
{
	for (size_t i = 0; i < annex->kernels->n; i++) {
		const struct kernel_file *file = &annex->kernels->files[i];
		bool used = !file->vms.n;

		for (uint32_t v = 0; v < annex->vms.n; v++)
			used |= filter_matches(
				&file->vms,
				&((struct known_vm *)index_at(&annex->vms, v))
					 ->vm);
		if (!used)
			annex->complain(file->vms.terms[0].text,
					"no VM matches that");
	}
}

void annex_send(struct annex *annex, uint64_t until, struct sink sink)
{
	struct batch batch = { .annex = annex, .sink = sink };
	struct place *places;
	size_t n;

	queue_release(&annex->queue, until, note, annex);
	n = annex->places.n;
	if (!n)
		return;
	places = index_at(&annex->places, 0);
	qsort(places, n, sizeof(*places), compare_places);

	batch.offsets = xcalloc(n, sizeof(*batch.offsets));
	for (size_t i = 0; i < n; i++) {
		batch.number = places[i].image;
		batch.offsets[batch.n++] = places[i].offset;
		if (i + 1 < n && places[i + 1].image == batch.number)
			continue;
		send_batch(&batch);
		batch.n = 0;
	}
	free(batch.offsets);
	index_free(&annex->places);
	index_free(&annex->sent);
	annex->text_sent = false;
}
