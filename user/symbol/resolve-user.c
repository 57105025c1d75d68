// SPDX-License-Identifier: GPL-2.0-only
/* Names the spots in programs' files and in the code that they make. */
#include "resolve.h"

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

void batch_name_file(struct batch *batch)
{
	struct original *original = &batch->lookup->original;
	struct namer *namer = batch->namer;
	struct recorded *own = namer_recorded(namer, PMC_SYMBOL_FILE,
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
			batch_name_spot(batch, spot,
					symtab_find(&original->table,
						    spot->address));
	}
	if (original->unchecked)
		batch_remark(
			batch,
			xstrdup("the recording has no build id for it, so the file under --symfs is taken on trust"));
	if (batch_name_from(batch, &own->table))
		batch_remark(batch, why_gaps(batch, own));
	if (namer->lines && !original->with_lines)
		batch_remark(
			batch,
			xstrdup("no file has its source lines; build it with -g, or install its debugging symbols"));
	if (original->with_lines)
		batch_read_lines(batch, original->with_lines);
}

/* A JVM can be made to write its map after the recording has ended. */
void batch_name_jit(struct batch *batch)
{
	const struct image *image = batch->image;
	const char *symfs = batch->namer->paths->symfs;
	struct recorded *own = namer_recorded(batch->namer, PMC_SYMBOL_JIT,
					      image->key.owner, image->key.pid);
	bool wanted = !own->table.n && !image->gone;
	struct route ours = { .fd = -1 };
	struct symtab table = { 0 };
	struct jit jit = image->jit;

	/* Outside its container, a map goes by the pid that it has there. */
	jit.own_pid = jit.pid;
	if (wanted && symfs)
		batch_remark(batch, jit_read_map(&table, jit, ours, symfs));
	if (wanted && !table.n && batch->namer->same_boot)
		batch_remark(batch, jit_read_map(&table, jit, ours, NULL));
	if (own->why && !table.n)
		batch_remark(batch, xstrdup(own->why));
	if (batch_name_from(batch, own->table.n ? &own->table : &table))
		batch_remark(
			batch,
			xasprintf(
				"pid %u made this code, and does not name it in /tmp/perf-%u.map; see its runtime's options for perf",
				image->key.pid, image->key.pid));
	symtab_free(&table);
}
