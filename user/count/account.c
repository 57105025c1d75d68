// SPDX-License-Identifier: GPL-2.0-only
/*
 * A multiplexed event is scaled interval by interval, by the owner's own
 * time on a CPU. A total is a sum of such estimates, and so never falls. For it,
 * intervals are pooled until the event has had a fair sample. So time without a
 * turn enters the total alone, where no interval shows it as a spike, and is never
 * judged by a few microseconds.
 *
 * Most accounts never have an estimate or a doubt. Those keep only their numbers, in
 * a sixth of the memory, which is what closing thousands of them takes its time by.
 */
#include <stdlib.h>

#include "account.h"
#include "util/util.h"

/* About four turns. Less than that says little of the rest. */
#define FAIR_SAMPLE_NS (16 * NSEC_PER_MSEC)
/* Rates are taken to differ at twice the other, if that is more than chance. */
#define UNEVEN_RATIO 2
#define UNEVEN_LEAST_EVENTS 100

/* Of an event that has no turns to wait for. */
#define FAIR_COVERAGE 0.8
#define LEAST_COVERAGE 0.1

#define NO_TURN \
	"it had no turn on a counter; count fewer events, or for longer, or when perf and guests use fewer"
#define FEW_TURNS \
	"it had a counter for only a few turns, so this is rough; count fewer events, or for longer"
#define UNEVEN "its rate changed while it shared a counter, so this is rough; count fewer events"
#define PUSHED_OFF \
	"perf, a guest's own PMU or another session had its counter for much of the time, when the work may have been different"
#define KEPT_OFF \
	"perf, a guest's own PMU or another session had its counter for nearly all of the time"
#define OTHER_CORES "work ran on a type of core that does not count this event"

/* For each value. */
struct scaling {
	struct quality closed[NR_SPANS];

	/* For an event that is multiplexed. */
	uint64_t counted; /* in all, before scaling */
	struct value pool; /* what the total does not cover yet, unscaled */
	double lowest, highest; /* of the intervals' rates, once it is rated */
	bool rated;
};

static unsigned int core_index(const struct layout *layout, enum core_type core)
{
	return layout->nr_values + layout->nr_waits + core;
}

/* The place of the time in which a value is meant to count. */
static unsigned int time_index(const struct layout *layout, unsigned int index)
{
	enum core_type core = layout->values[index].core;

	return core ? core_index(layout, core) : (unsigned int)layout->clock;
}

static unsigned int width_of(const struct layout *layout)
{
	return core_index(layout, NR_CORE_TYPES);
}

static struct span_count *counts_of(const struct account *account, enum pmc_domain domain)
{
	const struct layout *layout = account->layout;

	return account->counts + (layout->merged ? 0 : (size_t)domain * width_of(layout));
}

static struct scaling *scalings_of(const struct account *account, enum pmc_domain domain)
{
	const struct layout *layout = account->layout;

	return account->scalings + (layout->merged ? 0 : (size_t)domain * layout->nr_values);
}

static size_t nr_counts(const struct account *account)
{
	return (size_t)layout_domains(account->layout) * width_of(account->layout);
}

static size_t nr_scalings(const struct account *account)
{
	return (size_t)layout_domains(account->layout) * account->layout->nr_values;
}

void account_init(struct account *account, const struct layout *layout)
{
	*account = (struct account){ .layout = layout };
	account->counts = xcalloc(nr_counts(account), sizeof(struct span_count));
}

void account_free(struct account *account)
{
	free(account->counts);
	free(account->scalings);
}

void account_prefetch(const struct account *account)
{
	prefetch(account->counts, nr_counts(account) * sizeof(struct span_count));
}

void account_add(struct account *account, enum pmc_domain domain, enum core_type core,
		 unsigned int flags, const __u64 *values)
{
	const struct layout *layout = account->layout;
	struct span_count *counts = counts_of(account, domain);

	for (unsigned int i = 0; i < layout->nr_values; i++) {
		const struct value_info *info = &layout->values[i];

		if (info->core && info->core != core)
			continue;
		if (info->turns[domain])
			counts[i].open += values[i];
		if (info->wait)
			counts[info->wait].open += values[info->wait];
	}
	counts[core_index(layout, core)].open += values[layout->clock];
	account->open_flags |= flags;
}

void account_add_open(struct account *account, const struct account *more)
{
	for (size_t i = nr_counts(account); i--;)
		account->counts[i].open += more->counts[i].open;
	account->open_flags |= more->open_flags;
}

