/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * pmcmod's rings, and the records in them.
 *
 * A started session has a ring for each of its CPUs, with counts and markers,
 * and one lifetime ring, with the births and deaths of VMs on any CPU. Each CPU
 * has a further ring if the session samples, and one of the first's size if it has a
 * sideband, so that none of the three crowds out another. What a CPU outside the
 * session has for the sideband goes to the lifetime ring.
 *
 * All are mapped from the session's descriptor with MAP_SHARED, and are not
 * inherited by fork:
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
	/*
	 * In the lifetime ring's: the CPUs that have rings. With PMC_ATTR_ONLINE_RINGS it
	 * grows, by a store-release. A new CPU's first marker is number 0, at that time.
	 */
	__u64 nr_cpus;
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
	PMC_RECORD_FORK,
	PMC_RECORD_EXEC,
	PMC_RECORD_EXIT,
	PMC_RECORD_COMM,
	PMC_RECORD_MAP,
	PMC_RECORD_MODULE,
	PMC_RECORD_SWITCH,
	PMC_RECORD_VM_ENTRY,
	PMC_RECORD_VM_EXIT,
	PMC_RECORD_PROGRAM,
	PMC_RECORD_VM_STATS,
	PMC_RECORD_WAIT,
	PMC_RECORD_MEMORY,
	PMC_RECORD_WAKEUP,
	PMC_RECORD_INTERRUPT,
	/* Types from here on are never the module's, but a collector's own. */
	PMC_RECORD_COLLECTOR = 0x100,
};

/*
 * Skip records of unknown type by their size. Any record may gain fields before
 * its values, which are its last nr_values * 8 bytes. Text among them ends with
 * at least one NUL. Every record but PAD has its time first, in nanoseconds of
 * CLOCK_MONOTONIC. Pids are those of the initial namespace.
 */
struct pmc_record {
	__u16 type;
	__u16 size;		/* in bytes, a multiple of 8, with this header */
	__u16 nr_values;
	__u16 misc;		/* 0, unless its type says otherwise */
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
 * What befell some of the values in an owner's record. A guest's record has these
 * together with its thread's record for the host, and the sums of both are right.
 *
 * BRACKETED: the counters were read at VM entry and exit, so the guest's counts of
 * kernel mode hold some of KVM's code, which the host's lack.
 * UNTIMED: nothing told the guest's time from the host's, and the guest has it all.
 * HIDDEN: the CPU stops the host's counters in this guest, as it does under TDX.
 * Nothing of the guest is counted, and not even the sums hold it.
 */
#define PMC_OWNER_F_BRACKETED	(1U << 0)
#define PMC_OWNER_F_UNTIMED	(1U << 1)
#define PMC_OWNER_F_HIDDEN	(1U << 2)

/*
 * Only PMC_OWNER_TASK has more than a kind, a domain and flags, and of that only what
 * the session's key tells apart: with PMC_KEY_CGROUP the cgroup, and with the
 * keys for threads all else.
 */
struct pmc_owner {
	__u64 vm_id;		/* the VM that it works for, or 0 */
	__u64 start_time;	/* of the thread, by CLOCK_BOOTTIME */
	__u32 pid;
	__u32 tid;
	/*
	 * The VMM's id for the vCPU. In the host domain, it is known only
	 * for slices on a CPU in which the thread was in KVM_RUN.
	 */
	__u32 vcpu;
	__u8 kind;		/* enum pmc_owner_kind */
	__u8 domain;		/* enum pmc_domain */
	__u16 flags;		/* PMC_OWNER_F_* */
	__u64 cgroup_id;	/* the inode number of its directory */
	char comm[16];		/* as it was when the thread last ran here */
	__u64 comm_time;	/* when, by the scheduler's clock; to find the latest name */
};

/*
 * What an owner counted on this CPU since its last record here. Values: one for
 * each event of the session. With PMC_START_WAITS, one follows for each hardware
 * event: the nanoseconds of PMC_SW_TIME in which it waited for a counter.
 */
struct pmc_record_counts {
	struct pmc_record header;
	__u64 time;
	struct pmc_owner owner;
};

/* Some accounts found no room, and wait for the next flush. */
#define PMC_MARKER_INCOMPLETE	(1U << 0)
/* Someone else programmed this CPU's PMU: hardware counts since its last marker are void. */
#define PMC_MARKER_PMU_TAKEN	(1U << 1)
/* KVM could not be hooked, or a run was missed: guests may have been counted as the host. */
#define PMC_MARKER_KVM_UNSEEN	(1U << 2)
/* Why the PMU is taken, if it is: KVM has been loaded with a mediated vPMU. */
#define PMC_MARKER_MEDIATED	(1U << 3)
/* Who programs the session's counters now: the module, or perf. Neither if it has none. */
#define PMC_MARKER_DIRECT	(1U << 4)
#define PMC_MARKER_SHARED	(1U << 5)
/* A CPU has come online, and is not counted: there was no memory for its rings. */
#define PMC_MARKER_CPU_MISSED	(1U << 6)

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
	__u64 samples_lost_garbled;	/* PEBS records that made no sense */
	/* Of the sideband, to a full ring. Switches and exits are shed first. */
	__u64 tasks_lost;		/* with mappings */
	__u64 switches_lost;		/* with wake-ups and interrupts */
	__u64 exits_lost;		/* with entries */
};

