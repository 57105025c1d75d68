// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "binary.h"
#include "originals.h"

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
};

static bool is_done(const struct search *search)
{
	const struct original *original = search->original;

	return original->whole && (!search->lines || original->with_lines);
}

static void take(struct search *search, int fd, const char *path,
		 const struct elf_identity *identity)
{
	struct original *original = search->original;
	struct binary *binary = binary_open(fd);

	if (!original->found)
		original->identity = *identity;
	original->found = true;
	search->id = identity->id;
	if (!binary)
		return;
	if (!original->whole)
		original->whole = binary_read_symbols(binary, &original->table);
	if (search->lines && !original->with_lines && binary_has_lines(binary))
		original->with_lines = xstrdup(path);
	if (!search->link && binary_debug_link(binary))
		search->link = xstrdup(binary_debug_link(binary));
	binary_close(binary);
}

/* Frees @path. */
static void try(struct search *search, char *path)
{
	int fd = is_done(search) ? -1 : open_regular(path);
	struct elf_identity identity = { 0 };

	if (fd >= 0 && identity_read(&identity, fd) &&
	    (!search->id.size || same_file_id(&search->id, &identity.id))) {
		take(search, fd, path, &identity);
	} else if (fd >= 0 && !search->impostor) {
		search->impostor = xstrdup(path);
		search->impostor_id = identity.id;
	}
	if (fd >= 0)
		close(fd);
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

static void find_by_place(struct search *search)
{
	const struct image *image = search->image;
	const struct whereabouts mapped = { image->key.device, image->key.inode,
					    image->mapped };

	if (is_as_mapped(image->key.path, &mapped)) {
		try(search, xstrdup(image->key.path));
	} else if (search->symfs) {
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
			strerror(access(key->path, R_OK) ? errno : ENOEXEC));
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

	original->searched = true;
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
	if (binary_unsupported)
		original->why = xstrdup(binary_unsupported);
	else if (!original->found)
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
}
