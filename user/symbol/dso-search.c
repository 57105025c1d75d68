// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "dso-search.h"
#include "parser.h"

#define DEBUG_ROOT "/usr/lib/debug"

struct dso_search {
	struct dso_file *file;
	const struct dso *dso;
	const char *symfs;
	bool dwarf;
	struct pmc_file_id id; /* that a file must have; or none, for any */
	char *link; /* to a file of debugging information */
	uint32_t link_crc, crc; /* the second is what a file must have in place of the id */
	char *impostor; /* the first that has the path, and another id */
	struct pmc_file_id impostor_id;
	int error; /* at its own path */
	const char *failure; /* of the sandbox, which ends the search */
};

static bool is_done(const struct dso_search *search)
{
	const struct dso_file *file = search->file;

	return search->failure || (file->whole && (!search->dwarf || file->with_dwarf));
}

/* A debugging file keeps its program's headers, but none of the code. */
static bool has_code(const struct elf_id *identity)
{
	return identity->nr_segments && identity->segments[0].size;
}

/* It may take @table over. */
static void take(struct dso_search *search, const char *path, const struct elf_facts *facts,
		 struct symtab *table)
{
	struct dso_file *file = search->file;
	bool is_itself = !file->with_code && !search->crc && has_code(&facts->identity);
	struct symtab *to = is_itself ? &file->own : &file->debug;

	if (!to->n && (is_itself || facts->whole)) {
		*to = *table;
		*table = (struct symtab){ 0 };
	}
	if (is_itself || !file->found) {
		file->identity = facts->identity;
		search->id = facts->identity.id;
	}
	file->found = true;
	file->whole |= facts->whole;
	if (is_itself)
		file->with_code = xstrdup(path);
	if (facts->dwarf == DWARF_READABLE && !file->with_dwarf)
		file->with_dwarf = xstrdup(path);
	if (facts->dwarf == DWARF_IN_ZSTD && !file->with_zstd)
		file->with_zstd = xstrdup(path);
	if (!search->link && *facts->link) {
		search->link = xstrdup(facts->link);
		search->link_crc = facts->link_crc;
	}
}

