// SPDX-License-Identifier: GPL-2.0-only
/*
 * An event that took turns is scaled interval by interval, by the owner's own
 * time on a CPU. A total is a sum of such estimates, and so never falls. For it,
 * intervals are pooled until the event has had a fair sample. So time without a
 * turn enters the total alone, where no interval shows it as a spike, and is never
 * judged by a few microseconds.
 */
#include <stdlib.h>

#include "account.h"
#include "util/util.h"

/* About four turns. Less than that says little of the rest. */
#define FAIR_SAMPLE_NS (16 * NSEC_PER_MSEC)
/* Rates are taken to differ at twice the other, if that is more than chance. */
#define UNEVEN_RATIO 2
#define UNEVEN_LEAST_EVENTS 100

#define NO_TURN "it had no turn on a counter; count fewer events, or for longer"
#define FEW_TURNS \
	"it had a counter for only a few turns, so this is rough; count fewer events, or for longer"
#define UNEVEN \
	"its rate changed while it shared a counter, so this is rough; count fewer events"
#define OTHER_CORES \
	"this event exists on one type of core, and the work ran on the other too"

struct meter {
	uint64_t open;
	struct value closed[NR_SPANS];

	/* For an event that takes turns. */
	uint64_t counted; /* in all, before scaling */
	struct value pool; /* what the total does not cover yet, unscaled */
	double lowest, highest; /* of the intervals' rates, once it is rated */
	bool rated;
};

/* For each wait, and then each type of core. A meter would be six times the size. */
struct stopwatch {
	uint64_t open;
	uint64_t closed[NR_SPANS];
};

static unsigned int core_index(const struct layout *layout, enum core_type core)
{
	return layout->nr_waits + core;
}

static unsigned int width_of(const struct layout *layout)
{
	return core_index(layout, NR_CORE_TYPES);
}

static unsigned int domains_of(const struct layout *layout)
{
	return layout->merged ? 1 : PMC_NR_DOMAINS;
}

static struct meter *meters_of(const struct account *account,
			       enum pmc_domain domain)
{
	const struct layout *layout = account->layout;

	return account->meters +
	       (layout->merged ? 0 : (size_t)domain * layout->nr_values);
}

static struct stopwatch *watches_of(const struct account *account,
				    enum pmc_domain domain)
{
	const struct layout *layout = account->layout;

	return account->watches +
	       (layout->merged ? 0 : (size_t)domain * width_of(layout));
}

static size_t nr_meters(const struct account *account)
{
	return (size_t)domains_of(account->layout) * account->layout->nr_values;
}

static size_t nr_watches(const struct account *account)
{
	return (size_t)domains_of(account->layout) * width_of(account->layout);
}

void account_init(struct account *account, const struct layout *layout)
{
	*account = (struct account){ .layout = layout };
	account->meters = xcalloc(nr_meters(account), sizeof(struct meter));
	account->watches =
		xcalloc(nr_watches(account), sizeof(struct stopwatch));
}

void account_free(struct account *account)
{
	free(account->meters);
	free(account->watches);
}

void account_add(struct account *account, enum pmc_domain domain,
		 enum core_type core, const __u64 *values)
{
	const struct layout *layout = account->layout;
	struct stopwatch *watches = watches_of(account, domain);
	struct meter *meters = meters_of(account, domain);

	for (unsigned int i = 0; i < layout->nr_values; i++) {
		const struct value_info *info = &layout->values[i];

		if (info->turns[domain] && (!info->core || info->core == core))
			meters[i].open += values[i];
	}
	for (unsigned int i = 0; i < layout->nr_waits; i++)
		watches[i].open += values[layout->nr_values + i];
	watches[core_index(layout, core)].open += values[layout->clock];
}

void account_add_open(struct account *account, const struct account *more)
{
	for (size_t i = 0; i < nr_meters(account); i++)
		account->meters[i].open += more->meters[i].open;
	for (size_t i = 0; i < nr_watches(account); i++)
		account->watches[i].open += more->watches[i].open;
}

