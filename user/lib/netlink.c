// SPDX-License-Identifier: GPL-2.0-only
/* The commands of uapi/pmcmod.h. */
#include <errno.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <string.h>
#include <sys/socket.h>

#include "session.h"

/* Holds the most events, CPUs and targets that a start can have. */
#define MAX_REQUEST_SIZE 20480

/* A command, and then its answer. */
struct call {
	struct pmc_session *session;
	struct nl_msg *request;
	struct nl_msg *reply;
	struct nlattr *attrs[PMC_ATTR_MAX + 1];
	bool failed_to_build;
	bool finished;
	int error;
};

static int libnl_failure(struct pmc_session *session, int nl_error)
{
	return pmc_fail(session, -EIO, "cannot talk to the module: %s", nl_geterror(nl_error));
}

int pmc_netlink_connect(struct pmc_session *session)
{
	static const int options[] = { NETLINK_EXT_ACK, NETLINK_CAP_ACK };
	const int on = 1;
	int ret;

	session->socket = nl_socket_alloc();
	ret = session->socket ? genl_connect(session->socket) : -NLE_NOMEM;
	if (ret)
		return libnl_failure(session, ret);

	session->family = genl_ctrl_resolve(session->socket, PMC_GENL_NAME);
	if (session->family < 0)
		return libnl_failure(session, session->family);
	for (size_t i = 0; i < sizeof(options) / sizeof(*options); i++)
		setsockopt(nl_socket_get_fd(session->socket), SOL_NETLINK, options[i], &on,
			   sizeof(on));
	return 0;
}

void pmc_netlink_close(struct pmc_session *session)
{
	nl_socket_free(session->socket);
}

static void put(struct call *call, int type, size_t size, const void *value)
{
	if (call->failed_to_build || nla_put(call->request, type, (int)size, value))
		call->failed_to_build = true;
}

static void put_u32(struct call *call, int type, uint32_t value)
{
	put(call, type, sizeof(value), &value);
}

/* Leaves out a zero, which asks for the default. */
static void put_option(struct call *call, int type, uint32_t value)
{
	if (value)
		put_u32(call, type, value);
}

static void put_ids(struct call *call, int type, struct pmc_ids ids)
{
	if (ids.n)
		put(call, type, ids.n * sizeof(*ids.ids), ids.ids);
}

static void put_u64(struct call *call, int type, uint64_t value)
{
	put(call, type, sizeof(value), &value);
}

static struct nlattr *begin_nest(struct call *call, int type)
{
	struct nlattr *nest = NULL;

	if (!call->failed_to_build)
		nest = nla_nest_start(call->request, type | NLA_F_NESTED);
	call->failed_to_build = !nest;
	return nest;
}

static void end_nest(struct call *call, struct nlattr *nest)
{
	if (!call->failed_to_build)
		nla_nest_end(call->request, nest);
}

/* An attribute that is absent, or too short, reads as 0. */
static uint32_t get_u32(struct nlattr *attr)
{
	return attr && nla_len(attr) >= 4 ? nla_get_u32(attr) : 0;
}

static uint64_t get_u64(struct nlattr *attr)
{
	return attr && nla_len(attr) >= 8 ? nla_get_u64(attr) : 0;
}

static void begin(struct call *call, struct pmc_session *session, enum pmc_cmd cmd)
{
	*call = (struct call){
		.session = session,
		.request = nlmsg_alloc_size(MAX_REQUEST_SIZE),
	};
	call->failed_to_build = !call->request ||
				!genlmsg_put(call->request, NL_AUTO_PORT, NL_AUTO_SEQ,
					     session->family, 0, 0, cmd, PMC_ABI_VERSION);
	put_u32(call, PMC_ATTR_FD, (uint32_t)session->fd);
}

static int on_reply(struct nl_msg *msg, void *data)
{
	struct call *call = data;

	nlmsg_free(call->reply);
	nlmsg_get(msg);
	call->reply = msg;
	genlmsg_parse(nlmsg_hdr(msg), 0, call->attrs, PMC_ATTR_MAX, NULL);
	return NL_OK;
}

static int on_ack(struct nl_msg *msg, void *data)
{
	((struct call *)data)->finished = true;
	return NL_STOP;
}

