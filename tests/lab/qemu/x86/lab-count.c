// SPDX-License-Identifier: GPL-2.0-or-later
/* What each event of the model means, and how counters advance. */
#include <limits.h>
#include <stddef.h>
#include <string.h>

#include "lab-pmu.h"

#define SEL_USR (1ULL << 16)
#define SEL_OS (1ULL << 17)
#define SEL_EDGE (1ULL << 18)
#define SEL_INT (1ULL << 20)
#define SEL_EN (1ULL << 22)
#define SEL_INVERT (1ULL << 23)
#define SEL_MASK_OF(sel) ((sel) >> 24 & 0xff)
#define SEL_GUEST_ONLY (1ULL << 40)
#define SEL_HOST_ONLY (1ULL << 41)
#define SEL_EVENT 0xf0000ffffULL
#define SEL_INTEL_EVENT 0xffffULL

#define AMD_MERGE 0xf000000ffULL
#define AMD_FLOPS_ZEN2 0xff03
#define AMD_FLOPS_ZEN4 0x1f03
#define AMD_FLOPS_ZEN5 0x0f03
#define AMD_FLOPS_FORMAT 0xe000ULL
#define ALL_SHAPES ((1 << LAB_NR_SHAPES) - 1)
#define INTEL_FP_ARITH 0xc7
#define INTEL_OFFCORE_0 0x01b7
#define INTEL_OFFCORE_1 0x01bb
#define ATOM_OFFCORE_1 0x02b7
#define ATOM_FLOPS 0xc8
#define SPR_OFFCORE_0 0x012a
#define SPR_OFFCORE_1 0x012b

#define OFFCORE_DEMAND_READ (1ULL << 0)
#define OFFCORE_ANY_RESPONSE (1ULL << 16)
#define OFFCORE_LOCAL_DRAM (1ULL << 26)

#define FIXED_OS 1
#define FIXED_USR 2
#define FIXED_PMI 8

/* When an instruction's events happen, as a counter mask sees it. */
enum timing {
	AT_ONCE, /* all in its first cycle */
	EVERY_CYCLE, /* one in each */
	STALL, /* in a cycle each, which meets any mask */
};

struct event {
	uint64_t code;
	unsigned int weights[LAB_NR_TALLIES];
	unsigned int nr_counters; /* counts on these first ones only; 0: any */
	enum timing timing;
	unsigned int discounts[LAB_NR_TALLIES]; /* weights below zero */
};

static const struct event amd_events[] = {
	{ 0x00c0, WEIGH_INSTRUCTIONS, 0 },
	{ 0x0076, WEIGH_CYCLES, 0, EVERY_CYCLE },
	{ 0x00c2, WEIGH_BRANCHES, 0 },
	{ 0x00c3, WEIGH_BRANCH_MISSES, 0 },
	{ 0x4843, WEIGH_LLC_MISSES, 0 }, /* demand fills from DRAM */
	{ 0x4844, WEIGH_LLC_MISSES, 0 }, /* all fills; nothing is prefetched */
	{ 0x0964, WEIGH_LLC_REFERENCES, 0 }, /* an L2 miss refers to the LLC */
	{ 0xff60, WEIGH_LLC_REFERENCES, 0 }, /* and is itself an L2 reference */
	{ 0x00a9, WEIGH_FRONTEND_STALLS, 0, STALL },
	/* Top-down, for six slots a cycle. */
	{ 0x00c1, WEIGH_INSTRUCTIONS, 0 },
	{ 0x07aa, WEIGH_ISSUED, 0 },
	{ 0x1000001a0, WEIGH_FRONTEND_STALLS, 0 },
	{ 0x100001ea0, { [LAB_LLC_MISSES] = 600 }, 0 },
	{ 0 },
};