static uint64_t scale(uint64_t count, uint64_t by, uint64_t over)
{
	__uint128_t scaled = ((__uint128_t)count * by + over / 2) / over;

	return scaled > UINT64_MAX ? UINT64_MAX : (uint64_t)scaled;
}

/* Guest time that a borrowed PMU has missed is never made up for by scaling. */
static struct quality measure_time(const struct account *account,
				   enum pmc_domain domain, unsigned int index)
{
	const struct layout *layout = account->layout;
	const struct meter *meters = meters_of(account, domain);
	unsigned int wait = layout->values[index].wait;
	uint64_t time = meters[layout->clock].open;
	uint64_t waited =
		wait ? watches_of(account, domain)[wait - layout->nr_values]
				.open :
		       0;

	for (int i = 0; wait && layout->uncounted >= 0 && i < NR_UNCOUNTED; i++)
		time -= MIN(time, meters[layout->uncounted + i].open);
	return (struct quality){
		.enabled = time,
		.running = time - MIN(time, waited),
	};
}

static void note_rate(struct meter *meter, const struct value *sample)
{
	double rate = (double)sample->n / (double)sample->quality.running;

	meter->lowest = meter->rated ? MIN(meter->lowest, rate) : rate;
	meter->highest = MAX(meter->highest, rate);
	meter->rated = true;
}

static uint64_t scaled(const struct value *value)
{
	const struct quality *time = &value->quality;

	return time->running ? scale(value->n, time->enabled, time->running) :
			       value->n;
}