/* With NETLINK_CAP_ACK, the extended ack's attributes follow @error at once. */
static int on_error(struct sockaddr_nl *from, struct nlmsgerr *error, void *data)
{
	const struct nlmsghdr *header = (void *)((char *)error - NLMSG_HDRLEN);
	int len = nlmsg_datalen(header) - (int)sizeof(*error);
	struct nlattr *text = NULL;
	struct call *call = data;

	if (header->nlmsg_flags & NLM_F_CAPPED)
		text = nla_find((void *)(error + 1), len, NLMSGERR_ATTR_MSG);
	if (text)
		pmc_fail(call->session, 0, "%.*s", nla_len(text), (const char *)nla_data(text));
	else
		pmc_fail(call->session, 0, "the module refused: %s", strerror(-error->error));
	call->error = error->error;
	call->finished = true;
	return NL_SKIP;
}

static int exchange(struct call *call)
{
	struct nl_sock *socket = call->session->socket;
	int ret = -NLE_NOMEM;

	nl_socket_modify_cb(socket, NL_CB_VALID, NL_CB_CUSTOM, on_reply, call);
	nl_socket_modify_cb(socket, NL_CB_ACK, NL_CB_CUSTOM, on_ack, call);
	nl_socket_modify_err_cb(socket, NL_CB_CUSTOM, on_error, call);

	if (!call->failed_to_build)
		ret = nl_send_auto(socket, call->request);
	while (ret >= 0 && !call->finished)
		ret = nl_recvmsgs_default(socket);
	return ret < 0 ? libnl_failure(call->session, ret) : call->error;
}

static int finish(struct call *call, int ret)
{
	nlmsg_free(call->request);
	nlmsg_free(call->reply);
	return ret;
}

int pmc_netlink_caps(struct pmc_session *session, struct pmc_caps *caps)
{
	struct call call;
	struct nlattr **attrs = call.attrs;
	int ret;

	begin(&call, session, PMC_CMD_GET_CAPS);
	ret = exchange(&call);
	if (!ret && get_u32(attrs[PMC_ATTR_ABI_VERSION]) != PMC_ABI_VERSION)
		ret = pmc_fail(
			session, -EPROTO,
			"the loaded module has interface version %u, not %u; load the pmcmod.ko that came with this program",
			get_u32(attrs[PMC_ATTR_ABI_VERSION]), PMC_ABI_VERSION);

	*caps = (struct pmc_caps){
		.kind = get_u32(attrs[PMC_ATTR_PMU_KIND]),
		.flags = get_u32(attrs[PMC_ATTR_PMU_FLAGS]),
		.counters = get_u64(attrs[PMC_ATTR_COUNTERS]),
		.counter_width = get_u32(attrs[PMC_ATTR_COUNTER_WIDTH]),
		.cpu_family = get_u32(attrs[PMC_ATTR_CPU_FAMILY]),
		.cpu_model = get_u32(attrs[PMC_ATTR_CPU_MODEL]),
		.cpu_stepping = get_u32(attrs[PMC_ATTR_CPU_STEPPING]),
		.missing_events = get_u32(attrs[PMC_ATTR_MISSING_EVENTS]),
		.precision = get_u32(attrs[PMC_ATTR_PRECISION]),
		.pebs_format = get_u32(attrs[PMC_ATTR_PEBS_FORMAT]),
	};
	if (attrs[PMC_ATTR_WHY_IMPRECISE])
		nla_strlcpy(caps->why_imprecise, attrs[PMC_ATTR_WHY_IMPRECISE],
			    sizeof(caps->why_imprecise));
	if (attrs[PMC_ATTR_PMU_NAME])
		nla_strlcpy(caps->name, attrs[PMC_ATTR_PMU_NAME], sizeof(caps->name));
	return finish(&call, ret);
}

static void put_event(struct call *call, unsigned int index, const struct pmc_event_request *event)
{
	struct nlattr *nest = begin_nest(call, (int)index + 1);

	put_u32(call, PMC_EVENT_ATTR_TYPE, event->type);
	put_u64(call, PMC_EVENT_ATTR_CONFIG, event->config);
	if (event->counters)
		put_u64(call, PMC_EVENT_ATTR_COUNTERS, event->counters);
	put_option(call, PMC_EVENT_ATTR_MODES, event->modes);
	put_option(call, PMC_EVENT_ATTR_DOMAINS, event->domains);
	put_option(call, PMC_EVENT_ATTR_GROUP, event->group);
	put_option(call, PMC_EVENT_ATTR_FLAGS, event->flags);
	put_option(call, PMC_EVENT_ATTR_EXTRA, event->extra);
	put_option(call, PMC_EVENT_ATTR_PERIOD, event->period);
	put_option(call, PMC_EVENT_ATTR_FREQUENCY, event->frequency);
	if (event->extra_value)
		put_u64(call, PMC_EVENT_ATTR_EXTRA_VALUE, event->extra_value);
	if (event->second_config)
		put_u64(call, PMC_EVENT_ATTR_SECOND_CONFIG, event->second_config);
	end_nest(call, nest);
}

