/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * pmcmod's control interface. pmcmod_stream.h describes what comes back.
 *
 * A session is an open /dev/pmcmod. Opening needs CAP_PERFMON or CAP_SYS_ADMIN
 * in the initial user namespace (else EPERM), and the initial pid and time
 * namespaces (else EXDEV). The last close, or the last munmap if that is later,
 * ends the session. The last session gives the PMU back.
 *
 * Commands go to the generic netlink family "pmcmod", from any network
 * namespace. Each carries PMC_ATTR_FD, the sender's descriptor for the session;
 * holding that descriptor is all the privilege that a command needs.
 *
 * Every command fails with EBADF if PMC_ATTR_FD is no session, and with EINVAL
 * or ERANGE if an attribute is missing, repeated, unknown or out of range.
 * Errors carry an extended ack meant for a person, and change no state.
 *
 * Numbers in this file only grow. Ignore unknown attributes in replies.
 */
#ifndef _UAPI_PMCMOD_H
#define _UAPI_PMCMOD_H

#include <linux/types.h>

#define PMC_DEVICE_NAME		"pmcmod"
#define PMC_GENL_NAME		"pmcmod"
#define PMC_ABI_VERSION		1

#define PMC_MAX_SESSIONS	16	/* that run */
#define PMC_MAX_EVENTS		64	/* of each; and the hardware events of all */
#define PMC_MAX_TURNS		32
#define PMC_MAX_TARGETS		1024
#define PMC_MAX_SAMPLERS	8
#define PMC_MIN_PERIOD		128	/* less meets errata of Haswell and Broadwell */
#define PMC_MAX_PERIOD		0x7fffffff
#define PMC_MAX_SAMPLE_RATE	50000	/* a second, on each CPU */
#define PMC_MAX_FRAMES		127
#define PMC_MIN_STACK_COPY	1024
#define PMC_MAX_STACK_COPY	61440
#define PMC_MAX_RING_SIZE	(1U << 26)
#define PMC_MAX_GUEST_SLOTS	1024	/* of KVM's, for a VM that is inspected */
#define PMC_MAX_ADDRESS_SPACES	8

/**
 * enum pmc_cmd - netlink commands
 * @PMC_CMD_UNSPEC: unused
 * @PMC_CMD_GET_CAPS: Describe the PMU. Writes no register.
 *	Reply: ABI_VERSION, PMU_KIND, PMU_NAME, PMU_FLAGS, COUNTERS,
 *	COUNTER_WIDTH, CPU_FAMILY, CPU_MODEL, CPU_STEPPING, MISSING_EVENTS,
 *	PRECISION, PEBS_FORMAT, WHY_IMPRECISE.
 * @PMC_CMD_START: Create the rings, write marker 0, announce the VMs and start
 *	counting. The PMU is claimed only if a hardware event is asked for.
 *	Request: EVENTS, KEY, and optionally CPUS, RING_SIZE, PIDS, TIDS, EXEC_PID,
 *	SIDE_BAND, PMU_MODE, MAY_WAIT, ONLINE_RINGS.
 *	Reply: EVENTS, CPUS, RING_SIZE, LIFETIME_RING_SIZE, START_FLAGS, TURNS,
 *	SAMPLE_RINGS, SIDE_BAND, SIDE_RINGS, WHY_SHARED.
 *	EALREADY: the session has been started before.
 *	EBUSY: firmware holds the PMU, or perf does and the mode is direct; there are
 *	too many sessions; or another one samples too, or has the other mode.
 *	ENOSPC: a group does not fit on the counters, alone or beside what other
 *	sessions have there all the time; or there are too many turns.
 *	ENOMEM: memory is short, on the host or in the caller's cgroup; or the rings would take
 *	over half of what is available, or with all sessions' over an eighth of all.
 *	EPERM: samples or a sideband, while the kernel is locked down for confidentiality.
 *	ESRCH: a target does not exist.
 *	EOPNOTSUPP: an event, or this PMU, cannot be programmed safely.
 * @PMC_CMD_STOP: Stop counting, and give up the counters. What has been counted
 *	stays for PMC_CMD_FLUSH to fetch. ENOTCONN: the session is not running.
 * @PMC_CMD_FLUSH: Write all accounts, then a marker, to each CPU's ring.
 *	Reply: SEQUENCE. ENOTCONN: the session was never started.
 *	ENOBUFS: a ring had no room even for the marker; read it and try again.
 * @PMC_CMD_ANNOUNCE: Repeat the records of all living VMs and vCPUs.
 *	ENOTCONN: the session is not running.
 * @PMC_CMD_GET_STATS: Reply: ACCOUNTS, EVICTIONS, UNATTRIBUTED, LOST.
 *	ENOTCONN: the session was never started.
 * @PMC_CMD_GET_SESSIONS: List all sessions that run. Reply: SESSIONS.
 * @PMC_CMD_READ_VMS: Write VM_STATS for each VM, and WAIT for each vCPU that has
 *	a thread, to the lifetime ring. Where there are targets, only theirs. From
 *	then on the session also gets the last ones of any VM and thread that ends.
 *	Request: optionally CURSOR. Reply: CURSOR. Unless that is 0, the ring
 *	is half full; read it, and ask again with that cursor.
 *	ENOTCONN: the session is not running.
 * @PMC_CMD_READ_MEMORY: Write MEMORY to the lifetime ring for each of these
 *	processes that has any. Request: PIDS. ENOTCONN: likewise.
 * @PMC_CMD_INSPECT: Read a guest's memory. With a layout, its samples have a struct
 *	pmc_guest_task from now on, and stacks if their events do. Both they and the reply's
 *	file go by the memory that the VM has now, so repeat this from time to time.
 *	Request: VM_ID, VMM_MEMORY, and optionally GUEST_LAYOUT. With VM_ID alone it ends
 *	that, which is also due once the VM has ended. Reply: GUEST_MEMORY, ADDRESS_SPACES.
 *	ENOTCONN: likewise.
 *	EPERM: the kernel is locked down, at either level.
 *	EBADF, ESRCH: VMM_MEMORY is no such file, or its process has no such VM.
 *	EKEYREJECTED: the guest is encrypted. E2BIG: it has too many memory slots.
 *	EAGAIN: it has no vCPU yet.
 *	EOPNOTSUPP: the module was built without this, or for a kernel before 5.16.
 */
