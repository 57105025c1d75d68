// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "dso-search.h"
#include "elf-file.h"
#include "parser.h"

#define DEBUG_ROOT "/usr/lib/debug"

struct search {
	struct original *original;
	const struct image *image;
	const char *symfs;
	bool lines;
	struct pmc_file_id id; /* that a file must have; or none, for any */
	char *link; /* to a file of debugging information */
	char *impostor; /* the first that has the path, and another id */
	struct pmc_file_id impostor_id;
	int error; /* at its own path */
	const char *failure; /* of the sandbox, which ends the search */
};

static bool is_done(const struct search *search)
{
	const struct original *original = search->original;

	return search->failure ||
	       (original->whole && (!search->lines || original->with_lines));
}

/* A whole table has all that a stripped one has. It may take @table over. */
static void take(struct search *search, const char *path,
		 const struct elf_facts *facts, struct symtab *table)
{
	struct original *original = search->original;

	if (facts->whole || !original->table.n) {
		symtab_free(&original->table);
		original->table = *table;
		*table = (struct symtab){ 0 };
	}
	if (!original->found)
		original->identity = facts->identity;
	original->found = true;
	original->whole |= facts->whole;
	search->id = facts->identity.id;
	if (facts->has_lines && !original->with_lines)
		original->with_lines = xstrdup(path);
	if (!search->link && *facts->link)
		search->link = xstrdup(facts->link);
}

static void try_route(struct search *search, struct route route,
		      const char *path)
{
	struct original *original = search->original;
	struct elf_wish wish = { search->id, .symbols = !original->whole,
				 .lines = search->lines &&
					  !original->with_lines,
				 .link = true };
	struct symtab table = { 0 };
	struct elf_facts facts;

	if (is_done(search))
		return;
	search->failure = inspect_elf(&route, wish, &facts, &table);
	if (search->failure)
		original->why =
			xasprintf("cannot read %s: %s", path, search->failure);
	if (facts.is_elf && (!search->id.size ||
			     same_file_id(&search->id, &facts.identity.id))) {
		take(search, path, &facts, &table);
	} else if (facts.opened && !search->impostor) {
		search->impostor = xstrdup(path);
		search->impostor_id = facts.identity.id;
	}
	if (!strcmp(path, search->image->key.path))
		search->error = facts.error;
	symtab_free(&table);
}

/* Frees @path. */
static void try(struct search *search, char *path)
{
	try_route(search, route_to(path), path);
	free(path);
}

static void find_by_id(struct search *search)
{
	const char *path = search->image->key.path;

	if (search->symfs) {
		try(search, xasprintf("%s/%s", search->symfs, path));
		try(search, xasprintf("%s/%s", search->symfs, basename(path)));
	}
	if (*path == '/' && !search->original->found)
		try(search, xstrdup(path));
}

struct mapped_path {
	struct whereabouts mapped;
	char path[PATH_MAX];
};

static int find_as_mapped(const void *where, int none, FILE *answer)
{
	const struct mapped_path *place = where;

	return is_as_mapped(place->path, &place->mapped) ?
		       open_regular(place->path) :
		       -1;
}

static void find_by_place(struct search *search)
{
	const struct image *image = search->image;
	struct mapped_path place = {
		.mapped = { image->key.device, image->key.inode, image->mapped }
	};
	struct route route = route_to(image->key.path);

	snprintf(place.path, sizeof(place.path), "%s", image->key.path);
	route.find = find_as_mapped;
	route.where = &place;
	route.size = sizeof(place);
	try_route(search, route, image->key.path);
	if (!search->original->found && search->symfs) {
		try(search, xasprintf("%s/%s", search->symfs, image->key.path));
		search->original->unchecked = search->original->found;
	}
}

/* Where gdb looks, and in a directory of loose copies. */
static void find_debug_file(struct search *search, const char *root)
{
	const char *path = search->image->key.path, *link = search->link;
	int directory = (int)(basename(path) - path);
	char id[ID_TEXT_SIZE];

	file_id_text(id, &search->id);
	try(search, xasprintf("%s" DEBUG_ROOT "/.build-id/%.2s/%s.debug", root,
			      id, id + 2));
	if (*root) {
		try(search,
		    xasprintf("%s/.build-id/%.2s/%s.debug", root, id, id + 2));
		try(search,
		    link ? xasprintf("%s/%s", root, link) :
			   xasprintf("%s/%s.debug", root, basename(path)));
	}
	if (!link || !directory)
		return;
	try(search, xasprintf("%s%.*s%s", root, directory, path, link));
	try(search, xasprintf("%s%.*s.debug/%s", root, directory, path, link));
	try(search,
	    xasprintf("%s" DEBUG_ROOT "%.*s%s", root, directory, path, link));
}

static char *why_not_found(const struct search *search)
{
	const struct image_key *key = &search->image->key;
	char wanted[ID_TEXT_SIZE], found[ID_TEXT_SIZE];

	if (*key->path == '[')
		return xstrdup("the recording has no symbols for it");
	if (!key->id.size)
		return xasprintf(
			"the recording does not say which file %s was, and that one is not there as it was mapped; name a copy of its root directory with --symfs",
			key->path);
	file_id_text(wanted, &key->id);
	if (!search->impostor)
		return xasprintf(
			"cannot read %s: %s; name a directory that has it with --symfs",
			key->path,
			search->error ? strerror(search->error) :
					"it is no regular ELF file");
	if (key->id.flags & PMC_FILE_CHECKSUM)
		return xasprintf(
			"%s has changed since it was recorded; name a directory that has the old one with --symfs",
			search->impostor);
	return xasprintf(
		"build id mismatch: %s was recorded, but %s has %s; name a directory that has the old one with --symfs",
		wanted, search->impostor,
		search->impostor_id.size && !(search->impostor_id.flags &
					      PMC_FILE_CHECKSUM) ?
			file_id_text(found, &search->impostor_id) :
			"none");
}

void original_search(struct original *original, const struct image *image,
		     const char *symfs, bool lines)
{
	struct search search = { .original = original,
				 .image = image,
				 .symfs = symfs,
				 .lines = lines,
				 .id = image->key.id };
	const struct pmc_file_id *id = &search.id;

	original_free(original);
	if (id->size)
		find_by_id(&search);
	else if (*image->key.path == '/')
		find_by_place(&search);

	/* Such a file alone cannot tell which address an offset has. */
	if (id->size && !(id->flags & PMC_FILE_CHECKSUM) &&
	    (original->found || id->flags & PMC_FILE_HAS_SKEW)) {
		if (symfs)
			find_debug_file(&search, symfs);
		find_debug_file(&search, "");
	}
	original->searched = search.failure != sandbox_postponed;
	if (!original->why && binary_unsupported)
		original->why = xstrdup(binary_unsupported);
	else if (!original->why && !original->found)
		original->why = why_not_found(&search);
	free(search.link);
	free(search.impostor);
}

bool original_address(const struct original *original,
		      const struct image *image, uint64_t offset,
		      uint64_t *address)
{
	*address = offset + image->key.id.skew;
	return image->key.id.flags & PMC_FILE_HAS_SKEW ||
	       identity_address(&original->identity, offset, address);
}

void original_free(struct original *original)
{
	symtab_free(&original->table);
	free(original->with_lines);
	free(original->why);
	*original = (struct original){ 0 };
}