static uint32_t get_nested_u32(struct nlattr *nest, int type)
{
	return get_u32(nla_find(nla_data(nest), nla_len(nest), type));
}

static void get_grant(struct nlattr **attrs, struct pmc_grant *grant)
{
	struct nlattr *nest;
	unsigned int i = 0;
	int left;

	*grant = (struct pmc_grant){
		.ring_size = get_u32(attrs[PMC_ATTR_RING_SIZE]),
		.lifetime_ring_size = get_u32(attrs[PMC_ATTR_LIFETIME_RING_SIZE]),
		.flags = get_u32(attrs[PMC_ATTR_START_FLAGS]),
		.nr_turns = get_u32(attrs[PMC_ATTR_TURNS]),
		.sample_rings = get_u32(attrs[PMC_ATTR_SAMPLE_RINGS]),
		.side_band = get_u32(attrs[PMC_ATTR_SIDE_BAND]),
		.side_rings = get_u32(attrs[PMC_ATTR_SIDE_RINGS]),
	};
	if (attrs[PMC_ATTR_WHY_SHARED])
		nla_strlcpy(grant->why_shared, attrs[PMC_ATTR_WHY_SHARED],
			    sizeof(grant->why_shared));
	nla_memcpy(&grant->cpus, attrs[PMC_ATTR_CPUS], sizeof(grant->cpus));
	if (!attrs[PMC_ATTR_EVENTS])
		return;
	nla_for_each_nested(nest, attrs[PMC_ATTR_EVENTS], left) {
		if (i == PMC_MAX_EVENTS)
			break;
		grant->events[i].domains = get_nested_u32(nest, PMC_EVENT_ATTR_DOMAINS);
		grant->events[i].turns[PMC_HOST] = get_nested_u32(nest, PMC_EVENT_ATTR_HOST_TURNS);
		grant->events[i].turns[PMC_GUEST] =
			get_nested_u32(nest, PMC_EVENT_ATTR_GUEST_TURNS);
		grant->events[i++].reason = get_nested_u32(nest, PMC_EVENT_ATTR_REASON);
	}
}

int pmc_netlink_start(struct pmc_session *session, const struct pmc_request *request,
		      struct pmc_grant *grant)
{
	struct nlattr *list;
	struct call call;
	int ret;

	begin(&call, session, PMC_CMD_START);
	put_u32(&call, PMC_ATTR_KEY, request->key);
	if (request->cpus)
		put(&call, PMC_ATTR_CPUS, sizeof(*request->cpus), request->cpus);
	put_option(&call, PMC_ATTR_RING_SIZE, request->ring_size);
	put_ids(&call, PMC_ATTR_PIDS, request->pids);
	put_ids(&call, PMC_ATTR_TIDS, request->tids);
	put_option(&call, PMC_ATTR_EXEC_PID, request->exec_pid);
	put_option(&call, PMC_ATTR_SIDE_BAND, request->side_band);
	put_option(&call, PMC_ATTR_PMU_MODE, request->pmu_mode);
	put_option(&call, PMC_ATTR_MAY_WAIT, request->may_wait);
	put_option(&call, PMC_ATTR_ONLINE_RINGS, request->online_rings);
	put_option(&call, PMC_ATTR_STACK_COPY, request->stack_copy);
	put_option(&call, PMC_ATTR_SAMPLE_RING_SIZE, request->sample_ring_size);
	list = begin_nest(&call, PMC_ATTR_EVENTS);
	for (unsigned int i = 0; i < request->nr_events; i++)
		put_event(&call, i, &request->events[i]);
	end_nest(&call, list);

	ret = exchange(&call);
	get_grant(call.attrs, grant);
	return finish(&call, ret);
}

static int simple_command(struct pmc_session *session, enum pmc_cmd cmd)
{
	struct call call;

	begin(&call, session, cmd);
	return finish(&call, exchange(&call));
}

