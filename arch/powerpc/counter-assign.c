// SPDX-License-Identifier: GPL-2.0-only
/*
 * From events to POWER8's counters and control registers. Pure logic, which the
 * unit tests compile for user space.
 *
 * An event may name its counter, and some have a second code on another one.
 * Beyond that, the events of a set must agree on the fields that the counters
 * share. The order of choices is that of Linux's own driver, so that the same
 * events give the same registers.
 */
#include <linux/bitops.h>
#include <linux/errno.h>

#include "power8.h"

#define FIELD(code, shift, width) (((code) >> (shift)) & (BIT_ULL(width) - 1))

#define SELECTOR(code)		FIELD(code, 0, 8)
#define MARKED(code)		((code) & POWER8_MARKED)
#define COMBINE(code)		FIELD(code, 11, 1)
#define UNIT(code)		FIELD(code, 12, 4)
#define PMC(code)		POWER8_PMC(code)
#define L1_QUALIFIER(code)	FIELD(code, 20, 2)
#define IS_QUALIFIED(code)	FIELD(code, 22, 1)
#define CACHE_SELECT(code)	FIELD(code, 20, 3)
#define SAMPLING(code)		FIELD(code, 24, 5)
#define THRESHOLD(code)		FIELD(code, 29, 21)
#define THRESHOLD_SELECT(code)	FIELD(code, 29, 3)
#define THRESHOLD_CONTROL(code)	FIELD(code, 32, 8)
#define THRESHOLD_COMPARE(code)	FIELD(code, 40, 10)
#define EVENT_BITS		0x0003fffffffff9ffULL

#define PM_RUN_INST_CMPL	0x500fa
#define PM_RUN_CYC		0x600f4
#define NR_PROGRAMMABLE		4

/* The L1 qualifier's bits: reloads by prefetch count too. */
#define ALL_INSTRUCTION_RELOADS	1
#define ALL_DATA_RELOADS	2

#define FREEZE_PMC5_PMC6	0x10ULL		/* MMCR0 */
#define FREEZE_SUPERVISOR	BIT_ULL(63)	/* MMCR2, for PMC1 */
#define FREEZE_USER		BIT_ULL(62)
#define FREEZE_HYPERVISOR	BIT_ULL(57)
#define SAMPLE_ENABLE		BIT_ULL(0)	/* MMCRA */
#define SDAR_FOLLOWS_TLB	BIT_ULL(42)

static const u64 alternatives[][2] = {
	{ 0x10134, 0x301e2 }, { 0x10138, 0x40138 }, { 0x18082, 0x3e05e },
	{ 0x1d14e, 0x401e8 }, { 0x1e054, 0x4000a }, { 0x20036, 0x40036 },
	{ 0x200f2, 0x300f2 }, { 0x200f4, 0x600f4 }, { 0x2013c, 0x3012e },
	{ 0x3e054, 0x400f0 }, { 0x400fa, 0x500fa },
};

/* The code itself if it has none. */
static u64 alternative_of(u64 code)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(alternatives); i++)
		if (code == alternatives[i][0] || code == alternatives[i][1])
			return alternatives[i][code == alternatives[i][0]];
	return code;
}

/* These take the threshold's control field for a value to match. */
static bool matches_fabric(u64 code)
{
	return (code & 0xff0fe) == 0x30056 || (code & 0xff0fe) == 0x4f052;
}

static const char *why_invalid(u64 code)
{
	u64 compare = THRESHOLD_COMPARE(code);

	if (code & ~EVENT_BITS)
		return "sets bits that do not choose an event";
	if (PMC(code) > NR_PROGRAMMABLE)
		return code == PM_RUN_INST_CMPL || code == PM_RUN_CYC ? NULL :
		       "names a counter that cannot count it";
	if (UNIT(code) >= 6 && UNIT(code) <= 9 && CACHE_SELECT(code))
		return "is an L2 or L3 event that needs MMCRC, which belongs to the whole core; try llc-misses";
	if (!matches_fabric(code) && compare >> 7 && !(compare & 0x60))
		return "has a threshold that is not normalized";
	return NULL;
}

/* The qualifier bits that would silently add prefetches to a demand event. */
static u64 spoiled_by(u64 code)
{
	bool by_source = SELECTOR(code) >= 0x40 && SELECTOR(code) < 0x60;

	if (IS_QUALIFIED(code))
		return 0;
	if ((by_source && UNIT(code) == 0xc) || code == 0x200fe ||
	    code == 0x300fe || code == 0x400fe)
		return ALL_DATA_RELOADS;
	if ((by_source && UNIT(code) == 0x4) || code == 0x300fa)
		return ALL_INSTRUCTION_RELOADS;
	return 0;
}

