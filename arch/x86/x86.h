/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Intel's and AMD's PMUs differ in their register addresses more than in their
 * behaviour. Each back end describes its registers here, and shares the code
 * that drives them.
 */
#ifndef PMC_X86_H
#define PMC_X86_H

#include <linux/bits.h>
#include <linux/math64.h>
#include <linux/minmax.h>

#include "module/core/pmu.h"
#include "module/core/sample-data.h"

#define PMC_X86_FIXED		32	/* the index of fixed counter 0 */
#define PMC_X86_NR_FIXED	4	/* those that count plain events */
#define PMC_X86_FIXED_CYCLES	(PMC_X86_FIXED + 1)
#define PMC_X86_IBS		31	/* the index of that unit, which is no counter */
#define PMC_X86_MAX_GENERAL	8
#define PMC_X86_MIN_PERIOD	2	/* some CPUs miss an overflow after one event */

/* The part of a selector that both vendors lay out alike. */
#define SELECT_EVENT_BITS	0xff84ffffULL	/* event, umask, edge, inv, cmask */
#define SELECT_USER		BIT_ULL(16)
#define SELECT_KERNEL		BIT_ULL(17)
#define SELECT_INTERRUPT	BIT_ULL(20)
#define SELECT_ENABLE		BIT_ULL(22)
#define SELECT_INVERT		BIT_ULL(23)
#define SELECT_ADAPTIVE		BIT_ULL(34)	/* Intel */
#define SELECT_GUEST_ONLY	BIT_ULL(40)	/* AMD */

#define INTEL_PREC_DIST		0x01c0		/* before Ice Lake */
#define PRECISE_DISTRIBUTION	3		/* as perf's precise_ip */

#define AMD_EVENT_CODE		0xf000000ffULL
#define AMD_OPERATIONS		0x0c1
#define AMD_MERGE		0xf000000ffULL	/* for the odd counter of a pair */

/* A fixed counter's four bits in the register that they share. */
#define FIXED_KERNEL		BIT_ULL(0)
#define FIXED_USER		BIT_ULL(1)
#define FIXED_INTERRUPT		BIT_ULL(3)
#define FIXED_SHIFT(index)	(4 * ((index) - PMC_X86_FIXED))

/* Intel's registers that qualify an event. */
#define PMC_X86_OFFCORE_0	0x1a6
#define PMC_X86_OFFCORE_1	0x1a7
#define PMC_X86_LOAD_LATENCY	0x3f6
#define PMC_X86_FRONTEND	0x3f7

/* The first PEBS formats whose records have an exact address, a time, and groups. */
#define PEBS_EXACT		2
#define PEBS_TIMED		3
#define PEBS_ADAPTIVE		4
#define PEBS_LAST_FORMAT	6

struct kvm_vcpu;
struct pmc_exit;

struct pmc_x86 {
	struct pmc_pmu pmu;
	unsigned int version;	/* of Intel's perfmon, or 0 */
	unsigned int nr_general;
	u64 event_bits;		/* what user space may set in a selector */
	bool shared_extras;	/* a core's threads share the extra registers */
	bool paired_flops;	/* event 0x003 needs two counters merged */
	u32 min_period;	/* that any counter may be loaded with */
	u32 prec_dist_step;	/* INST_RETIRED.PREC_DIST takes multiples of this */
	bool has_pebs;		/* whether or not we can drive it */
	u64 pebs_counters;
	bool pebs_groups;	/* adaptive records can hold more than the address */
	bool pebs_latency_bits;	/* load latency has enable bits of its own */
	bool has_ibs;		/* AMD's way to precise samples, in place of all that */

	/* General counter i has select + i * stride, and so on. */
	u32 select;
	u32 counter;
	u32 counter_write;	/* takes the most bits */
	u32 stride;

	/* 0 where there is none. */
	u32 fixed_ctrl;
	u32 global_ctrl;
	u32 status_clear;
};

extern struct pmc_x86 pmc_x86;
extern const u64 pmc_x86_fixed_events[PMC_X86_NR_FIXED];

static inline u32 pmc_x86_select(unsigned int index)
{
	return pmc_x86.select + index * pmc_x86.stride;
}

static inline u32 pmc_x86_counter(unsigned int index)
{
	return pmc_x86.counter + index * pmc_x86.stride;
}

/*
 * The least period from @left on that a counter with this selector may be loaded with,
 * as by the limit_period() functions of Linux's driver.
 */
static inline u32 pmc_x86_limit_period(u64 control, bool distributed, u32 left)
{
	u32 spare = pmc_x86.prec_dist_step - 1;

	if ((u16)control == INTEL_PREC_DIST && pmc_x86.pmu.kind == PMC_PMU_INTEL)
		return (max_t(u32, left, PMC_MIN_PERIOD) + spare) & ~spare;
	return max_t(u32, left, distributed ? PMC_MIN_PERIOD : pmc_x86.min_period);
}

bool pmc_intel_detect(struct pmc_x86 *x86);
bool pmc_amd_detect(struct pmc_x86 *x86);

int pmc_x86_plan(struct pmc_plan *plan, struct pmc_event *events,
		 unsigned int nr_events, struct pmc_error *err);

unsigned int pmc_x86_describe(const struct pmc_plan *plan, struct pmc_reg_value *settings);