static const struct event intel_events[] = {
	{ 0x00c0, WEIGH_INSTRUCTIONS, 0 },
	{ 0x01c0, WEIGH_INSTRUCTIONS, 0 }, /* INST_RETIRED.PREC_DIST */
	{ 0x003c, WEIGH_CYCLES, 0, EVERY_CYCLE },
	{ 0x013c, WEIGH_REF_CYCLES, 0 },
	{ 0x00c4, WEIGH_BRANCHES, 0 },
	{ 0x00c5, WEIGH_BRANCH_MISSES, 0 },
	{ 0x412e, WEIGH_LLC_MISSES, 0 },
	{ 0x4f2e, WEIGH_LLC_REFERENCES, 0 },
	{ 0x04d1, WEIGH_LLC_HITS, 4 }, /* MEM_LOAD_RETIRED.L3_HIT */
	{ 0x20d1, WEIGH_LLC_MISSES, 4 }, /* MEM_LOAD_RETIRED.L3_MISS */
	{ 0x019c, WEIGH_FRONTEND_STALLS, 0, STALL },
	{ 0x04a3, WEIGH_BACKEND_STALLS, 0, STALL },
	/* Top-down, for four slots a cycle. */
	{ 0x01a4, WEIGH_SLOTS, 0 },
	{ 0x02a4, { [LAB_LLC_MISSES] = 400 }, 0 },
	{ 0x02c2, WEIGH_INSTRUCTIONS, 0 },
	{ 0x010e, WEIGH_ISSUED, 0 },
	{ 0 },
};

/* These come first on a hybrid CPU. Each type's code means something else on the other. */
static const struct event performance_events[] = {
	{ 0x11c5, WEIGH_BRANCH_MISSES, 0 }, /* BR_MISP_RETIRED.COND */
	{ 0x7ec5, WEIGH_INSTRUCTIONS, 0 },
	{ 0 },
};

static const struct event atom_events[] = {
	{ 0x7ec5, WEIGH_BRANCH_MISSES, 0 }, /* BR_MISP_RETIRED.COND */
	{ 0x11c5, WEIGH_INSTRUCTIONS, 0 },
	{ 0 },
};

static const struct event fixed_events[LAB_MAX_FIXED] = {
	{ 0x00c0, WEIGH_INSTRUCTIONS, 0 },
	{ 0x003c, WEIGH_CYCLES, 0 },
	{ 0x0300, WEIGH_REF_CYCLES, 0 },
	{ 0x0400, WEIGH_SLOTS, 0 },
};

/* A counter's settings in the form of a selector, for fixed ones too. */
uint64_t lab_pmu_selector(const struct lab_pmu *pmu, unsigned int counter)
{
	uint64_t ctrl;

	if (counter < LAB_MAX_GENERAL)
		return pmu->regs.select[counter];
	if (lab_ibs_runs_on(pmu, counter))
		return SEL_EN | SEL_OS | SEL_USR;

	ctrl = pmu->regs.fixed_ctrl >> (4 * (counter - LAB_MAX_GENERAL));
	return (ctrl & FIXED_OS ? SEL_OS | SEL_EN : 0) | (ctrl & FIXED_USR ? SEL_USR | SEL_EN : 0) |
	       (ctrl & FIXED_PMI ? SEL_INT : 0) | (ctrl >> 32 & 1 ? LAB_SEL_ADAPTIVE : 0);
}

bool lab_pmu_enabled(const struct lab_pmu *pmu, unsigned int counter)
{
	if (lab_ibs_runs_on(pmu, counter))
		return true;
	if (lab_pmu_has_global(pmu) && !(pmu->regs.global_ctrl >> lab_global_bit(counter) & 1))
		return false;
	return lab_pmu_selector(pmu, counter) & SEL_EN;
}

/* Both vendors count a fused multiply-add twice. */
static void weigh_shape(struct event *event, enum lab_shape shape, unsigned int weight)
{
	event->weights[LAB_FP + shape] = weight;
	event->weights[LAB_FMA + shape] = 2 * weight;
}

static const unsigned int lanes[LAB_NR_SHAPES] = { 1, 1, 2, 4, 4, 8 };

