// SPDX-License-Identifier: GPL-2.0-only
/*
 * From events to POWER's counters and control registers. Pure logic, which the
 * unit tests compile for user space.
 *
 * An event may name its counter, and some have a second code on another one.
 * Beyond that, the events of a set must agree on the fields that the counters
 * share. The order of choices is that of Linux's own driver, so that the same
 * events give the same registers.
 */
#include <linux/bitops.h>
#include <linux/errno.h>

#include "power.h"

#define FIELD(code, shift, width) (((code) >> (shift)) & (BIT_ULL(width) - 1))

#define SELECTOR(code)		FIELD(code, 0, 8)
#define MARKED(code)		((code) & POWER_MARKED)
#define UNIT(code)		FIELD(code, 12, 4)
#define PMC(code)		POWER_PMC(code)
#define L1_QUALIFIER(code)	FIELD(code, 20, 2)
#define CACHE_SELECT(code)	FIELD(code, 20, 3)
#define SAMPLING(code)		FIELD(code, 24, 5)
#define THRESHOLD(code)		((code) & pmc_power.threshold)
#define THRESHOLD_SELECT(code)	FIELD(code, 29, 3)
#define THRESHOLD_CONTROL(code)	FIELD(code, 32, 8)
#define THRESHOLD_COMPARE(code)	FIELD(THRESHOLD(code), 40, 10)
#define EVENT_BITS		(BIT_ULL(POWER_MODES_SHIFT) - 1)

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
#define SDAR_MODE_SHIFT		42

#define L2L3_UNIT		6	/* on POWER10; before, the first of four */
#define RESERVED_SAMPLING	(0x88888888 | BIT(0x5) | BIT(0x9) | BIT(0xd) | BIT(0x19) | \
				 BIT(0x1a) | BIT(0x1d) | BIT(0x1e))

static u64 field_of(u64 code, u64 mask)
{
	return mask ? (code & mask) >> __ffs64(mask) : 0;
}

static bool is_power8(void)
{
	return pmc_power.kind == PMC_PMU_POWER8;
}

/* The code itself if it has none. */
static u64 alternative_of(u64 code)
{
	const u32 (*pair)[2];

	for (pair = pmc_power.alternatives; **pair; pair++)
		if (code == (*pair)[0] || code == (*pair)[1])
			return (*pair)[code == (*pair)[0]];
	return code;
}

/* These take the threshold's control field for a value to match. */
static bool matches_fabric(u64 code)
{
	return is_power8() && ((code & 0xff0fe) == 0x30056 || (code & 0xff0fe) == 0x4f052);
}

static bool is_of_l2l3(u64 code)
{
	return UNIT(code) >= L2L3_UNIT && UNIT(code) <= L2L3_UNIT + 3;
}

static bool has_erratum(u64 code)
{
	const u32 *erratum;

	for (erratum = pmc_power.errata; erratum && *erratum; erratum++)
		if (code == *erratum)
			return true;
	return false;
}

static bool sets_reserved_values(u64 code)
{
	return !is_power8() &&
	       (RESERVED_SAMPLING & BIT(SAMPLING(code)) ||
		SAMPLING(code) == pmc_power.reserved_sampling ||
		FIELD(code, 32, 4) == 0xf || FIELD(code, 36, 4) == 0xf);
}

static const char *why_invalid(u64 code)
{
	bool compares = is_power8() ? !matches_fabric(code) : THRESHOLD_SELECT(code);
	u64 compare = THRESHOLD_COMPARE(code);

	if (code & ~pmc_power.event_bits)
		return "sets bits that do not choose an event";
	if (PMC(code) > NR_PROGRAMMABLE)
		return code == PM_RUN_INST_CMPL || code == PM_RUN_CYC ? NULL :
		       "names a counter that cannot count it";
	if (has_erratum(code))
		return "is one that this revision of the processor counts wrongly";
	if (sets_reserved_values(code))
		return "has a reserved value for its sampling or its threshold";
	if (is_power8() && is_of_l2l3(code) && CACHE_SELECT(code))
		return "is an L2 or L3 event that needs MMCRC, which belongs to the whole core; try llc-misses";
	if (compares && compare >> 7 && !(compare & 0x60))
		return "has a threshold that is not normalized";
	return NULL;
}

