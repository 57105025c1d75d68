// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dso-search.h"
#include "embed.h"
#include "parser.h"

#define LONGEST_NAME 16384
#define LONGEST_MODULE 64

struct sampled {
	struct dso_offset key;
};

struct sent {
	struct {
		uint64_t dso, start;
	} key;
};

struct kallsyms_part {
	uint32_t key; /* a DSO of the kernel or of a module */
	bool read;
	struct symtab table;
};

/* The model forgets a VM that has ended, but its samples are still to be named. */
struct known_vm {
	uint64_t key;
	struct vm vm; /* only what a filter looks at */
};

/* One DSO's places, on their way to records. */
struct dso_batch {
	struct embedder *embedder;
	struct sink sink;
	uint32_t number;
	struct dso dso;
	uint64_t *offsets;
	size_t n;
	struct pmc_record_symbol record; /* but for the symbol itself */
};

void embedder_init(struct embedder *embedder, struct dso_capture *capture, struct maps *maps)
{
	*embedder = (struct embedder){
		.capture = capture,
		.maps = maps,
		.vms = HASHMAP_OF(struct known_vm),
		.places = HASHMAP_OF(struct sampled),
		.sent = HASHMAP_OF(struct sent),
		.listings = HASHMAP_OF(struct kallsyms_part),
	};
}

void embedder_free(struct embedder *embedder)
{
	hashmap_for_each(struct known_vm, known, &embedder->vms)
		free(known->vm.label.name);
	hashmap_free(&embedder->vms);
	hashmap_free(&embedder->places);
	hashmap_free(&embedder->sent);
	hashmap_for_each(struct kallsyms_part, part, &embedder->listings)
		symtab_free(&part->table);
	hashmap_free(&embedder->listings);
	free(embedder->kernel_why);
	ordered_free(&embedder->queue);
}

/* Its names are in kallsyms alone. */
static bool is_listed(const struct embedder *embedder, uint32_t number)
{
	const struct dso_key *key = &dso_at(&embedder->maps->dsos, number)->key;

	return number == DSO_OF_KERNEL ||
	       (key->kind == DSO_MODULE && !key->function && number != DSO_OF_GONE_CODE);
}

static struct kallsyms_part *listing_of(struct embedder *embedder, uint32_t dso)
{
	return hashmap_get(&embedder->listings, &dso);
}

static bool is_wanted(const struct embedder *embedder, uint32_t number)
{
	const struct dso_key *key = &dso_at(&embedder->maps->dsos, number)->key;

	if (key->kind == DSO_GUEST_KERNEL)
		return embedder->kernels && embedder->kernels->n && !key->inspected;
	if (key->kind == DSO_FILE)
		return key->id.number;
	return key->kind == DSO_JIT || is_listed(embedder, number);
}

/* A module may be gone by the end, so its names are read while it is sampled. */
static void note_place(struct embedder *embedder, const struct dso_offset *place)
{
	uint32_t known = embedder->places.n;

	if (is_wanted(embedder, place->dso) && hashmap_add(&embedder->places, place) == known &&
	    dso_at(&embedder->maps->dsos, place->dso)->key.kind == DSO_MODULE)
		embedder->kernel_due |= !listing_of(embedder, place->dso)->read;
}

/* Of a function that was there from the start, the end may be all that is ever told. */
static void note_module(struct embedder *embedder, const struct pmc_record_module *module)
{
	const unsigned int ended = PMC_MODULE_FUNCTION | PMC_MODULE_GONE;
	uint32_t dso = maps_kernel_dso(embedder->maps, module->start);

	if ((module->header.misc & ended) == ended && is_listed(embedder, dso) && module->size)
		symtab_add(&listing_of(embedder, dso)->table,
			   (struct symbol){ .start = module->start,
					    .size = module->size,
					    .name = pmc_text(&module->header),
					    .module = made_by(pmc_text(&module->header)) });
}

void embedder_note(struct embedder *embedder, const struct pmc_record *record)
{
	struct dso_offset places[MAX_DEPTH];
	unsigned int n = 0;

	if (record->type == PMC_RECORD_MODULE)
		note_module(embedder, (const void *)record);
	if (record->type == PMC_RECORD_SAMPLE)
		n = maps_resolve_stack(embedder->maps, (const void *)record, true, places);
	while (n--)
		note_place(embedder, &places[n]);
}