/* While the account has no scalings. */
static struct quality exact_quality(const struct account *account, enum span span,
				    enum pmc_domain domain, unsigned int index)
{
	const struct span_count *counts = counts_of(account, domain);
	uint64_t time = counts[time_index(account->layout, index)].closed[span];

	return (struct quality){ .enabled = time, .running = time };
}

static void need_scalings(struct account *account)
{
	const struct layout *layout = account->layout;

	if (account->scalings)
		return;
	account->scalings = xcalloc(nr_scalings(account), sizeof(struct scaling));
	for (unsigned int d = 0; d < layout_domains(layout); d++) {
		for (unsigned int i = 0; i < layout->nr_values; i++) {
			struct scaling *scaling = &scalings_of(account, d)[i];

			for (enum span span = 0; span < NR_SPANS; span++)
				scaling->closed[span] = exact_quality(account, span, d, i);
			scaling->counted = counts_of(account, d)[i].closed[SPAN_TOTAL];
		}
	}
}

static uint64_t scale(uint64_t count, uint64_t by, uint64_t over)
{
	__uint128_t scaled = ((__uint128_t)count * by + over / 2) / over;

	return scaled > UINT64_MAX ? UINT64_MAX : (uint64_t)scaled;
}

/* Guest time that a borrowed PMU has missed is never made up for by scaling. */
static struct quality measure_time(const struct account *account, enum pmc_domain domain,
				   unsigned int index)
{
	const struct layout *layout = account->layout;
	const struct span_count *counts = counts_of(account, domain);
	unsigned int wait = layout->values[index].wait;
	uint64_t time = counts[time_index(layout, index)].open;
	uint64_t waited = wait ? counts[wait].open : 0;

	for (int i = 0; wait && layout->uncounted >= 0 && i < NR_UNCOUNTED; i++)
		time -= MIN(time, counts[layout->uncounted + i].open);
	return (struct quality){
		.enabled = time,
		.running = time - MIN(time, waited),
	};
}

static void note_rate(struct scaling *scaling, const struct value *sample)
{
	double rate = (double)sample->n / (double)sample->quality.running;

	scaling->lowest = scaling->rated ? MIN(scaling->lowest, rate) : rate;
	scaling->highest = MAX(scaling->highest, rate);
	scaling->rated = true;
}

static uint64_t scaled(const struct value *value)
{
	const struct quality *time = &value->quality;

	return time->running ? scale(value->n, time->enabled, time->running) : value->n;
}

/* Scales @interval, and returns what the total gains. */
static uint64_t estimate(struct scaling *scaling, struct value *interval)
{
	struct value *pool = &scaling->pool;
	uint64_t gain;

	scaling->counted += interval->n;
	pool->n += interval->n;
	pool->quality.enabled += interval->quality.enabled;
	pool->quality.running += interval->quality.running;
	interval->n = scaled(interval);

	if (pool->quality.running >= FAIR_SAMPLE_NS)
		note_rate(scaling, pool);
	else if (pool->quality.running < pool->quality.enabled)
		return 0;
	gain = scaled(pool);
	*pool = (struct value){ 0 };
	return gain;
}

static void add_doubt(struct quality *total, struct quality interval)
{
	if (total->state != interval.state)
		total->state = STATE_PARTIAL;
	if (!total->reason)
		total->reason = interval.reason;
}

/* What was not counted stays out of the total, which is then a lower bound. */
static void close_value(const struct account *account, enum pmc_domain domain, unsigned int index,
			struct quality doubts)
{
	struct scaling *scaling = &scalings_of(account, domain)[index];
	struct span_count *count = &counts_of(account, domain)[index];
	struct quality *total = &scaling->closed[SPAN_TOTAL];
	struct value interval = { 0 };

	if (!account->judged && !total->state)
		total->state = doubts.state;
	add_doubt(total, doubts);

	if (doubts.state != STATE_NOT_COUNTED) {
		interval.n = count->open;
		interval.quality = measure_time(account, domain, index);
		count->closed[SPAN_TOTAL] += estimate(scaling, &interval);
		total->enabled += interval.quality.enabled;
		total->running += interval.quality.running;
	}
	interval.quality.state = doubts.state;
	interval.quality.reason = doubts.reason;
	count->closed[SPAN_INTERVAL] = interval.n;
	scaling->closed[SPAN_INTERVAL] = interval.quality;
}

