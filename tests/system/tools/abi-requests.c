// SPDX-License-Identifier: GPL-2.0-only
/* Malformed and untimely commands get the errno that uapi/pmcmod.h promises. */
#include <errno.h>
#include <netlink/genl/genl.h>

#include "abi.h"

static void test_shapes(int descriptor)
{
	const struct attr fd = { PMC_ATTR_FD, 4, (uint64_t)descriptor };
	const struct attr key = { PMC_ATTR_KEY, 4, PMC_KEY_VM };
	const struct attr type = { PMC_EVENT_ATTR_TYPE, 4, PMC_EVENT_SOFTWARE };
	const struct attr config = { PMC_EVENT_ATTR_CONFIG, 8, PMC_SW_TIME };
	const int get = PMC_CMD_GET_CAPS, start = PMC_CMD_START;

	is("a sound command", send_raw(get, ATTRS(fd), NULL), 0);
	is("no descriptor", send_raw(get, ATTRS({ 0 }), NULL), EINVAL);
	is("another file's", send_raw(get, ATTRS({ fd.type, 4, 1 }), NULL), EBADF);
	is("a closed one", send_raw(get, ATTRS({ fd.type, 4, ~0U }), NULL), EBADF);
	is("a short attribute", send_raw(get, ATTRS({ fd.type, 2, 3 }), NULL), EINVAL);
	is("a long one", send_raw(get, ATTRS({ fd.type, 8, fd.value }), NULL), EINVAL);
	is("a repeated one", send_raw(get, ATTRS(fd, fd), NULL), EINVAL);
	is("an unknown one", send_raw(get, ATTRS(fd, { 99, 4, 0 }), NULL), EINVAL);
	is("an unknown command", send_raw(99, ATTRS(fd), NULL), EOPNOTSUPP);
	is("no events", send_raw(start, ATTRS(fd, key), NULL), EINVAL);
	is("an unknown key", send_raw(start, ATTRS(fd, { key.type, 4, 9 }), ATTRS(type, config)),
	   ERANGE);
	is("an event without a config", send_raw(start, ATTRS(fd, key), ATTRS(type)), EINVAL);
	is("an event with an unknown attribute",
	   send_raw(start, ATTRS(fd, key), ATTRS(type, config, { 99, 4, 0 })), EINVAL);
	is("an event with two", send_raw(start, ATTRS(fd, key), ATTRS(type, config, config)),
	   EINVAL);
	is("a software event that is valid in its low 32 bits",
	   send_raw(start, ATTRS(fd, key), ATTRS(type, { config.type, 8, 1ULL << 32 })), EINVAL);

	is("a list of targets that is cut short",
	   send_raw(start, ATTRS(fd, key, { PMC_ATTR_PIDS, 6, 1 }), ATTRS(type, config)), EINVAL);
	is("a target beyond any pid",
	   send_raw(start, ATTRS(fd, key, { PMC_ATTR_TIDS, 4, ~0U }), ATTRS(type, config)), ESRCH);
	is("a group beyond the last",
	   send_raw(start, ATTRS(fd, key),
		    ATTRS(type, config, { PMC_EVENT_ATTR_GROUP, 4, PMC_MAX_EVENTS })),
	   ERANGE);
	is("an unknown flag",
	   send_raw(start, ATTRS(fd, key),
		    ATTRS(type, config, { PMC_EVENT_ATTR_FLAGS, 4, 1U << 31 })),
	   EINVAL);
	is("an unknown side band",
	   send_raw(start, ATTRS(fd, key, { PMC_ATTR_SIDE_BAND, 4, 1U << 8 }), ATTRS(type, config)),
	   EINVAL);
	is("a value for no register",
	   send_raw(start, ATTRS(fd, key),
		    ATTRS(type, config, { PMC_EVENT_ATTR_EXTRA_VALUE, 8, 1 })),
	   EINVAL);
}

static void test_nests(int descriptor)
{
	const struct attr *start =
		ATTRS({ PMC_ATTR_FD, 4, (uint64_t)descriptor }, { PMC_ATTR_KEY, 4, PMC_KEY_VM });
	const struct attr *event =
		ATTRS({ PMC_EVENT_ATTR_TYPE, 4, 0 }, { PMC_EVENT_ATTR_CONFIG, 8, 0 });
	struct nlattr *list;
	struct nl_msg *msg;

	msg = raw_begin(PMC_CMD_START, start);
	raw_put_events(msg, event, 1, 0);
	is("an event that is not marked as a nest", raw_send(msg), EINVAL);

	msg = raw_begin(PMC_CMD_START, start);
	nla_put(msg, PMC_ATTR_EVENTS | NLA_F_NESTED, 0, NULL);
	is("an empty list of events", raw_send(msg), EINVAL);

	for (int depth = 0; depth < 3; depth++) {
		msg = raw_begin(PMC_CMD_START, start);
		list = nlmsg_tail(nlmsg_hdr(msg));
		raw_put_events(msg, event, 1, NLA_F_NESTED);
		/* The headers of the list, the event and its type. */
		list[depth].nla_len += 64;
		is("a length beyond what holds it", raw_send(msg), EINVAL);
	}
}

static void test_values(struct pmc_session *session, const struct pmc_request *sound)
{
	struct pmc_request request = *sound;
	struct pmc_grant grant;

	request.ring_size = 3 * 65536;
	is("a ring that is no power of two", pmc_start(session, &request, &grant), -ERANGE);

	request = *sound;
	request.events[0].period = PMC_MIN_PERIOD;
	request.events[0].frequency = 1;
	is("a period and a frequency", pmc_start(session, &request, &grant), -EINVAL);

	request = *sound;
	request.events[0].flags = PMC_EVENT_F_PRECISE;
	is("a precise count", pmc_start(session, &request, &grant), -EINVAL);
	request.events[0].period = PMC_MAX_PERIOD;
	request.events[0].flags = PMC_EVENT_F_REGISTERS;
	is("registers without precision", pmc_start(session, &request, &grant), -EINVAL);

	request = *sound;
	for (unsigned int i = 0; i < 9; i++) {
		request.events[i] = sound->events[0];
		request.events[i].config = 0x10 + 2 * i;
	}
	request.nr_events = 9;
	is("events without groups never take turns", pmc_start(session, &request, &grant), -ENOSPC);
}

void test_requests(void)
{
	struct pmc_request request;
	struct pmc_session *session = open_session(&request);
	struct pmc_grant grant;
	uint64_t sequence;

	test_shapes(pmc_fd(session));
	test_nests(pmc_fd(session));
	test_values(session, &request);

	is("flush before start", pmc_flush(session, &sequence), -ENOTCONN);
	is("stop before start", pmc_stop(session), -ENOTCONN);
	is("none of that spoilt the session", pmc_start(session, &request, &grant), 0);
	is("start twice", pmc_start(session, &request, &grant), -EALREADY);
	is("stop", pmc_stop(session), 0);
	is("announce after stop", pmc_announce(session), -ENOTCONN);
	is("flush after stop", pmc_flush(session, &sequence), 0);
	pmc_session_free(session);
}
