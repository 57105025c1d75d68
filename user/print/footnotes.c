// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "footnotes.h"
#include "util/text.h"

const char *quality_mark(struct quality quality)
{
	bool estimate = quality.running < quality.enabled;

	if (quality.state == STATE_PARTIAL)
		return estimate ? ">=~" : ">=";
	if (quality.state == STATE_UPPER_BOUND)
		return estimate ? "<=~" : "<=";
	return quality.state == STATE_SCALED ? "~" : "";
}

double quality_percent(struct quality quality, int places)
{
	double percent = 100 * quality_coverage(quality);
	double step = pow(10, -places);

	if (!quality.running || quality.running == quality.enabled)
		return percent;
	return MAX(step, MIN(percent, 100 - step));
}

void notes_add(struct notes *notes, char *line)
{
	size_t i = 0;

	if (!line)
		return;
	while (i < notes->n && strcmp(notes->lines[i], line) != 0)
		i++;
	if (i == notes->n && i < MAX_NOTES)
		notes->lines[notes->n++] = line;
	else
		free(line);
}

void notes_add_quality(struct notes *notes, struct quality quality)
{
	__auto_type last = &notes->qualities[quality.state];
	bool estimate = quality.running < quality.enabled;

	if (last->noted && last->reason == quality.reason && last->estimate >= estimate)
		return;
	*last = (typeof(*last)){ true, estimate, quality.reason };
	if (*quality_mark(quality) && estimate)
		notes_printf(
			notes,
			"~ scaled: events were multiplexed, or left their counters to others; in brackets, the share of time that each had one");

	if (quality.state == STATE_SCALED && quality.reason)
		notes_printf(notes, "~ rough: %s", quality.reason);
	else if (quality.state == STATE_UPPER_BOUND)
		notes_printf(notes, "<= upper bound: %s", quality.reason);
	else if (quality.state == STATE_PARTIAL)
		notes_printf(notes, ">= partial: %s", quality.reason);
	else if (quality.state == STATE_NOT_COUNTED)
		notes_printf(notes, "n/c not counted: %s", quality.reason);
}

static void add_lost(struct notes *notes, uint64_t n, const char *what)
{
	if (n)
		notes_printf(notes, "%" PRIu64 " records of %s", n, what);
}

/* Some always are, as during an exec. */
#define NOTABLE_CUT_PARTS 20

void notes_add_losses(struct notes *notes, const struct loss_stats *stats)
{
	const uint64_t *lost = stats->lost.of;

	notes_printf(notes, "%" PRIu64 " samples, %" PRIu64 " lost", stats->samples,
		     samples_lost(&stats->lost));
	add_lost(
		notes, lost[LOST_TASKS],
		"tasks and mappings were lost; those that still existed were read again from /proc");
	add_lost(notes, lost[LOST_SWITCHES], "switches were lost");
	add_lost(notes, lost[LOST_EXITS], "VM entries and exits were lost");
	if (lost[LOST_RING_FULL] || lost[LOST_TASKS] || lost[LOST_SWITCHES] || lost[LOST_EXITS])
		notes_printf(
			notes,
			"the ring buffers were full; raise -m, sample less often, or write to something faster");
	if (stats->stacks_dropped)
		notes_printf(
			notes,
			"%" PRIu64
			" samples have no callers in user space, since unwinding fell behind; sample less often with -F or -c, or if there are frame pointers use --call-graph fp",
			stats->stacks_dropped);
	if (stats->stacks_cut > stats->samples / NOTABLE_CUT_PARTS)
		notes_printf(
			notes,
			"%" PRIu64
			" stacks stop short of their thread's start: they are deeper than what was copied, or pass through code with neither unwind tables nor frame pointers",
			stats->stacks_cut);
	if (stats->pauses)
		notes_printf(
			notes,
			"perf paused sampling %" PRIu64
			" times to protect the host, so the samples stand for less than was done; lower -F or raise -c",
			stats->pauses);
	if (stats->throttles)
		notes_printf(
			notes,
			"sampling was throttled to protect the host; the longer periods make up for it");
	if (stats->marker_flags & PMC_MARKER_PMU_TAKEN)
		notes_printf(
			notes,
			"someone else programmed the PMU; hardware samples and counts are void in each interval whose marker has pmu_taken");
	if (stats->marker_flags & PMC_MARKER_PMU_TAKEN && stats->marker_flags & PMC_MARKER_MEDIATED)
		notes_printf(notes, MEDIATED_PMU);
	if (stats->marker_flags & PMC_MARKER_CPU_MISSED)
		notes_printf(notes, CPU_MISSED);
	if (stats->marker_flags & PMC_MARKER_KVM_UNSEEN)
		notes_printf(
			notes,
			"the module could not follow KVM's guests; their samples and counts may be the host's here, and PEBS has stopped");
}

/* A change of turns or of mode takes less. */
#define LEAST_UNSAMPLED_SHARE 0.001

/* Samples of a short run are off by some percent through chance alone. */
#define LEAST_UNSAMPLED_EVENTS 0.1

static bool counts_the_same(const struct event *a, const struct event *b)
{
	return event_is_hardware(a) && event_is_hardware(b) && a->value_index >= 0 &&
	       b->value_index >= 0 && a->encoding.config == b->encoding.config &&
	       a->encoding.extra_value == b->encoding.extra_value && a->modes == b->modes &&
	       a->domains == b->domains && a->encoding.core == b->encoding.core;
}

