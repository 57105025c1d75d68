// SPDX-License-Identifier: GPL-2.0-only
/* Names the spots in the host's kernel, its modules, and guests' kernels. */
#include <inttypes.h>
#include <stdlib.h>

#include "resolve.h"

static void name_from_file(struct batch *batch, struct kernel_file *file,
			   uint64_t text)
{
	struct placement *placement = &batch->lookup->placement;
	uint64_t *addresses = xcalloc(batch->n, sizeof(*addresses));

	for (size_t i = 0; i < batch->n; i++)
		addresses[i] = batch->spots[i]->key.offset;
	batch_remark(batch,
		     kernel_place(placement, file, text, addresses, batch->n));
	free(addresses);
	if (!placement->file)
		return;
	if (placement->inferred)
		batch_remark(
			batch,
			xasprintf("%s fits the samples with a slide of %#" PRIx64
				  ", and with no other",
				  file->path, placement->slide));
	for (size_t i = 0; i < batch->n; i++) {
		struct spot *spot = batch->spots[i];
		const struct symbol *symbol =
			placement_find(placement, spot->key.offset);

		if (symbol && (batch->image->key.kind != IMAGE_MODULE ||
			       image_owns(batch->image, symbol)))
			batch_name_spot(batch, spot, symbol);
		spot->address -= placement->slide;
	}
	if (batch->namer->lines && file->is_elf)
		batch_read_lines(batch, file->path);
}

void batch_name_guest(struct batch *batch)
{
	struct namer *namer = batch->namer;
	uint64_t id = batch->image->key.owner;
	struct kernel_file *file = kernels_choose(&namer->paths->kernels,
						  vms_get(namer->vms, id, 0));
	struct symtab *table =
		&namer_recorded(namer, PMC_SYMBOL_GUEST, id, 0)->table;

	if (file)
		name_from_file(batch, file, 0);
	if (!batch_name_from(batch, table))
		return;
	batch_remark(
		batch,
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
	batch_remark(
		batch,
		xasprintf("build id mismatch: %s was recorded, but %s has %s",
			  file_id_text(wanted, id), file->path,
			  file_id_text(found, &file->id)));
	return true;
}

/*
 * Like batch_name_from(), but never by another module that has had the address. What the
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
			batch_name_spot(batch, spot, symbol);
		left |= !spot->named;
	}
	return left;
}

/* A module that stays to the end may have its symbols among the kernel's. */
static struct symtab *recorded_for_kernel(const struct batch *batch)
{
	struct symtab *table = &namer_recorded(batch->namer, PMC_SYMBOL_KERNEL,
					       batch->image->key.loaded, 0)
					->table;

	if (table->text || batch->image->gone)
		return table;
	return &namer_recorded(batch->namer, PMC_SYMBOL_KERNEL, 0, 0)->table;
}

void batch_name_function(struct batch *batch)
{
	for (size_t i = 0; i < batch->n; i++)
		batch_name_spot(
			batch, batch->spots[i],
			&(struct symbol){ .name = batch->image->key.function });
}

/* A recording that was cut off has lost its symbols, which come last. */
void batch_name_kernel(struct batch *batch)
{
	struct namer *namer = batch->namer;
	struct kernel_file *file = kernels_choose(&namer->paths->kernels, NULL);
	uint64_t text =
		namer_recorded(namer, PMC_SYMBOL_KERNEL, 0, 0)->table.text;
	struct symtab *table = recorded_for_kernel(batch);
	bool has_own = table->n || table->text;

	if (batch->lookup->key == IMAGE_OF_VACANCY) {
		batch_remark(
			batch,
			xstrdup("code without a name has run where other code was unloaded"));
		return;
	}
	/* These are certain, whereas a list may be of another build and still fit. */
	if (name_own(batch, table, true) && batch->image->gone)
		batch_remark(
			batch,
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
			batch_remark(batch, xstrdup(namer->own_kernel_why));
	}
	batch_remark(
		batch,
		xstrdup(has_own || namer->own_kernel.n ?
				"kallsyms has no function at some of its addresses" :
				"the recording has no symbols for it; name a copy of that boot's /proc/kallsyms with --kallsyms"));
}