int pmc_stop(struct pmc_session *session)
{
	return simple_command(session, PMC_CMD_STOP);
}

int pmc_announce(struct pmc_session *session)
{
	return simple_command(session, PMC_CMD_ANNOUNCE);
}

int pmc_flush(struct pmc_session *session, uint64_t *sequence)
{
	struct call call;
	int ret;

	begin(&call, session, PMC_CMD_FLUSH);
	ret = exchange(&call);
	*sequence = get_u64(call.attrs[PMC_ATTR_SEQUENCE]);
	return finish(&call, ret);
}

int pmc_read_vms(struct pmc_session *session, uint32_t *cursor)
{
	struct call call;
	int ret;

	begin(&call, session, PMC_CMD_READ_VMS);
	put_option(&call, PMC_ATTR_CURSOR, *cursor);
	ret = exchange(&call);
	*cursor = get_u32(call.attrs[PMC_ATTR_CURSOR]);
	return finish(&call, ret);
}

int pmc_read_memory(struct pmc_session *session, struct pmc_ids pids)
{
	struct call call;

	begin(&call, session, PMC_CMD_READ_MEMORY);
	put_ids(&call, PMC_ATTR_PIDS, pids);
	return finish(&call, exchange(&call));
}

int pmc_inspect(struct pmc_session *session, struct pmc_inspection *inspection)
{
	struct call call;
	int ret;

	begin(&call, session, PMC_CMD_INSPECT);
	put_u64(&call, PMC_ATTR_VM_ID, inspection->vm_id);
	if (inspection->vmm_memory >= 0)
		put_u32(&call, PMC_ATTR_VMM_MEMORY, (uint32_t)inspection->vmm_memory);
	put(&call, PMC_ATTR_GUEST_LAYOUT, sizeof(inspection->layout), &inspection->layout);
	ret = exchange(&call);
	inspection->guest_memory = call.attrs[PMC_ATTR_GUEST_MEMORY] ?
					   (int)get_u32(call.attrs[PMC_ATTR_GUEST_MEMORY]) :
					   -1;
	memset(inspection->address_spaces, 0, sizeof(inspection->address_spaces));
	nla_memcpy(inspection->address_spaces, call.attrs[PMC_ATTR_ADDRESS_SPACES],
		   sizeof(inspection->address_spaces));
	return finish(&call, ret);
}

int pmc_get_stats(struct pmc_session *session, struct pmc_stats *stats)
{
	struct call call;
	int ret;

	begin(&call, session, PMC_CMD_GET_STATS);
	ret = exchange(&call);
	*stats = (struct pmc_stats){
		.accounts = get_u64(call.attrs[PMC_ATTR_ACCOUNTS]),
		.evictions = get_u64(call.attrs[PMC_ATTR_EVICTIONS]),
		.unattributed = get_u64(call.attrs[PMC_ATTR_UNATTRIBUTED]),
		.lost = get_u64(call.attrs[PMC_ATTR_LOST]),
	};
	return finish(&call, ret);
}

static void get_session(struct nlattr *nest, struct pmc_session_info *info)
{
	struct nlattr *comm = nla_find(nla_data(nest), nla_len(nest), PMC_SESSION_ATTR_COMM);

	*info = (struct pmc_session_info){
		.pid = get_nested_u32(nest, PMC_SESSION_ATTR_PID),
		.pmu_mode = get_nested_u32(nest, PMC_SESSION_ATTR_PMU_MODE),
		.marker_flags = get_nested_u32(nest, PMC_SESSION_ATTR_MARKER_FLAGS),
	};
	if (comm)
		nla_strlcpy(info->comm, comm, sizeof(info->comm));
}

int pmc_get_sessions(struct pmc_session *session,
		     struct pmc_session_info sessions[PMC_MAX_SESSIONS], unsigned int *n)
{
	struct nlattr *nest;
	struct call call;
	int ret, left;

	begin(&call, session, PMC_CMD_GET_SESSIONS);
	ret = exchange(&call);
	*n = 0;
	if (call.attrs[PMC_ATTR_SESSIONS]) {
		nla_for_each_nested(nest, call.attrs[PMC_ATTR_SESSIONS], left)
			if (*n < PMC_MAX_SESSIONS)
				get_session(nest, &sessions[(*n)++]);
	}
	return finish(&call, ret);
}
