// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which counters Intel's events need. On a wrong one they count nothing, or too
 * little, without an error. Linux's driver and Intel's tables are the sources;
 * where they differ, the narrower stands.
 */
#include "encoding.h"
#include "util/util.h"

#define LOW_FOUR 0xf
#define ANY 0

/* clang-format off */
#define EVENTS(first, last)	first, last, 0, 0
#define EVENT(event)		event, event, 0, 0
#define UMASK(event, umask)	event, event, 0xff00, (umask) << 8
#define UMASK_BIT(event, bit)	event, event, (bit) << 8, (bit) << 8
#define EXACTLY(config)		0, 0xff, ~0U, config

/* The first match counts. */
static const struct constraint {
	uint32_t uarchs;
	uint16_t first, last; /* events */
	uint32_t mask, bits; /* of the rest of the config */
	uint32_t counters;
} constraints[] = {
	{ SANDY_BRIDGE,			EVENT(0x48),		0x4 },
	{ SANDY_BRIDGE,			UMASK_BIT(0xa3, 0x02),	0x4 },
	{ UARCHS(IVY_BRIDGE, BROADWELL), UMASK(0x48, 0x01),	0x4 },
	{ UARCHS(IVY_BRIDGE, BROADWELL), UMASK_BIT(0xa3, 0x08),	0x4 },
	{ SKYLAKE | SKYLAKE_X,		EXACTLY(0xa8001c0),	0xd },
	{ UP_TO_SKYLAKE,		UMASK(0xc0, 0x01),	0x2 },
	/* Counters 4 to 7 exist only with threads off, and not every event has them. */
	{ UP_TO_SKYLAKE,		EVENT(0xa3),		LOW_FOUR },
	{ UP_TO_SKYLAKE,		EVENTS(0xb7, 0xbb),	LOW_FOUR },
	{ UP_TO_SKYLAKE,		EVENT(0xc7),		ANY },
	{ UP_TO_SKYLAKE,		EVENTS(0xc1, 0xd4),	LOW_FOUR },
	{ UARCHS(SANDY_BRIDGE, BROADWELL), EVENTS(0x79, 0x9c), LOW_FOUR },

	{ ICE_LAKES,			UMASK(0xa3, 0x04),	ANY },
	{ ICE_LAKES,			UMASK(0xa3, 0x10),	ANY },
	{ ICE_LAKES,			UMASK(0xa3, 0x14),	ANY },
	{ ICE_LAKES,			EVENTS(0x03, 0x0a),	LOW_FOUR },
	{ ICE_LAKES,			EVENTS(0x1f, 0x28),	LOW_FOUR },
	{ ICE_LAKES,			EVENT(0x32),		LOW_FOUR },
	{ ICE_LAKES,			EVENTS(0x48, 0x56),	LOW_FOUR },
	{ ICE_LAKES,			EVENTS(0x60, 0x8b),	LOW_FOUR },
	{ ICE_LAKES,			EVENT(0xa3),		LOW_FOUR },
	{ ICE_LAKES,			EVENTS(0xa8, 0xb0),	LOW_FOUR },
	{ ICE_LAKES,			EVENTS(0xb7, 0xbd),	LOW_FOUR },
	{ ICE_LAKES,			EVENTS(0xd0, 0xe6),	LOW_FOUR },
	{ ICE_LAKES,			EVENTS(0xef, 0xf4),	LOW_FOUR },

	{ RAPIDS,			EVENT(0x2e),		ANY },
	{ RAPIDS,			EVENT(0x3c),		ANY },
	{ RAPIDS,			EVENTS(0x01, 0x8f),	LOW_FOUR },
	{ RAPIDS,			UMASK(0xa3, 0x04),	ANY },
	{ RAPIDS,			UMASK(0xa3, 0x10),	ANY },
	{ RAPIDS,			EVENT(0xa3),		LOW_FOUR },
	{ RAPIDS,			UMASK(0xa4, 0x04),	0x1 },
	{ RAPIDS,			UMASK(0xa4, 0x08),	0x1 },
	{ RAPIDS,			EVENT(0xce),		0x1 },
	{ RAPIDS,			EVENTS(0xd0, 0xdf),	LOW_FOUR },

	/* On every model so far, nearly all events have these. */
	{ ATOM | INTEL_OTHER,		EVENTS(0x01, 0xff),	LOW_FOUR },
};
/* clang-format on */

uint64_t intel_constraint(const struct cpu *cpu, uint64_t config)
{
	uint8_t event = config & 0xff;

	for (size_t i = 0; i < ARRAY_SIZE(constraints); i++) {
		const struct constraint *c = &constraints[i];

		if (c->uarchs & cpu->uarch && event >= c->first && event <= c->last &&
		    (config & c->mask) == c->bits)
			return c->counters;
	}
	return ANY;
}
