// SPDX-License-Identifier: GPL-2.0-only
/*
 * Intel's PEBS: each CPU's debug store and buffer, and the registers that turn
 * it on. overflow.c saves and restores the counters themselves.
 */
#include <linux/bitfield.h>
#include <linux/math64.h>
#include <linux/percpu.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include <asm/cpufeature.h>
#include <asm/tsc.h>

#include "module/core/alloc.h"
#include "compat.h"
#include "msr.h"
#include "x86.h"

#define CAP_FORMAT		GENMASK_ULL(11, 8)
#define CAP_BASELINE		BIT_ULL(14)
#define STATUS_THRESHOLD	BIT_ULL(62)
#define ENABLE_LATENCY_SHIFT	32
#define OLD_PEBS_COUNTERS	0xf

/* A batch bounds the time in NMI. The buffer has room for more than two. */
#define BATCH_RECORDS		128
#define BUFFER_SIZE		SZ_64K

/* As the CPU reads it. Fixed counters, whose places differ by format, are not used. */
struct pebs_debug_store {
	u64 branch_trace[4];
	u64 base, index, maximum, threshold;
	u64 reset[48];
};

struct pebs_cpu {
	struct pebs_debug_store store;
	u64 cursor;	/* the oldest record that has not been given out */
	struct pebs_clock clock;	/* as of this drain */
	u64 enable, groups;
	u64 saved_area, saved_enable, saved_groups;
};

static DEFINE_PER_CPU(struct pebs_cpu *, pebs_cpus);

static const char *why_not(unsigned int format)
{
	if (format == PMC_PEBS_ARCHITECTURAL)
		return PMC_PERF_HAS_ARCH_PEBS ? NULL :
		       "this CPU has architectural PEBS, which this kernel's perf does not know; Linux 6.19's does";
	if (!boot_cpu_has(X86_FEATURE_DS) || !boot_cpu_has(X86_FEATURE_DTES64) ||
	    !pmc_msr_exists(MSR_IA32_MISC_ENABLE) ||
	    pmc_rdmsr(MSR_IA32_MISC_ENABLE) & MSR_IA32_MISC_ENABLE_PEBS_UNAVAIL ||
	    !pmc_msr_exists(MSR_IA32_DS_AREA) || !pmc_msr_exists(MSR_IA32_PEBS_ENABLE))
		return "this CPU has no PEBS, or its hypervisor hides it";
	if (!format || format > PEBS_LAST_FORMAT)
		return "this CPU's PEBS records have a format that pmcmod does not know; perf may know it";
	return NULL;
}

static const char *why_by_perf(const struct pmc_pmu *pmu, unsigned int format)
{
	if (format == PMC_PEBS_ARCHITECTURAL)
		return "only perf drives architectural PEBS";
	if (pmu->flags & PMC_PMU_F_HYBRID)
		return "only perf drives PEBS on a CPU with cores of several types";
	if (boot_cpu_has(X86_FEATURE_PTI))
		return "under page-table isolation, only perf can map a buffer for PEBS";
	/* The kprobe that sees those entries can be turned off under us. */
	if (pmc_vmx_needs_entry_hook())
		return "this kernel's KVM does not trace each entry, so only perf can keep PEBS out of guests";
	return NULL;
}

void pmc_pebs_detect(struct pmc_x86 *x86, u64 capabilities)
{
	unsigned int format = FIELD_GET(CAP_FORMAT, capabilities);
	struct pmc_pmu *pmu = &x86->pmu;

	pmu->why_imprecise = why_not(format);
	if (pmu->why_imprecise)
		return;
	pmu->why_precise_by_perf = why_by_perf(pmu, format);
	if (!pmu->why_precise_by_perf)
		pmu->batch_ops = &pmc_pebs_ops;
	pmu->pebs_format = format;
	pmu->precision = format >= PEBS_EXACT ? PMC_PRECISE_EXACT : PMC_PRECISE_NEXT;
	x86->pebs_groups = format == PMC_PEBS_ARCHITECTURAL ||
			   (format >= PEBS_ADAPTIVE && capabilities & CAP_BASELINE);
	x86->pebs_counters = x86->pebs_groups ? BIT_ULL(x86->nr_general) - 1 : OLD_PEBS_COUNTERS;
	x86->pebs_latency_bits = x86->version < 5;
}