u64 pmc_x86_perf_counters(u64 firmware);
bool pmc_x86_perf_load(struct perf_event *event, u32 left, bool in_handler);
bool pmc_x86_perf_intact(const struct perf_event *event);
enum pmc_location pmc_x86_perf_locate(const struct pmc_counter *sampler,
				      const struct perf_sample_data *data, struct pt_regs *regs,
				      struct pmc_sample_data *sdata);
void pmc_x86_perf_attr(const struct pmc_counter *counter, struct perf_event_attr *attr);
bool pmc_x86_perf_honours(const struct pmc_counter *counter, const struct perf_event *event);

int pmc_x86_verify(const struct pmc_plan *plan, const struct cpumask *cpus,
		   struct pmc_error *err);

void pmc_x86_find_users(struct pmc_pmu_users *users);
int pmc_x86_reserve(u32 *flags, struct pmc_error *err);
void pmc_x86_unreserve(void);

void pmc_x86_start(const struct pmc_plan *plan, u64 *values);
void pmc_x86_rewind(const struct pmc_plan *plan, u64 *last);
bool pmc_x86_intact(const struct pmc_plan *plan);
void pmc_x86_stop(const struct pmc_plan *plan, u64 *values);

/* These do nothing before perfmon v6. The first three need interrupts off; the others sleep. */
void pmc_v6_clear_config(u64 counters);
void pmc_v6_restore_config(u64 counters);
u64 pmc_v6_quiet_counters(void);
int pmc_v6_extend_reservation(struct pmc_error *err);
void pmc_v6_end_reservation(void);

extern const struct pmc_sampler_ops pmc_x86_sampler_ops;
extern const struct pmc_batch_ops pmc_pebs_ops;

void pmc_pebs_detect(struct pmc_x86 *x86, u64 capabilities);
unsigned int pmc_pebs_describe(const struct pmc_plan *plan, struct pmc_reg_value *settings);

void pmc_ibs_detect(struct pmc_x86 *x86);
void pmc_ibs_perf_attr(const struct pmc_counter *sampler, struct perf_event_attr *attr);
bool pmc_ibs_is_wanted(const struct pmc_counter *sampler, const struct pt_regs *regs,
		       const struct pmc_sample_data *sdata);

/* pebs-format.c */
struct pebs_record {
	unsigned int size;	/* in bytes */
	u64 counters;		/* that caused it; from PEBS_TIMED on, as is the next */
	u64 tsc;
};

/* Tells a record's age from its time stamp. */
struct pebs_clock {
	u64 tsc;
	u64 oldest;	/* the greatest age */
	u32 ns_per_tsc;	/* shifted by PEBS_NS_SHIFT */
};

#define PEBS_NS_SHIFT 24

static inline u64 pmc_pebs_age(const struct pebs_clock *clock, u64 tsc)
{
	if (tsc >= clock->tsc)
		return 0;
	return min_t(u64, mul_u64_u32_shr(clock->tsc - tsc, clock->ns_per_tsc, PEBS_NS_SHIFT),
		     clock->oldest);
}

u64 pmc_pebs_groups(const struct pmc_plan *plan);
unsigned int pmc_pebs_size(unsigned int format, u64 groups);
bool pmc_pebs_decode(unsigned int format, const u64 *words, unsigned int room,
		     struct pebs_record *record, struct pmc_sample_data *sdata);
size_t pmc_pebs_decode_fast(unsigned int format, u64 groups, const u64 *words,
			    struct pebs_clock clock, struct pmc_batch_sample *batch, size_t n);

extern const struct pmc_stack_ops pmc_x86_stack_ops;

bool pmc_watchdog_is_on(void);
int pmc_watchdog_pause(struct pmc_error *err);
void pmc_watchdog_resume(void);

int pmc_other_hypervisors_watch(const struct cpumask *cpus, struct pmc_error *err);
void pmc_other_hypervisors_unwatch(void);

bool pmc_x86_kvm_is_hooked(void);
bool pmc_x86_kvm_mediates(void);

/* What each adds to KVM's tracepoints at entry and exit. */
int pmc_svm_hook(bool on);
int pmc_vmx_hook(bool on);
bool pmc_vmx_needs_entry_hook(void);

/* In an NMI, where KVM does not say whether that is the guest's. */
bool pmc_svm_exited_for_nmi(const struct kvm_vcpu *vcpu);
bool pmc_vmx_exited_for_nmi(const struct kvm_vcpu *vcpu);

/* As in struct pmc_kvm_ops. */
bool pmc_svm_locate(const struct kvm_vcpu *vcpu, struct pmc_sample_data *sdata);
void pmc_svm_exit_reason(const struct kvm_vcpu *vcpu, struct pmc_exit *exit);
bool pmc_vmx_locate(const struct kvm_vcpu *vcpu, struct pmc_sample_data *sdata);
void pmc_vmx_exit_reason(struct pmc_exit *exit);

/* Of CR3 and of an entry in a page table: the physical address, without a PCID or flags. */
#define PMC_X86_FRAME_MASK	GENMASK_ULL(51, 12)

/* Those of a guest that KVM does not copy at an exit. */
struct pmc_guest_regs {
	u64 root, sp, gs_base, kernel_gs_base;
};

/* Wherever its vCPU can be located. */
bool pmc_svm_regs(const struct kvm_vcpu *vcpu, struct pmc_guest_regs *regs);
bool pmc_vmx_regs(const struct kvm_vcpu *vcpu, struct pmc_guest_regs *regs);
bool pmc_svm_may_be_encrypted(const struct kvm_vcpu *vcpu);

#endif /* PMC_X86_H */