static u64 qualifier_of(u64 code)
{
	return IS_QUALIFIED(code) ? L1_QUALIFIER(code) : 0;
}

static bool compatible(u64 a, u64 b)
{
	if (PMC(a) && PMC(a) == PMC(b))
		return false;
	if (PMC(a) > NR_PROGRAMMABLE || PMC(b) > NR_PROGRAMMABLE)
		return true;

	if (IS_QUALIFIED(a) && IS_QUALIFIED(b) && qualifier_of(a) != qualifier_of(b))
		return false;
	if (qualifier_of(a) & spoiled_by(b) || qualifier_of(b) & spoiled_by(a))
		return false;
	if (MARKED(a) && MARKED(b) && SAMPLING(a) != SAMPLING(b))
		return false;

	if (matches_fabric(a) != matches_fabric(b))
		return true;
	return matches_fabric(a) ? THRESHOLD_CONTROL(a) == THRESHOLD_CONTROL(b) :
				   THRESHOLD(a) == THRESHOLD(b);
}

static bool fit_together(const u64 *codes, unsigned int n)
{
	unsigned int programmable = 0, i, j;

	for (i = 0; i < n; i++) {
		programmable += PMC(codes[i]) <= NR_PROGRAMMABLE;
		for (j = 0; j < i; j++)
			if (!compatible(codes[i], codes[j]))
				return false;
	}
	return programmable <= NR_PROGRAMMABLE;
}

/* Tries each choice of codes, changing the later events first. */
static bool choose_codes(const u64 *wanted, unsigned int n, u64 *codes)
{
	unsigned int choice, i;

	for (choice = 0; choice < BIT(n); choice++) {
		for (i = 0; i < n; i++)
			codes[i] = choice & BIT(n - 1 - i) ?
				   alternative_of(wanted[i]) : wanted[i];
		if (fit_together(codes, n))
			return true;
	}
	return false;
}

/* The samplers and the counters of a plan, in the order of their events. */
struct power8_assignment {
	unsigned int n;
	struct pmc_counter *counters[POWER8_NR_PMCS + 1];
	u64 wanted[POWER8_NR_PMCS + 1];
	u64 codes[POWER8_NR_PMCS + 1];
};

static void assign_counters(const struct power8_assignment *state)
{
	const u64 *codes = state->codes;
	unsigned int i;
	u64 used = 0;

	for (i = 0; i < state->n; i++)
		if (PMC(codes[i]))
			used |= BIT_ULL(PMC(codes[i]) - 1);

	for (i = 0; i < state->n; i++) {
		struct pmc_counter *counter = state->counters[i];

		counter->control = (counter->control & ~EVENT_BITS) | codes[i];
		counter->index = PMC(codes[i]) ? PMC(codes[i]) - 1 : __ffs64(~used);
		used |= BIT_ULL(counter->index);
	}
}

static int validate(const struct pmc_event *event, struct pmc_error *err)
{
	unsigned long long code = event->config;

	if (why_invalid(code))
		return pmc_fail(err, -EINVAL, "event r%llx %s", code, why_invalid(code));
	if (event->extra)
		return pmc_fail(err, -EOPNOTSUPP, "POWER8 has no extra registers");
	if (~event->counters & (BIT(POWER8_NR_PMCS) - 1))
		return pmc_fail(err, -EOPNOTSUPP,
				"on POWER8 an event's encoding chooses its counter");
	if (event->flags & PMC_EVENT_F_PRECISE && !MARKED(code))
		return pmc_fail(err, -EOPNOTSUPP,
				"event r%llx is not a marked one, so it cannot be precise", code);
	return 0;
}

/* Returns its new place in the plan, or NULL if it shares that of an equal event. */
static struct pmc_counter *add_counter(struct pmc_plan *plan, struct pmc_event *event,
				       u64 control)
{
	unsigned int at = 0;

	if (pmc_event_samples(event)) {
		event->slot = PMC_ZERO_SLOT;
		return &plan->samplers[plan->nr_samplers++];
	}
	while (at < plan->nr_counters && plan->counters[at].control != control)
		at++;
	event->slot = PMC_COUNTER_SLOT(at);
	return at < plan->nr_counters ? NULL : &plan->counters[plan->nr_counters++];
}

