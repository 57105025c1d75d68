// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counters that raise the performance monitor interrupt, which is an NMI to code
 * that has interrupts off.
 *
 * Any counter raises it for as long as its top bit is set, and PMC2 to PMC6 cannot
 * be told apart in that. So those that only count have 31 bits here, and the top one
 * is cleared. Nothing freezes at an overflow, so they miss nothing meanwhile.
 *
 * The hardware turns alerts off as it raises one, and then keeps SIAR, SDAR and
 * SIER as they are. They stay off while a sampler is stopped and overflowed, or the
 * interrupt would return only to come again.
 */
#include <linux/percpu.h>
#include <linux/perf_event.h>
#include <linux/ptrace.h>

#include <asm/reg.h>

#include "module/core/sample-data.h"
#include "module/sample/sampling.h"
#include "power.h"

#define OVERFLOWED	BIT(31)
#define CONDITIONS	(MMCR0_PMC1CE | MMCR0_PMCjCE)

struct power_samplers {
	unsigned long attached, enabled;	/* a bit for each PMC */
	bool unmasked;	/* in the present interrupt */
};

static DEFINE_PER_CPU(struct power_samplers, samplers);

static u32 load(const struct pmc_counter *sampler, u32 left)
{
	pmc_power_write_pmc(sampler->index, OVERFLOWED - left);
	return left;
}

/*
 * perf loads the register itself as it restarts a throttled event, or serves an overflow.
 * It complains of an interrupt for which it finds none.
 */
bool pmc_power_perf_load(struct perf_event *event, u32 left, bool in_handler)
{
	struct hw_perf_event *hw = &event->hw;
	u32 now = hw->idx ? pmc_power_read_pmc(hw->idx - 1) : 0;
	u32 value = now & OVERFLOWED ? now : OVERFLOWED - left;

	local64_set(&hw->prev_count, value);
	local64_set(&hw->period_left, left);
	barrier();	/* the interrupt finds those two before the register changes */
	if (hw->idx && !(hw->state & PERF_HES_STOPPED) && value != now)
		pmc_power_write_pmc(hw->idx - 1, value);
	return local64_read(&hw->prev_count) == value;
}

static bool any_has_overflowed(void)
{
	unsigned int i;

	for (i = 0; i < POWER_NR_PMCS; i++)
		if (pmc_power_read_pmc(i) & OVERFLOWED)
			return true;
	return false;
}

/* They hold the addresses of the kernel or of another task. */
static void clear_addresses(void)
{
	mtspr(SPRN_SIAR, 0);
	mtspr(SPRN_SDAR, 0);
}

static void scrub(void)
{
	if (!(mfspr(SPRN_MMCR0) & MMCR0_PMAO) || !any_has_overflowed())
		clear_addresses();
}

static s64 left(const struct pmc_counter *sampler)
{
	return (s64)OVERFLOWED - pmc_power_read_pmc(sampler->index);
}

/* An overflow that is there already may raise nothing, so the caller looks again. */
static bool unmask(void)
{
	struct power_samplers *s = this_cpu_ptr(&samplers);
	bool stopped = !READ_ONCE(s->enabled);
	unsigned int i;
	u32 value;

	for (i = 0; i < POWER_NR_PMCS; i++) {
		value = pmc_power_read_pmc(i);
		if (!(value & OVERFLOWED))
			continue;
		if (!(s->attached & BIT(i)))
			pmc_power_write_pmc(i, value & ~OVERFLOWED);
		else if (!(READ_ONCE(s->enabled) & BIT(i)))
			stopped = true;
	}
	clear_addresses();
	if (!stopped)
		mtspr(SPRN_MMCR0, pmc_power_ours()->mmcr0 | MMCR0_PMXE);
	s->unmasked = !stopped;
	return true;
}

/*
 * The first to be enabled turns alerts on; a later one might wipe out an alert of the
 * first's. That also makes up for one that POWER8E has lost across a guest's run. The
 * last turns them off, or SIAR and SDAR would go on following marked instructions.
 */