enum pmc_cmd {
	PMC_CMD_UNSPEC,
	PMC_CMD_GET_CAPS,
	PMC_CMD_START,
	PMC_CMD_STOP,
	PMC_CMD_FLUSH,
	PMC_CMD_ANNOUNCE,
	PMC_CMD_GET_STATS,
	PMC_CMD_GET_SESSIONS,
	PMC_CMD_READ_VMS,
	PMC_CMD_READ_MEMORY,
	PMC_CMD_INSPECT,
};

enum pmc_attr {
	PMC_ATTR_UNSPEC,
	PMC_ATTR_PAD,
	PMC_ATTR_FD,		/* u32 */

	/* A nest of 1 to PMC_MAX_EVENTS nests of enum pmc_event_attr, in order. */
	PMC_ATTR_EVENTS,
	PMC_ATTR_KEY,		/* u32, enum pmc_key */
	/* Bytes; CPU n is bit n % 8 of byte n / 8. Default: every possible CPU. */
	PMC_ATTR_CPUS,
	/*
	 * u32, bytes of records for each CPU: a power of two from one page to
	 * PMC_MAX_RING_SIZE. Default 128 KiB. The account table grows with it.
	 */
	PMC_ATTR_RING_SIZE,
	PMC_ATTR_LIFETIME_RING_SIZE,	/* u32, bytes */
	PMC_ATTR_START_FLAGS,	/* u32, PMC_START_* */
	PMC_ATTR_SEQUENCE,	/* u64, the number of the marker just written */

	PMC_ATTR_ABI_VERSION,	/* u32 */
	PMC_ATTR_PMU_KIND,	/* u32, enum pmc_pmu_kind */
	PMC_ATTR_PMU_NAME,	/* string; for PMC_PMU_NONE, why there is none */
	PMC_ATTR_PMU_FLAGS,	/* u32, PMC_PMU_F_* */
	/* u64, a bit for each counter; Intel's fixed counter n is bit 32 + n. */
	PMC_ATTR_COUNTERS,
	PMC_ATTR_COUNTER_WIDTH,	/* u32, bits */
	PMC_ATTR_CPU_FAMILY,	/* u32; on POWER, the PVR's version */
	PMC_ATTR_CPU_MODEL,	/* u32; on POWER, its revision */
	/* u32, Intel's absent architectural events, as in CPUID.0AH:EBX. */
	PMC_ATTR_MISSING_EVENTS,

