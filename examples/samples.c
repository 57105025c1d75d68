// SPDX-License-Identifier: GPL-2.0-only
/*
 * Samples every CPU by a timer for a second, and prints where each was.
 *
 *   cc samples.c $(pkg-config --cflags --libs libpmcmod)
 */
#include <err.h>
#include <pmcmod/pmcmod.h>
#include <stdio.h>
#include <unistd.h>

static void print(const struct pmc_record *record, int cpu, void *data)
{
	const struct pmc_record_sample *sample = (const void *)record;

	if (record->type == PMC_RECORD_SAMPLE)
		printf("cpu %d pid %u vm %llu ip %#llx\n", cpu, sample->pid,
		       sample->vm_id, sample->ip);
}

static void check(const struct pmc_session *session, int ret)
{
	if (ret)
		errx(1, "%s", pmc_error(session));
}

int main(void)
{
	static const struct pmc_request request = {
		.events = { { .type = PMC_EVENT_SOFTWARE,
			      .config = PMC_SW_TIME,
			      .frequency = 100 } },
		.nr_events = 1,
		.key = PMC_KEY_NONE,
	};
	struct pmc_session *session = pmc_session_new();
	struct pmc_grant grant;
	struct pmc_caps caps;

	if (!session)
		errx(1, "out of memory");
	check(session, pmc_open(session, &caps));
	check(session, pmc_start(session, &request, &grant));
	sleep(1); /* to go on for longer, poll() pmc_fd() and read in between */
	check(session, pmc_stop(session));
	check(session, pmc_read(session, PMC_READ_ALL, print, NULL));
	pmc_session_free(session);
	return 0;
}