/* A bit for each shape that the code counts. On Zen 5, its highest bits may choose a format. */
static unsigned int amd_shapes(const struct lab_pmu *pmu, uint64_t code)
{
	static const unsigned int formats[8] = {
		[0] = ALL_SHAPES,
		[2] = 1 << LAB_SCALAR_SINGLE,
		[3] = 1 << LAB_128_SINGLE | 1 << LAB_256_SINGLE,
		[4] = 1 << LAB_SCALAR_DOUBLE,
		[5] = 1 << LAB_128_DOUBLE | 1 << LAB_256_DOUBLE,
	};
	bool zen4 = pmu->flavour == LAB_PMU_AMD_V2;

	if (lab_pmu_has_ibs(pmu))
		return (code & ~AMD_FLOPS_FORMAT) == AMD_FLOPS_ZEN5 ? formats[code >> 13] : 0;
	return code == (zen4 ? AMD_FLOPS_ZEN4 : AMD_FLOPS_ZEN2) ? ALL_SHAPES : 0;
}

/* Silicon undercounts without the odd counter; the model counts nothing. */
static bool amd_flops(const struct lab_pmu *pmu, unsigned int counter, struct event *event)
{
	unsigned int shapes = amd_shapes(pmu, event->code);

	if (!shapes || counter % 2 || !(pmu->regs.select[counter + 1] & SEL_EN) ||
	    (pmu->regs.select[counter + 1] & SEL_EVENT) != AMD_MERGE)
		return false;
	for (enum lab_shape shape = 0; shape < LAB_NR_SHAPES; shape++)
		weigh_shape(event, shape, shapes >> shape & 1 ? lanes[shape] : 0);
	return true;
}

static bool intel_fp_arith(struct event *event)
{
	if ((event->code & 0xff) != INTEL_FP_ARITH)
		return false;
	for (enum lab_shape shape = 0; shape < LAB_NR_SHAPES; shape++)
		weigh_shape(event, shape, event->code >> (8 + shape) & 1);
	return event->code >> 8 & ALL_SHAPES;
}

/* The unit mask has a bit for doubles and one for singles, which alternate among the shapes. */
static bool atom_flops(struct event *event)
{
	if ((event->code & 0xff) != ATOM_FLOPS)
		return false;
	for (enum lab_shape shape = 0; shape < LAB_NR_SHAPES; shape++)
		weigh_shape(event, shape, event->code >> (8 + shape % 2) & 1 ? lanes[shape] : 0);
	return event->code >> 8 & 3;
}

static bool intel_offcore(const struct lab_pmu *pmu, struct event *event)
{
	bool atom = lab_pmu_is_atom(pmu), spr = pmu->flavour >= LAB_PMU_INTEL_SPR && !atom;
	bool first = event->code == (spr ? SPR_OFFCORE_0 : INTEL_OFFCORE_0);
	bool second = event->code == (spr  ? SPR_OFFCORE_1 :
				      atom ? ATOM_OFFCORE_1 :
					     INTEL_OFFCORE_1);
	uint64_t match = pmu->regs.offcore[second];

	if (!(first || second) || !(match & OFFCORE_DEMAND_READ) ||
	    !(match & (OFFCORE_ANY_RESPONSE | OFFCORE_LOCAL_DRAM)))
		return false;
	event->weights[LAB_LLC_MISSES] = 1;
	event->weights[LAB_LLC_HITS] = !!(match & OFFCORE_ANY_RESPONSE);
	return true;
}

/* It counts only while PEBS is set up for it. */
static bool intel_load_latency(const struct lab_pmu *pmu, unsigned int counter, struct event *event)
{
	uint64_t least = pmu->regs.load_latency;

	if (event->code != lab_load_latency_event(pmu) || !lab_pebs_enabled(pmu, counter) ||
	    !(pmu->pebs_format >= 4 || pmu->regs.pebs_enable >> (32 + counter) & 1))
		return false;
	event->weights[LAB_LLC_MISSES] = LAB_MISS_LATENCY > least;
	event->weights[LAB_LLC_HITS] = LAB_HIT_LATENCY > least;
	return LAB_MISS_LATENCY > least;
}

