/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * pmcmod's rings, and the records in them.
 *
 * A started session has a ring for each of its CPUs, with counts and markers,
 * and one lifetime ring, with the births and deaths of VMs on any CPU. If it
 * samples, each CPU has a second ring for that, of the same size, so that samples
 * never crowd out counts. All are mapped from the session's descriptor with
 * MAP_SHARED, and are not inherited by fork:
 *
 *   PMC_MMAP_RING(index)  read-only: a page that starts with struct
 *                         pmc_ring_page, then the ring's size in records
 *   PMC_MMAP_TAILS        writable: struct pmc_ring_tail for each index up to
 *                         the highest in use, rounded up to whole pages
 *
 * Head and tail count bytes and never wrap; a record is at (tail % size). No
 * record straddles the end of a ring: PMC_RECORD_PAD fills the gap.
 *
 *	kernel				reader
 *	load-acquire tail	(A)	load-acquire head	(C)
 *	write a record			read the records
 *	store-release head	(B)	store-release tail	(D)
 *
 * B pairs with C, so a record is whole when it is read; D pairs with A, so it
 * is not overwritten meanwhile. A tail outside [head - size, head] makes the
 * ring look full and harms nothing else.
 *
 * poll() reports POLLIN while the lifetime ring holds anything, or another ring
 * is a quarter full.
 */
#ifndef _UAPI_PMCMOD_STREAM_H
#define _UAPI_PMCMOD_STREAM_H

#include <linux/types.h>

#define PMC_LIFETIME_RING	0
#define PMC_CPU_RING(cpu)	((cpu) + 1)

#define PMC_MMAP_SHIFT		32
#define PMC_MMAP_TAILS		0
#define PMC_MMAP_RING(index)	(((__u64)(index) + 1) << PMC_MMAP_SHIFT)

struct pmc_ring_page {
	__u64 head;
	__u64 lost;		/* records dropped; a ring of counts drops none */
};

struct pmc_ring_tail {
	__u64 tail;
	__u64 reserved[15];	/* a cache line to itself */
};

enum pmc_record_type {
	PMC_RECORD_PAD,		/* may be as short as struct pmc_record */
	PMC_RECORD_COUNTS,
	PMC_RECORD_MARKER,
	PMC_RECORD_VM,
	PMC_RECORD_VCPU,
	PMC_RECORD_VM_END,
	PMC_RECORD_SAMPLE,
	PMC_RECORD_THROTTLE,
};

/*
 * Skip records of unknown type by their size. Any record may gain fields before
 * its values, which are its last nr_values * 8 bytes. Times are nanoseconds of
 * CLOCK_MONOTONIC; pids are those of the initial namespace.
 */
struct pmc_record {
	__u16 type;
	__u16 size;		/* in bytes, a multiple of 8, with this header */
	__u16 nr_values;
	__u16 reserved;
};

enum pmc_owner_kind {
	PMC_OWNER_TASK = 1,
	PMC_OWNER_IDLE,
	PMC_OWNER_OTHER,	/* all tasks that have no account of their own */
	/*
	 * Counts whose owner had to be forgotten, because the table and the
	 * ring were both full or its VM could not be registered. Where one is
	 * not zero, the tasks' values since the last marker are lower bounds.
	 */
	PMC_OWNER_UNATTRIBUTED,
};

#define PMC_NO_VCPU		(~0U)

/*
 * Only PMC_OWNER_TASK has more than a kind and a domain, and of that only what
 * the session's key tells apart: with PMC_KEY_CGROUP the cgroup, and with the
 * keys for threads all else.
 */
struct pmc_owner {
	__u64 vm_id;		/* the VM that it works for, or 0 */
	__u64 start_time;	/* of the thread, by CLOCK_BOOTTIME */
	__u32 pid;
	__u32 tid;
	/*
	 * The monitor's id for the vCPU. In the host domain, it is known only
	 * for stretches on a CPU in which the thread entered the guest.
	 */
	__u32 vcpu;
	__u8 kind;		/* enum pmc_owner_kind */
	__u8 domain;		/* enum pmc_domain */
	__u16 reserved;
	__u64 cgroup_id;	/* the inode number of its directory */
	char comm[16];		/* as it was when the thread last ran here */
	__u64 comm_time;	/* when, by the scheduler's clock; to find the latest name */
};