static bool is_exact(const struct account *account, enum pmc_domain domain,
		     const struct interval_quality *doubts)
{
	const struct layout *layout = account->layout;
	const struct span_count *counts = counts_of(account, domain);
	uint64_t any = 0;

	for (unsigned int i = 0; i < layout->nr_values; i++)
		any |= doubts->of[domain][i].state;
	for (unsigned int i = 0; i < layout->nr_waits; i++)
		any |= counts[layout->nr_values + i].open;
	for (int i = 0; layout->uncounted >= 0 && i < NR_UNCOUNTED; i++)
		any |= counts[layout->uncounted + i].open;
	return !any;
}

static void close_domain(const struct account *account, enum pmc_domain domain,
			 const struct interval_quality *doubts)
{
	unsigned int nr_scaled = account->scalings ? account->layout->nr_values : 0;
	unsigned int width = width_of(account->layout);
	struct span_count *counts = counts_of(account, domain);

	for (unsigned int i = 0; i < nr_scaled; i++)
		close_value(account, domain, i, doubts->of[domain][i]);
	for (unsigned int i = 0; i < nr_scaled; i++)
		counts[i].open = 0;
	for (struct span_count *count = counts + nr_scaled; count < counts + width; count++)
		span_count_close(count);
}

void account_close(struct account *account, const struct interval_quality *doubts)
{
	for (unsigned int d = 0; d < layout_domains(account->layout); d++)
		if (!is_exact(account, d, doubts))
			need_scalings(account);
	for (unsigned int d = 0; d < layout_domains(account->layout); d++)
		close_domain(account, d, doubts);
	account->flags[SPAN_INTERVAL] = account->open_flags;
	account->flags[SPAN_TOTAL] |= account->open_flags;
	account->open_flags = 0;
	account->judged = true;
}

static void settle(struct scaling *scaling, uint64_t *total)
{
	uint64_t running = scaling->closed[SPAN_TOTAL].running;
	const struct quality *pooled = &scaling->pool.quality;

	*total += scaling->pool.n;
	if (running)
		*total += scale(scaling->counted, pooled->enabled - pooled->running, running);
	scaling->pool = (struct value){ 0 };
}

void account_settle(struct account *account)
{
	const struct layout *layout = account->layout;

	if (!account->scalings)
		return;
	for (unsigned int d = 0; d < layout_domains(layout); d++)
		for (unsigned int i = 0; i < layout->nr_values; i++)
			settle(&scalings_of(account, d)[i],
			       &counts_of(account, d)[i].closed[SPAN_TOTAL]);
}

void account_doubt(struct account *account, const char *reason)
{
	need_scalings(account);
	for (size_t i = 0; i < nr_scalings(account); i++)
		account->scalings[i].closed[SPAN_TOTAL] =
			(struct quality){ STATE_PARTIAL, reason, 0, 0 };
}

void account_doubt_values(struct account *account, const char *const *reasons)
{
	for (size_t i = 0; i < nr_scalings(account); i++) {
		const char *reason = reasons[i % account->layout->nr_values];

		if (!reason)
			continue;
		need_scalings(account);
		quality_worsen(&account->scalings[i].closed[SPAN_TOTAL], STATE_PARTIAL, reason);
	}
}

void quality_worsen(struct quality *quality, enum state state, const char *reason)
{
	if (state > quality->state || (state == quality->state && !quality->reason)) {
		quality->state = state;
		quality->reason = reason;
	}
}

void quality_join(struct quality *quality, struct quality other)
{
	quality_worsen(quality, other.state, other.reason);
	if (!quality->enabled || quality_coverage(other) < quality_coverage(*quality)) {
		quality->enabled = other.enabled;
		quality->running = other.running;
	}
}

static bool is_uneven(const struct scaling *scaling)
{
	return scaling->highest > UNEVEN_RATIO * scaling->lowest &&
	       scaling->highest * FAIR_SAMPLE_NS >= UNEVEN_LEAST_EVENTS;
}

/* Turns are spread evenly over the work. The times at which others come are not. */
static const char *why_rough(const struct scaling *scaling, enum span span, struct quality quality,
			     bool in_every_turn)
{
	if (in_every_turn)
		return quality_coverage(quality) < FAIR_COVERAGE ? PUSHED_OFF : NULL;
	if (quality.running < FAIR_SAMPLE_NS)
		return FEW_TURNS;
	return span == SPAN_TOTAL && is_uneven(scaling) ? UNEVEN : NULL;
}