static const struct event *find(const struct event *event, uint64_t code, unsigned int counter)
{
	for (; event->code; event++)
		if (event->code == code && (!event->nr_counters || counter < event->nr_counters))
			return event;
	return NULL;
}

/*
 * As on silicon, an unknown or misplaced event silently counts nothing. An event
 * that depends on more than its code is made up in @room.
 */
static const struct event *look_up(const struct lab_pmu *pmu, unsigned int counter,
				   struct event *room)
{
	bool intel = lab_pmu_is_intel(pmu);
	uint64_t code = pmu->regs.select[counter] & (intel ? SEL_INTEL_EVENT : SEL_EVENT);
	bool atom = lab_pmu_is_atom(pmu);
	const struct event *event = NULL;

	if (lab_pmu_is_hybrid(pmu))
		event = find(atom ? atom_events : performance_events, code, counter);
	event = event ?: find(intel ? intel_events : amd_events, code, counter);
	if (event)
		return event;

	*room = (struct event){ .code = code };
	if (intel ? (atom ? atom_flops(room) : intel_fp_arith(room)) || intel_offcore(pmu, room) ||
			    intel_load_latency(pmu, counter, room) :
		    amd_flops(pmu, counter, room))
		return room;
	return NULL;
}

/* With no mask, an edge is that from no event to some, and nothing is inverted. */
static bool meets(uint64_t sel, unsigned int events)
{
	if (!SEL_MASK_OF(sel))
		return events;
	return (events >= SEL_MASK_OF(sel)) != !!(sel & SEL_INVERT);
}

/*
 * What a mask or an edge makes of one instruction of the @kind. It has a first
 * cycle and a last one, and a miss stalls between them. All last cycles are
 * alike, so an edge does not depend on the instruction before.
 */
static int qualified_count(const struct event *event, uint64_t sel, enum lab_tally kind)
{
	const unsigned int *weights = event->weights;
	unsigned int stalls = kind == LAB_LLC_MISSES ? LAB_MISS_LATENCY : 0;
	unsigned int early = 0, stalled = 0, late = 0;
	bool first, middle, last;

	switch (event->timing) {
	case AT_ONCE:
		early = weights[LAB_INSTRUCTIONS] + (kind == LAB_INSTRUCTIONS ? 0 : weights[kind]) +
			(kind == LAB_BRANCH_MISSES ? weights[LAB_BRANCHES] : 0);
		break;
	case EVERY_CYCLE:
		early = stalled = late = 1;
		break;
	case STALL:
		*(stalls ? &stalled : &early) = weights[kind] ? UINT_MAX : 0;
		break;
	}

	first = meets(sel, early);
	middle = stalls ? meets(sel, stalled) : first;
	last = meets(sel, late);
	if (sel & SEL_EDGE)
		return (first && !last) + (middle && !first) + (last && !middle);
	return first + stalls * middle + last;
}

/* A tally weighs what its instructions add to the wider tallies that they are in. */
static struct event qualify(const struct event *event, uint64_t sel)
{
	struct event qualified = { .code = event->code };

	for (enum lab_tally kind = 0; kind < LAB_NR_TALLIES; kind++) {
		int weight = qualified_count(event, sel, kind);

		if (kind == LAB_BRANCH_MISSES)
			weight -= qualified_count(event, sel, LAB_BRANCHES);
		else if (kind != LAB_INSTRUCTIONS)
			weight -= qualified_count(event, sel, LAB_INSTRUCTIONS);
		if (weight < 0)
			qualified.discounts[kind] = -weight;
		else
			qualified.weights[kind] = weight;
	}
	return qualified;
}

/* NULL if the counter counts nothing. */
static const struct event *event_of(const struct lab_pmu *pmu, unsigned int counter,
				    struct event *room)
{
	uint64_t sel = lab_pmu_selector(pmu, counter);
	const struct event *event;

