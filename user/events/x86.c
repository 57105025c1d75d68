// SPDX-License-Identifier: GPL-2.0-only
/* The portable events on Intel's and AMD's PMUs. */
#include "events.h"
#include "util/util.h"

#define INTEL_FIXED_REF_CYCLES (1ULL << 34)
/* Many of Intel's events count nothing, silently, above the fourth counter. */
#define INTEL_SAFE_COUNTERS (0xfULL | 0x7ULL << 32)

#define AMD_FAMILY_BULLDOZER 0x15
#define AMD_FAMILY_ZEN 0x17
#define BULLDOZER_LOW_COUNTERS 0x7

static const struct {
	uint16_t config;
	unsigned int cpuid_bit;
} intel_events[EVENT_RAW] = {
	[EVENT_CYCLES] = { 0x003c, 0 },
	[EVENT_INSTRUCTIONS] = { 0x00c0, 1 },
	[EVENT_REF_CYCLES] = { 0x0300, 2 },
	[EVENT_LLC_REFERENCES] = { 0x4f2e, 3 },
	[EVENT_CACHE_REFERENCES] = { 0x4f2e, 3 },
	[EVENT_LLC_MISSES] = { 0x412e, 4 },
	[EVENT_CACHE_MISSES] = { 0x412e, 4 },
	[EVENT_BRANCHES] = { 0x00c4, 5 },
	[EVENT_BRANCH_MISSES] = { 0x00c5, 6 },
};

/* Offcore response, load latency and the front-end filter. */
static bool needs_extra_register(uint64_t config)
{
	static const uint16_t events[] = { 0x01b7, 0x02b7, 0x01bb, 0x012a,
					   0x012b, 0x01cd, 0x01c6 };

	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if ((config & 0xffff) == events[i])
			return true;
	return false;
}

static const char *encode_intel_raw(struct event *event,
				    const struct pmc_caps *caps)
{
	if (caps->flags & PMC_PMU_F_HYBRID)
		return "a raw event means different things on this CPU's core types";
	if (needs_extra_register(event->request.config))
		return "it needs an extra register, which pmcmod does not program";
	event->request.counters = INTEL_SAFE_COUNTERS;
	return NULL;
}

const char *encode_intel(struct event *event, const struct pmc_caps *caps)
{
	if (event->id == EVENT_RAW)
		return encode_intel_raw(event, caps);

	event->request.config = intel_events[event->id].config;
	if (event->id == EVENT_REF_CYCLES)
		return caps->counters & INTEL_FIXED_REF_CYCLES ? NULL :
								 NO_SUCH_EVENT;
	if (caps->missing_events >> intel_events[event->id].cpuid_bit & 1)
		return NO_SUCH_EVENT;
	return NULL;
}

/* The L3 cache is outside the core, so its own events cannot follow a task. */
static const struct {
	uint16_t before_zen;
	uint16_t zen;
	const char *caveat;
} amd_events[EVENT_RAW] = {
	[EVENT_CYCLES] = { 0x0076, 0x0076, NULL },
	[EVENT_INSTRUCTIONS] = { 0x00c0, 0x00c0, NULL },
	[EVENT_BRANCHES] = { 0x00c2, 0x00c2, NULL },
	[EVENT_BRANCH_MISSES] = { 0x00c3, 0x00c3, NULL },
	[EVENT_LLC_MISSES] = { 0, 0x4843, "demand data fills from DRAM" },
	[EVENT_LLC_REFERENCES] = { 0, 0x0964, "demand misses of the L2 cache" },
	[EVENT_CACHE_MISSES] = { 0x077e, 0x0964, "misses of the L2 cache" },
	[EVENT_CACHE_REFERENCES] = { 0x077d, 0xff60,
				     "requests to the L2 cache" },
};

const char *encode_amd(struct event *event, const struct pmc_caps *caps)
{
	struct pmc_event_request *request = &event->request;

	if (event->id == EVENT_RAW)
		return NULL;

	request->config = caps->cpu_family >= AMD_FAMILY_ZEN ?
				  amd_events[event->id].zen :
				  amd_events[event->id].before_zen;
	if (!request->config)
		return NO_SUCH_EVENT;

	/* Events of its cache unit, and cycles are one, need counters 0 to 2. */
	if (caps->cpu_family == AMD_FAMILY_BULLDOZER &&
	    (request->config & 0xf0) == 0x70)
		request->counters = BULLDOZER_LOW_COUNTERS;
	event->caveat = amd_events[event->id].caveat;
	return NULL;
}
