// SPDX-License-Identifier: GPL-2.0-only
/* With rings of a page, every sample is delivered or known to be lost. */
#include <errno.h>
#include <unistd.h>

#include "abi.h"
#include "audit.h"
#include "tests/lab/workloads/work.h"

#define PERIOD 100003

/* Enough to fill a ring on each of two CPUs. */
static uint64_t ringfuls(void)
{
	return 3 * (uint64_t)sysconf(_SC_PAGESIZE) / sizeof(struct pmc_record_sample);
}

static void take_samples(uint64_t n)
{
	do_work(&(struct work){ .spins = n * PERIOD, .misses = 1 });
}

void test_losses(void)
{
	const uint32_t self = (uint32_t)getpid();
	struct pmc_request request;
	struct audit audit = { .session = open_session(&request), .request = &request };
	const struct attr fd = { PMC_ATTR_FD, 4, (uint64_t)pmc_fd(audit.session) };
	uint64_t stalled;

	request.events[1] = instructions();
	request.events[1].period = PERIOD;
	request.events[1].modes = PMC_MODE_USER;
	request.events[1].flags = PMC_EVENT_F_STACKS;
	request.events[0].modes = PMC_MODE_USER;
	request.nr_events = 2;
	request.key = PMC_KEY_NONE;
	request.pids = (struct pmc_ids){ &self, 1 };
	request.ring_size = (uint32_t)sysconf(_SC_PAGESIZE);
	must_start(audit.session, &request);

	for (int i = 0; i < 20; i++) {
		take_samples(ringfuls() / 10);
		audit_flush(&audit);
	}
	at_least("a reader that keeps up goes round the ring",
		 (long long)(audit.bytes / request.ring_size), 3);

	take_samples(ringfuls());
	is("replies that nobody reads overflow their socket",
	   raw_flood(raw_begin(PMC_CMD_FLUSH, ATTRS(fd))), ENOBUFS);
	audit_read(&audit);
	audit_flush(&audit);
	stalled = audit.cpus[0].lost + audit.cpus[1].lost;
	at_least("a stalled reader loses samples", (long long)stalled, 1);

	take_samples(ringfuls());
	audit_report("all adds up, and no record is torn", &audit);
	at_least("with those lost just before the stop", (long long)(audit.lost - stalled), 1);
	is("no count is lost", (long long)audit_total(&audit, 0), 22);
	pmc_session_free(audit.session);
}