	PMC_ATTR_ACCOUNTS,	/* u64, the size of each CPU's table */
	PMC_ATTR_EVICTIONS,	/* u64, accounts pushed out of a full table */
	PMC_ATTR_UNATTRIBUTED,	/* u64, those of them that met a full ring */
	PMC_ATTR_LOST,		/* u64, lifetime records that met a full ring */

	PMC_ATTR_CPU_STEPPING,	/* u32 */
	/*
	 * The targets: arrays of up to PMC_MAX_TARGETS u32, for whole processes
	 * and single threads, and a u32 for a process that becomes a target at
	 * its next exec. Whatever a target starts is one too. If there are any,
	 * all other tasks count as PMC_OWNER_OTHER.
	 */
	PMC_ATTR_PIDS,
	PMC_ATTR_TIDS,
	PMC_ATTR_EXEC_PID,
	/*
	 * u32: 0 if all events fit on the counters at once. Otherwise their groups
	 * take this many turns, of about 4 ms each, or more beside other sessions.
	 * A nohz_full CPU moves on only at a flush.
	 */
	PMC_ATTR_TURNS,
	/* u32: 0 if nothing samples. Else CPU n's samples are in ring n + this. */
	PMC_ATTR_SAMPLE_RINGS,
	/* u32, PMC_SIDE_*. Default: none. In the reply, those that could be hooked. */
	PMC_ATTR_SIDE_BAND,
	PMC_ATTR_SIDE_RINGS,	/* u32, as PMC_ATTR_SAMPLE_RINGS */

	PMC_ATTR_PRECISION,	/* u32, enum pmc_precision */
	PMC_ATTR_PEBS_FORMAT,	/* u32; 0 without PEBS; or PMC_PEBS_ARCHITECTURAL */
	PMC_ATTR_WHY_IMPRECISE,	/* string; empty unless PMC_IMPRECISE */

	PMC_ATTR_PMU_MODE,	/* u32, enum pmc_pmu_mode. Default: direct. */
	/* string; why PMC_PMU_AUTO could not be direct, or else empty. */
	PMC_ATTR_WHY_SHARED,
	/*
	 * u32: 1 if its groups may take turns with those of other sessions. By default
	 * they do so only if they take turns anyway, or its mode is not PMC_PMU_DIRECT.
	 * See PMC_START_WAITS.
	 */
	PMC_ATTR_MAY_WAIT,
	/* A nest of up to PMC_MAX_SESSIONS nests of enum pmc_session_attr, the oldest first. */
	PMC_ATTR_SESSIONS,
	/*
	 * u32: 1 if a CPU is to get its rings only once it is online. Until then mapping
	 * them fails with EINVAL, and it has no markers. See struct pmc_ring_page.
	 */
	PMC_ATTR_ONLINE_RINGS,
	PMC_ATTR_CURSOR,	/* u32. Default: 0, from the start. */
	/*
	 * u32, a multiple of 8 from PMC_MIN_STACK_COPY to PMC_MAX_STACK_COPY. A sample with
	 * a stack also gets up to so many bytes of the task's: see PMC_SAMPLE_HAS_STACK.
	 */
	PMC_ATTR_STACK_COPY,
	PMC_ATTR_SAMPLE_RING_SIZE,	/* u32, for the rings of samples. Default: RING_SIZE. */

	PMC_ATTR_VM_ID,		/* u64 */
	/* u32, the sender's descriptor of the VMM's /proc/PID/mem. It shows the right to ptrace. */
	PMC_ATTR_VMM_MEMORY,
	PMC_ATTR_GUEST_LAYOUT,	/* struct pmc_guest_layout; what it leaves out is 0 */
	/*
	 * u32, a new descriptor, with O_CLOEXEC. pread() takes physical addresses of the guest.
	 * It stops at a page that is no RAM or is not in the host's memory: ENXIO if that is
	 * the first, and ESRCH once the VMM has ended.
	 */
	PMC_ATTR_GUEST_MEMORY,
	/* Up to PMC_MAX_ADDRESS_SPACES u64, that vCPUs have had. They may have ended since. */
	PMC_ATTR_ADDRESS_SPACES,

	__PMC_ATTR_END,
	PMC_ATTR_MAX = __PMC_ATTR_END - 1
};

/*
 * Where a Linux guest keeps what its samples need. A vCPU is taken to run this kernel if
 * its page tables have @image_table, and the physical @mark_address holds @mark_value.
 */
