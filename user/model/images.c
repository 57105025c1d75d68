// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "images.h"

#define DELETED " (deleted)"

int compare_places(const void *left, const void *right)
{
	const struct place *a = left, *b = right;

	if (a->image != b->image)
		return a->image < b->image ? -1 : 1;
	return (a->offset > b->offset) - (a->offset < b->offset);
}

void images_init(struct images *images, struct pool *pool)
{
	*images = (struct images){ pool, INDEX_OF(struct image) };
	images_add(images, (struct image_key){ .path = "[no address]" });
	images_add(images, (struct image_key){ .path = "[unknown]" });
	images_add(images, (struct image_key){ .kind = IMAGE_KERNEL,
					       .path = "[kernel]" });
}

void images_free(struct images *images)
{
	index_free(&images->all);
}

uint32_t images_add(struct images *images, struct image_key key)
{
	key.path = pool_add(images->pool, key.path);
	return index_add(&images->all, &key);
}

/* The kernel backs shared and huge anonymous memory with files of these names. */
bool map_is_anonymous(const struct pmc_record_map *map)
{
	static const char *const prefixes[] = {
		"[anon", "[heap]",    "[stack",		"/memfd:",
		"/SYSV", "/dev/zero", "/anon_hugepage",
	};
	const struct pmc_file_id *id = pmc_map_file_id(map);
	const char *path = pmc_text(&map->header);

	if (id && id->size)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (!strncmp(path, prefixes[i], strlen(prefixes[i])))
			return true;
	return !*path;
}

uint32_t images_add_file(struct images *images,
			 const struct pmc_record_map *map, uint64_t realtime)
{
	struct whereabouts where = whereabouts_of(map, realtime);
	const struct pmc_file_id *id = pmc_map_file_id(map);
	char *path = xstrdup(pmc_text(&map->header));
	struct image_key key = { .kind = IMAGE_FILE, .path = path };
	char *tail = path + strlen(path) - MIN(strlen(path), strlen(DELETED));
	struct image *image;
	uint32_t number;

	if (!strcmp(tail, DELETED))
		*tail = '\0';
	if (id && id->size) {
		key.id = *id;
	} else {
		key.device = where.device;
		key.inode = where.inode;
	}
	number = images_add(images, key);
	image = image_at(images, number);
	if (!image->mapped)
		image->mapped = where.when;
	free(path);
	return number;
}
