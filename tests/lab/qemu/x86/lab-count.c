// SPDX-License-Identifier: GPL-2.0-or-later
/* What each event of the model means, and how counters advance. */
#include <stddef.h>

#include "lab-pmu.h"

#define SEL_USR (1ULL << 16)
#define SEL_OS (1ULL << 17)
#define SEL_INT (1ULL << 20)
#define SEL_EN (1ULL << 22)
#define SEL_GUEST_ONLY (1ULL << 40)
#define SEL_HOST_ONLY (1ULL << 41)
#define SEL_EVENT 0xf0000ffffULL
#define SEL_INTEL_EVENT 0xffffULL
#define SEL_QUALIFIED \
	0xff80ffffULL /* with the counter mask, and its inversion */

#define AMD_MERGE 0xf000000ffULL
#define AMD_FLOPS_ZEN2 0xff03
#define AMD_FLOPS_ZEN4 0x1f03
#define INTEL_FP_ARITH 0xc7
#define INTEL_CYCLES_BY_RETIREMENT 0x108000c0
#define INTEL_OFFCORE_0 0x01b7
#define INTEL_OFFCORE_1 0x01bb

#define OFFCORE_DEMAND_READ (1ULL << 0)
#define OFFCORE_ANY_RESPONSE (1ULL << 16)
#define OFFCORE_LOCAL_DRAM (1ULL << 26)

#define FIXED_OS 1
#define FIXED_USR 2
#define FIXED_PMI 8

struct event {
	uint64_t code;
	unsigned int weights[LAB_NR_TALLIES];
	unsigned int nr_counters; /* counts on these first ones only; 0: any */
};

static const struct event amd_events[] = {
	{ 0x00c0, WEIGH_INSTRUCTIONS, 0 },
	{ 0x0076, WEIGH_CYCLES, 0 },
	{ 0x00c2, WEIGH_BRANCHES, 0 },
	{ 0x00c3, WEIGH_BRANCH_MISSES, 0 },
	{ 0x4843, WEIGH_LLC_MISSES, 0 }, /* demand fills from DRAM */
	{ 0x0964, WEIGH_LLC_REFERENCES, 0 }, /* an L2 miss refers to the LLC */
	{ 0xff60, WEIGH_LLC_REFERENCES, 0 }, /* and is itself an L2 reference */
	{ 0x00a9, WEIGH_FRONTEND_STALLS, 0 },
	{ 0 },
};

static const struct event intel_events[] = {
	{ 0x00c0, WEIGH_INSTRUCTIONS, 0 },
	{ 0x003c, WEIGH_CYCLES, 0 },
	{ 0x013c, WEIGH_REF_CYCLES, 0 },
	{ 0x00c4, WEIGH_BRANCHES, 0 },
	{ 0x00c5, WEIGH_BRANCH_MISSES, 0 },
	{ 0x412e, WEIGH_LLC_MISSES, 0 },
	{ 0x4f2e, WEIGH_LLC_REFERENCES, 0 },
	{ 0x04d1, WEIGH_LLC_HITS, 4 }, /* MEM_LOAD_RETIRED.L3_HIT */
	{ 0x20d1, WEIGH_LLC_MISSES, 4 }, /* MEM_LOAD_RETIRED.L3_MISS */
	{ 0x019c, WEIGH_FRONTEND_STALLS, 0 }, /* whatever the counter mask */
	{ 0x04a3, WEIGH_BACKEND_STALLS, 0 },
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

	ctrl = pmu->regs.fixed_ctrl >> (4 * (counter - LAB_MAX_GENERAL));
	return (ctrl & FIXED_OS ? SEL_OS | SEL_EN : 0) |
	       (ctrl & FIXED_USR ? SEL_USR | SEL_EN : 0) |
	       (ctrl & FIXED_PMI ? SEL_INT : 0) |
	       (ctrl >> 32 & 1 ? LAB_SEL_ADAPTIVE : 0);
}