struct pmc_guest_layout {
	__u32 kernel;		/* the caller's number for it; 0 if none is known */
	__u32 levels;		/* of x86's page tables; 0 on POWER */
	__u64 image_table;	/* x86: where the last entry of each root leads */
	__u64 mark_address;
	__u64 mark_value;
	__u64 linear_base;	/* where the kernel maps all physical memory */
	/* From a CPU's GS base, or its PACA; or 0. */
	__u64 current_task;
	__u64 stack_top;	/* x86: the end of that task's struct pt_regs */
	/* In its struct task_struct. */
	__u32 pid;
	__u32 comm;
	__u32 group_leader;
	__u32 start_time;
	__u32 self_exec_id;
	__u32 reserved;
};

enum pmc_session_attr {
	PMC_SESSION_ATTR_UNSPEC,
	PMC_SESSION_ATTR_PID,		/* u32, of the process that started it */
	PMC_SESSION_ATTR_COMM,		/* string */
	PMC_SESSION_ATTR_PMU_MODE,	/* u32, enum pmc_pmu_mode, as it asked */
	/* u32: PMC_MARKER_DIRECT or PMC_MARKER_SHARED, or 0 if it has no counters. */
	PMC_SESSION_ATTR_MARKER_FLAGS,

	__PMC_SESSION_ATTR_END,
	PMC_SESSION_ATTR_MAX = __PMC_SESSION_ATTR_END - 1
};

enum pmc_event_attr {
	PMC_EVENT_ATTR_UNSPEC,
	PMC_EVENT_ATTR_PAD,
	PMC_EVENT_ATTR_TYPE,	/* u32, enum pmc_event_type; required */
	/*
	 * u64, required. An enum pmc_sw_event, or a hardware event as perf's
	 * raw events spell it. Only bits that choose an event are accepted: on
	 * x86 the event, unit mask, edge, invert, counter mask and equal fields, and on
	 * POWER all but Linux's own for EBB and branch history.
	 */
	PMC_EVENT_ATTR_CONFIG,
	/*
	 * u64, the counters that may be used, as PMC_ATTR_COUNTERS. Default:
	 * any. Not for POWER, whose encodings name their counters.
	 */
	PMC_EVENT_ATTR_COUNTERS,
	/* u32, PMC_MODE_*; hardware events only. Default: both. */
	PMC_EVENT_ATTR_MODES,
	/*
	 * u32, a mask of 1 << enum pmc_domain. Default: both. In the reply, the
	 * domains that are counted; the event's values in any other are
	 * meaningless. Where the host takes a counter of its own, an event that
	 * asks for both gets the host only if one is spare.
	 */
	PMC_EVENT_ATTR_DOMAINS,
	/* u32, reply only: enum pmc_reason, why a domain was not granted. */
	PMC_EVENT_ATTR_REASON,
	/*
	 * u32, below PMC_MAX_EVENTS. Default: 0. Hardware events of one group
	 * are always counted together. Groups take turns if they have to.
	 */
	PMC_EVENT_ATTR_GROUP,
	/* u32, reply only: a bit for each of the PMC_ATTR_TURNS that counts it there. */
	PMC_EVENT_ATTR_HOST_TURNS,
	PMC_EVENT_ATTR_GUEST_TURNS,
	PMC_EVENT_ATTR_FLAGS,	/* u32, PMC_EVENT_F_* */
	/* u32, enum pmc_extra, and u64: a register that qualifies the event. */
	PMC_EVENT_ATTR_EXTRA,
	PMC_EVENT_ATTR_EXTRA_VALUE,
	/*
	 * u64. With PMC_EXTRA_OFFCORE, CONFIG uses the first of two registers,
	 * and this is the same event on the second. Default: it has none.
	 */
	PMC_EVENT_ATTR_SECOND_CONFIG,
	/*
	 * u32. One of these makes it sample: once in so many events, from
	 * PMC_MIN_PERIOD to PMC_MAX_PERIOD; or about so many times a second on
	 * each CPU, with periods from 1 that fit each task. A hardware event needs PMC_PMU_F_SAMPLES. It then has a
	 * counter of its own in every turn, and its counts are 0. Of the software
	 * events, one PMC_SW_TIME may sample, by a timer. So may switches, migrations,
	 * faults and tracepoints, with periods from 1; a frequency is then a period of 1,
	 * and a tracepoint's counts are 0.
	 */
	PMC_EVENT_ATTR_PERIOD,
	PMC_EVENT_ATTR_FREQUENCY,

