// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "guest-split.h"
#include "metric-eval.h"
#include "util/util.h"

#define LARGEST_RESULT 1e30 /* that can be printed */

static struct value add_up(const struct row *row, const struct sum *sum, enum pmc_domain domain)
{
	struct value total = { 0 };

	for (unsigned int i = 0; i < sum->n; i++) {
		struct value term = row->values[domain][sum->terms[i].event];

		total.n += sum->terms[i].weight * term.n;
		quality_join(&total.quality, term.quality);
	}
	return total;
}

/* Whether the host's count was taken in the same turns as the guest's. */
static bool shares_turns(const struct report *report, const struct sum *sum)
{
	const struct event_list *list = report->events;
	int index = list->events[sum->terms[0].event].value_index;
	const struct value_info *values = list->layout.values;

	return index < 0 || values[index].turns[PMC_HOST] == values[index].turns[PMC_GUEST];
}

static bool applies(const struct report *report, const struct row *row, const struct metric *metric)
{
	if (row->kind == ROW_UNATTRIBUTED ||
	    (metric->info->flags & ONLY_IN_VM && !row_is_guest(row)))
		return false;
	return metric->info->form != FORM_HOST_SHARE || metric->unavailable ||
	       shares_turns(report, &metric->over);
}

/* A ratio of bounds is no bound at all. */
static enum state state_of_ratio(struct quality operands)
{
	if (operands.state <= STATE_SCALED)
		return operands.state;
	return split_is_the_doubt(operands) ? STATE_SCALED : STATE_NOT_COUNTED;
}

static struct result evaluate(const struct report *report, const struct row *row,
			      const struct metric *metric, enum pmc_domain domain)
{
	struct result result = { .quality = add_up(row, &metric->over, domain).quality };
	double values[MAX_EVENTS];

	for (unsigned int i = 0; i < report->events->n; i++)
		values[i] = (double)row->values[domain][i].n;
	result.value = metric->info->scale *
		       expr_eval(&metric->expr, values, seconds(report->interval_ns));
	result.quality.state = state_of_ratio(result.quality);
	result.known = result.quality.state != STATE_NOT_COUNTED &&
		       fabs(result.value) < LARGEST_RESULT;
	return result;
}

struct result metric_result(const struct report *report, const struct row *row,
			    const struct metric *metric)
{
	enum pmc_domain domain = row_is_guest(row) ? PMC_GUEST : PMC_HOST;
	const struct metric_info *info = metric->info;
	struct value over, under = { .n = 1 };
	struct result result = { 0 };
	double scale = info->scale;

	if (!applies(report, row, metric))
		return result;
	if (metric->unavailable) {
		result.quality.state = STATE_NOT_COUNTED;
		result.quality.reason = metric->unavailable;
		return result;
	}

	if (info->form == FORM_EXPRESSION)
		return evaluate(report, row, metric, domain);

	over = add_up(row, &metric->over, info->form == FORM_HOST_SHARE ? PMC_HOST : domain);
	if (info->form == FORM_RATIO) {
		under = add_up(row, &metric->under, domain);
	} else if (info->form == FORM_HOST_SHARE) {
		under = add_up(row, &metric->over, PMC_GUEST);
		under.n += over.n;
	} else if (info->form == FORM_PER_SECOND) {
		under.n = report->interval_ns;
		scale *= NSEC_PER_SEC;
	}
	result.quality = over.quality;
	quality_join(&result.quality, under.quality);

	if (info->form == FORM_RATIO || info->form == FORM_HOST_SHARE)
		result.quality.state = state_of_ratio(result.quality);
	result.known = result.quality.state != STATE_NOT_COUNTED && under.n;
	if (result.known) {
		result.n = over.n;
		result.value = scale * (double)over.n / (double)under.n;
	}
	return result;
}