bool lab_pmu_enabled(const struct lab_pmu *pmu, unsigned int counter)
{
	if (lab_pmu_has_global(pmu) &&
	    !(pmu->regs.global_ctrl >> lab_global_bit(counter) & 1))
		return false;
	return lab_pmu_selector(pmu, counter) & SEL_EN;
}

/* Both vendors count a fused multiply-add twice. */
static void weigh_shape(struct event *event, enum lab_shape shape,
			unsigned int weight)
{
	event->weights[LAB_FP + shape] = weight;
	event->weights[LAB_FMA + shape] = 2 * weight;
}

/* Silicon undercounts without the odd counter; the model counts nothing. */
static bool amd_flops(const struct lab_pmu *pmu, unsigned int counter,
		      struct event *event)
{
	static const unsigned int lanes[LAB_NR_SHAPES] = { 1, 1, 2, 4, 4, 8 };
	bool zen4 = pmu->flavour == LAB_PMU_AMD_V2;

	if (event->code != (zen4 ? AMD_FLOPS_ZEN4 : AMD_FLOPS_ZEN2) ||
	    counter % 2 || !(pmu->regs.select[counter + 1] & SEL_EN) ||
	    (pmu->regs.select[counter + 1] & SEL_EVENT) != AMD_MERGE)
		return false;
	for (enum lab_shape shape = 0; shape < LAB_NR_SHAPES; shape++)
		weigh_shape(event, shape, lanes[shape]);
	return true;
}

static bool intel_fp_arith(struct event *event)
{
	if ((event->code & 0xff) != INTEL_FP_ARITH)
		return false;
	for (enum lab_shape shape = 0; shape < LAB_NR_SHAPES; shape++)
		weigh_shape(event, shape, event->code >> (8 + shape) & 1);
	return event->code >> 8 & ((1 << LAB_NR_SHAPES) - 1);
}

static bool intel_offcore(const struct lab_pmu *pmu, struct event *event)
{
	uint64_t match = pmu->regs.offcore[event->code == INTEL_OFFCORE_1];

	if ((event->code != INTEL_OFFCORE_0 &&
	     event->code != INTEL_OFFCORE_1) ||
	    !(match & OFFCORE_DEMAND_READ) ||
	    !(match & (OFFCORE_ANY_RESPONSE | OFFCORE_LOCAL_DRAM)))
		return false;
	event->weights[LAB_LLC_MISSES] = 1;
	event->weights[LAB_LLC_HITS] = !!(match & OFFCORE_ANY_RESPONSE);
	return true;
}

/* It counts only while PEBS is set up for it. */
static bool intel_load_latency(const struct lab_pmu *pmu, unsigned int counter,
			       struct event *event)
{
	uint64_t least = pmu->regs.load_latency;

	if (event->code != LAB_LOAD_LATENCY_EVENT ||
	    !lab_pebs_enabled(pmu, counter) ||
	    !(lab_pebs_is_adaptive(pmu) ||
	      pmu->regs.pebs_enable >> (32 + counter) & 1))
		return false;
	event->weights[LAB_LLC_MISSES] = LAB_MISS_LATENCY > least;
	event->weights[LAB_LLC_HITS] = LAB_HIT_LATENCY > least;
	return LAB_MISS_LATENCY > least;
}

/*
 * As on silicon, an unknown or misplaced event silently counts nothing. An event
 * that depends on more than its code is made up in @room.
 */
static const struct event *event_of(const struct lab_pmu *pmu,
				    unsigned int counter, struct event *room)
{
	bool intel = lab_pmu_is_intel(pmu);
	const struct event *event;
	uint64_t code;

	if (!lab_pmu_enabled(pmu, counter))
		return NULL;
	if (counter >= LAB_MAX_GENERAL)
		return &fixed_events[counter - LAB_MAX_GENERAL];

	code = pmu->regs.select[counter] &
	       (intel ? SEL_INTEL_EVENT : SEL_EVENT);
	if (intel && (pmu->regs.select[counter] & SEL_QUALIFIED) ==
			     INTEL_CYCLES_BY_RETIREMENT)
		code = 0x003c;
	for (event = intel ? intel_events : amd_events; event->code; event++)
		if (event->code == code &&
		    (!event->nr_counters || counter < event->nr_counters))
			return event;

	*room = (struct event){ .code = code };
	if (intel ? intel_fp_arith(room) || intel_offcore(pmu, room) ||
			    intel_load_latency(pmu, counter, room) :
		    amd_flops(pmu, counter, room))
		return room;
	return NULL;
}