static void follow(const struct pmc_record *record, int cpu, void *data)
{
	struct embedder *embedder = data;

	embedder_note(embedder, record);
	maps_feed(embedder->maps, record);
}

/* As far as nothing has come or gone there since the DSO did. Its size is a guess. */
static void list_symbol(struct embedder *embedder, struct symbol symbol)
{
	uint32_t number = maps_kernel_dso(embedder->maps, symbol.start);
	const struct dso *dso = dso_at(&embedder->maps->dsos, number);
	const struct range_map *changes = &embedder->capture->changes;
	const struct range *change = range_map_next(changes, symbol.start);

	if (!symbol.name || !is_listed(embedder, number) || listing_of(embedder, number)->read ||
	    !(dso_owns(dso, &symbol) || is_made_by_kernel(&symbol)))
		return;
	for (; change && change->start < symbol.start + symbol.size;
	     change = range_map_next(changes, change->end))
		if (change->value > dso->since)
			symbol.size = MAX(change->start, symbol.start) - symbol.start;
	if (symbol.size)
		symtab_add(&listing_of(embedder, number)->table, symbol);
}

/* For all DSOs that have no listing yet, since reading takes a while. */
static void read_kernel(struct embedder *embedder)
{
	struct symtab all = { 0 };

	free(embedder->kernel_why);
	embedder->kernel_why = kernel_read_own(&all);
	embedder->text = all.text;
	for (size_t i = 0; i < all.n; i++)
		list_symbol(embedder, all.symbols[i]);
	symtab_free(&all);
	for (uint32_t dso = 0; dso < embedder->maps->dsos.n; dso++)
		if (is_listed(embedder, dso))
			listing_of(embedder, dso)->read = true;
	embedder->kernel_due = false;
}

void embedder_read_kernel(struct embedder *embedder, uint64_t time)
{
	ordered_flush(&embedder->queue, time, follow, embedder);
	read_kernel(embedder);
}

static bool listing_stays(void *item, void *dsos)
{
	struct kallsyms_part *listing = item;

	if (dso_at(dsos, listing->key)->key.path)
		return true;
	symtab_free(&listing->table);
	return false;
}

/* What is left is what lives, and what has samples whose symbols are yet to be sent. */
void embedder_sweep(struct embedder *embedder)
{
	struct maps *maps = embedder->maps;
	struct dsos *dsos = &maps->dsos;

	for (uint32_t i = 0; i < embedder->places.n; i++)
		dso_at(dsos, ((struct dso_offset *)hashmap_at(&embedder->places, i))->dso)->needed =
			true;
	maps_sweep(maps);
	hashmap_filter(&embedder->listings, listing_stays, dsos);
	if (embedder->is_replay)
		return;
	for (uint32_t i = 0; i < dsos->n; i++) {
		dso_capture_keep(embedder->capture, dso_at(dsos, i)->key.id.number);
		dso_capture_keep(embedder->capture, dso_at(dsos, i)->tmp);
	}
	hashmap_for_each(struct process, process, &maps->processes)
		dso_capture_keep(embedder->capture, process->tmp);
	dso_capture_sweep(embedder->capture);
}

static void end_interval(struct embedder *embedder, const struct pmc_record *interval)
{
	embedder->time = pmc_time(interval);
	ordered_flush(&embedder->queue, embedder->time, follow, embedder);
	maps_feed(embedder->maps, interval);
	if (embedder->kernel_due)
		read_kernel(embedder);
	if (maps_sweep_is_due(embedder->maps))
		embedder_sweep(embedder);
}

static void note_vm(struct embedder *embedder, const struct pmc_record *record)
{
	const struct pmc_record_vm *described = (const void *)record;
	bool named = record->type == PMC_RECORD_INFO;
	uint64_t id = named ? info_number(record, "vm_id", 0) : described->vm_id;
	struct vm *vm = &((struct known_vm *)hashmap_get(&embedder->vms, &id))->vm;
	const char *name = named ? info_text(record, "vm") : NULL;

	if (!named)
		vm->pid = described->pid;
	if (named && info_text(record, "uuid"))
		uuid_parse(vm->label.uuid, info_text(record, "uuid"));
	if (name || !vm->label.name) {
		free(vm->label.name);
		vm->label.name = xstrdup(name ?: "");
	}
}

