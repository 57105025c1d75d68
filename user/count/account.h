/* SPDX-License-Identifier: GPL-2.0-only */
/* One owner's counts, and how far they can be trusted. */
#ifndef PMCREAD_COUNT_ACCOUNT_H
#define PMCREAD_COUNT_ACCOUNT_H

#include "events/events.h"

/* In rising order of doubt. */
enum state {
	STATE_EXACT,
	STATE_SCALED, /* an estimate, from the turns in which it had a counter */
	STATE_UPPER_BOUND,
	STATE_PARTIAL, /* a lower bound */
	STATE_NOT_COUNTED,
};

struct quality {
	enum state state;
	const char *reason; /* may be NULL if it is exact or scaled */
	/* Nanoseconds: that it stands for, and of those, on a counter. */
	uint64_t enabled, running;
};

struct value {
	uint64_t n;
	struct quality quality;
};

/* What befell a whole interval; only state and reason are used. */
struct interval_quality {
	struct quality of[PMC_NR_DOMAINS][PMC_MAX_EVENTS];
};

enum span {
	SPAN_INTERVAL, /* the one closed last */
	SPAN_TOTAL, /* all that are closed */
	NR_SPANS
};

struct span_count {
	uint64_t open;
	uint64_t closed[NR_SPANS];
};

static inline void span_count_close(struct span_count *count)
{
	count->closed[SPAN_INTERVAL] = count->open;
	count->closed[SPAN_TOTAL] += count->open;
	count->open = 0;
}

struct account {
	const struct layout *layout;
	/* For each value of a record, then each wait, and then each type of core. */
	struct span_count *counts;
	struct scaling *scalings; /* NULL for as long as all is exact */
	/* PMC_OWNER_F_* of its records. */
	uint8_t open_flags, flags[NR_SPANS];
	bool judged; /* an interval has been closed */
};

void account_init(struct account *account, const struct layout *layout);
void account_free(struct account *account);
void account_prefetch(const struct account *account);

/* These add to the open interval. @flags and @values are a record's, from a @core. */
void account_add(struct account *account, enum pmc_domain domain, enum core_type core,
		 unsigned int flags, const __u64 *values);
void account_add_open(struct account *account, const struct account *more);

void account_close(struct account *account, const struct interval_quality *doubts);
/* After the last interval: estimates what no counter has made up for yet. */
void account_settle(struct account *account);
/* For an account that may have lost counts before it was opened. */
void account_doubt(struct account *account, const char *reason);
/* For one that was not closed in every interval. @reasons are by value, or NULL. */
void account_doubt_values(struct account *account, const char *const *reasons);

struct value account_value(const struct account *account, enum span span, enum pmc_domain domain,
			   int index);
/* Its two parts were counted at different times, one on each type of core. */
void value_add_other_cores(struct value *value, struct value other);
/* For an event of one type of core, or two: was there work on another? */
void account_judge_cores(const struct account *account, enum span span, enum pmc_domain domain,
			 const struct encoding *encoding, struct quality *quality);
/* Guest time in which the vCPU's PMU could not be borrowed. */
uint64_t account_uncounted(const struct account *account, enum span span);
bool account_is_zero(const struct account *account, enum span span);

/* Adds a doubt, unless it has a worse one. */
void quality_worsen(struct quality *quality, enum state state, const char *reason);
/* Takes in @other's doubts and coverage, for a figure made of both. */
void quality_join(struct quality *quality, struct quality other);

static inline double quality_coverage(struct quality quality)
{
	return quality.enabled ? (double)quality.running / (double)quality.enabled : 1;
}

#endif /* PMCREAD_COUNT_ACCOUNT_H */
