// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "tally.h"

void tally_add(struct tally *sum, const struct tally *more)
{
	for (int d = 0; d < PMC_NR_DOMAINS; d++)
		for (int i = 0; i < PMC_MAX_EVENTS; i++)
			sum->n[d][i] += more->n[d][i];
}

bool tally_is_zero(const struct tally *tally)
{
	static const struct tally zero;

	return !memcmp(tally, &zero, sizeof(zero));
}

/* What was not counted stays out of the total, which is then a lower bound. */
void account_close(struct account *account, const struct verdict *verdict)
{
	for (int d = 0; d < PMC_NR_DOMAINS; d++)
		for (int i = 0; i < PMC_MAX_EVENTS; i++)
			if (verdict->of[d][i].state == STATE_NOT_COUNTED)
				account->open.n[d][i] = 0;

	account->closed[SPAN_INTERVAL] = account->open;
	tally_add(&account->closed[SPAN_TOTAL], &account->open);
	memset(&account->open, 0, sizeof(account->open));
}

static void merge(struct quality *total, const struct quality *interval)
{
	if (total->state != interval->state)
		total->state = STATE_PARTIAL;
	if (!total->reason)
		total->reason = interval->reason;
}

void standing_update(struct standing *standing, const struct verdict *verdict)
{
	struct verdict *total = &standing->verdicts[SPAN_TOTAL];

	standing->verdicts[SPAN_INTERVAL] = *verdict;
	if (!standing->judged)
		*total = *verdict;
	standing->judged = true;

	for (int d = 0; d < PMC_NR_DOMAINS; d++)
		for (int i = 0; i < PMC_MAX_EVENTS; i++)
			merge(&total->of[d][i], &verdict->of[d][i]);
}
