// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <stdio.h>

#include "abi.h"
#include "events/events.h"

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
	struct event_list events = { 0 };
	struct pmc_caps caps;

	if (!session || pmc_open(session, &caps))
		errx(1, "cannot open a session");
	*request = (struct pmc_request){ .key = PMC_KEY_THREAD };
	events_parse(&events, "llc-misses");
	events_encode(&events, &caps, request);
	events_free(&events);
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