/* Does it set the L1 qualifier, or depend on it? */
static bool is_qualified(u64 code)
{
	return is_power8() ? FIELD(code, 22, 1) : !is_of_l2l3(code) || L1_QUALIFIER(code);
}

/* The qualifier bits that would silently add prefetches to a demand event. */
static u64 spoiled_by(u64 code)
{
	bool by_source = SELECTOR(code) >= 0x40 && SELECTOR(code) < 0x60;

	if (!is_power8() || is_qualified(code))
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
	return is_qualified(code) ? L1_QUALIFIER(code) : 0;
}

/* Its selector on POWER9 and a field of its own on POWER10 choose what the caches report. */
static bool agree_on_l2l3(u64 a, u64 b)
{
	if (pmc_power.kind == PMC_PMU_POWER9)
		return !is_of_l2l3(a) || !is_of_l2l3(b) || SELECTOR(a) == SELECTOR(b);
	return UNIT(a) != L2L3_UNIT || UNIT(b) != L2L3_UNIT || !((a ^ b) & pmc_power.l2l3_select);
}

static bool agree_on_threshold(u64 a, u64 b)
{
	if (!is_power8())
		return !THRESHOLD(a) || !THRESHOLD(b) || THRESHOLD(a) == THRESHOLD(b);
	if (matches_fabric(a) != matches_fabric(b))
		return true;
	return matches_fabric(a) ? THRESHOLD_CONTROL(a) == THRESHOLD_CONTROL(b) :
				   THRESHOLD(a) == THRESHOLD(b);
}

static bool compatible(u64 a, u64 b)
{
	if (PMC(a) && PMC(a) == PMC(b))
		return false;
	if (PMC(a) > NR_PROGRAMMABLE || PMC(b) > NR_PROGRAMMABLE)
		return true;

	if (is_qualified(a) && is_qualified(b) && qualifier_of(a) != qualifier_of(b))
		return false;
	if (qualifier_of(a) & spoiled_by(b) || qualifier_of(b) & spoiled_by(a))
		return false;
	if (MARKED(a) && MARKED(b) && SAMPLING(a) != SAMPLING(b))
		return false;
	return !((a ^ b) & pmc_power.radix_scope) && agree_on_l2l3(a, b) && agree_on_threshold(a, b);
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
struct power_assignment {
	unsigned int n;
	struct pmc_counter *counters[POWER_NR_PMCS + 1];
	u64 wanted[POWER_NR_PMCS + 1];
	u64 codes[POWER_NR_PMCS + 1];
};

static void assign_counters(const struct power_assignment *state)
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
		return pmc_fail(err, -EOPNOTSUPP, "POWER has no extra registers");
	if (~event->counters & (BIT(POWER_NR_PMCS) - 1))
		return pmc_fail(err, -EOPNOTSUPP,
				"on POWER an event's encoding chooses its counter");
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

/* POWER9's caches report what the event on PMC4 selects, so their other events need that one. */
static int check_l2l3(const struct power_assignment *state, struct pmc_error *err)
{
	unsigned long long needy = 0;
	unsigned int i;

	for (i = 0; pmc_power.kind == PMC_PMU_POWER9 && i < state->n; i++) {
		if (!is_of_l2l3(state->codes[i]))
			continue;
		if (PMC(state->codes[i]) == NR_PROGRAMMABLE)
			return 0;
		needy = state->codes[i];
	}
	if (!needy)
		return 0;
	return pmc_fail(err, -EINVAL,
			"event r%llx is an L2 or L3 event that counts only beside its bank's event for PMC4; give them as {r%llx,r%llx}",
			needy, (needy & 0xffff) | NR_PROGRAMMABLE << 16, needy);
}

int pmc_power_plan(struct pmc_plan *plan, struct pmc_event *events,
		    unsigned int nr_events, struct pmc_error *err)
{
	struct pmc_counter *counter;
	struct power_assignment state = { };
	unsigned int i;
	int ret;

	*plan = (struct pmc_plan) { .constraints = plan->constraints };
	for (i = 0; i < nr_events; i++) {
		unsigned long long code = events[i].config;
		u64 control = code | (u64)events[i].modes << POWER_MODES_SHIFT;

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
					"event %u (r%llx) finds no counter left, or disagrees with an earlier one on a setting that the counters share; %s",
					i + 1, code,
					plan->nr_samplers ? "sample by fewer, or by others" :
							    "put fewer events in its group");
		/* perf too goes on from the code that it has found for each. */
		state.wanted[state.n - 1] = state.codes[state.n - 1];
	}
	assign_counters(&state);
	for (i = 0; i < plan->nr_counters; i++)
		plan->read_indices[plan->counters[i].index] = i + 1;
	plan->nr_required = plan->nr_counters;
	return check_l2l3(&state, err);
}