static void judge_turns(const struct scaling *scaling, enum span span, struct quality *quality,
			bool in_every_turn)
{
	if (quality->running == quality->enabled)
		return;
	if (!quality->running)
		quality_worsen(quality, STATE_NOT_COUNTED, NO_TURN);
	else if (in_every_turn && quality->running < FAIR_SAMPLE_NS &&
		 quality_coverage(*quality) < LEAST_COVERAGE)
		quality_worsen(quality, STATE_NOT_COUNTED, KEPT_OFF);
	else
		quality_worsen(quality, STATE_SCALED,
			       why_rough(scaling, span, *quality, in_every_turn));
}

uint64_t account_uncounted(const struct account *account, enum span span)
{
	const struct span_count *counts = counts_of(account, PMC_GUEST);
	int first = account->layout->uncounted;
	uint64_t time = 0;

	for (int i = 0; first >= 0 && i < NR_UNCOUNTED; i++)
		time += counts[first + i].closed[span];
	return time;
}

/* Never scaled: what a guest profiles itself is not like the rest of its work. */
static void judge_uncounted(const struct account *account, enum span span, struct quality *quality)
{
	static const char *const reasons[NR_UNCOUNTED] = {
		"the guest was using its own PMU",
		"the guest reset its PMU or changed its VPA",
		"the guest ran too long at a time for 32-bit counters",
	};
	const struct layout *layout = account->layout;
	const struct span_count *counts = counts_of(account, PMC_GUEST);
	bool all = account_uncounted(account, span) >= counts[layout->clock].closed[span];

	for (int i = 0; layout->uncounted >= 0 && i < NR_UNCOUNTED; i++)
		if (counts[layout->uncounted + i].closed[span])
			quality_worsen(quality, all ? STATE_NOT_COUNTED : STATE_PARTIAL,
				       reasons[i]);
}

void account_judge_cores(const struct account *account, enum span span, enum pmc_domain domain,
			 const struct encoding *encoding, struct quality *quality)
{
	const struct span_count *counts = counts_of(account, domain);
	bool counted = false, missed = false;

	for (enum core_type core = 0; core < NR_CORE_TYPES; core++) {
		if (!counts[core_index(account->layout, core)].closed[span])
			continue;
		if (core == encoding->core || (encoding->addend && core == addend_core(encoding)))
			counted = true;
		else
			missed = true;
	}
	if (missed)
		quality_worsen(quality, counted ? STATE_PARTIAL : STATE_NOT_COUNTED, OTHER_CORES);
}

/* A type of core on which it had no turn is estimated from the other. */
void value_add_other_cores(struct value *value, struct value other)
{
	bool swapped = value->quality.state == STATE_NOT_COUNTED;
	struct value known = swapped ? other : *value, rest = swapped ? *value : other;

	if (rest.quality.state == STATE_NOT_COUNTED && rest.quality.enabled &&
	    known.quality.state != STATE_NOT_COUNTED && known.quality.enabled) {
		rest.n = scale(known.n, rest.quality.enabled, known.quality.enabled);
		rest.quality.state = STATE_SCALED;
		if (rest.quality.enabled < known.quality.running)
			rest.quality.reason = NULL;
	}
	*value = known;
	value->n += rest.n;
	value->quality.enabled += rest.quality.enabled;
	value->quality.running += rest.quality.running;
	quality_worsen(&value->quality, rest.quality.state, rest.quality.reason);
}

struct value account_value(const struct account *account, enum span span, enum pmc_domain domain,
			   int index)
{
	const struct layout *layout = account->layout;
	const struct value_info *info = &layout->values[index];
	const struct span_count *counts = counts_of(account, domain);
	const struct scaling *scaling = account->scalings ? &scalings_of(account, domain)[index] :
							    NULL;
	struct value value = { counts[index].closed[span],
			       scaling ?
				       scaling->closed[span] :
				       exact_quality(account, span, domain, (unsigned int)index) };

	if (!info->hardware || !scaling)
		return value;
	if ((layout->merged || domain == PMC_GUEST) && info->turns[PMC_GUEST])
		judge_uncounted(account, span, &value.quality);
	judge_turns(scaling, span, &value.quality,
		    info->turns[domain] == layout->values[layout->clock].turns[domain]);
	return value;
}

bool account_is_zero(const struct account *account, enum span span)
{
	for (size_t i = 0; i < nr_counts(account); i++)
		if (account->counts[i].closed[span])
			return false;
	return true;
}