	__PMC_EVENT_ATTR_END,
	PMC_EVENT_ATTR_MAX = __PMC_EVENT_ATTR_END - 1
};

enum pmc_event_type {
	PMC_EVENT_SOFTWARE,
	PMC_EVENT_HARDWARE,
	/* Its CONFIG is its id in tracefs. Like a switch, it is an event of the host. */
	PMC_EVENT_TRACEPOINT,
};

/*
 * Only the sum of both domains is wanted, so the host's value may hold some of
 * the guest's. Where the host takes a counter of its own, that saves one. While
 * all events have it, x86 guests run without any hook.
 */
#define PMC_EVENT_F_MERGED	(1U << 0)
/* Its samples of the host, and of x86 guests that are inspected, have stacks; with PMC_PMU_F_STACKS. */
#define PMC_EVENT_F_STACKS	(1U << 1)
/*
 * The PMU itself says where its samples were taken: by PEBS or IBS, which never sample
 * a guest, or for a marked event on POWER. The next three need it, and add their
 * PMC_SAMPLE_HAS_*. The last two need PEBS. IBS has the events 0x76 and 0xc1, makes a
 * fixed period of a frequency, and with the next keeps only loads that miss L1.
 */
#define PMC_EVENT_F_PRECISE	(1U << 2)
#define PMC_EVENT_F_MEMORY	(1U << 3)	/* the address; source and latency if known */
#define PMC_EVENT_F_REGISTERS	(1U << 4)
#define PMC_EVENT_F_RAW		(1U << 5)
/*
 * With PEBS: its CONFIG and COUNTERS are those that have the precise distribution,
 * perf's :ppp. That may be fixed counter 0 alone, which only the shared mode offers.
 */
#define PMC_EVENT_F_DISTRIBUTED	(1U << 6)
/*
 * For a PMC_SW_SWITCHES that samples: only as a task is going to sleep, and no kernel
 * thread. If it is preempted on its way there, only the SWITCH record tells.
 */
#define PMC_EVENT_F_BLOCKING	(1U << 7)

/* The address of a precise sample. The numbers are those of perf's precise_ip. */
enum pmc_precision {
	PMC_IMPRECISE,		/* there are none */
	PMC_PRECISE_NEXT,	/* is that of the instruction after the cause */
	PMC_PRECISE_EXACT,
};

/* In place of a PEBS format, as the CPU has it. */
#define PMC_PEBS_ARCHITECTURAL	15

/* Records beside counts and samples. Where there are targets, only theirs. */
#define PMC_SIDE_TASKS		(1U << 0)	/* FORK, EXEC, EXIT and COMM */
#define PMC_SIDE_CODE		(1U << 1)	/* MAP and MODULE */
#define PMC_SIDE_SWITCHES	(1U << 2)	/* SWITCH, from or to a target */
#define PMC_SIDE_ALL_SWITCHES	(1U << 3)	/* SWITCH, whatever the tasks */
#define PMC_SIDE_EXITS		(1U << 4)	/* VM_ENTRY and VM_EXIT */
#define PMC_SIDE_PROGRAM	(1U << 5)	/* PROGRAM */
#define PMC_SIDE_WAKEUPS	(1U << 6)	/* WAKEUP */
#define PMC_SIDE_INTERRUPTS	(1U << 7)	/* INTERRUPT, whatever the tasks */

enum pmc_extra {
	PMC_EXTRA_NONE,
	PMC_EXTRA_OFFCORE,	/* Intel's offcore response */
	PMC_EXTRA_FRONTEND,	/* Intel's front-end filter */
	/* On x86, a threshold in cycles; for a precise event, which it makes one of loads. */
	PMC_EXTRA_LOAD_LATENCY,
};

enum pmc_sw_event {
	PMC_SW_TIME,		/* nanoseconds on a CPU */
	PMC_SW_EXITS,		/* VM exits */
	PMC_SW_SWITCHES,	/* these three are host events */
	PMC_SW_MIGRATIONS,
	PMC_SW_FAULTS,
	/*
	 * With PMC_PMU_F_BORROWS, the parts of a guest's PMC_SW_TIME in which
	 * no hardware event was counted: because the guest was using the PMU;
	 * because it reset the PMU or changed its VPA; and because it ran for
	 * so long at a time that a counter may have wrapped.
	 */
	PMC_SW_UNCOUNTED_IN_USE,
	PMC_SW_UNCOUNTED_RESET,
	PMC_SW_UNCOUNTED_TOO_LONG,
	PMC_SW_MINOR_FAULTS,	/* the two parts of PMC_SW_FAULTS */
	PMC_SW_MAJOR_FAULTS,
	PMC_NR_SW_EVENTS
};