static void dispose(void)
{
	unsigned int cpu;

	pmc_other_hypervisors_unwatch();
	for_each_possible_cpu(cpu) {
		struct pebs_cpu *p = per_cpu(pebs_cpus, cpu);

		if (p)
			kfree((void *)p->store.base);
		kfree(p);
		per_cpu(pebs_cpus, cpu) = NULL;
	}
}

/* From the linear map, whose pages are marked as accessed and dirty, as PEBS needs. */
static int alloc_buffer(unsigned int cpu)
{
	struct pebs_cpu *p = kmalloc_node(sizeof(*p), PMC_GFP, cpu_to_node(cpu));
	void *buffer = kmalloc_node(BUFFER_SIZE, PMC_GFP, cpu_to_node(cpu));

	if (!p || !buffer) {
		kfree(buffer);
		kfree(p);
		return -ENOMEM;
	}
	p->store.base = (unsigned long)buffer;
	if (tsc_khz)
		p->clock.ns_per_tsc = div_u64((u64)NSEC_PER_MSEC << PEBS_NS_SHIFT, tsc_khz);
	per_cpu(pebs_cpus, cpu) = p;
	return 0;
}

static u64 enable_bits(const struct pmc_plan *plan)
{
	unsigned int i;
	u64 bits = 0;

	for (i = 0; i < plan->nr_batched; i++) {
		const struct pmc_counter *sampler = &pmc_batched(plan)[i];

		bits |= BIT_ULL(sampler->index);
		if (sampler->extra_register == PMC_X86_LOAD_LATENCY && pmc_x86.pebs_latency_bits)
			bits |= BIT_ULL(ENABLE_LATENCY_SHIFT + sampler->index);
	}
	return bits;
}

unsigned int pmc_pebs_describe(const struct pmc_plan *plan, struct pmc_reg_value *settings)
{
	if (!plan->nr_batched || !pmc_x86.has_pebs)
		return 0;
	settings[0] = (struct pmc_reg_value) { MSR_IA32_PEBS_ENABLE, enable_bits(plan) };
	settings[1] = (struct pmc_reg_value) { MSR_PEBS_DATA_CFG, pmc_pebs_groups(plan) };
	return 1 + pmc_x86.pebs_groups;
}

static void point_at(u64 area, u64 groups)
{
	pmc_wrmsr(MSR_IA32_DS_AREA, area);
	if (pmc_x86.pebs_groups)
		pmc_wrmsr(MSR_PEBS_DATA_CFG, groups);
}

/* A record without a time must be taken at once. */
static void attach(const struct pmc_plan *plan, bool singly)
{
	struct pebs_cpu *p = this_cpu_read(pebs_cpus);
	unsigned int format = pmc_x86.pmu.pebs_format, size;

	p->saved_area = pmc_rdmsr(MSR_IA32_DS_AREA);
	p->saved_enable = pmc_rdmsr(MSR_IA32_PEBS_ENABLE);
	p->saved_groups = pmc_x86.pebs_groups ? pmc_rdmsr(MSR_PEBS_DATA_CFG) : 0;
	p->enable = enable_bits(plan);
	p->groups = pmc_pebs_groups(plan);

	size = pmc_pebs_size(format, p->groups);
	p->cursor = p->store.base;
	p->store.index = p->store.base;
	p->store.maximum = p->store.base + rounddown(BUFFER_SIZE, size);
	p->store.threshold = p->store.base +
			     size * (singly || format < PEBS_TIMED ? 1 : BATCH_RECORDS);
	point_at((unsigned long)&p->store, p->groups);
}

static bool acknowledge(void)
{
	if (!(pmc_rdmsr(MSR_CORE_PERF_GLOBAL_STATUS) & STATUS_THRESHOLD))
		return false;
	pmc_wrmsr(pmc_x86.status_clear, STATUS_THRESHOLD);
	return true;
}

/* Even if someone else has taken the counters: the buffer is about to be freed. */
static bool detach(void)
{
	struct pebs_cpu *p = this_cpu_read(pebs_cpus);

	pmc_wrmsr(MSR_IA32_PEBS_ENABLE, 0);
	point_at(p->saved_area, p->saved_groups);
	if (p->saved_enable)
		pmc_wrmsr(MSR_IA32_PEBS_ENABLE, p->saved_enable);
	return acknowledge();
}

static void set_period(const struct pmc_counter *sampler, u32 period)
{
	this_cpu_read(pebs_cpus)->store.reset[sampler->index] =
		-(u64)pmc_x86_limit_period(sampler->control, false, period) &
		GENMASK_ULL(pmc_x86.pmu.width - 1, 0);
}

