// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "dso.h"

#define DELETED " (deleted)"

struct numbered {
	struct image_key key;
	uint32_t number;
};

int compare_places(const void *left, const void *right)
{
	const struct place *a = left, *b = right;

	if (a->image != b->image)
		return a->image < b->image ? -1 : 1;
	return (a->offset > b->offset) - (a->offset < b->offset);
}

void images_init(struct images *images, struct pool *pool)
{
	*images = (struct images){ .pool = pool,
				   .numbers = INDEX_OF(struct numbered) };
	images_add(images, (struct image_key){ .path = "[no address]" });
	images_add(images, (struct image_key){ .path = "[unknown]" });
	images_add(images, (struct image_key){ .kind = IMAGE_KERNEL,
					       .path = "[kernel]" });
	images_add(images, (struct image_key){ .kind = IMAGE_MODULE,
					       .path = "[kernel]" });
	image_at(images, IMAGE_OF_VACANCY)->gone = true;
}

void images_free(struct images *images)
{
	free(images->all);
	index_free(&images->numbers);
}

static struct numbered *enter(struct images *images, struct image_key key)
{
	key.path = pool_add(images->pool, key.path);
	if (key.function)
		key.function = pool_add(images->pool, key.function);
	return index_get(&images->numbers, &key);
}

uint32_t images_add(struct images *images, struct image_key key)
{
	uint32_t known = images->numbers.n;
	struct numbered *entry = enter(images, key);

	if (images->numbers.n == known)
		return entry->number;
	while (images->unswept < images->n &&
	       images->all[images->unswept].key.path)
		images->unswept++;
	if (images->unswept == images->n)
		images->all =
			grow(images->all, images->n++, sizeof(*images->all));
	entry->number = images->unswept;
	images->all[entry->number] = (struct image){ .key = entry->key };
	return entry->number;
}

void images_sweep(struct images *images)
{
	struct pool old = *images->pool;

	*images->pool = (struct pool){ 0 };
	index_free(&images->numbers);
	for (uint32_t i = 0; i < images->n; i++) {
		struct image *image = &images->all[i];
		struct numbered *entry;

		if (!image->needed && i >= NR_FIXED_IMAGES) {
			*image = (struct image){ 0 };
			continue;
		}
		entry = enter(images, image->key);
		entry->number = i;
		image->key = entry->key;
		image->needed = false;
	}
	images->unswept = 0;
	pool_free(&old);
}

bool image_owns(const struct image *image, const struct symbol *symbol)
{
	size_t len = symbol->module ? strlen(symbol->module) : 0;

	if (!symbol->module)
		return true;
	return image->key.kind == IMAGE_MODULE &&
	       !strncmp(image->key.path + 1, symbol->module, len) &&
	       !strcmp(image->key.path + 1 + len, "]");
}

bool is_made_by_kernel(const struct symbol *symbol)
{
	return symbol->module &&
	       (!strcmp(symbol->module, "bpf") ||
		!strncmp(symbol->module, "__builtin__", strlen("__builtin__")));
}

const char *made_by(const char *function)
{
	if (!strncmp(function, "bpf_", strlen("bpf_")))
		return "bpf";
	return strstr(function, "kprobe") ? "__builtin__kprobes" :
					    "__builtin__ftrace";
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
