// SPDX-License-Identifier: GPL-2.0-only
/* The portable events on POWER8. */
#include <stddef.h>

#include "events.h"

#define PM_DATA_FROM_L3MISS 0x300fe
#define PM_DATA_FROM_L3 0x4c042

/* What perf calls LLC-loads here are only the hits, so references are a sum. */
static const struct {
	uint32_t config;
	uint32_t addend;
	const char *caveat;
} power8_events[EVENT_RAW] = {
	[EVENT_CYCLES] = { 0x1e, 0, NULL },
	[EVENT_INSTRUCTIONS] = { 0x2, 0, NULL },
	[EVENT_BRANCHES] = { 0x10068, 0, NULL },
	[EVENT_BRANCH_MISSES] = { 0x400f6, 0, NULL },
	[EVENT_LLC_MISSES] = { PM_DATA_FROM_L3MISS, 0,
			       "PM_DATA_FROM_L3MISS, demand loads that missed the core's L3" },
	[EVENT_LLC_REFERENCES] = { PM_DATA_FROM_L3, PM_DATA_FROM_L3MISS,
				   "PM_DATA_FROM_L3, the hits, plus llc-misses" },
	[EVENT_CACHE_MISSES] = { 0x3e054, 0, "load misses of the L1 cache" },
	[EVENT_CACHE_REFERENCES] = { 0x100ee, 0, "loads from the L1 cache" },
};

const char *encode_power8(struct event *event)
{
	if (event->id == EVENT_RAW)
		return NULL;

	event->request.config = power8_events[event->id].config;
	event->addend = power8_events[event->id].addend;
	event->caveat = power8_events[event->id].caveat;
	return event->request.config ? NULL : NO_SUCH_EVENT;
}