static void enable(const struct pmc_counter *sampler, bool on)
{
	struct power_samplers *s = this_cpu_ptr(&samplers);
	struct power_mmcr *ours = pmc_power_ours();
	enum power_level level = pmc_power_level();
	unsigned long bit = BIT(sampler->index);
	bool first = on && !s->enabled;

	WRITE_ONCE(s->enabled, on ? s->enabled | bit : s->enabled & ~bit);
	ours->mmcr2 &= ~pmc_power_freeze_bits(sampler, level, false);
	ours->mmcr2 |= pmc_power_freeze_bits(sampler, level, on);
	if (first && !(mfspr(SPRN_MMCR0) & MMCR0_PMXE))
		unmask();
	mtspr(SPRN_MMCR2, ours->mmcr2);
	if (!s->enabled)
		mtspr(SPRN_MMCR0, ours->mmcr0);
}

/* Alerts stay off until a sampler is enabled. */
static void attach(const struct pmc_plan *plan)
{
	struct power_mmcr *ours = pmc_power_ours();
	struct power_samplers *s = this_cpu_ptr(&samplers);
	unsigned int i;

	*s = (struct power_samplers) { };
	for (i = 0; i < plan->nr_samplers; i++) {
		s->attached |= BIT(plan->samplers[i].index);
		enable(&plan->samplers[i], false);
	}
	ours->mmcr0 |= CONDITIONS;
	mtspr(SPRN_MMCR0, ours->mmcr0);
}

/* pmc_power_stop() restores the rest. */
static void detach(const struct pmc_plan *plan)
{
	struct power_mmcr *ours = pmc_power_ours();

	if (!pmc_power_intact(plan))
		return;
	ours->mmcr0 &= ~CONDITIONS;
	mtspr(SPRN_MMCR0, ours->mmcr0);
}

static void locate_marked(unsigned long sier, struct pmc_sample_data *sdata)
{
	if (!(sier & SIER_SIAR_VALID) || !sdata->ip) {
		sdata->flags = PMC_SAMPLE_NO_IP;
		return;
	}
	sdata->flags = PMC_SAMPLE_EXACT;
	sdata->source = sier;
	sdata->address = mfspr(SPRN_SDAR);
	if (sier & SIER_SDAR_VALID)
		sdata->has = PMC_SAMPLE_HAS_ADDRESS | PMC_SAMPLE_HAS_SOURCE;
}

/*
 * The interrupt may have been held up, so SIAR is nearer to the event. But in user
 * mode it is prompt, and its own address fits the stack. And while any event is
 * marked, SIAR follows marked instructions alone.
 */
static void locate(const struct pmc_counter *sampler, struct pt_regs *regs,
		   struct pmc_sample_data *sdata)
{
	unsigned long sier = mfspr(SPRN_SIER);
	bool user = sier & SIER_SIPR;

	sdata->ip = mfspr(SPRN_SIAR);
	sdata->flags = 0;
	sdata->has = 0;
	if (sampler->control & POWER_MARKED) {
		locate_marked(sier, sdata);
	} else if (!sdata->ip || (user && user_mode(regs)) ||
		   mfspr(SPRN_MMCRA) & MMCRA_SAMPLE_ENABLE) {
		sier = 0;
		sdata->ip = regs->nip;
		user = user_mode(regs);
	}
	/* POWER10 now and then has the wrong mode in SIER. */
	if (pmc_power.kind >= PMC_PMU_POWER10 && sdata->ip)
		user = !is_kernel_addr(sdata->ip);
	sdata->mode = user ? PMC_SAMPLE_USER : PMC_SAMPLE_KERNEL;

	/* Our own hypervisor's addresses would pass for the kernel's. */
	if (!(sier & SIER_SIPR) && sier & SIER_SIHV && pmc_power_level() == POWER_SUPERVISOR)
		sdata->flags = PMC_SAMPLE_NO_IP;
	if (sdata->flags & PMC_SAMPLE_NO_IP)
		sdata->ip = 0;
}

/* While the PMU is claimed. One that was held up may find nothing to do. */
void pmc_power_interrupt(struct pt_regs *regs)
{
	struct power_samplers *s = this_cpu_ptr(&samplers);

	s->unmasked = false;
	pmc_sample_interrupt(regs);
	/* Unmasking has ended this alert, and one that is there now is the next. */
	if (!s->unmasked)
		mtspr(SPRN_MMCR0, mfspr(SPRN_MMCR0) & ~(MMCR0_PMXE | MMCR0_PMAO));
}

const struct pmc_sampler_ops pmc_power_sampler_ops = {
	.attach = attach,
	.intact = pmc_power_intact,
	.detach = detach,
	.load = load,
	.left = left,
	.enable = enable,
	.unmask = unmask,
	.locate = locate,
	.scrub = scrub,
};
