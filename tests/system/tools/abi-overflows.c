// SPDX-License-Identifier: GPL-2.0-only
/* Every counter that can sample does so at once, and for the same event. */
#include <errno.h>
#include <unistd.h>

#include "abi.h"
#include "audit.h"
#include "tests/lab/workloads/work.h"

#define WORK 20000000

static uint64_t periods[PMC_MAX_SAMPLERS];

static void add_period(const struct pmc_record *record, int cpu, void *data)
{
	const struct pmc_record_sample *sample = (const void *)record;

	if (record->type == PMC_RECORD_SAMPLE)
		periods[sample->event % PMC_MAX_SAMPLERS] += sample->period;
}

/* Returns the number of samplers. x86's fixed counters cannot be any, nor PMC5 and PMC6. */
static unsigned int sample_on_all(struct audit *audit, uint32_t period, uint32_t modes)
{
	static struct pmc_request request;
	static uint32_t self;

	*audit = (struct audit){ .session = open_session(&request),
				 .request = &request,
				 .also = add_period };
	request.nr_events =
		caps.kind >= PMC_PMU_POWER8 ? 4 : __builtin_popcount((uint32_t)caps.counters);
	for (unsigned int i = 0; i < request.nr_events; i++) {
		request.events[i] = instructions();
		request.events[i].period = period;
		request.events[i].modes = modes;
		request.events[i].domains = 1U << PMC_HOST;
		periods[i] = 0;
	}
	self = (uint32_t)getpid();
	request.pids = (struct pmc_ids){ &self, 1 };
	request.ring_size = 4 << 20;
	must_start(audit->session, &request);
	do_work(&(struct work){ .spins = WORK });
	audit_report("all adds up", audit);
	pmc_session_free(audit->session);
	return request.nr_events;
}

void test_overflows(void)
{
	unsigned int n, right = 0;
	struct audit audit;

	/* The period under way at the end has no sample, and a throttle may lengthen it. */
	n = sample_on_all(&audit, 1000003, PMC_MODE_USER);
	for (unsigned int i = 0; i < n; i++)
		right += periods[i] >= WORK / 4 * 3 && periods[i] <= WORK + WORK / 20;
	is("counters that overflow together each have their samples", right, n);

	right = 0;
	n = sample_on_all(&audit, PMC_MIN_PERIOD, PMC_MODE_ALL);
	for (unsigned int i = 0; i < n; i++)
		right += audit.samples[i] && audit.throttles[i];
	is("at the shortest period, each is throttled and says so", right, n);
}