	if (!lab_pmu_enabled(pmu, counter))
		return NULL;
	if (counter >= LAB_MAX_GENERAL)
		return &fixed_events[counter - LAB_MAX_GENERAL];

	event = look_up(pmu, counter, room);
	if (!event || !(SEL_MASK_OF(sel) || sel & SEL_EDGE))
		return event;
	*room = qualify(event, sel);
	return lab_most(room->weights) ? room : NULL;
}

/* Under QEMU a branch that faults is tallied, though its instruction is not. */
static uint64_t events_in(const struct event *event, const uint64_t *fresh)
{
	uint64_t events = lab_weigh(event->weights, fresh);
	uint64_t discount = lab_weigh(event->discounts, fresh);

	return events > discount ? events - discount : 0;
}

static bool counts_in(const struct lab_pmu *pmu, uint64_t sel, unsigned int mode)
{
	bool guest_only = sel & SEL_GUEST_ONLY;
	bool host_only = sel & SEL_HOST_ONLY;

	if (!(sel & (mode & LAB_MODE_USER ? SEL_USR : SEL_OS)))
		return false;
	if (guest_only == host_only || pmu->faults & LAB_FAULT_NO_FILTER)
		return true;
	return pmu->svm_enabled && guest_only == !!(mode & LAB_MODE_GUEST);
}

/*
 * An overflow arms PEBS, and the counter's next event causes the record. It stays
 * armed for as long as it counts nothing, unless it is written.
 */
static void advance_pebs(struct lab_pmu *pmu, unsigned int counter, uint64_t value)
{
	uint64_t overflow = lab_pmu_mask(pmu) + 1;
	uint32_t bit = 1U << counter;
	bool armed = pmu->pebs_armed & bit;

	pmu->pebs_armed &= ~bit;
	if (!lab_pebs_enabled(pmu, counter))
		return;
	if (armed || value > overflow)
		pmu->pebs_due |= bit;
	else if (value == overflow)
		pmu->pebs_armed |= bit;
}

static void advance(struct lab_pmu *pmu, unsigned int counter, uint64_t events)
{
	uint64_t value = pmu->regs.value[counter] + events;

	if (!events)
		return;
	advance_pebs(pmu, counter, value);
	pmu->run[counter] += events;
	pmu->regs.value[counter] = value & lab_pmu_mask(pmu);
	if (value <= lab_pmu_mask(pmu) || lab_ibs_runs_on(pmu, counter))
		return;
	pmu->regs.global_status |= 1ULL << lab_global_bit(counter);
	if (lab_pmu_selector(pmu, counter) & SEL_INT)
		pmu->interrupt = true;
}

static void sync_mode(struct lab_pmu *pmu, unsigned int mode)
{
	uint64_t fresh[LAB_NR_TALLIES];
	uint32_t due = pmu->pebs_due;
	unsigned int counter;

	if (!lab_take_fresh(pmu->tallies, mode, fresh) || pmu->faults & LAB_FAULT_GARBAGE)
		return;

	for (counter = 0; counter < LAB_MAX_COUNTERS; counter++) {
		struct event room;
		const struct event *event = event_of(pmu, counter, &room);

		if (event && counts_in(pmu, lab_pmu_selector(pmu, counter), mode))
			advance(pmu, counter, events_in(event, fresh));
	}
	if (pmu->pebs_due != due) {
		pmu->pebs_from_guest = mode & LAB_MODE_GUEST;
		pmu->pebs_from_miss = fresh[LAB_LLC_MISSES];
		pmu->pebs_from_hit = fresh[LAB_LLC_HITS];
	}
}

/* Apply the tallies. Must precede every change of what is counted. */
void lab_pmu_sync(struct lab_pmu *pmu)
{
	unsigned int mode;

	for (mode = 0; mode < LAB_NR_MODES; mode++)
		sync_mode(pmu, mode);
}

static bool is_load(const struct event *event)
{
	return !event->weights[LAB_INSTRUCTIONS] &&
	       (event->weights[LAB_LLC_MISSES] || event->weights[LAB_LLC_HITS]);
}