void embedder_take(const struct pmc_record *record, int cpu, void *data)
{
	struct embedder *embedder = data;

	switch (record->type) {
	case PMC_RECORD_SAMPLE:
	case PMC_RECORD_FORK ... PMC_RECORD_MODULE:
	case PMC_RECORD_TASK:
		ordered_add(&embedder->queue, record, cpu);
		return;
	}
	if (embedder->kernels && (record->type == PMC_RECORD_VM || info_is(record, "vm-name")))
		note_vm(embedder, record);
	if (info_is(record, "interval"))
		end_interval(embedder, record);
	else if (info_is(record, "session"))
		maps_feed(embedder->maps, record);
	else if (info_is(record, "snapshot") || info_is(record, "lost"))
		ordered_add(&embedder->queue, record, cpu);
}

static void complain(const struct embedder *embedder, const char *subject, char *why)
{
	if (why && embedder->complain)
		embedder->complain(subject, why);
	free(why);
}

/* The stream says so too, for the line above a report. Frees @why. */
static void give_up(const struct dso_batch *batch, const char *subject, char *why)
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
	complain(batch->embedder, subject, why);
}

/* @start is where the reader will look for it. */
static void send_symbol(struct dso_batch *batch, const struct symbol *symbol, uint64_t start)
{
	struct hashmap *sent = &batch->embedder->sent;
	uint32_t before = sent->n;
	struct {
		struct pmc_record_symbol record;
		char text[LONGEST_NAME + LONGEST_MODULE + 2 * sizeof(__u64)];
	} draft;
	size_t len = strnlen(symbol->name, LONGEST_NAME);

	if (symbol->size && hashmap_add(sent, &(struct sent){ { batch->number, start } }) < before)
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

static void send_from(struct dso_batch *batch, struct symtab *table)
{
	for (size_t i = 0; i < batch->n; i++) {
		const struct symbol *symbol = symtab_find(table, batch->offsets[i]);

		if (symbol)
			send_symbol(batch, symbol, symbol->start);
	}
}

/* _text is what places a vmlinux. A module's start tells that it has its own symbols. */
static void send_kernel(struct dso_batch *batch)
{
	struct embedder *embedder = batch->embedder;

	batch->record.header.misc = PMC_SYMBOL_KERNEL;
	if (!listing_of(embedder, batch->number)->read)
		read_kernel(embedder);
	if (embedder->text && !embedder->text_sent)
		send_symbol(batch, &(struct symbol){ .name = "_text" }, embedder->text);
	if (embedder->kernel_why && !embedder->text_sent)
		complain(embedder, "the kernel", xstrdup(embedder->kernel_why));
	embedder->text_sent = true;
	batch->record.owner = batch->dso.key.loaded;
	if (batch->record.owner)
		send_symbol(batch, &(struct symbol){ .name = ".text" }, batch->dso.key.owner);
	send_from(batch, &listing_of(embedder, batch->number)->table);
}

static void send_guest(struct dso_batch *batch)
{
	const struct known_vm *known = hashmap_find(&batch->embedder->vms, &batch->dso.key.owner);
	struct kernel_file *file = known ? kernels_choose(batch->embedder->kernels, &known->vm) :
					   NULL;
	struct kernel_layout placement = { 0 };

	if (!file)
		return;
	batch->record.header.misc = PMC_SYMBOL_GUEST;
	batch->record.owner = batch->dso.key.owner;
	complain(batch->embedder, known->vm.label.name,
		 kernel_find_kaslr(&placement, file, 0, batch->offsets, batch->n));
	for (size_t i = 0; i < batch->n; i++) {
		const struct symbol *symbol = kernel_find_symbol(&placement, batch->offsets[i]);

		if (symbol)
			send_symbol(batch, symbol, symbol->start + placement.kaslr_offset);
	}
}

static void read_debug_file(const struct dso_batch *batch, const struct elf_facts *of_file,
			    struct symtab *table)
{
	struct dso_capture *capture = batch->embedder->capture;
	const struct pmc_file_id *id = &batch->dso.key.id;
	struct sandbox_route route = dso_capture_debug_file(capture, id->number);
	struct elf_request request = { *id, id->flags & PMC_FILE_CHECKSUM ? of_file->link_crc : 0,
				       .symbols = true };
	struct elf_facts facts;

	if (route.fd >= 0 && sandbox_gave_up(parser_elf(&route, request, &facts, table)))
		dso_capture_drop(capture, id->number + 1);
}

static void send_file(struct dso_batch *batch)
{
	uint32_t number = batch->dso.key.id.number;
	struct sandbox_route route = dso_capture_file(batch->embedder->capture, number);
	const struct elf_id *identity;
	struct elf_facts facts = { 0 };
	struct symtab table = { 0 }, debug = { 0 };
	const char *why = NULL;
	uint64_t address;

	batch->record.header.misc = PMC_SYMBOL_FILE;
	batch->record.owner = number;
	if (elf_file_unsupported && *batch->dso.key.path == '/')
		complain(batch->embedder, batch->dso.key.path, xstrdup(elf_file_unsupported));
	if (route.fd >= 0)
		why = parser_elf(&route, (struct elf_request){ batch->dso.key.id, .symbols = true },
				 &facts, &table);
	if (why)
		give_up(batch, batch->dso.key.path, xstrdup(why));
	if (sandbox_gave_up(why))
		dso_capture_drop(batch->embedder->capture, number);
	read_debug_file(batch, &facts, &debug);
	identity = &facts.identity;
	/* This tells a reader that the file was read, even if it is stripped. */
	if (table.n)
		send_symbol(batch, &(struct symbol){ .name = ".text" },
			    identity->segments[0].address);
	for (size_t i = 0; table.n && i < batch->n; i++) {
		const struct symbol *symbol =
			elf_id_address(identity, batch->offsets[i], &address) ?
				find_function_in(&table, &debug, address) :
				NULL;

		if (symbol)
			send_symbol(batch, symbol, batch->offsets[i] - (address - symbol->start));
	}
	symtab_free(&debug);
	symtab_free(&table);
}

static void send_jit(struct dso_batch *batch)
{
	const struct dso *dso = &batch->dso;
	struct symtab table = { 0 };
	struct sandbox_route tmp = dso_capture_file(batch->embedder->capture, dso->tmp);
	char subject[32];

	batch->record.header.misc = PMC_SYMBOL_JIT;
	batch->record.owner = dso->key.owner;
	batch->record.pid = dso->key.pid;
	if (dso->gone || (dso->tmp && tmp.fd < 0))
		return;
	snprintf(subject, sizeof(subject), "pid %u", dso->key.pid);
	give_up(batch, subject, jit_read_map(&table, dso->jit, tmp, NULL));
	send_from(batch, &table);
	symtab_free(&table);
}

static void send_batch(struct dso_batch *batch)
{
	batch->dso = *dso_at(&batch->embedder->maps->dsos, batch->number);
	batch->record = (struct pmc_record_symbol){
		.header = { .type = PMC_RECORD_SYMBOL, .size = sizeof(batch->record) },
		.time = batch->embedder->time,
	};
	if (batch->dso.key.kind == DSO_FILE)
		send_file(batch);
	else if (batch->dso.key.kind == DSO_JIT)
		send_jit(batch);
	else if (batch->dso.key.kind == DSO_GUEST_KERNEL)
		send_guest(batch);
	else
		send_kernel(batch);
}

void embedder_check_kernels(const struct embedder *embedder)
{
	for (size_t i = 0; i < embedder->kernels->n; i++) {
		const struct kernel_file *file = &embedder->kernels->files[i];
		bool used = !file->vms.n;

		for (uint32_t v = 0; v < embedder->vms.n; v++)
			used |= vm_filter_matches(
				&file->vms,
				&((struct known_vm *)hashmap_at(&embedder->vms, v))->vm);
		if (!used)
			embedder->complain(file->vms.terms[0].text, "no VM matches that");
	}
}

void embedder_send(struct embedder *embedder, uint64_t until, struct sink sink)
{
	struct dso_batch batch = { .embedder = embedder, .sink = sink };
	struct dso_offset *places;
	size_t n;

	ordered_flush(&embedder->queue, until, follow, embedder);
	n = embedder->places.n;
	if (!n)
		return;
	places = hashmap_at(&embedder->places, 0);
	qsort(places, n, sizeof(*places), compare_dso_offsets);

	batch.offsets = xcalloc(n, sizeof(*batch.offsets));
	for (size_t i = 0; i < n; i++) {
		batch.number = places[i].dso;
		batch.offsets[batch.n++] = places[i].offset;
		if (i + 1 < n && places[i + 1].dso == batch.number)
			continue;
		send_batch(&batch);
		batch.n = 0;
	}
	free(batch.offsets);
	hashmap_free(&embedder->places);
	hashmap_free(&embedder->sent);
	embedder->text_sent = false;
}
