// SPDX-License-Identifier: GPL-2.0-only
/* Malformed and untimely commands get the errno that uapi/pmcmod.h promises. */
#include <err.h>
#include <errno.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <unistd.h>

#include "abi.h"

struct attr {
	int type; /* 0 ends a list */
	int len;
	uint64_t value;
};

#ifdef __powerpc64__
/* Unassigned bits, and Linux's own for EBB and branch history. */
#define FORBIDDEN_BITS 0xfffc000000000600
#else
/* Mode, pin, interrupt, any-thread, enable, guest and host bits. */
#define FORBIDDEN_BITS 0xfffffff0007b0000
#endif

#define ATTRS(...) ((const struct attr[]){ __VA_ARGS__, { 0 } })

static int on_error(struct sockaddr_nl *from, struct nlmsgerr *error,
		    void *result)
{
	*(int *)result = -error->error;
	return NL_STOP;
}

static void put_all(struct nl_msg *msg, const struct attr *attr)
{
	for (; attr->type; attr++)
		nla_put(msg, attr->type, attr->len, &attr->value);
}

/* Returns the errno of a command with @attrs and, if given, one event. */
static int send_raw(int cmd, const struct attr *attrs, const struct attr *event)
{
	struct nl_sock *socket = nl_socket_alloc();
	struct nl_msg *msg = nlmsg_alloc();
	int result = 0;

	if (!socket || !msg || genl_connect(socket))
		errx(1, "no netlink");
	genlmsg_put(msg, NL_AUTO_PORT, NL_AUTO_SEQ,
		    genl_ctrl_resolve(socket, PMC_GENL_NAME), 0, 0, cmd, 1);
	put_all(msg, attrs);
	if (event) {
		struct nlattr *list =
			nla_nest_start(msg, PMC_ATTR_EVENTS | NLA_F_NESTED);
		struct nlattr *nest = nla_nest_start(msg, 1 | NLA_F_NESTED);

		put_all(msg, event);
		nla_nest_end(msg, nest);
		nla_nest_end(msg, list);
	}

	nl_socket_modify_err_cb(socket, NL_CB_CUSTOM, on_error, &result);
	nl_send_auto(socket, msg);
	nl_recvmsgs_default(socket);
	nlmsg_free(msg);
	nl_socket_free(socket);
	return result;
}

static void test_shapes(int descriptor)
{
	const struct attr fd = { PMC_ATTR_FD, 4, (uint64_t)descriptor };
	const struct attr key = { PMC_ATTR_KEY, 4, PMC_KEY_VM };
	const struct attr type = { PMC_EVENT_ATTR_TYPE, 4, PMC_EVENT_SOFTWARE };
	const struct attr config = { PMC_EVENT_ATTR_CONFIG, 8, PMC_SW_TIME };
	const int caps = PMC_CMD_GET_CAPS, start = PMC_CMD_START;

	is("a sound command", send_raw(caps, ATTRS(fd), NULL), 0);
	is("no descriptor", send_raw(caps, ATTRS({ 0 }), NULL), EINVAL);
	is("another file's", send_raw(caps, ATTRS({ fd.type, 4, 1 }), NULL),
	   EBADF);
	is("a closed one", send_raw(caps, ATTRS({ fd.type, 4, ~0U }), NULL),
	   EBADF);
	is("a short attribute", send_raw(caps, ATTRS({ fd.type, 2, 3 }), NULL),
	   EINVAL);
	is("a repeated one", send_raw(caps, ATTRS(fd, fd), NULL), EINVAL);
	is("an unknown one", send_raw(caps, ATTRS(fd, { 99, 4, 0 }), NULL),
	   EINVAL);
	is("an unknown command", send_raw(99, ATTRS(fd), NULL), EOPNOTSUPP);
	is("no events", send_raw(start, ATTRS(fd, key), NULL), EINVAL);
	is("an unknown key",
	   send_raw(start, ATTRS(fd, { key.type, 4, 9 }), ATTRS(type, config)),
	   ERANGE);
	is("an event without a config",
	   send_raw(start, ATTRS(fd, key), ATTRS(type)), EINVAL);
	is("an event with two",
	   send_raw(start, ATTRS(fd, key), ATTRS(type, config, config)),
	   EINVAL);
	is("a software event that is valid in its low 32 bits",
	   send_raw(start, ATTRS(fd, key),
		    ATTRS(type, { config.type, 8, 1ULL << 32 })),
	   EINVAL);

	is("a list of targets that is cut short",
	   send_raw(start, ATTRS(fd, key, { PMC_ATTR_PIDS, 6, 1 }),
		    ATTRS(type, config)),
	   EINVAL);
	is("a target beyond any pid",
	   send_raw(start, ATTRS(fd, key, { PMC_ATTR_TIDS, 4, ~0U }),
		    ATTRS(type, config)),
	   ESRCH);
	is("a group beyond the last",
	   send_raw(start, ATTRS(fd, key),
		    ATTRS(type, config,
			  { PMC_EVENT_ATTR_GROUP, 4, PMC_MAX_EVENTS })),
	   ERANGE);
	is("an unknown flag",
	   send_raw(start, ATTRS(fd, key),
		    ATTRS(type, config, { PMC_EVENT_ATTR_FLAGS, 4, 1U << 31 })),
	   EINVAL);
	is("an unknown side band",
	   send_raw(start, ATTRS(fd, key, { PMC_ATTR_SIDE_BAND, 4, 1U << 6 }),
		    ATTRS(type, config)),
	   EINVAL);
	is("a value for no register",
	   send_raw(start, ATTRS(fd, key),
		    ATTRS(type, config, { PMC_EVENT_ATTR_EXTRA_VALUE, 8, 1 })),
	   EINVAL);
}