bool lab_pmu_counts_loads(const struct lab_pmu *pmu, unsigned int counter)
{
	struct event room;
	const struct event *event = event_of(pmu, counter, &room);

	return event && is_load(event);
}

/* The events that cause neither an overflow nor a record. */
static uint64_t room_of(const struct lab_pmu *pmu, unsigned int counter)
{
	if (pmu->pebs_armed >> counter & 1)
		return 0;
	return lab_pmu_mask(pmu) - pmu->regs.value[counter];
}

static void limit_modes(struct lab_pmu *pmu, uint64_t sel, uint64_t end)
{
	for (unsigned int mode = 0; mode < LAB_NR_MODES; mode++)
		if (counts_in(pmu, sel, mode) && end < pmu->safe_until[mode])
			pmu->safe_until[mode] = end;
}

void lab_pmu_set_budget(struct lab_pmu *pmu)
{
	struct lab_tallies *tallies = pmu->tallies;
	uint64_t now = lab_pmu_instructions(pmu);

	tallies->access_budget = INT64_MAX;
	tallies->budget = pmu->nmi_due ? (int64_t)(pmu->nmi_due - now) : INT64_MAX;
	for (unsigned int mode = 0; mode < LAB_NR_MODES; mode++)
		pmu->safe_until[mode] = pmu->nmi_due ?: UINT64_MAX;
	for (unsigned int counter = 0; counter < LAB_MAX_COUNTERS; counter++) {
		struct event room;
		const struct event *event = event_of(pmu, counter, &room);
		uint64_t sel = lab_pmu_selector(pmu, counter);
		uint64_t left = room_of(pmu, counter);
		bool pebs = lab_pebs_enabled(pmu, counter);

		if (event && pebs && is_load(event)) {
			tallies->access_budget = 0;
		} else if (event && (pebs || sel & SEL_INT)) {
			lab_limit_budget(tallies, event->weights, left);
			if (!lab_counts_accesses(event->weights))
				limit_modes(pmu, sel, now + left / lab_most(event->weights));
		}
	}
}

/*
 * A counter that is about to overflow leaves no budget, also while the CPU is in a
 * mode that it does not count. A closer look at each block would make that mode
 * sixty times as slow, which is enough to stall a kernel under KCSAN.
 */
bool lab_pmu_is_safe(const struct lab_pmu *pmu, unsigned int mode, uint64_t instructions)
{
	return pmu->tallies->access_budget >= 0 &&
	       lab_pmu_instructions(pmu) + instructions <= pmu->safe_until[mode];
}

/* Until the budget is set again. */
void lab_pmu_end_safety(struct lab_pmu *pmu)
{
	memset(pmu->safe_until, 0, sizeof(pmu->safe_until));
}

/* May one of the next @instructions cause a record, other than by its load? */
bool lab_pmu_must_step(const struct lab_pmu *pmu, unsigned int mode, uint64_t instructions)
{
	for (unsigned int counter = 0; counter < LAB_MAX_COUNTERS; counter++) {
		struct event room;
		const struct event *event = event_of(pmu, counter, &room);

		if (event && lab_pebs_enabled(pmu, counter) && !is_load(event) &&
		    counts_in(pmu, lab_pmu_selector(pmu, counter), mode) &&
		    room_of(pmu, counter) / lab_most(event->weights) < instructions)
			return true;
	}
	return false;
}

uint64_t lab_pmu_value(struct lab_pmu *pmu, unsigned int counter)
{
	struct event room;
	const struct event *event = event_of(pmu, counter, &room);

	if (pmu->faults & LAB_FAULT_GARBAGE && event && event->code == 0x00c0)
		advance(pmu, counter, 0xfffffffe);
	return pmu->regs.value[counter];
}

void lab_pmu_load(struct lab_pmu *pmu, unsigned int counter, uint64_t value)
{
	pmu->regs.value[counter] = value & lab_pmu_mask(pmu);
	pmu->pebs_armed &= ~(1U << counter);
}