int pmc_power8_plan(struct pmc_plan *plan, struct pmc_event *events,
		    unsigned int nr_events, struct pmc_error *err)
{
	struct pmc_counter *counter;
	struct power8_assignment state = { };
	unsigned int i;
	int ret;

	*plan = (struct pmc_plan) { .constraints = plan->constraints };
	for (i = 0; i < nr_events; i++) {
		unsigned long long code = events[i].config;
		u64 control = code | (u64)events[i].modes << POWER8_MODES_SHIFT;

		if (events[i].type != PMC_EVENT_HARDWARE)
			continue;
		ret = validate(&events[i], err);
		if (ret)
			return ret;
		counter = add_counter(plan, &events[i], control);
		if (!counter)
			continue;

		counter->control = control;
		counter->flags = events[i].flags;
		counter->event = i;
		state.counters[state.n] = counter;
		state.wanted[state.n++] = code;
		if (!choose_codes(state.wanted, state.n, state.codes))
			return pmc_fail(err, -ENOSPC,
					"event %u (r%llx) finds no counter left, or disagrees with an earlier one on a setting that POWER8's counters share; %s",
					i + 1, code,
					plan->nr_samplers ? "sample by fewer, or by others" :
							    "put fewer events in its group");
	}
	assign_counters(&state);
	plan->nr_required = plan->nr_counters;
	return 0;
}

static void add_event(struct power8_mmcr *mmcr, u64 code, unsigned int index)
{
	mmcr->mmcr1 |= UNIT(code) << (60 - 4 * index) |
		       COMBINE(code) << (35 - index) |
		       SELECTOR(code) << (24 - 8 * index) |
		       qualifier_of(code) << 46;

	if (MARKED(code))
		mmcr->mmcra |= SAMPLE_ENABLE | (SAMPLING(code) & 3) << 1 |
			       (SAMPLING(code) >> 2) << 4;
	if (matches_fabric(code))
		mmcr->mmcr1 |= THRESHOLD_CONTROL(code) << 36;
	else
		mmcr->mmcra |= THRESHOLD_CONTROL(code) << 8 |
			       THRESHOLD_SELECT(code) << 16 |
			       THRESHOLD_COMPARE(code) << 32;
}

/* A bare-metal host's kernel runs in hypervisor state, and a guest's does not. */
static u64 freeze_bits(unsigned int modes, enum power8_level level)
{
	u64 bits = modes & PMC_MODE_USER ? 0 : FREEZE_USER;

	if (level == POWER8_HYPERVISOR)
		return modes & PMC_MODE_KERNEL ? bits : FREEZE_HYPERVISOR;
	if (!(modes & PMC_MODE_KERNEL))
		bits |= FREEZE_SUPERVISOR;
	return bits && !(modes & PMC_MODE_HYPERVISOR) ? bits | FREEZE_HYPERVISOR : bits;
}

/* Its bits in MMCR2. Unless it is @on, they freeze it in every mode. */
u64 pmc_power8_freeze_bits(const struct pmc_counter *counter, enum power8_level level,
			   bool on)
{
	u64 bits = on ? freeze_bits(counter->control >> POWER8_MODES_SHIFT, level) :
			FREEZE_SUPERVISOR | FREEZE_USER | FREEZE_HYPERVISOR;

	return bits >> (9 * counter->index);
}

static void add_counters(struct power8_mmcr *mmcr, const struct pmc_counter *counters,
			 unsigned int n, enum power8_level level)
{
	const struct pmc_counter *counter;

	for (counter = counters; counter < counters + n; counter++) {
		if (counter->index < NR_PROGRAMMABLE)
			add_event(mmcr, counter->control & EVENT_BITS, counter->index);
		else
			mmcr->mmcr0 &= ~FREEZE_PMC5_PMC6;
		mmcr->mmcr2 |= pmc_power8_freeze_bits(counter, level, true);
	}
}

/* No condition is enabled, so even the samplers wrap at 2^32 and never interrupt. */
struct power8_mmcr pmc_power8_mmcr(const struct pmc_plan *plan,
				   enum power8_level level)
{
	struct power8_mmcr mmcr = {
		.mmcr0 = FREEZE_PMC5_PMC6,
		.mmcra = SDAR_FOLLOWS_TLB,
	};

	add_counters(&mmcr, plan->counters, plan->nr_counters, level);
	add_counters(&mmcr, plan->samplers, plan->nr_samplers, level);
	return mmcr;
}
