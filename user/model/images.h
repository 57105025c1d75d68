/* SPDX-License-Identifier: GPL-2.0-only */
/* The bodies of code that samples fall in: files, kernels, and what a JIT has made. */
#ifndef PMCREAD_IMAGES_H
#define PMCREAD_IMAGES_H

#include "identity.h"
#include "symtab.h"
#include "util/index.h"
#include "util/pool.h"

enum image_kind {
	IMAGE_NONE, /* there is no address, or no mapping for it */
	IMAGE_FILE,
	IMAGE_JIT,
	IMAGE_KERNEL,
	IMAGE_MODULE,
	IMAGE_GUEST_KERNEL,
	IMAGE_GUEST_OTHER, /* whose addresses mean nothing without the guest's tasks */
};

struct image_key {
	uint32_t kind; /* enum image_kind */
	uint32_t pid; /* a JIT's */
	uint64_t owner; /* as in a record of a symbol; for a module, its address */
	const char *path; /* or a name in brackets; from the pool */
	struct pmc_file_id id;
	uint64_t device, inode; /* of a file that has no id */
};

struct image {
	struct image_key key;
	uint64_t mapped; /* a file, first; by CLOCK_REALTIME */
	uint64_t start_time; /* of a JIT's process, or 0 */
	bool gone; /* a module was unloaded, or a JIT's pid was used again */
};

/* In a file, the offset is from its start. In all else it is the address. */
struct place {
	uint32_t image;
	uint32_t doubtful; /* 1 for a frame that may be no caller */
	uint64_t offset;
};

/* For qsort(): by image, and then by offset. */
int compare_places(const void *left, const void *right);

/* Those that every stream has. */
enum {
	IMAGE_OF_NO_ADDRESS,
	IMAGE_OF_NO_MAPPING,
	IMAGE_OF_KERNEL,
};

struct images {
	struct pool *pool;
	struct index all;
};

void images_init(struct images *images, struct pool *pool);
void images_free(struct images *images);

/* Its path need not be from the pool yet. */
uint32_t images_add(struct images *images, struct image_key key);

/* Valid until the next is added. */
static inline struct image *image_at(const struct images *images,
				     uint32_t number)
{
	return index_at(&images->all, number);
}

/* Whether it holds code that was made at run time, and so may be in a perf map. */
bool map_is_anonymous(const struct pmc_record_map *map);
/* For a mapping that is not. @realtime is as for whereabouts_of(). */
uint32_t images_add_file(struct images *images,
			 const struct pmc_record_map *map, uint64_t realtime);

#endif /* PMCREAD_IMAGES_H */