/* Scales @interval, and returns what the total gains. */
static uint64_t estimate(struct meter *meter, struct value *interval)
{
	struct value *pool = &meter->pool;
	uint64_t gain;

	meter->counted += interval->n;
	pool->n += interval->n;
	pool->quality.enabled += interval->quality.enabled;
	pool->quality.running += interval->quality.running;
	interval->n = scaled(interval);

	if (pool->quality.running >= FAIR_SAMPLE_NS)
		note_rate(meter, pool);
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
static void close_value(const struct account *account, struct meter *meter,
			struct quality time, struct quality verdict)
{
	struct value *interval = &meter->closed[SPAN_INTERVAL];
	struct value *total = &meter->closed[SPAN_TOTAL];

	if (!account->judged && !total->quality.state)
		total->quality.state = verdict.state;
	add_doubt(&total->quality, verdict);

	*interval = (struct value){ .quality = { verdict.state, verdict.reason,
						 0, 0 } };
	if (verdict.state == STATE_NOT_COUNTED)
		return;
	interval->n = meter->open;
	interval->quality.enabled = time.enabled;
	interval->quality.running = time.running;
	total->n += estimate(meter, interval);
	total->quality.enabled += time.enabled;
	total->quality.running += time.running;
}

void account_close(struct account *account, const struct verdict *verdict)
{
	const struct layout *layout = account->layout;

	for (unsigned int d = 0; d < domains_of(layout); d++) {
		struct meter *meters = meters_of(account, d);

		for (unsigned int i = 0; i < layout->nr_values; i++)
			close_value(account, &meters[i],
				    measure_time(account, d, i),
				    verdict->of[d][i]);
		for (unsigned int i = 0; i < layout->nr_values; i++)
			meters[i].open = 0;
	}
	for (size_t i = 0; i < nr_watches(account); i++) {
		struct stopwatch *watch = &account->watches[i];

		watch->closed[SPAN_INTERVAL] = watch->open;
		watch->closed[SPAN_TOTAL] += watch->open;
		watch->open = 0;
	}
	account->judged = true;
}

void account_settle(struct account *account)
{
	for (size_t i = 0; i < nr_meters(account); i++) {
		struct meter *meter = &account->meters[i];
		struct value *total = &meter->closed[SPAN_TOTAL];
		const struct quality *pooled = &meter->pool.quality;

		total->n += meter->pool.n;
		if (total->quality.running)
			total->n += scale(meter->counted,
					  pooled->enabled - pooled->running,
					  total->quality.running);
		meter->pool = (struct value){ 0 };
	}
}

void account_doubt(struct account *account, const char *reason)
{
	for (size_t i = 0; i < nr_meters(account); i++)
		account->meters[i].closed[SPAN_TOTAL].quality =
			(struct quality){ STATE_PARTIAL, reason, 0, 0 };
}

static void worsen(struct quality *quality, enum state state,
		   const char *reason)
{
	if (state > quality->state ||
	    (state == quality->state && !quality->reason)) {
		quality->state = state;
		quality->reason = reason;
	}
}

void quality_join(struct quality *quality, struct quality other)
{
	worsen(quality, other.state, other.reason);
	if (!quality->enabled ||
	    quality_coverage(other) < quality_coverage(*quality)) {
		quality->enabled = other.enabled;
		quality->running = other.running;
	}
}

static bool is_uneven(const struct meter *meter)
{
	return meter->highest > UNEVEN_RATIO * meter->lowest &&
	       meter->highest * FAIR_SAMPLE_NS >= UNEVEN_LEAST_EVENTS;
}

static void judge_turns(const struct meter *meter, enum span span,
			struct quality *quality)
{
	if (quality->running == quality->enabled)
		return;
	if (!quality->running)
		worsen(quality, STATE_NOT_COUNTED, NO_TURN);
	else if (quality->running < FAIR_SAMPLE_NS)
		worsen(quality, STATE_SCALED, FEW_TURNS);
	else if (span == SPAN_TOTAL && is_uneven(meter))
		worsen(quality, STATE_SCALED, UNEVEN);
	else
		worsen(quality, STATE_SCALED, NULL);
}

uint64_t account_uncounted(const struct account *account, enum span span)
{
	const struct meter *meters = meters_of(account, PMC_GUEST);
	int first = account->layout->uncounted;
	uint64_t time = 0;

	for (int i = 0; first >= 0 && i < NR_UNCOUNTED; i++)
		time += meters[first + i].closed[span].n;
	return time;
}

/* Never scaled: what a guest profiles itself is not like the rest of its work. */
static void judge_uncounted(const struct account *account, enum span span,
			    struct quality *quality)
{
	static const char *const reasons[NR_UNCOUNTED] = {
		"the guest was using its own PMU",
		"the guest reset its PMU or changed its VPA",
		"the guest ran too long at a time for 32-bit counters",
	};
	const struct layout *layout = account->layout;
	const struct meter *meters = meters_of(account, PMC_GUEST);
	bool all = account_uncounted(account, span) >=
		   meters[layout->clock].closed[span].n;

	for (int i = 0; layout->uncounted >= 0 && i < NR_UNCOUNTED; i++)
		if (meters[layout->uncounted + i].closed[span].n)
			worsen(quality, all ? STATE_NOT_COUNTED : STATE_PARTIAL,
			       reasons[i]);
}

static void judge_cores(const struct layout *layout,
			const struct stopwatch *watches, enum span span,
			enum core_type core, struct quality *quality)
{
	bool here = watches[core_index(layout, core)].closed[span];

	for (enum core_type other = 0; other < NR_CORE_TYPES; other++)
		if (other != core &&
		    watches[core_index(layout, other)].closed[span])
			worsen(quality,
			       here ? STATE_PARTIAL : STATE_NOT_COUNTED,
			       OTHER_CORES);
}

struct value account_value(const struct account *account, enum span span,
			   enum pmc_domain domain, int index)
{
	const struct layout *layout = account->layout;
	const struct value_info *info = &layout->values[index];
	const struct meter *meters = meters_of(account, domain);
	struct value value = meters[index].closed[span];

	if (!info->hardware)
		return value;
	if (info->core)
		judge_cores(layout, watches_of(account, domain), span,
			    info->core, &value.quality);
	if ((layout->merged || domain == PMC_GUEST) && info->turns[PMC_GUEST])
		judge_uncounted(account, span, &value.quality);
	judge_turns(&meters[index], span, &value.quality);
	return value;
}

bool account_is_zero(const struct account *account, enum span span)
{
	for (size_t i = 0; i < nr_meters(account); i++)
		if (account->meters[i].closed[span].n)
			return false;
	for (size_t i = 0; i < nr_watches(account); i++)
		if (account->watches[i].closed[span])
			return false;
	return true;
}
