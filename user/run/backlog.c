// SPDX-License-Identifier: GPL-2.0-only
#include "backlog.h"

/* Four million samples. Beyond that the rings fill, and count what they lose. */
#define LARGEST_BACKLOG (256 << 20)

static void keep(const struct pmc_record *record, int cpu, void *data)
{
	struct backlog *backlog = data;

	witness_note(backlog->witness, record);
	spool_add(record, cpu, &backlog->records);
}

/* The run meets any failure again at its own next drain. */
static bool drain(void *data)
{
	struct backlog *backlog = data;

	return run_stop_if_due(backlog->run) &&
	       !live_drain(&backlog->run->live) &&
	       backlog->records.size < LARGEST_BACKLOG;
}

void backlog_begin(struct backlog *backlog)
{
	struct feed *feed = &backlog->run->feed;

	backlog->tap = feed->tap;
	backlog->run_tap = feed->run_tap;
	feed->tap = (struct sink){ keep, backlog };
	feed->run_tap = NULL;
	sandbox_keep_vigil(&(struct vigil){
		.fd = pmc_fd(backlog->run->live.session),
		.other_fd = backlog->run->began ? &backlog->run->ending.fd :
						  NULL,
		.on_input = drain,
		.data = backlog,
		.hurried = backlog->hurried,
	});
}

void backlog_end(struct backlog *backlog)
{
	struct feed *feed = &backlog->run->feed;

	sandbox_keep_vigil(NULL);
	feed->tap = backlog->tap;
	feed->run_tap = backlog->run_tap;
	spool_play(&backlog->records, feed->tap.fn, feed->tap.data);
	spool_free(&backlog->records);
}

void backlog_settle(struct backlog *backlog, pmc_record_fn *fn)
{
	if (!backlog->witness->maps.size)
		return;
	backlog_begin(backlog);
	witness_settle(backlog->witness, (struct sink){ fn, backlog->run });
	backlog_end(backlog);
}

void backlog_pass(struct backlog *backlog, const struct pmc_record *record,
		  int cpu, pmc_record_fn *fn)
{
	if (witness_take(backlog->witness, record, cpu))
		return;
	if (!info_is(record, "interval")) {
		fn(record, cpu, backlog->run);
		return;
	}
	backlog_begin(backlog);
	witness_settle(backlog->witness, (struct sink){ fn, backlog->run });
	fn(record, cpu, backlog->run);
	backlog_end(backlog);
}
