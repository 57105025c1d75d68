/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * libpmcmod: recordings, in files or pipes. docs/reference/file-format.md has the format.
 *
 * The descriptors stay the caller's. Functions that can fail return a negative
 * errno, and fail in the same way from then on.
 */
#ifndef LIBPMCMOD_RECORDING_H
#define LIBPMCMOD_RECORDING_H

#include <stddef.h>

#include "pmcmod.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PMC_RECORDING_VERSION 1

/* The collector's own records. Like those of the lifetime ring, they have no CPU. */
enum pmc_collector_record_type {
	/* A struct pmc_record_task, for a task that was there before. */
	PMC_RECORD_TASK = PMC_RECORD_COLLECTOR,
	PMC_RECORD_INFO,
	PMC_RECORD_SYMBOL,
	PMC_RECORD_GUEST_MAP,
};

/*
 * In a sample's flags. UNWOUND: the task's frames are those of its unwind tables, and
 * may be up to PMC_MAX_UNWOUND_FRAMES with the kernel's. STACK_CUT: they are known to stop
 * short of the thread's start; or, without UNWOUND, there was no time to find any.
 */
#define PMC_SAMPLE_UNWOUND (1U << 6)
#define PMC_SAMPLE_STACK_CUT (1U << 7)
#define PMC_MAX_UNWOUND_FRAMES 1023

/* In the flags of a sample's guest process: its addresses were not looked up, so no mapping holds. */
#define PMC_GUEST_UNNAMED (1U << 0)

/* In header.misc of a MAP or MODULE that was there before. */
#define PMC_FROM_SNAPSHOT (1U << 15)

/*
 * Values: strings that each end with a NUL, up to an empty one or the end. The
 * first is its kind, and the others are "KEY=text" or "KEY#123".
 */
struct pmc_record_info {
	struct pmc_record header;
	__u64 time;
};

/* In header.misc of a MAP: a struct pmc_file_id stands just before its values. */
#define PMC_MAP_HAS_FILE_ID (1U << 14)

/* The file has no build id; the bytes are its size and a checksum of its ends. */
#define PMC_FILE_CHECKSUM (1U << 0)
#define PMC_FILE_HAS_SKEW (1U << 1)
/* It is no file, but memory in which a process makes code. */
#define PMC_FILE_HAS_MAKER (1U << 2)

struct pmc_code_maker {
	__u32 uid; /* that its files get; all ones if that is not known */
	__u32 pid; /* in its own namespace; or 0 */
};

/* Which file was mapped, whatever its path may lead to later or elsewhere. */
struct pmc_file_id {
	__u8 bytes[32];
	__u8 size; /* 0: the collector did not find it, or it is not ELF */
	__u8 flags;
	__u16 reserved;
	__u32 number; /* unless 0, the owner of its SYMBOL records */
	__extension__ union {
		__u64 skew; /* its code's address as linked, less its offset in the file */
		struct pmc_code_maker maker;
	};
};

/* In header.misc of a SYMBOL. */
enum pmc_symbol_kind {
	PMC_SYMBOL_KERNEL, /* the owner is 0, or when a module came that was not there at first */
	PMC_SYMBOL_GUEST, /* the owner is a VM's id */
	PMC_SYMBOL_FILE, /* it starts at an offset in the file with that number */
	PMC_SYMBOL_JIT, /* the owner is the time at which that pid got its memory */
	PMC_SYMBOL_INSPECTED, /* the owner is a GUEST_MAP's, and the pid the low half of its VM's id */
};

/*
 * A function that was sampled, and that a reader could not find for itself.
 * Values: its name; then, after a NUL, its kernel module's if it has one.
 * One of size 0 is no function, but says where its owner's code starts.
 */
struct pmc_record_symbol {
	struct pmc_record header;
	__u64 time;
	__u64 owner;
	__u64 start;
	__u64 size;
	__u32 pid;
	__u32 reserved;
};

/*
 * Code in a guest that is inspected, which replaces any of that process's that it overlaps.
 * Each comes again, shortly before any sample that needs it. Values: a file's path, "[vdso]"
 * or a kernel module's name; no text for the kernel itself, or where there is no owner.
 */
struct pmc_record_guest_map {
	struct pmc_record header;
	__u64 time;
	__u64 vm_id;
	struct pmc_guest_process process;
	__u64 start;
	__u64 size;
	__u64 offset; /* in the file; in the kernel, the start again */
	__u64 owner; /* of its SYMBOL records, which start at such offsets; or 0 */
	struct pmc_file_id id;
};

/* Of a sound record; NULL if it has none. */
static inline const struct pmc_file_id *pmc_map_file_id(const struct pmc_record_map *map)
{
	if (!(map->header.misc & PMC_MAP_HAS_FILE_ID))
		return NULL;
	return (const struct pmc_file_id *)pmc_values(&map->header) - 1;
}

struct pmc_writer;
struct pmc_reader;

/* Whether this build of the library has zstd. */
bool pmc_can_compress(void);

/* @level is zstd's, or 0 for no compression. Returns NULL if memory is short. */
struct pmc_writer *pmc_writer_new(int fd, int level);
void pmc_writer_free(struct pmc_writer *writer);
int pmc_write(struct pmc_writer *writer, const struct pmc_record *record, int cpu);
/* All records so far would survive a crash of this process. */
int pmc_writer_flush(struct pmc_writer *writer);
/* Without this, a reader takes the recording for one that was cut off. */
int pmc_writer_end(struct pmc_writer *writer);
uint64_t pmc_writer_size(const struct pmc_writer *writer);

struct pmc_reader *pmc_reader_new(int fd);
void pmc_reader_free(struct pmc_reader *reader);
/*
 * Returns 1 and a sound record, which is valid until the next call; or 0 at the
 * end. -ENODATA: the recording was cut off here. -EBADMSG: it is damaged here.
 */
int pmc_reader_next(struct pmc_reader *reader, const struct pmc_record **record, int *cpu);
/* A sentence on the failure. */
const char *pmc_reader_error(const struct pmc_reader *reader);

#ifdef __cplusplus
}
#endif

#endif /* LIBPMCMOD_RECORDING_H */
