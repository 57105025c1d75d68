/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A Linux guest's kernel, as its memory describes it. All of this runs in the sandbox, and
 * all that it reads may be a lie. docs/reference/security.md lists the limits.
 */
#ifndef PMCREAD_INSPECT_KERNEL_H
#define PMCREAD_INSPECT_KERNEL_H

#include "lib/recording.h"
#include "memory.h"
#include "symbol/symtab.h"
#include "util/hashmap.h"

#define LARGEST_TABLE_COPY (32 << 20)
#define LONGEST_SYMBOL 512
#define MODULE_NAME_SIZE 56
#define NR_TOKENS 256
/* Longer than any real one, and it keeps the time for a name short. */
#define TOKEN_SIZE 64

/* kallsyms.c. The symbols that lead further. */
enum landmark {
	STEXT,
	VMCOREINFO_DATA,
	BTF_START,
	BTF_STOP,
	ORC_IPS,
	ORC_IPS_STOP,
	ORC_ENTRIES,
	SCHEDULE,
	CURRENT_TASK,
	TOP_OF_STACK,
	PCPU_HOT,
	MODULES,
	VMEMMAP_BASE,
	VDSO_IMAGE,
	NR_LANDMARKS
};

/* Where VMCOREINFO says that the tables are. */
struct kallsyms_tables {
	uint64_t names, num_syms, token_table, token_index, offsets;
	uint64_t relative_base; /* 0 if each offset is from its own place */
	uint64_t stext;
};

/* The names stay compressed, since few are ever needed. */
struct kallsyms {
	uint64_t text, end; /* of the code */
	struct kallsyms_entry {
		uint32_t offset; /* from the text's start */
		uint32_t name; /* from the names' */
	} * entries;
	size_t n;
	uint8_t *names;
	char (*tokens)[TOKEN_SIZE];
	uint64_t landmarks[NR_LANDMARKS]; /* 0 if there is none */
};

bool kallsyms_read(struct kallsyms *kallsyms, const struct guest_memory *memory,
		   const struct kallsyms_tables *tables);
/* The start of the function that has @address, or 0. */
uint64_t kallsyms_start(const struct kallsyms *kallsyms, uint64_t address);
/* Adds that function, under all its names. */
void kallsyms_add_to(const struct kallsyms *kallsyms, uint64_t address, struct symtab *table);
void kallsyms_free(struct kallsyms *kallsyms);

/* types.c. Offsets and sizes, in bytes. One that the kernel lacks is NO_FIELD. */
#define NO_FIELD UINT32_MAX

struct guest_types {
	struct {
		uint32_t pid, comm, group_leader, start_time, self_exec_id;
	} task;
	struct {
		uint32_t current_task, top_of_stack;
	} per_cpu;
	struct {
		uint32_t list, name, text, text_size, kallsyms, symtab, num_symtab, strtab;
	} module;
	struct {
		uint32_t n, ips, entries;
	} module_orc;
	struct {
		uint32_t mm, root, range_slots, arange_slots;
		uint32_t vm_start, vm_end, vm_mm, vm_flags, vm_pgoff, vm_file;
		uint32_t f_mapping, f_mount, f_dentry, host, i_ino, i_size, i_mtime;
		uint32_t d_parent, d_name, d_len, mnt, mnt_root, mnt_parent, mnt_mountpoint;
	} vma;
	struct {
		uint32_t head, shift, slots, flags, page_size, uptodate;
	} cache;
	/* These are only of use where they are. */
	uint32_t vdso, i_generation, i_mtime_nsec, thread_node, module_node, node_id;
	uint32_t orc_signal; /* only whether there is one matters */
};

/* Whether the kernel has all of one group of those. */
#define has_fields(group) all_fields_known(&(group), sizeof(group))
bool all_fields_known(const void *group, size_t size);
/* 0 if the kernel lacks that @field. */
static inline uint32_t optional_u32(const struct guest_memory *memory, uint64_t address,
				    uint32_t field)
{
	return field == NO_FIELD ? 0 : memory_u32(memory, address + field);
}

/* False if it has no BTF that can be read. */
bool types_read(struct guest_types *types, const struct guest_memory *memory, uint64_t start,
		uint64_t stop);

/* orc.c */
struct orc_table {
	uint64_t address; /* of the first */
	int32_t *ips;
	struct orc_entry *entries;
	size_t n;
};

/* What the numbers in an entry mean differs between kernels. */
struct orc_format {
	uint8_t sp, bp, previous_sp; /* of registers */
	uint8_t call; /* the first of three types */
	uint8_t type_mask;
	uint8_t signal; /* its bit among the types', or 0 */
};

void orc_read(struct orc_table *table, const struct guest_memory *memory, uint64_t ips,
	      uint64_t entries, uint64_t n);
void orc_free(struct orc_table *table);
/* By the entry at a function's first instruction. False if that makes no sense. */
bool orc_find_format(struct orc_format *format, const struct orc_table *table, uint64_t function,
		     bool has_signal);

/* NULL if it has none for @ip. */
const struct orc_entry *orc_find(const struct orc_table *table, uint64_t ip);

/* False if @address is no code of the kernel's. Code that has no entry gets NULL. */
typedef bool orc_entry_fn(uint64_t address, const struct orc_entry **entry, void *data);

struct kernel_unwinding {
	const struct orc_format *format;
	orc_entry_fn *entry_at;
	void *data;
	const struct pmc_guest_stack *stack; /* its parts are all there */
};

/* Returns how many return addresses it has found. Without entries, it takes frame pointers. */
unsigned int kernel_unwind(const struct kernel_unwinding *unwinding, uint64_t ip,
			   __u64 frames[PMC_MAX_FRAMES]);

/* vmcoreinfo.c */
struct guest_kernel {
	struct guest_memory memory;
	struct pmc_guest_layout layout; /* but for its number */
	uint64_t fingerprint; /* differs from one boot to the next, if any address does */
	uint64_t text_hash; /* of its VMCOREINFO */
	struct kallsyms kallsyms;
	/* kernel.c */
	struct guest_types types;
	struct orc_table orc;
	struct orc_format orc_format;
};

/* Of the reasons for a failure, the one for which another address space may do better. */
extern const char kernel_is_absent[];

/* By a vCPU's address space, or on POWER by nothing. Returns NULL, or why there is none. */
const char *kernel_find(struct guest_kernel *kernel, bool power, uint64_t address_space);

/* kernel.c. After that. Returns NULL, or what is lacking. */
const char *kernel_complete(struct guest_kernel *kernel, bool stacks);
void kernel_free(struct guest_kernel *kernel);

static inline uint64_t mix_in(uint64_t sum, uint64_t word)
{
	sum = (sum ^ word) * GOLDEN_RATIO;
	return sum ^ sum >> 29;
}

static inline uint64_t mix_text(uint64_t sum, const char *text)
{
	while (*text)
		sum = mix_in(sum, (unsigned char)*text++);
	return sum;
}

#endif /* PMCREAD_INSPECT_KERNEL_H */
