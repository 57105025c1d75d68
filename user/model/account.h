/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts, and how far they can be trusted. Indexed as the session's values. */
#ifndef PMCREAD_TALLY_H
#define PMCREAD_TALLY_H

#include "lib/pmcmod.h"

struct tally {
	uint64_t n[PMC_NR_DOMAINS][PMC_MAX_EVENTS];
};

/* In rising order of doubt. */
enum state {
	STATE_EXACT,
	STATE_PARTIAL, /* a lower bound */
	STATE_NOT_COUNTED,
};

struct quality {
	enum state state;
	const char *reason; /* NULL if exact */
};

struct verdict {
	struct quality of[PMC_NR_DOMAINS][PMC_MAX_EVENTS];
};

enum span {
	SPAN_INTERVAL, /* the one closed last */
	SPAN_TOTAL, /* all that are closed */
	NR_SPANS
};

struct account {
	struct tally open;
	struct tally closed[NR_SPANS];
};

/* The verdicts on some accounts that share their fate. */
struct standing {
	struct verdict verdicts[NR_SPANS];
	bool judged;
};

void tally_add(struct tally *sum, const struct tally *more);
bool tally_is_zero(const struct tally *tally);
void account_close(struct account *account, const struct verdict *verdict);
void standing_update(struct standing *standing, const struct verdict *verdict);

#endif /* PMCREAD_TALLY_H */