static void add_event(struct power_mmcr *mmcr, u64 code, unsigned int index)
{
	unsigned int combine_shift = pmc_power.combine_shift - hweight64(pmc_power.combine) * index;

	mmcr->mmcr1 |= UNIT(code) << (60 - 4 * index) |
		       field_of(code, pmc_power.combine) << combine_shift |
		       SELECTOR(code) << (24 - 8 * index) |
		       qualifier_of(code) << 46 |
		       field_of(code, pmc_power.radix_scope) << 45;
	if (UNIT(code) == L2L3_UNIT)
		mmcr->mmcr2 |= field_of(code, pmc_power.l2l3_select) << 3;
	mmcr->mmcr3 |= field_of(code, pmc_power.source) << (49 - 15 * index);

	if (MARKED(code))
		mmcr->mmcra |= SAMPLE_ENABLE | (SAMPLING(code) & 3) << 1 |
			       (SAMPLING(code) >> 2) << 4;
	if (matches_fabric(code))
		mmcr->mmcr1 |= THRESHOLD_CONTROL(code) << 36;
	else
		mmcr->mmcra |= THRESHOLD_CONTROL(code) << 8 |
			       THRESHOLD_SELECT(code) << 16 |
			       THRESHOLD_COMPARE(code) << pmc_power.compare_shift;
}

/* A bare-metal host's kernel runs in hypervisor state, and a guest's does not. */
static u64 freeze_bits(unsigned int modes, enum power_level level)
{
	u64 bits = modes & PMC_MODE_USER ? 0 : FREEZE_USER;

	if (level == POWER_HYPERVISOR)
		return modes & PMC_MODE_KERNEL ? bits : FREEZE_HYPERVISOR;
	if (!(modes & PMC_MODE_KERNEL))
		bits |= FREEZE_SUPERVISOR;
	return bits && !(modes & PMC_MODE_HYPERVISOR) ? bits | FREEZE_HYPERVISOR : bits;
}

/* Its bits in MMCR2. Unless it is @on, they freeze it in every mode. */
u64 pmc_power_freeze_bits(const struct pmc_counter *counter, enum power_level level,
			   bool on)
{
	u64 bits = on ? freeze_bits(counter->control >> POWER_MODES_SHIFT, level) :
			FREEZE_SUPERVISOR | FREEZE_USER | FREEZE_HYPERVISOR;

	return bits >> (9 * counter->index);
}

static void add_counters(struct power_mmcr *mmcr, const struct pmc_counter *counters,
			 unsigned int n, enum power_level level)
{
	const struct pmc_counter *counter;

	for (counter = counters; counter < counters + n; counter++) {
		u64 code = counter->control & EVENT_BITS;

		mmcr->mmcra |= (field_of(code, pmc_power.sdar_mode) ?: pmc_power.sdar_default) <<
			       SDAR_MODE_SHIFT;
		if (counter->index < NR_PROGRAMMABLE)
			add_event(mmcr, code, counter->index);
		else
			mmcr->mmcr0 &= ~FREEZE_PMC5_PMC6;
		mmcr->mmcr2 |= pmc_power_freeze_bits(counter, level, true);
	}
}

/* No condition is enabled, so even the samplers wrap at 2^32 and never interrupt. */
struct power_mmcr pmc_power_mmcr(const struct pmc_plan *plan,
				   enum power_level level)
{
	struct power_mmcr mmcr = pmc_power.always;

	mmcr.mmcr0 |= FREEZE_PMC5_PMC6;
	add_counters(&mmcr, plan->counters, plan->nr_counters, level);
	add_counters(&mmcr, plan->samplers, plan->nr_samplers, level);
	/* From POWER9 on, SDAR has no mode of its own while instructions are sampled. */
	if (!is_power8() && mmcr.mmcra & SAMPLE_ENABLE)
		mmcr.mmcra &= ~(3ULL << SDAR_MODE_SHIFT);
	return mmcr;
}
