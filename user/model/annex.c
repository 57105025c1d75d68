// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "annex.h"
#include "binary.h"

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

void annex_init(struct annex *annex, const struct witness *witness)
{
	*annex = (struct annex){
		.witness = witness,
		.vms = INDEX_OF(struct known_vm),
		.places = INDEX_OF(struct sampled),
		.sent = INDEX_OF(struct sent),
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
	symtab_free(&annex->kernel);
	queue_free(&annex->queue);
	spaces_free(&annex->spaces);
	pool_free(&annex->pool);
}

static bool is_wanted(const struct annex *annex, const struct image_key *key)
{
	if (key->kind == IMAGE_GUEST_KERNEL)
		return annex->kernels && annex->kernels->n;
	return key->kind == IMAGE_FILE ? key->id.number :
					 key->kind != IMAGE_NONE &&
						 key->kind != IMAGE_GUEST_OTHER;
}

static void note(const struct pmc_record *record, int cpu, void *data)
{
	struct place places[MAX_DEPTH];
	struct annex *annex = data;
	unsigned int n = 0;

	if (record->type == PMC_RECORD_SAMPLE)
		n = spaces_trace(&annex->spaces, (const void *)record, true,
				 places);
	else
		spaces_feed(&annex->spaces, record);
	if (record->type == PMC_RECORD_MODULE &&
	    !(record->misc & PMC_FROM_SNAPSHOT))
		annex->kernel_read = false;
	while (n--)
		if (is_wanted(annex,
			      &image_at(&annex->spaces.images, places[n].image)
				       ->key))
			index_add(&annex->places, &places[n]);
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
	if (info_is(record, "interval")) {
		annex->time = pmc_time(record);
		queue_release(&annex->queue, annex->time, note, annex);
	}
	spaces_feed(&annex->spaces, record);
}

static void complain(const struct annex *annex, const char *subject, char *why)
{
	if (why && annex->complain)
		annex->complain(subject, why);
	free(why);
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

void annex_read_kernel(struct annex *annex)
{
	symtab_free(&annex->kernel);
	complain(annex, "the kernel", kernel_read_own(&annex->kernel));
	annex->kernel_read = true;
}

/* _text is what places a vmlinux. */
static void send_kernel(struct batch *batch)
{
	struct annex *annex = batch->annex;

	batch->record.header.misc = PMC_SYMBOL_KERNEL;
	if (batch->image.gone)
		return;
	if (!annex->kernel_read)
		annex_read_kernel(annex);
	if (annex->kernel.text && !annex->text_sent)
		send_symbol(batch, &(struct symbol){ .name = "_text" },
			    annex->kernel.text);
	annex->text_sent = true;
	send_from(batch, &annex->kernel);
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
	int fd = witness_file(batch->annex->witness, number);
	struct binary *binary = fd < 0 ? NULL : binary_open(fd);
	struct symtab table = { 0 };
	struct elf_identity identity;
	uint64_t address;

	batch->record.header.misc = PMC_SYMBOL_FILE;
	batch->record.owner = number;
	if (binary_unsupported && *batch->image.key.path == '/')
		complain(batch->annex, batch->image.key.path,
			 xstrdup(binary_unsupported));
	if (binary && identity_read(&identity, fd))
		binary_read_symbols(binary, &table);
	binary_close(binary);
	/* This tells a reader that the file was read, even if it is stripped. */
	if (table.n)
		send_symbol(batch, &(struct symbol){ .name = ".text" },
			    identity.segments[0].address);
	for (size_t i = 0; table.n && i < batch->n; i++) {
		const struct symbol *symbol =
			identity_address(&identity, batch->offsets[i],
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
	struct jit_home home;
	char subject[32];

	batch->record.header.misc = PMC_SYMBOL_JIT;
	batch->record.owner = image->key.owner;
	batch->record.pid = image->key.pid;
	if (image->gone ||
	    !witness_home(batch->annex->witness, image->key.pid, &home))
		return;
	snprintf(subject, sizeof(subject), "pid %u", image->key.pid);
	complain(batch->annex, subject,
		 jit_read_map(&table, home, image->start_time));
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
