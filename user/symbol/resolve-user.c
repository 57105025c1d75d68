// SPDX-License-Identifier: GPL-2.0-only
/* Names the locations in programs' files and in the code that they make. */
#include "resolve.h"

static char *why_gaps(const struct resolver *resolver, const struct recorded *own)
{
	const struct dso_file *file = &resolver->lookup->file;
	const struct pmc_file_id *id = file->found ? &file->identity.id : &resolver->dso->key.id;
	char text[ID_TEXT_SIZE];

	if (own->why && !file->found)
		return xasprintf("no symbols were recorded for it: %s", own->why);
	if (resolver->dso->key.inspected && !file->found && id->size &&
	    !(id->flags & PMC_FILE_CHECKSUM))
		return xasprintf(
			"the guest's memory names only some of its functions; name a copy of its root directory with --symfs, or a debuginfod server that has build id %s",
			file_id_text(text, id));
	if (file->why && !own->table.n && !own->table.text)
		return xstrdup(file->why);
	if (file->whole)
		return xstrdup("its symbols leave some of its code out");
	if (id->flags & PMC_FILE_CHECKSUM)
		return xstrdup(
			"it is stripped, and has no build id to find its symbols by; build it with them");
	return xasprintf(
		"it names only some of its functions; install its debugging symbols, of build id %s",
		file_id_text(text, id));
}

char *why_no_lines(const struct dso_file *file)
{
	if (file->with_zstd)
		return xasprintf(
			"the DWARF in %s is compressed with zstd, which takes elfutils 0.189; or unpack it with objcopy --decompress-debug-sections",
			file->with_zstd);
	return xstrdup(
		"no file has its source lines; build it with -g, or install its debugging symbols");
}

/* Returns whether some are still without a name. */
static bool name_from_files(struct resolver *resolver, struct recorded *own)
{
	struct dso_file *file = &resolver->lookup->file;

	for (size_t i = 0; i < resolver->n; i++) {
		struct addr_location *al = resolver->locations[i];

		al->linked = dso_file_address(file, resolver->dso, al->key.offset, &al->address);
		if (al->linked)
			resolver_name_location(resolver, al,
					       find_function_in(&file->own, &file->debug,
								al->address),
					       al->address);
	}
	return resolver_name_from(resolver, &own->table);
}

static bool is_ready(const struct dso_file *file, bool dwarf)
{
	return file->searched && (file->for_dwarf || !dwarf);
}

static struct table_holder holder_for(const struct pmc_file_id *id)
{
	struct table_holder holder = { 0 };

	memcpy(holder.key, id->bytes, id->size);
	return holder;
}

static void find_file(struct resolver *resolver)
{
	struct symbolizer *symbolizer = resolver->symbolizer;
	const struct dso_key *key = &resolver->dso->key;
	struct table_holder wanted = holder_for(&key->id);
	const struct table_holder *holder = hashmap_find(&symbolizer->holders, wanted.key);
	struct dso_lookup *other = holder ? hashmap_find(&symbolizer->lookups, &holder->dso) : NULL;
	bool dwarf = symbolizer->lines || symbolizer->inlines;

	if (is_ready(&resolver->lookup->file, dwarf))
		return;
	if (key->inspected && other && is_ready(&other->file, dwarf) &&
	    same_file_id(&other->file.identity.id, &key->id))
		dso_file_take_over(&resolver->lookup->file, &other->file);
	else
		dso_file_search(&resolver->lookup->file, resolver->dso, symbolizer->paths->symfs,
				dwarf);
}

static void become_holder(const struct resolver *resolver)
{
	struct table_holder wanted = holder_for(&resolver->dso->key.id);
	struct table_holder *holder = hashmap_get(&resolver->symbolizer->holders, wanted.key);

	holder->dso = resolver->lookup->key;
}

void resolver_name_file(struct resolver *resolver)
{
	struct dso_file *file = &resolver->lookup->file;
	struct symbolizer *symbolizer = resolver->symbolizer;
	struct recorded *own = resolver_inspected(resolver) ?:
				       symbolizer_recorded(symbolizer, PMC_SYMBOL_FILE,
							   resolver->dso->key.id.number, 0);
	bool gaps;

	find_file(resolver);
	gaps = name_from_files(resolver, own);
	if (symbolizer->downloads &&
	    ((gaps && !file->whole) || (symbolizer->needs_lines && !file->with_dwarf)) &&
	    (dso_file_download(file, resolver->dso, DOWNLOAD_DEBUGINFO) ||
	     (!file->found && dso_file_download(file, resolver->dso, DOWNLOAD_EXECUTABLE))))
		gaps = name_from_files(resolver, own);
	if (resolver->dso->key.inspected && resolver->dso->key.id.size && file->found)
		become_holder(resolver);
	if (file->unchecked)
		resolver_warn(
			resolver,
			xstrdup("the recording has no build id for it, so the file under --symfs is taken on trust"));
	if (gaps)
		resolver_warn(resolver, why_gaps(resolver, own));
	if (file->with_dwarf)
		resolver_read_source(resolver, file->with_dwarf);
	else if (symbolizer->needs_lines || (symbolizer->inlines && file->with_zstd))
		resolver_warn(resolver, why_no_lines(file));
}

/* A JVM can be made to write its map after the recording has ended. */
void resolver_name_jit(struct resolver *resolver)
{
	const struct dso *dso = resolver->dso;
	const char *symfs = resolver->symbolizer->paths->symfs;
	struct recorded *own = symbolizer_recorded(resolver->symbolizer, PMC_SYMBOL_JIT,
						   dso->key.owner, dso->key.pid);
	bool wanted = !own->table.n && !dso->gone;
	struct sandbox_route ours = { .fd = -1 };
	struct symtab table = { 0 };
	struct jit jit = dso->jit;

	/* Outside its container, a map goes by the pid that it has there. */
	jit.own_pid = jit.pid;
	if (wanted && symfs)
		resolver_warn(resolver, jit_read_map(&table, jit, ours, symfs));
	if (wanted && !table.n && resolver->symbolizer->same_boot)
		resolver_warn(resolver, jit_read_map(&table, jit, ours, NULL));
	if (own->why && !table.n)
		resolver_warn(resolver, xstrdup(own->why));
	if (resolver_name_from(resolver, own->table.n ? &own->table : &table))
		resolver_warn(
			resolver,
			xasprintf(
				"pid %u made this code, and does not name it in /tmp/perf-%u.map; see its runtime's options for perf",
				dso->key.pid, dso->key.pid));
	symtab_free(&table);
}
