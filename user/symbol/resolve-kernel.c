// SPDX-License-Identifier: GPL-2.0-only
/* Names the locations in the host's kernel, its modules, and guests' kernels. */
#include <inttypes.h>
#include <stdlib.h>

#include "resolve.h"

static void name_from_file(struct resolver *resolver, struct kernel_file *file, uint64_t text)
{
	struct kernel_layout *placement = &resolver->lookup->placement;
	uint64_t *addresses = xcalloc(resolver->n, sizeof(*addresses));

	for (size_t i = 0; i < resolver->n; i++)
		addresses[i] = resolver->locations[i]->key.offset;
	resolver_warn(resolver, kernel_find_kaslr(placement, file, text, addresses, resolver->n));
	free(addresses);
	if (!placement->file)
		return;
	if (placement->inferred)
		resolver_warn(resolver,
			      xasprintf("%s fits the samples with a KASLR offset of %#" PRIx64
					", and with no other",
					file->path, placement->kaslr_offset));
	for (size_t i = 0; i < resolver->n; i++) {
		struct addr_location *al = resolver->locations[i];
		const struct symbol *symbol = kernel_find_symbol(placement, al->key.offset);

		al->address -= placement->kaslr_offset;
		if (symbol &&
		    (resolver->dso->key.kind != DSO_MODULE || dso_owns(resolver->dso, symbol)))
			resolver_name_location(resolver, al, symbol, al->address);
	}
	if (file->is_elf)
		resolver_read_source(resolver, file->path);
}

void resolver_name_guest(struct resolver *resolver)
{
	struct symbolizer *symbolizer = resolver->symbolizer;
	uint64_t id = resolver->dso->key.owner;
	struct kernel_file *file =
		kernels_choose(&symbolizer->paths->kernels, vms_get(symbolizer->vms, id, 0));
	struct recorded *own = resolver_inspected(resolver);
	struct symtab *table =
		&(own ?: symbolizer_recorded(symbolizer, PMC_SYMBOL_GUEST, id, 0))->table;

	/* Those from its memory are certain. A vmlinux still adds the lines and the code. */
	if (own)
		resolver_name_from(resolver, table);
	if (file && !(own && table->n && table->symbols->module))
		name_from_file(resolver, file, 0);
	if (!resolver_name_from(resolver, table) || own || (!file && symbolizer->inspects))
		return;
	resolver_warn(
		resolver,
		xstrdup(file || table->n ?
				"its symbols leave some addresses out, such as those of modules that came later" :
				"it has no symbols; record with --inspect, or name a copy of its /proc/kallsyms with --guest-kallsyms VM=FILE"));
}

static bool is_other_kernel(struct resolver *resolver, const struct kernel_file *file)
{
	const struct pmc_file_id *id = &resolver->symbolizer->kernel_id;
	char wanted[ID_TEXT_SIZE], found[ID_TEXT_SIZE];

	if (!file->is_elf || !id->size || same_file_id(id, &file->id))
		return false;
	resolver_warn(resolver, xasprintf("build id mismatch: %s was recorded, but %s has %s",
					  file_id_text(wanted, id), file->path,
					  file_id_text(found, &file->id)));
	return true;
}

/*
 * Like resolver_name_from(), but never by another module that has had the address.
 * What the kernel has made counts only in a list that is @of_the_time.
 */
static bool name_own(struct resolver *resolver, struct symtab *table, bool of_the_time)
{
	bool left = false;

	for (size_t i = 0; i < resolver->n; i++) {
		struct addr_location *al = resolver->locations[i];
		const struct symbol *symbol = symtab_find(table, al->key.offset);

		if (symbol &&
		    (dso_owns(resolver->dso, symbol) || (of_the_time && is_made_by_kernel(symbol))))
			resolver_name_location(resolver, al, symbol, al->key.offset);
		left |= !al->named;
	}
	return left;
}

/* A module that stays to the end may have its symbols among the kernel's. */
static struct symtab *recorded_for_kernel(const struct resolver *resolver)
{
	struct symtab *table = &symbolizer_recorded(resolver->symbolizer, PMC_SYMBOL_KERNEL,
						    resolver->dso->key.loaded, 0)
					->table;

	if (table->text || resolver->dso->gone)
		return table;
	return &symbolizer_recorded(resolver->symbolizer, PMC_SYMBOL_KERNEL, 0, 0)->table;
}

void resolver_name_function(struct resolver *resolver)
{
	for (size_t i = 0; i < resolver->n; i++)
		resolver_name_location(resolver, resolver->locations[i],
				       &(struct symbol){ .name = resolver->dso->key.function }, 0);
}

/* A recording that was cut off has lost its symbols, which come last. */
void resolver_name_kernel(struct resolver *resolver)
{
	struct symbolizer *symbolizer = resolver->symbolizer;
	struct kernel_file *file = kernels_choose(&symbolizer->paths->kernels, NULL);
	uint64_t text = symbolizer_recorded(symbolizer, PMC_SYMBOL_KERNEL, 0, 0)->table.text;
	struct symtab *table = recorded_for_kernel(resolver);
	bool has_own = table->n || table->text;

	if (resolver->lookup->key == DSO_OF_GONE_CODE) {
		resolver_warn(resolver,
			      xstrdup("code without a name has run where other code was unloaded"));
		return;
	}
	/* These are certain, whereas a list may be of another build and still fit. */
	if (name_own(resolver, table, true) && resolver->dso->gone)
		resolver_warn(resolver,
			      xstrdup("it was unloaded before its symbols could be read"));
	if (resolver->dso->gone)
		return;
	if (file && !is_other_kernel(resolver, file) &&
	    (resolver->dso->key.kind == DSO_KERNEL || !file->as_linked))
		name_from_file(resolver, file, text);
	if (!name_own(resolver, table, true))
		return;
	if (!has_own && symbolizer->same_boot) {
		if (!symbolizer->own_kernel.n && !symbolizer->own_kernel_why)
			symbolizer->own_kernel_why = kernel_read_own(&symbolizer->own_kernel);
		if (!name_own(resolver, &symbolizer->own_kernel, false))
			return;
		if (symbolizer->own_kernel_why)
			resolver_warn(resolver, xstrdup(symbolizer->own_kernel_why));
	}
	resolver_warn(
		resolver,
		xstrdup(has_own || symbolizer->own_kernel.n ?
				"kallsyms has no function at some of its addresses" :
				"the recording has no symbols for it; name a copy of that boot's /proc/kallsyms with --kallsyms"));
}
