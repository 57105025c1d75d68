// SPDX-License-Identifier: GPL-2.0-only
/* Markers that are written while NMIs lose samples to a full ring. */
#include <err.h>
#include <unistd.h>

#include "abi.h"
#include "lib/session.h"
#include "tests/lab/workloads/work.h"

#define FLUSH_FOR_MS 30000

struct markers {
	uint64_t written; /* as the first with a loss has it */
	long compared, wrong;
};

/* Nobody reads the samples: once one is lost, all further ones are. */
static void check_marker(const struct pmc_record *record, int cpu, void *data)
{
	const struct pmc_record_marker *marker = (const void *)record;
	struct markers *markers = data;
	uint64_t written;

	if (record->type != PMC_RECORD_MARKER || !marker->samples_lost_full)
		return;
	written = marker->samples_taken - marker->samples_lost_full - marker->samples_lost_nested -
		  marker->samples_lost_garbled;
	if (!markers->compared++)
		markers->written = written;
	markers->wrong += written != markers->written;
}

void test_markers(void)
{
	struct pmc_request request;
	struct pmc_session *session = open_session(&request);
	uint64_t sequence, end = now_ms() + FLUSH_FOR_MS;
	struct markers markers = { 0 };
	struct pmc_cpus first = { 0 };

	pin(0);
	pmc_cpus_add(&first, 0);
	request.cpus = &first;
	request.key = PMC_KEY_NONE;
	request.ring_size = (uint32_t)sysconf(_SC_PAGESIZE);
	request.events[0] = instructions();
	request.events[0].period = PMC_MIN_PERIOD;
	request.events[0].domains = 1U << PMC_HOST;
	must_start(session, &request);

	while (now_ms() < end)
		if (pmc_flush(session, &sequence) ||
		    pmc_ring_read(&session->rings[PMC_CPU_RING(0)], sequence, check_marker, NULL,
				  &markers))
			errx(1, "no marker: %s", pmc_error(session));
	at_least("markers beside a full ring of samples", markers.compared, 100);
	is("none takes a lost sample for a written one", markers.wrong, 0);
	pmc_session_free(session);
}