static void try_route(struct dso_search *search, struct sandbox_route route, const char *path)
{
	struct dso_file *file = search->file;
	struct elf_request request = { search->id, search->crc,
				       .symbols = !file->whole || !file->with_code,
				       .dwarf = search->dwarf && !file->with_dwarf, .link = true };
	struct symtab table = { 0 };
	struct elf_facts facts;

	search->failure = parser_elf(&route, request, &facts, &table);
	if (search->failure && !file->why)
		file->why = xasprintf("cannot read %s: %s", path, search->failure);
	if (facts.matches) {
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
	if (!is_done(search))
		try_route(search, route_to(path), path);
	free(path);
}

/* A guest's path means nothing here, and could lead to any file system that hangs. */
static bool is_hosts(const struct dso *dso)
{
	return *dso->key.path == '/' && !dso_is_guests(dso);
}

static void find_by_id(struct dso_search *search)
{
	const char *path = search->dso->key.path;

	if (search->symfs) {
		try(search, xasprintf("%s/%s", search->symfs, path));
		try(search, xasprintf("%s/%s", search->symfs, basename(path)));
	}
	if (is_hosts(search->dso) && !search->file->with_code && !search->failure)
		try_route(search, route_to(path), path);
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
	if (is_hosts(dso))
		try_route(search, route, dso->key.path);
	if (!search->file->found && search->symfs) {
		try(search, xasprintf("%s/%s", search->symfs, dso->key.path));
		search->file->unchecked = search->file->found;
	}
}

static char *path_by_id(const char *root, const struct pmc_file_id *id)
{
	char text[ID_TEXT_SIZE];

	file_id_text(text, id);
	return xasprintf("%s/.build-id/%.2s/%s.debug", root, text, text + 2);
}

size_t debug_paths(char *paths[MAX_DEBUG_PATHS], const char *path, const struct pmc_file_id *id,
		   const char *link)
{
	int directory = (int)(basename(path) - path);
	size_t n = 0;

	if (!(id->flags & PMC_FILE_CHECKSUM))
		paths[n++] = path_by_id(DEBUG_ROOT, id);
	if (!link || !*link || !directory)
		return n;
	paths[n++] = xasprintf("%.*s.debug/%s", directory, path, link);
	paths[n++] = xasprintf(DEBUG_ROOT "%.*s%s", directory, path, link);
	if (strcmp(link, basename(path)) != 0)
		paths[n++] = xasprintf("%.*s%s", directory, path, link);
	return n;
}

/* Under --symfs, also among loose copies. */
static void find_debug_file(struct dso_search *search, const char *root)
{
	const char *path = search->dso->key.path, *link = search->link;
	char *paths[MAX_DEBUG_PATHS];
	size_t n = debug_paths(paths, path, &search->id,
			       *root || !dso_is_guests(search->dso) ? link : NULL);

	for (size_t i = 0; i < n; i++) {
		try(search, joined(root, paths[i], ""));
		free(paths[i]);
	}
	if (!*root)
		return;
	try(search, path_by_id(root, &search->id));
	try(search,
	    link ? xasprintf("%s/%s", root, link) : xasprintf("%s/%s.debug", root, basename(path)));
}

static char *why_not_found(const struct dso_search *search)
{
	const struct dso_key *key = &search->dso->key;
	char wanted[ID_TEXT_SIZE], found[ID_TEXT_SIZE];

	if (*key->path == '[')
		return xstrdup("the recording has no symbols for it");
	if (key->inspected && !search->impostor)
		return xstrdup(
			"the guest's memory names only some of its functions, or none; name a copy of its root directory with --symfs");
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

void dso_file_search(struct dso_file *file, const struct dso *dso, const char *symfs, bool dwarf)
{
	struct dso_search search = {
		.file = file, .dso = dso, .symfs = symfs, .dwarf = dwarf, .id = dso->key.id
	};
	const struct pmc_file_id *id = &search.id;

	dso_file_free(file);
	if (id->size)
		find_by_id(&search);
	else if (*dso->key.path == '/')
		find_by_place(&search);

	if (id->flags & PMC_FILE_CHECKSUM)
		search.crc = search.link_crc;
	/* Such a file alone cannot tell which address an offset has. */
	if (id->size && (search.crc || !(id->flags & PMC_FILE_CHECKSUM)) &&
	    (file->found || id->flags & PMC_FILE_HAS_SKEW)) {
		if (symfs)
			find_debug_file(&search, symfs);
		find_debug_file(&search, "");
	}
	file->searched = search.failure != sandbox_postponed;
	file->for_dwarf = dwarf;
	if (!file->why && elf_file_unsupported)
		file->why = xstrdup(elf_file_unsupported);
	else if (!file->why && !file->found)
		file->why = why_not_found(&search);
	free(search.link);
	free(search.impostor);
}

void dso_file_take_over(struct dso_file *file, struct dso_file *from)
{
	struct dso_file taken = *from;

	*from = (struct dso_file){ .identity = taken.identity,
				   .with_code = taken.with_code ? xstrdup(taken.with_code) : NULL };
	dso_file_free(file);
	*file = taken;
}

bool dso_file_download(struct dso_file *file, const struct dso *dso, enum download kind)
{
	struct dso_search search = { file, dso, .dwarf = true,
				     .id = file->found ? file->identity.id : dso->key.id };
	char *path autofree = debuginfod_fetch(kind, &search.id, basename(dso->key.path));

	if (!path)
		return false;
	free(file->why);
	file->why = NULL;
	try_route(&search, route_to(path), path);
	free(search.link);
	free(search.impostor);
	return true;
}

/* A debugging file of POWER's has the linker's own names for its stubs. */
const struct symbol *find_function_in(struct symtab *own, struct symtab *debug, uint64_t address)
{
	const struct symbol *symbol = symtab_find(own, address);

	if (symbol && strstr(symbol->name, "@plt"))
		return symbol;
	return symtab_find(debug, address) ?: symbol;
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
	symtab_free(&file->own);
	symtab_free(&file->debug);
	free(file->with_code);
	free(file->with_dwarf);
	free(file->with_zstd);
	free(file->why);
	*file = (struct dso_file){ 0 };
}