/*
 * On Ice Lake servers, KVM may leave perf's idea of the two registers behind. A
 * counter that has overflowed without a record would not do so again for days.
 */
static void start(const struct pmc_plan *plan, bool after_guest)
{
	const struct pmc_sampler_ops *counters = &pmc_x86_sampler_ops;
	struct pebs_cpu *p = this_cpu_read(pebs_cpus);
	unsigned int i;

	if (after_guest)
		point_at((unsigned long)&p->store, p->groups);
	pmc_wrmsr(MSR_IA32_PEBS_ENABLE, p->enable);
	for (i = 0; i < plan->nr_batched; i++) {
		const struct pmc_counter *sampler = &pmc_batched(plan)[i];

		if (counters->left(sampler) <= 0)
			counters->load(sampler, 1);
		counters->enable(sampler, true);
	}
}

/* A stopped counter can still have a record on its way; the second write waits for it. */
static void stop(const struct pmc_plan *plan)
{
	unsigned int i;

	for (i = 0; i < plan->nr_batched; i++)
		pmc_x86_sampler_ops.enable(&pmc_batched(plan)[i], false);
	pmc_wrmsr(MSR_IA32_PEBS_ENABLE, 0);
}

static bool pending(void)
{
	const struct pebs_cpu *p = this_cpu_read(pebs_cpus);

	return READ_ONCE(p->store.index) != p->store.base;
}

/* Before PEBS_TIMED a record does not tell reliably, so a plan has just one. */
static unsigned long causes_of(const struct pmc_plan *plan, const struct pebs_record *record)
{
	unsigned long causes = 0;
	unsigned int i;

	if (plan->nr_batched == 1)
		return BIT(0);
	for (i = 0; i < plan->nr_batched; i++)
		if (record->counters & BIT_ULL(pmc_batched(plan)[i].index))
			causes |= BIT(i);
	return causes;
}

/* Where the CPU's records end; or the cursor, if that makes no sense. */
static u64 end_of(const struct pebs_cpu *p)
{
	u64 end = READ_ONCE(p->store.index);

	return end > p->cursor && end <= p->store.maximum ? end : p->cursor;
}

static void move_to(struct pebs_cpu *p, u64 cursor)
{
	p->cursor = cursor;
	if (cursor == READ_ONCE(p->store.index)) {
		p->cursor = p->store.base;
		WRITE_ONCE(p->store.index, p->store.base);
	}
}

/* Nothing after a garbled record can be trusted. */
static unsigned long next(const struct pmc_plan *plan, struct pmc_sample_data *sdata, u64 oldest)
{
	struct pebs_cpu *p = this_cpu_read(pebs_cpus);
	struct pebs_record record;

	if (p->cursor == p->store.base)
		p->clock.tsc = rdtsc();
	p->clock.oldest = oldest;
	if (!pmc_pebs_decode(pmc_x86.pmu.pebs_format, (void *)p->cursor, end_of(p) - p->cursor,
			     &record, sdata)) {
		move_to(p, READ_ONCE(p->store.index));
		return 0;
	}
	move_to(p, p->cursor + record.size);
	sdata->age = record.tsc ? pmc_pebs_age(&p->clock, record.tsc) : 0;
	return causes_of(plan, &record);
}

static size_t drain_fast(struct pmc_batch_sample *batch, size_t n)
{
	unsigned int format = pmc_x86.pmu.pebs_format;
	struct pebs_cpu *p = this_cpu_read(pebs_cpus);
	size_t size = pmc_pebs_size(format, p->groups);

	if (format < PEBS_TIMED)
		return 0;
	n = min_t(size_t, n, (end_of(p) - p->cursor) / size);
	n = pmc_pebs_decode_fast(format, p->groups, (void *)p->cursor, p->clock, batch, n);
	move_to(p, p->cursor + n * size);
	return n;
}

const struct pmc_batch_ops pmc_pebs_ops = {
	.prepare = pmc_other_hypervisors_watch,
	.add_cpu = alloc_buffer,
	.dispose = dispose,
	.attach = attach,
	.detach = detach,
	.set_period = set_period,
	.start = start,
	.stop = stop,
	.acknowledge = acknowledge,
	.pending = pending,
	.next = next,
	.drain_fast = drain_fast,
};