/* A lower bound of what happened, where @sampler's event is counted too. */
static uint64_t count_beside(const struct model *model, const struct event *sampler)
{
	const struct event_list *list = model->events;
	const struct event *event = list->events;
	uint64_t n = 0;

	while (event < list->events + list->n &&
	       (event->samples || !counts_the_same(event, sampler)))
		event++;
	if (event == list->events + list->n)
		return 0;
	for (unsigned int d = 0; d < layout_domains(&list->layout); d++) {
		struct value value = event_value(&aggr_table_at(&model->aggrs, 0)->account,
						 SPAN_TOTAL, event, d);

		if (value.quality.state == STATE_EXACT && !sampler->withheld[d] &&
		    (list->layout.merged || event->domains & 1U << d))
			n += value.n;
	}
	return n;
}

/* Without a count, a fixed period still bounds what its last part has left out. */
static void add_unsampled_events(struct notes *notes, const struct model *model,
				 const struct event *sampler)
{
	uint64_t all = count_beside(model, sampler);
	uint64_t sampled = model->periods[sampler->value_index] +
			   (sampler->addend_index < 0 ? 0 : model->periods[sampler->addend_index]);
	uint32_t period = model->events->sampling.period;
	char *name autofree = text_for_terminal(sampler->name);

	if ((double)sampled < (1 - LEAST_UNSAMPLED_EVENTS) * (double)all)
		notes_printf(notes,
			     "%s: the samples stand for %" PRIu64 " of the %" PRIu64
			     " events that were counted; the rest went unsampled",
			     name, sampled, all);
	else if (!all && period > LEAST_UNSAMPLED_EVENTS * (double)sampled)
		notes_printf(notes,
			     "%s: the samples stand for %" PRIu64 " events, and up to %" PRIu32
			     " more on each CPU went unsampled; lower -c",
			     name, sampled, period - 1);
}

void notes_add_unsampled(struct notes *notes, const struct model *model)
{
	const struct event_list *list = model->events;

	if (model->grouping == BY_NOTHING && list->layout.samples &&
	    account_uncounted(&aggr_table_at(&model->aggrs, 0)->account, SPAN_TOTAL))
		notes_printf(
			notes,
			"some runs of guests could not be counted, as when one uses its own PMU; no sample stands for those");
	for_each_event(event, list)
		if (event->samples && event_is_hardware(event) && event->value_index >= 0 &&
		    model->grouping == BY_NOTHING && !model->lacks_samples)
			add_unsampled_events(notes, model, event);
	for (int d = 0; d < PMC_NR_DOMAINS; d++) {
		struct quality time = model->sampled[d];

		if (1 - quality_coverage(time) < LEAST_UNSAMPLED_SHARE)
			continue;
		notes_printf(
			notes,
			"sampling had a counter for only %.1f%% of %s time, since perf or a guest needed it; no sample stands for the rest, and -e cpu-clock needs no counter",
			quality_percent(time, 1), d == PMC_GUEST ? "guests'" : "the host's");
	}
}

char *shutout_text(const struct model *model)
{
	uint32_t flags = model->start_flags;

	if (model->replayed || model->mode != PMC_MARKER_DIRECT || flags & PMC_START_PMU_YIELDS)
		return NULL;
	return xasprintf("direct mode: until the end, %s no counters%s",
			 model->events->layout.uncounted >= 0 ? "perf on the host gets" :
								"perf and guests get",
			 flags & PMC_START_WATCHDOG_PAUSED ? " and the NMI watchdog is paused" :
							     "");
}

struct caveat {
	const char *name, *text;
};

/* A line for each text, with all the names that it is about. */
static void add_caveats(struct notes *notes, const struct caveat *caveats, size_t n,
			const char *lead)
{
	for (size_t i = 0; i < n; i++) {
		char *names = NULL, *line;

		for (size_t j = 0; j < n; j++)
			if (!strcmp(caveats[j].text, caveats[i].text))
				append_item(&names, caveats[j].name);
		line = xasprintf("%s: %s%s", names, lead, caveats[i].text);
		notes_add(notes, text_for_terminal(line));
		free(line);
		free(names);
	}
}

/* What cannot be counted at all. */
void notes_add_withheld(struct notes *notes, const struct event_list *events)
{
	struct caveat caveats[MAX_EVENTS + MAX_METRICS];
	size_t n = 0;

	for_each_event(event, events)
		if (event->origin != EVENT_COPY && event_never_counted(event))
			caveats[n++] = (struct caveat){ event->name, event_never_counted(event) };
	for_each_metric(metric, events)
		if (metric->asked && metric->unavailable)
			caveats[n++] = (struct caveat){ metric->info->name, metric->unavailable };
	add_caveats(notes, caveats, n, "not counted: ");
}

void notes_add_caveats(struct notes *notes, const struct report *report,
		       const struct columns *columns)
{
	const struct event_list *events = report->events;
	struct caveat caveats[MAX_METRICS + 1];
	size_t n = 0;

	for_each_metric(metric, events)
		if (metric->caveat && !metric->unavailable &&
		    (!columns || columns_have(columns, metric)))
			caveats[n++] = (struct caveat){ metric->info->name, metric->caveat };
	if (!report->per_vcpu && report_llc_caveat(report))
		caveats[n++] = (struct caveat){ "LLC%", report_llc_caveat(report) };
	add_caveats(notes, caveats, n, "");
}

void notes_print(FILE *out, const struct notes *notes)
{
	for (size_t i = 0; i < notes->n; i++) {
		char *line autofree = text_for_terminal(notes->lines[i]);

		fprintf(out, "%s\n", line);
	}
}

void notes_free(struct notes *notes)
{
	while (notes->n)
		free(notes->lines[--notes->n]);
	*notes = (struct notes){ 0 };
}

void notice_notes(struct notes *notes)
{
	for (size_t i = 0; i < notes->n; i++)
		notice("%s", notes->lines[i]);
	notes_free(notes);
}
