// SPDX-License-Identifier: GPL-2.0-only
/* Assigning events to counters: bipartite matching by augmenting paths. */
#include <linux/bitops.h>

#include "counter-assign.h"

#define EVEN_COUNTERS 0x5555555555555555ULL

struct matching {
	const u64 *allowed;
	u8 *counter;
	u64 used;
	u64 visited;
	u8 event_on[64];
};

/* Recursion is bounded by the number of events. */
static bool find_counter(struct matching *m, unsigned int event)
{
	u64 left = m->allowed[event] & ~m->used;
	unsigned int counter;

	if (left) {
		counter = __ffs64(left);
		goto take;
	}

	/* None is free, so see whether some other event can move. */
	while ((left = m->allowed[event] & ~m->visited)) {
		counter = __ffs64(left);
		m->visited |= BIT_ULL(counter);
		if (find_counter(m, m->event_on[counter]))
			goto take;
	}
	return false;

take:
	m->used |= BIT_ULL(counter);
	m->event_on[counter] = event;
	m->counter[event] = counter;
	return true;
}

static bool assign_singles(const u64 *allowed, u32 paired, unsigned int n,
			   u8 *counter, u64 reserved)
{
	struct matching m = { .allowed = allowed, .counter = counter, .used = reserved };
	unsigned int event;

	for (event = 0; event < n; event++) {
		m.visited = reserved;
		if (!(paired & BIT(event)) && !find_counter(&m, event))
			return false;
	}
	return true;
}

/* Pairs are few, so each place for each is tried. Recursion is bounded likewise. */
static bool assign_from(const u64 *allowed, u32 paired, unsigned int n, u8 *counter,
			u64 reserved, unsigned int event)
{
	u64 left;

	while (event < n && !(paired & BIT(event)))
		event++;
	if (event == n)
		return assign_singles(allowed, paired, n, counter, reserved);

	left = allowed[event] & (allowed[event] >> 1) & EVEN_COUNTERS & ~reserved;
	for (; left; left &= left - 1) {
		counter[event] = __ffs64(left);
		if (assign_from(allowed, paired, n, counter,
				reserved | 3ULL << counter[event], event + 1))
			return true;
	}
	return false;
}

/**
 * pmc_assign_counters() - give each of several events a counter of its own
 * @allowed: for each event, a mask of the counters that it can use
 * @paired: a bit for each event that takes an even counter and the next
 * @n: the number of events
 * @counter: receives each event's counter
 *
 * Return: true whenever an assignment exists.
 */
bool pmc_assign_counters(const u64 *allowed, u32 paired, unsigned int n, u8 *counter)
{
	return assign_from(allowed, paired, n, counter, 0, 0);
}
