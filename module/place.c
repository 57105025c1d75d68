// SPDX-License-Identifier: GPL-2.0-only
/* Assigning events to counters: bipartite matching by augmenting paths. */
#include <linux/bitops.h>

#include "place.h"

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

/**
 * pmc_place() - give each of several events a counter of its own
 * @allowed: for each event, a mask of the counters that can count it
 * @n: the number of events
 * @counter: receives each event's counter
 *
 * Return: true whenever an assignment exists.
 */
bool pmc_place(const u64 *allowed, unsigned int n, u8 *counter)
{
	struct matching m = { .allowed = allowed, .counter = counter };
	unsigned int event;

	for (event = 0; event < n; event++) {
		m.visited = 0;
		if (!find_counter(&m, event))
			return false;
	}
	return true;
}
