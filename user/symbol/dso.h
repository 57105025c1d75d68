/* SPDX-License-Identifier: GPL-2.0-only */
/* The bodies of code that samples fall in: files, kernels, and what a JIT has made. */
#ifndef PMCREAD_SYMBOL_DSO_H
#define PMCREAD_SYMBOL_DSO_H

#include "perf-map.h"
#include "stream/elf-id.h"
#include "symtab.h"
#include "util/hashmap.h"
#include "util/strpool.h"

enum dso_kind {
	DSO_NONE, /* there is no address, or no mapping for it */
	DSO_FILE,
	DSO_JIT,
	DSO_KERNEL,
	DSO_MODULE, /* and whatever else comes and goes in the host's kernel */
	DSO_GUEST_KERNEL,
	DSO_GUEST_OTHER, /* whose addresses mean nothing without the guest's tasks */
};

struct dso_key {
	uint32_t kind; /* enum dso_kind */
	uint32_t pid; /* as in a record of a symbol */
	uint64_t owner; /* likewise; for a module its address, and in a guest its VM's id */
	uint64_t loaded; /* the owner of a module's symbols */
	uint64_t inspected; /* that of code in a guest, as the guest's memory names it; or 0 */
	const char *path; /* or a name in brackets; from the pool */
	const char *function; /* likewise, if it is all one that the kernel has made */
	struct pmc_file_id id;
	uint64_t device, inode; /* of a file that has no id */
};

struct dso {
	struct dso_key key;
	uint64_t mapped; /* a file, first; by CLOCK_REALTIME */
	uint64_t since; /* the time of a module's record */
	struct jit jit;
	uint32_t tmp; /* the capture's number for a JIT's own; or 0 */
	bool needed; /* it is to outlast the next sweep */
	bool gone; /* a module was unloaded, or a JIT's pid was used again */
};

/* In a file, the offset is from its start. In all else it is the address. */
struct dso_offset {
	uint32_t dso;
	uint32_t doubtful; /* 1 for a frame that may be no caller */
	uint64_t offset;
};

/* For qsort(): by DSO, and then by offset. */
int compare_dso_offsets(const void *left, const void *right);

/* Those that every stream has. */
enum {
	DSO_OF_NO_ADDRESS,
	DSO_OF_NO_MAPPING,
	DSO_OF_KERNEL,
	DSO_OF_GONE_CODE, /* where the kernel has had code, and none is known since */
	NR_FIXED_DSOS
};

struct dsos {
	struct strpool pool;
	struct dso *all; /* one that has been swept has no path */
	uint32_t n;
	uint32_t unswept; /* all before this are in use */
	struct hashmap numbers;
};

void dsos_init(struct dsos *dsos);
void dsos_free(struct dsos *dsos);

/* Its texts need not be from the pool yet. */
uint32_t dsos_add(struct dsos *dsos, struct dso_key key);

/* Drops those that are not needed, for their numbers to be used again. It renews the pool. */
void dsos_sweep(struct dsos *dsos);

/* Valid until the next is added. */
static inline struct dso *dso_at(const struct dsos *dsos, uint32_t number)
{
	return &dsos->all[number];
}

static inline bool dso_is_guests(const struct dso *dso)
{
	return dso->key.kind >= DSO_GUEST_KERNEL || dso->key.inspected;
}

/* Whether kallsyms lists @symbol as the DSO's own: as that module's, or as no module's. */
bool dso_owns(const struct dso *dso, const struct symbol *symbol);
/* Whether it lists it as code that the kernel has made, which may lie anywhere. */
bool is_made_by_kernel(const struct symbol *symbol);
/* What it has in place of a module for such a @function. */
const char *made_by(const char *function);

/* Whether it holds code that was made at run time, and so may be in a perf map. */
bool map_is_anonymous(const struct pmc_record_map *map);
/* For a mapping that is not. @realtime is as for mapped_inode_of(). */
uint32_t dsos_add_file(struct dsos *dsos, const struct pmc_record_map *map, uint64_t realtime);

#endif /* PMCREAD_SYMBOL_DSO_H */