#define PMC_MODE_USER		(1U << 0)
#define PMC_MODE_KERNEL		(1U << 1)
#define PMC_MODE_ALL		(PMC_MODE_USER | PMC_MODE_KERNEL)
/* With PMC_PMU_F_HYPERVISOR_MODE. PMC_MODE_ALL takes it in anyway. */
#define PMC_MODE_HYPERVISOR	(1U << 2)

enum pmc_domain {
	PMC_HOST,
	PMC_GUEST,
	PMC_NR_DOMAINS
};

#define PMC_DOMAIN_ALL		(1U << PMC_HOST | 1U << PMC_GUEST)

enum pmc_reason {
	PMC_REASON_NONE,
	PMC_REASON_NO_PMU,
	PMC_REASON_BROKEN_PMU,	/* it miscounted a known loop */
	PMC_REASON_NO_COUNTER,	/* none was spare for the host */
	PMC_REASON_HOST_EVENT,	/* the host cannot see it inside a guest */
	PMC_REASON_PEBS,	/* it would write to the guest's memory; also for IBS */
	PMC_REASON_MEDIATED,	/* KVM gives guests the PMU's registers */
};

/* Who gets an account. The idle task always has one of its own. */
enum pmc_key {
	PMC_KEY_THREAD,		/* every thread */
	PMC_KEY_VM,		/* threads that work for a VM; the rest share one */
	PMC_KEY_CGROUP,		/* every cgroup of the unified hierarchy */
	PMC_KEY_NONE,		/* all tasks, or all targets, share one */
};

enum pmc_pmu_kind {
	PMC_PMU_NONE,
	PMC_PMU_INTEL,
	PMC_PMU_AMD,
	PMC_PMU_POWER8,
	PMC_PMU_POWER9,
	PMC_PMU_POWER10,	/* and Power11 */
};

/*
 * Who programs the registers; all sessions have the same answer. While one that asked
 * for direct runs, others go along with it, but for one that needs perf to sample. It
 * cannot start while the PMU is shared. Markers say which mode is in use.
 */
enum pmc_pmu_mode {
	/* The module. perf and guests get no counters, and the NMI watchdog is paused. */
	PMC_PMU_DIRECT,
	/*
	 * perf, for events that the module opens on each CPU. They wait whenever anyone
	 * else wants their counters. There are no raw PEBS records.
	 */
	PMC_PMU_SHARED,
	/* The module, on idle counters, if that is exact. Shared once perf wants any. */
	PMC_PMU_AUTO,
};

/* Counters can tell guest from host by themselves, in every mode. */
#define PMC_PMU_F_GUEST_FILTER	(1U << 0)
/* Cores of several types, on which one encoding may mean different events. */
#define PMC_PMU_F_HYBRID	(1U << 1)
/* Guests are counted on their own PMUs, while they do not use those. */
#define PMC_PMU_F_BORROWS	(1U << 2)
/* This kernel is itself a guest, and can count its hypervisor's work for it. */
#define PMC_PMU_F_HYPERVISOR_MODE	(1U << 3)
/* Hardware events can sample; samples can have stacks. */
#define PMC_PMU_F_SAMPLES	(1U << 4)
#define PMC_PMU_F_STACKS	(1U << 5)

#define PMC_START_PMU_CLAIMED		(1U << 0)
#define PMC_START_WATCHDOG_PAUSED	(1U << 1)
/* It starts with a PMU that cannot tell guest from host: see PMC_OWNER_F_BRACKETED. */
#define PMC_START_GUEST_BRACKETED	(1U << 2)
#define PMC_START_PMU_SHARED		(1U << 3)	/* in place of the first */
/* Records of counts say how long each hardware event waited for a counter. */
#define PMC_START_WAITS			(1U << 4)
/* With the first: it has only idle counters, and will give them up to perf. */
#define PMC_START_PMU_YIELDS		(1U << 5)
/* All its events are merged, so even a guest's time may be among the host's. */
#define PMC_START_GUESTS_MERGED		(1U << 6)

#endif /* _UAPI_PMCMOD_H */