/* In header.misc: it was first seen as it ran, so it may be much older than its record. */
#define PMC_VM_FOUND_RUNNING	(1U << 0)

/*
 * A VM exists. Written when it gets its first vCPU, and at each announcement.
 * Ids are not reused while the module is loaded.
 */
struct pmc_record_vm {
	struct pmc_record header;
	__u64 time;
	__u64 vm_id;
	__u64 start_time;	/* of the VMM's process, by CLOCK_BOOTTIME */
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

/* KVM's own statistics, summed over a VM's vCPUs. */
enum pmc_vm_stat {
	PMC_VM_STAT_POLL_SUCCESS_NS,	/* halt polling that ended in a wake-up */
	PMC_VM_STAT_POLL_FAIL_NS,	/* and that ended in sleep */
	PMC_VM_STAT_EXITS,		/* all; the rest are some of their reasons */
	PMC_VM_STAT_EXITS_IO,
	PMC_VM_STAT_EXITS_MMIO,		/* only what the VMM emulates */
	PMC_VM_STAT_EXITS_HALT,
	PMC_VM_STAT_EXITS_INTERRUPT,	/* of the host's */
	PMC_VM_STAT_EXITS_WINDOW,	/* the guest can take an interrupt or NMI again */
	PMC_VM_STAT_EXITS_FAULT,	/* a page is not mapped for the guest */
	PMC_VM_STAT_EXITS_HYPERCALL,
	PMC_VM_STAT_EXITS_TIMER,	/* POWER's hypervisor decrementer */
	PMC_NR_VM_STATS
};

/* In header.misc: the kernel keeps waits, so there are records of them. */
#define PMC_VM_HAS_WAITS	(1U << 0)
/* The process has no memory left, and this is the most that it had outside hugetlbfs, or 0. */
#define PMC_VM_RESIDENT_IS_PEAK	(1U << 1)

/*
 * Values: totals since the VM was made, by enum pmc_vm_stat. They are read one by one
 * while it runs, so they may disagree by a few. KVM's debugfs can set them back to 0.
 */
struct pmc_record_vm_stats {
	struct pmc_record header;
	__u64 time;
	__u64 vm_id;
	__u64 resident;		/* bytes, of its process, with those of hugetlbfs */
	__u64 valid;		/* a bit for each value that this architecture has */
};

/*
 * How long a VMM's thread has been ready to run without a CPU, since it started. As any
 * thread of a VMM ends, it has one of these with PMC_NO_VCPU.
 */
struct pmc_record_wait {
	struct pmc_record header;
	__u64 time;
	__u64 vm_id;
	__u64 wait_ns;
	__u64 start_time;	/* of the thread, by CLOCK_BOOTTIME */
	__u64 started;		/* the same, by the records' clock */
	__u32 tid;
	__u32 vcpu;
	__u32 cpu;		/* on which it runs, waits or has run last */
	__u32 reserved;
};

struct pmc_record_memory {
	struct pmc_record header;
	__u64 time;
	__u64 resident;		/* as for a VM */
	__u32 pid;
	__u32 reserved;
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
/* The address is that of the instruction which caused the event; or of the next. */
#define PMC_SAMPLE_EXACT	(1U << 2)
#define PMC_SAMPLE_NEXT		(1U << 3)
/* POWER: where a guest was as its run ended. The period is what that run counted. */
#define PMC_SAMPLE_AT_EXIT	(1U << 4)
/* IBS, or PEBS in shared mode: any source that it has is perf's union perf_mem_data_src. */
#define PMC_SAMPLE_PERF_SOURCE	(1U << 5)
/* The two bits above that are a collector's. */

/* In header.misc: the values that it starts with, in this order. */
#define PMC_SAMPLE_HAS_ADDRESS	(1U << 0)	/* of the data */
#define PMC_SAMPLE_HAS_SOURCE	(1U << 1)	/* as PEBS has it; on POWER, the SIER */
#define PMC_SAMPLE_HAS_LATENCY	(1U << 2)	/* as PEBS has it */
/* After the instruction: flags, ip, ax, cx, dx, bx, sp, bp, si, di, r8 to r15. */
#define PMC_SAMPLE_HAS_REGISTERS (1U << 3)
#define PMC_SAMPLE_HAS_RAW	(1U << 4)	/* n, and the PEBS record's n words */
/*
 * n, and n words: a struct pmc_user_stack, and the stack's bytes. n is 0 if those would
 * have left under an eighth of the ring free. A task of 32 bits has no such part.
 */
#define PMC_SAMPLE_HAS_STACK	(1U << 5)
/* The same with a struct pmc_guest_stack. It takes the place of a guest kernel's frames. */
#define PMC_SAMPLE_HAS_GUEST_STACK (1U << 6)

#define PMC_NR_REGISTERS	18

/*
 * The task as it left user space. The bytes start with the red zone below its stack
 * pointer. Where the stack's end is not known, as for a coroutine, they are at most 8 KiB,
 * and may go on beyond it. Absent pages read as zeros.
 */
struct pmc_user_stack {
	__u64 ip;
	__u64 link;		/* POWER's link register */
	__u64 gprs[32];		/* by their numbers in DWARF */
	__u64 start;		/* the address of the first byte */
};

#define PMC_MAX_GUEST_STACK	16384	/* bytes in each part */

struct pmc_guest_stack_part {
	__u64 start;
	__u64 size;
};

/*
 * The bytes of both parts follow. The first starts at the stack pointer. If that is on the
 * stack for interrupts, the second is what the task has on its own.
 */
struct pmc_guest_stack {
	__u64 fp;
	struct pmc_guest_stack_part parts[2];
};

/*
 * Its remaining values are return addresses from the innermost, the kernel's and
 * then the task's. PEBS samples come in batches, so a ring is not in time order.
 */
struct pmc_record_sample {
	struct pmc_record header;
	__u64 time;
	__u64 ip;
	__u64 period;		/* the events that it stands for */
	__u64 vm_id;		/* the VM that the task works for, or 0 */
	__u32 pid;
	__u32 tid;
	__u32 vcpu;		/* of a guest, or of a tracepoint or switch in KVM_RUN; or PMC_NO_VCPU */
	__u8 event;		/* its place in the request */
	__u8 mode;		/* enum pmc_sample_mode */
	__u8 flags;
	__u8 nr_kernel_frames;
};

/* Follows that in a guest's sample, where its size leaves room for it. */
struct pmc_guest_sample {
	/* x86: the address in CR3. POWER: the PID register of a radix guest. Or else 0. */
	__u64 address_space;
};

/* A process of a guest, from one exec to the next. With only @kernel, that kernel itself. */
struct pmc_guest_process {
	__u64 start_time;	/* by the guest's clock */
	__u32 pid;		/* in the guest's initial namespace */
	__u32 exec_id;
	__u32 kernel;		/* as in the layout; 0 if the vCPU was not running that */
	__u32 flags;		/* a collector's */
};

/*
 * Follows that likewise, if the guest is inspected. All of it is what the guest says, and so
 * are the frames: they are whatever lies where frame pointers would lead.
 */
struct pmc_guest_task {
	struct pmc_guest_process process;
	__u64 leader;		/* its first thread's task_struct; 0 if the task is not known */
	__u32 tid;
	__u32 reserved;
	char comm[16];
};

/*
 * An event sampled faster than PMC_MAX_SAMPLE_RATE, or its samples took over an
 * eighth of the CPU or of the period, or it has calmed down since. From now on its
 * period is this many times what was asked for. In shared mode the factor is 0: perf
 * has stopped the event until its next tick, and no sample stands for that time.
 */
struct pmc_record_throttle {
	struct pmc_record header;
	__u64 time;
	__u32 event;
	__u32 factor;
};

/* In header.misc of EXIT: no thread of the process is left. */
#define PMC_TASK_LAST		(1U << 0)

/*
 * FORK: a new thread or process, whose parent here is the thread that made it.
 * EXEC: the process has lost its mappings and its other threads.
 * EXIT: the task may yet have counts, and samples in the kernel.
 * COMM: it has a new name.
 */
struct pmc_record_task {
	struct pmc_record header;
	__u64 time;
	__u64 start_time;	/* of the thread, by CLOCK_BOOTTIME */
	__u32 pid;
	__u32 tid;
	__u32 parent_pid;
	__u32 parent_tid;
	char comm[16];
};

/* In header.misc: the text is only the last part of the path. */
#define PMC_MAP_NAME_ONLY	(1U << 0)

/*
 * An executable mapping, which replaces any that it overlaps; munmap and mremap
 * have no record. Values: the path as the task sees it, a name such as "[vdso]",
 * or no text for anonymous memory.
 */
struct pmc_record_map {
	struct pmc_record header;
	__u64 time;
	__u64 start;
	__u64 size;
	__u64 offset;		/* in the file */
	__u64 inode;
	__u32 major;
	__u32 minor;
	__u32 pid;
	__u32 tid;
};

/* Follows that in the module's records, where their size leaves room for it. */
struct pmc_map_user {
	__u32 uid;		/* that the task's files get */
	__u32 reserved;
};

/* In header.misc. */
#define PMC_MODULE_GONE		(1U << 0)
/* No module, but one function that the kernel has made, such as a BPF program. */
#define PMC_MODULE_FUNCTION	(1U << 1)

/* A kernel module comes or goes. In the lifetime ring. Values: its name. */
struct pmc_record_module {
	struct pmc_record header;
	__u64 time;
	__u64 start;		/* of its code */
	__u64 size;		/* may take in its data */
};

/* In header.misc: the task that leaves did not go to sleep. */
#define PMC_SWITCH_PREEMPTED	(1U << 0)

/*
 * Values: what the task that leaves has counted since it got this CPU, as in a
 * record of counts; then the same for PMC_GUEST, if it has run a guest. The
 * records of counts hold all of that too.
 */
struct pmc_record_switch {
	struct pmc_record header;
	__u64 time;
	__u32 pid;
	__u32 tid;
	__u32 next_pid;
	__u32 next_tid;
	char comm[16];
	char next_comm[16];
};

/* In header.misc: the waker only happened to have the CPU. */
#define PMC_WAKEUP_BY_INTERRUPT	(1U << 0)

/* A task is new, or is about to be woken. It may not have gone to sleep yet. */
struct pmc_record_wakeup {
	struct pmc_record header;
	__u64 time;
	__u64 vm_id;		/* the VM that it works for, or 0 */
	__u32 pid;
	__u32 tid;
	__u32 waker_pid;
	__u32 waker_tid;
};

/* In header.misc of INTERRUPT. */
enum pmc_interrupt_kind {
	PMC_INTERRUPT_DEVICE,	/* with the number of its IRQ, and its handler's name */
	PMC_INTERRUPT_TIMER,
	PMC_INTERRUPT_CALL,	/* of a function, for another CPU or for an NMI */
	PMC_INTERRUPT_SOFT,	/* with its number, in the order of /proc/softirqs */
};

/* An interrupt ends. A soft one's duration takes in all that has come in between. */
struct pmc_record_interrupt {
	struct pmc_record header;
	__u64 time;
	__u64 duration;
	__u32 number;
	char name[28];
};

/* In header.misc of VM_EXIT: what its reason is. */
enum pmc_exit_kind {
	PMC_EXIT_UNKNOWN,
	PMC_EXIT_VMX,		/* the basic exit reason */
	PMC_EXIT_SVM,		/* the exit code */
	PMC_EXIT_POWER,		/* the interrupt vector */
};

/* What an exit is about. */
enum pmc_exit_subject {
	PMC_EXIT_ABOUT_PORT = 1,
	PMC_EXIT_ABOUT_MSR,
	PMC_EXIT_ABOUT_MMIO,	/* these two are physical addresses of the guest */
	PMC_EXIT_ABOUT_FAULT,
};

/*
 * VM_ENTRY and VM_EXIT. An exit has the number of the entry before it. It lasts
 * until the vCPU's next entry, on any CPU, whose number is at most 1 more unless
 * records have been lost. Values of an exit: none; or a subject, and its number.
 */
struct pmc_record_crossing {
	struct pmc_record header;
	__u64 time;
	__u64 vm_id;
	__u32 vcpu;
	__u32 tid;
	__u32 number;
	__u32 reason;
};

/*
 * What the PMU's registers are set to in one turn; in the lifetime ring, at the
 * start. Values: pairs of an MSR's or SPR's number and its value. Of a register
 * that has bits for other counters too, the value has only ours.
 */
struct pmc_record_program {
	struct pmc_record header;
	__u64 time;
	__u32 turn;
	__u32 reserved;
};

#endif /* _UAPI_PMCMOD_STREAM_H */
