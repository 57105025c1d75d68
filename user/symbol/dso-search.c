// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "dso-search.h"
#include "elf-file.h"
#include "parser.h"

#define DEBUG_ROOT "/usr/lib/debug"

struct dso_search {
	struct dso_file *file;
	const struct dso *dso;
	const char *symfs;
	bool lines;
	struct pmc_file_id id; /* that a file must have; or none, for any */
	char *link; /* to a file of debugging information */
	char *impostor; /* the first that has the path, and another id */
	struct pmc_file_id impostor_id;
	int error; /* at its own path */
	const char *failure; /* of the sandbox, which ends the search */
};

static bool is_done(const struct dso_search *search)
{
	const struct dso_file *file = search->file;

	return search->failure || (file->whole && (!search->lines || file->with_lines));
}

/* A whole table has all that a stripped one has. It may take @table over. */
static void take(struct dso_search *search, const char *path, const struct elf_facts *facts,
		 struct symtab *table)
{
	struct dso_file *file = search->file;

	if (facts->whole || !file->table.n) {
		symtab_free(&file->table);
		file->table = *table;
		*table = (struct symtab){ 0 };
	}
	if (!file->found)
		file->identity = facts->identity;
	file->found = true;
	file->whole |= facts->whole;
	search->id = facts->identity.id;
	if (facts->has_lines && !file->with_lines)
		file->with_lines = xstrdup(path);
	if (!search->link && *facts->link)
		search->link = xstrdup(facts->link);
}

static void try_route(struct dso_search *search, struct sandbox_route route, const char *path)
{
	struct dso_file *file = search->file;
	struct elf_request request = { search->id, .symbols = !file->whole,
				       .lines = search->lines && !file->with_lines, .link = true };
	struct symtab table = { 0 };
	struct elf_facts facts;

	if (is_done(search))
		return;
	search->failure = parser_elf(&route, request, &facts, &table);
	if (search->failure)
		file->why = xasprintf("cannot read %s: %s", path, search->failure);
	if (facts.is_elf && (!search->id.size || same_file_id(&search->id, &facts.identity.id))) {
		take(search, path, &facts, &table);
	} else if (facts.opened && !search->impostor) {
		search->impostor = xstrdup(path);
		search->impostor_id = facts.identity.id;
	}
	if (!strcmp(path, search->dso->key.path))
		search->error = facts.error;
	symtab_free(&table);
}

/* Frees @path. */
static void try(struct dso_search *search, char *path)
{
	try_route(search, route_to(path), path);
	free(path);
}

static void find_by_id(struct dso_search *search)
{
	const char *path = search->dso->key.path;

	if (search->symfs) {
		try(search, xasprintf("%s/%s", search->symfs, path));
		try(search, xasprintf("%s/%s", search->symfs, basename(path)));
	}
	if (*path == '/' && !search->file->found)
		try(search, xstrdup(path));
}

struct mapped_path {
	struct mapped_inode mapped;
	char path[PATH_MAX];
};

static int find_as_mapped(const void *where, int none, FILE *answer)
{
	const struct mapped_path *place = where;

	return is_as_mapped(place->path, &place->mapped) ? open_regular(place->path) : -1;
}

static void find_by_place(struct dso_search *search)
{
	const struct dso *dso = search->dso;
	struct mapped_path place = { .mapped = { dso->key.device, dso->key.inode, dso->mapped } };
	struct sandbox_route route = route_to(dso->key.path);

	snprintf(place.path, sizeof(place.path), "%s", dso->key.path);
	route.find = find_as_mapped;
	route.where = &place;
	route.size = sizeof(place);
	try_route(search, route, dso->key.path);
	if (!search->file->found && search->symfs) {
		try(search, xasprintf("%s/%s", search->symfs, dso->key.path));
		search->file->unchecked = search->file->found;
	}
}

/* Where gdb looks, and in a directory of loose copies. */
static void find_debug_file(struct dso_search *search, const char *root)
{
	const char *path = search->dso->key.path, *link = search->link;
	int directory = (int)(basename(path) - path);
	char id[ID_TEXT_SIZE];

	file_id_text(id, &search->id);
	try(search, xasprintf("%s" DEBUG_ROOT "/.build-id/%.2s/%s.debug", root, id, id + 2));
	if (*root) {
		try(search, xasprintf("%s/.build-id/%.2s/%s.debug", root, id, id + 2));
		try(search, link ? xasprintf("%s/%s", root, link) :
				   xasprintf("%s/%s.debug", root, basename(path)));
	}
	if (!link || !directory)
		return;
	try(search, xasprintf("%s%.*s%s", root, directory, path, link));
	try(search, xasprintf("%s%.*s.debug/%s", root, directory, path, link));
	try(search, xasprintf("%s" DEBUG_ROOT "%.*s%s", root, directory, path, link));
}

static char *why_not_found(const struct dso_search *search)
{
	const struct dso_key *key = &search->dso->key;
	char wanted[ID_TEXT_SIZE], found[ID_TEXT_SIZE];

	if (*key->path == '[')
		return xstrdup("the recording has no symbols for it");
	if (!key->id.size)
		return xasprintf(
			"%s has no build id in the recording, and has changed or gone since; name a copy of its root directory with --symfs",
			key->path);
	file_id_text(wanted, &key->id);
	if (!search->impostor)
		return xasprintf(
			"cannot read %s: %s; name a directory that has it with --symfs", key->path,
			search->error ? strerror(search->error) : "it is no regular ELF file");
	if (key->id.flags & PMC_FILE_CHECKSUM)
		return xasprintf(
			"%s has changed since it was recorded; name a directory that has the old one with --symfs",
			search->impostor);
	return xasprintf(
		"build id mismatch: %s was recorded, but %s has %s; name a directory that has the old one with --symfs",
		wanted, search->impostor,
		search->impostor_id.size && !(search->impostor_id.flags & PMC_FILE_CHECKSUM) ?
			file_id_text(found, &search->impostor_id) :
			"none");
}

void dso_file_search(struct dso_file *file, const struct dso *dso, const char *symfs, bool lines)
{
	struct dso_search search = {
		.file = file, .dso = dso, .symfs = symfs, .lines = lines, .id = dso->key.id
	};
	const struct pmc_file_id *id = &search.id;

	dso_file_free(file);
	if (id->size)
		find_by_id(&search);
	else if (*dso->key.path == '/')
		find_by_place(&search);

	/* Such a file alone cannot tell which address an offset has. */
	if (id->size && !(id->flags & PMC_FILE_CHECKSUM) &&
	    (file->found || id->flags & PMC_FILE_HAS_SKEW)) {
		if (symfs)
			find_debug_file(&search, symfs);
		find_debug_file(&search, "");
	}
	file->searched = search.failure != sandbox_postponed;
	if (!file->why && elf_file_unsupported)
		file->why = xstrdup(elf_file_unsupported);
	else if (!file->why && !file->found)
		file->why = why_not_found(&search);
	free(search.link);
	free(search.impostor);
}

bool dso_file_address(const struct dso_file *file, const struct dso *dso, uint64_t offset,
		      uint64_t *address)
{
	*address = offset + dso->key.id.skew;
	return dso->key.id.flags & PMC_FILE_HAS_SKEW ||
	       elf_id_address(&file->identity, offset, address);
}

void dso_file_free(struct dso_file *file)
{
	symtab_free(&file->table);
	free(file->with_lines);
	free(file->why);
	*file = (struct dso_file){ 0 };
}