/*
 * What an owner counted on this CPU since its last record here. Values: one for
 * each event of the session, then one for each of its PMC_ATTR_TURNS.
 */
struct pmc_record_counts {
	struct pmc_record header;
	__u64 time;
	struct pmc_owner owner;
};

/* Some accounts found no room, and wait for the next flush. */
#define PMC_MARKER_INCOMPLETE	(1U << 0)
/* Someone else programmed this CPU's PMU: hardware counts from here on are void. */
#define PMC_MARKER_PMU_TAKEN	(1U << 1)
/* KVM could not be hooked: guests may have been counted as the host. */
#define PMC_MARKER_KVM_UNSEEN	(1U << 2)

/*
 * The end of a flush. An interval is what lies between two flushes whose
 * markers are complete on every ring. Values: all that this CPU has counted,
 * as in a record of counts, for PMC_HOST and then for PMC_GUEST. At a complete
 * marker they equal the sums of the ring's counts so far.
 */
struct pmc_record_marker {
	struct pmc_record header;
	__u64 time;		/* the same on every CPU; stands still after a stop */
	__u64 sequence;
	__u32 cpu;
	__u32 flags;
	/* So far on this CPU. All the others are in its ring of samples by now. */
	__u64 samples_taken;
	__u64 samples_lost_full;	/* to a full ring */
	__u64 samples_lost_nested;	/* by an NMI, while a sample was written */
};

/*
 * A VM exists. Written when it gets its first vCPU, and at each announcement.
 * Ids are not reused while the module is loaded.
 */
struct pmc_record_vm {
	struct pmc_record header;
	__u64 time;
	__u64 vm_id;
	__u64 start_time;	/* of the monitor's process, by CLOCK_BOOTTIME */
	__u32 pid;
	__u32 reserved;
	char comm[16];
};

/* A vCPU exists. May be repeated. */
struct pmc_record_vcpu {
	struct pmc_record header;
	__u64 time;
	__u64 vm_id;
	__u32 vcpu;
	__u32 reserved;
};

/* A VM is gone. Its last counts come with the next flush. */
struct pmc_record_vm_end {
	struct pmc_record header;
	__u64 time;
	__u64 vm_id;
};

enum pmc_sample_mode {
	PMC_SAMPLE_USER,
	PMC_SAMPLE_KERNEL,
	PMC_SAMPLE_GUEST_USER,
	PMC_SAMPLE_GUEST_KERNEL,
	PMC_SAMPLE_GUEST_UNKNOWN,
};

/* No address: a guest's cannot be had, or the task left before the interrupt came. */
#define PMC_SAMPLE_NO_IP	(1U << 0)
/* The mode is a guess, as from the half of the address space that a guest was in. */
#define PMC_SAMPLE_MODE_GUESSED	(1U << 1)

/* Values: return addresses from the innermost, the kernel's and then the task's. */
struct pmc_record_sample {
	struct pmc_record header;
	__u64 time;
	__u64 ip;
	__u64 period;		/* the events that it stands for */
	__u64 vm_id;		/* the VM that the task works for, or 0 */
	__u32 pid;
	__u32 tid;
	__u32 vcpu;		/* PMC_NO_VCPU outside a guest */
	__u8 event;		/* its place in the request */
	__u8 mode;		/* enum pmc_sample_mode */
	__u8 flags;
	__u8 nr_kernel_frames;
};

/*
 * An event sampled faster than PMC_MAX_SAMPLE_RATE, or its samples took over an
 * eighth of the CPU or of the period, or it has calmed down since. From now on its
 * period is this many times what was asked for.
 */
struct pmc_record_throttle {
	struct pmc_record header;
	__u64 time;
	__u32 event;
	__u32 factor;
};

#endif /* _UAPI_PMCMOD_STREAM_H */