static void test_values(struct pmc_session *session,
			const struct pmc_request *sound)
{
	static const uint32_t sizes[] = { 1, 2048, 12288, 1U << 27, 1U << 31 };
	struct pmc_request request = *sound;
	struct pmc_grant grant;
	int refused = 0;

	for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes); i++) {
		request.ring_size = sizes[i];
		refused += pmc_start(session, &request, &grant) == -ERANGE;
	}
	is("bad ring sizes", refused, 5);

	request = *sound;
	refused = 0;
	for (int bit = 0; bit < 64; bit++) {
		request.events[0].config = sound->events[0].config |
					   1ULL << bit;
		if (FORBIDDEN_BITS >> bit & 1)
			refused += pmc_start(session, &request, &grant) ==
				   -EINVAL;
	}
	is("each forbidden event bit", refused,
	   __builtin_popcountll(FORBIDDEN_BITS));

	request = *sound;
	request.events[0].counters = 1ULL << 63;
	is("a counter that is not there", pmc_start(session, &request, &grant),
	   -EOPNOTSUPP);

	request = *sound;
	request.events[0].period = PMC_MIN_PERIOD - 1;
	is("too short a period", pmc_start(session, &request, &grant), -ERANGE);
	request.events[0].period = PMC_MAX_PERIOD + 1U;
	is("too long a period", pmc_start(session, &request, &grant), -ERANGE);
	request.events[0].frequency = PMC_MAX_SAMPLE_RATE + 1;
	is("a period and a frequency", pmc_start(session, &request, &grant),
	   -EINVAL);
	request.events[0].period = 0;
	is("too high a frequency", pmc_start(session, &request, &grant),
	   -ERANGE);

	request = *sound;
	request.events[0].flags = PMC_EVENT_F_PRECISE;
	is("a precise count", pmc_start(session, &request, &grant), -EINVAL);
	request.events[0].period = PMC_MAX_PERIOD;
	request.events[0].flags = PMC_EVENT_F_REGISTERS;
	is("registers without precision", pmc_start(session, &request, &grant),
	   -EINVAL);

	request = *sound;
	for (unsigned int i = 0; i < 9; i++) {
		request.events[i] = sound->events[0];
		request.events[i].config = 0x10 + 2 * i;
	}
	request.nr_events = 9;
	is("events without groups never take turns",
	   pmc_start(session, &request, &grant), -ENOSPC);
}

void test_requests(void)
{
	struct pmc_request request;
	struct pmc_session *session = open_session(&request);
	struct pmc_grant grant;
	uint64_t sequence;

	test_shapes(pmc_fd(session));
	test_values(session, &request);

	is("flush before start", pmc_flush(session, &sequence), -ENOTCONN);
	is("stop before start", pmc_stop(session), -ENOTCONN);
	is("none of that spoilt the session",
	   pmc_start(session, &request, &grant), 0);
	is("start twice", pmc_start(session, &request, &grant), -EALREADY);
	is("stop", pmc_stop(session), 0);
	is("announce after stop", pmc_announce(session), -ENOTCONN);
	is("flush after stop", pmc_flush(session, &sequence), 0);
	pmc_session_free(session);
}