static bool counts_in(const struct lab_pmu *pmu, uint64_t sel,
		      unsigned int mode)
{
	bool guest_only = sel & SEL_GUEST_ONLY;
	bool host_only = sel & SEL_HOST_ONLY;

	if (!(sel & (mode & LAB_MODE_USER ? SEL_USR : SEL_OS)))
		return false;
	if (guest_only == host_only || pmu->faults & LAB_FAULT_NO_FILTER)
		return true;
	return pmu->svm_enabled && guest_only == !!(mode & LAB_MODE_GUEST);
}

static void advance(struct lab_pmu *pmu, unsigned int counter, uint64_t events)
{
	uint64_t value = pmu->regs.value[counter] + events;

	pmu->run[counter] += events;
	pmu->regs.value[counter] = value & lab_pmu_mask(pmu);
	if (value <= lab_pmu_mask(pmu))
		return;
	if (lab_pebs_enabled(pmu, counter))
		pmu->pebs_due |= 1U << counter;
	pmu->regs.global_status |= 1ULL << lab_global_bit(counter);
	if (lab_pmu_selector(pmu, counter) & SEL_INT)
		pmu->interrupt = true;
}

static void sync_mode(struct lab_pmu *pmu, unsigned int mode)
{
	uint64_t fresh[LAB_NR_TALLIES];
	uint32_t due = pmu->pebs_due;
	unsigned int counter;

	if (!lab_take_fresh(pmu->tallies, mode, fresh) ||
	    pmu->faults & LAB_FAULT_GARBAGE)
		return;

	for (counter = 0; counter < LAB_MAX_COUNTERS; counter++) {
		struct event room;
		const struct event *event = event_of(pmu, counter, &room);

		if (event &&
		    counts_in(pmu, lab_pmu_selector(pmu, counter), mode))
			advance(pmu, counter, lab_weigh(event->weights, fresh));
	}
	if (pmu->pebs_due != due) {
		pmu->pebs_from_guest = mode & LAB_MODE_GUEST;
		pmu->pebs_from_miss = fresh[LAB_LLC_MISSES];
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

static uint64_t room_of(const struct lab_pmu *pmu, unsigned int counter)
{
	return lab_pmu_mask(pmu) - pmu->regs.value[counter];
}

void lab_pmu_set_budget(struct lab_pmu *pmu)
{
	struct lab_tallies *tallies = pmu->tallies;

	tallies->watch = 0;
	tallies->budget = pmu->nmi_due ? (int64_t)(pmu->nmi_due -
						   lab_pmu_instructions(pmu)) :
					 INT64_MAX;
	for (unsigned int counter = 0; counter < LAB_MAX_COUNTERS; counter++) {
		struct event room;
		const struct event *event = event_of(pmu, counter, &room);
		bool pebs = lab_pebs_enabled(pmu, counter);

		if (event && pebs && is_load(event))
			tallies->watch = -1;
		else if (event &&
			 (pebs || lab_pmu_selector(pmu, counter) & SEL_INT))
			lab_limit_budget(tallies, event->weights,
					 room_of(pmu, counter));
	}
}

/* May one of the next @instructions cause a record, other than by its load? */
bool lab_pmu_must_step(const struct lab_pmu *pmu, unsigned int mode,
		       uint64_t instructions)
{
	for (unsigned int counter = 0; counter < LAB_MAX_COUNTERS; counter++) {
		struct event room;
		const struct event *event = event_of(pmu, counter, &room);

		if (event && lab_pebs_enabled(pmu, counter) &&
		    !is_load(event) &&
		    counts_in(pmu, lab_pmu_selector(pmu, counter), mode) &&
		    room_of(pmu, counter) / lab_most(event->weights) <
			    instructions)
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
