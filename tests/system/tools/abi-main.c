// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <stdio.h>

#include "abi.h"

static const uint64_t llc_misses[] = {
	[PMC_PMU_INTEL] = 0x412e,
	[PMC_PMU_AMD] = 0x4843,
	[PMC_PMU_POWER8] = 0x300fe,
};

void is(const char *what, long long actual, long long expected)
{
	if (actual == expected)
		printf("ok - %s\n", what);
	else
		printf("not ok - %s: got %lld, expected %lld\n", what, actual,
		       expected);
}

struct pmc_session *open_session(struct pmc_request *request)
{
	struct pmc_session *session = pmc_session_new();
	struct pmc_caps caps;

	if (!session || pmc_open(session, &caps))
		errx(1, "cannot open a session");
	*request = (struct pmc_request){
		.events[0] = { .type = PMC_EVENT_HARDWARE,
			       .config = llc_misses[caps.kind] },
		.nr_events = 1,
		.key = PMC_KEY_THREAD,
	};
	return session;
}

struct pmc_session *start_session(uint32_t ring_size)
{
	struct pmc_request request;
	struct pmc_session *session = open_session(&request);
	struct pmc_grant grant;

	request.ring_size = ring_size;
	if (pmc_start(session, &request, &grant))
		errx(1, "%s", pmc_error(session));
	return session;
}

int main(void)
{
	setlinebuf(stdout);
	test_requests();
	test_mappings();
	test_accounts();
	return 0;
}
