// SPDX-License-Identifier: GPL-2.0-only
/* The generic netlink family. uapi/pmcmod.h is its manual. */
#include <linux/file.h>
#include <linux/module.h>
#include <net/genetlink.h>

#include "module/core/state.h"
#include "module/count/kvm-hooks.h"
#include "module/inspect/inspect.h"
#include "module/session/flush.h"
#include "module/session/session.h"
#include "module/sideband/stats.h"
#include "device.h"
#include "netlink.h"
#include "start-request.h"

/* A command in progress, with its session locked. */
struct genl_call {
	struct pmc_ksession *session;
	struct nlattr **attrs;
	struct sk_buff *reply;
	struct file *file;	/* for the sender, if the reply reaches it */
	int fd;			/* is set aside for that */
	struct pmc_error err;
};

static struct genl_family family;

static int put_u64(struct genl_call *call, enum pmc_attr type, u64 value)
{
	return nla_put_u64_64bit(call->reply, type, value, PMC_ATTR_PAD);
}

static int require(struct genl_call *call, bool state, const char *what)
{
	return state ? 0 : pmc_fail(&call->err, -ENOTCONN,
				    "the session is not %s", what);
}

static int get_caps(struct genl_call *call)
{
	const struct pmc_pmu *pmu = pmc_arch_pmu();
	struct sk_buff *reply = call->reply;

	return nla_put_u32(reply, PMC_ATTR_ABI_VERSION, PMC_ABI_VERSION) ?:
	       nla_put_u32(reply, PMC_ATTR_PMU_KIND, pmu->kind) ?:
	       nla_put_string(reply, PMC_ATTR_PMU_NAME, pmu->name) ?:
	       nla_put_u32(reply, PMC_ATTR_PMU_FLAGS, pmu->flags) ?:
	       put_u64(call, PMC_ATTR_COUNTERS, pmu->counters) ?:
	       nla_put_u32(reply, PMC_ATTR_COUNTER_WIDTH, pmu->width) ?:
	       nla_put_u32(reply, PMC_ATTR_CPU_FAMILY, pmu->cpu_family) ?:
	       nla_put_u32(reply, PMC_ATTR_CPU_MODEL, pmu->cpu_model) ?:
	       nla_put_u32(reply, PMC_ATTR_CPU_STEPPING, pmu->cpu_stepping) ?:
	       nla_put_u32(reply, PMC_ATTR_MISSING_EVENTS, pmu->missing_events) ?:
	       nla_put_u32(reply, PMC_ATTR_PRECISION, pmu->precision) ?:
	       nla_put_u32(reply, PMC_ATTR_PEBS_FORMAT, pmu->pebs_format) ?:
	       nla_put_string(reply, PMC_ATTR_WHY_IMPRECISE, pmc_why_imprecise(pmu));
}

static int start(struct genl_call *call)
{
	struct pmc_ksession *session = call->session;
	struct pmc_config *config = &session->config;
	int ret;

	if (session->started)
		return pmc_fail(&call->err, -EALREADY,
				"a session starts once; open another");
	ret = pmc_parse_start(config, call->attrs, &call->err) ?:
	      pmc_session_start(session, &call->err);
	if (!ret)
		return pmc_put_granted(call->reply, config);

	/* No cap counts a session that has not started, so it keeps nothing large. */
	pmc_targets_destroy(config->targets);
	config->targets = NULL;
	return ret;
}

static int stop(struct genl_call *call)
{
	int ret = require(call, call->session->running, "running");

	if (!ret)
		pmc_session_stop(call->session);
	return ret;
}

static int flush(struct genl_call *call)
{
	return require(call, call->session->started, "started") ?:
	       pmc_session_flush(call->session, &call->err) ?:
	       put_u64(call, PMC_ATTR_SEQUENCE, call->session->sequence);
}

static int announce(struct genl_call *call)
{
	int ret = require(call, call->session->running, "running");

	if (!ret)
		pmc_kvm_announce();
	return ret;
}

static int read_vms(struct genl_call *call)
{
	const struct nlattr *cursor = call->attrs[PMC_ATTR_CURSOR];

	return require(call, call->session->running, "running") ?:
	       nla_put_u32(call->reply, PMC_ATTR_CURSOR,
			   pmc_stats_read_vms(call->session, cursor ? nla_get_u32(cursor) : 0));
}

static int read_memory(struct genl_call *call)
{
	const struct nlattr *pids = call->attrs[PMC_ATTR_PIDS];
	int i, ret = require(call, call->session->running, "running");

	if (ret)
		return ret;
	if (!pids || nla_len(pids) % sizeof(u32))
		return pmc_fail(&call->err, -EINVAL, "this command needs an array of pids");
	for (i = 0; i < nla_len(pids) / sizeof(u32); i++)
		pmc_stats_read_memory(call->session, ((const u32 *)nla_data(pids))[i]);
	return 0;
}

static int put_file(struct genl_call *call, enum pmc_attr type, struct file *file)
{
	if (IS_ERR(file))
		return PTR_ERR(file);
	call->file = file;
	return nla_put_u32(call->reply, type, call->fd);
}

static int parse_layout(struct genl_call *call, struct pmc_guest_layout *layout)
{
	const struct nlattr *attr = call->attrs[PMC_ATTR_GUEST_LAYOUT];

	if (attr)
		nla_memcpy(layout, attr, sizeof(*layout));
	if (layout->levels && layout->levels != 4 && layout->levels != 5)
		return pmc_fail(&call->err, -ERANGE, "page tables have 4 or 5 levels");
	if (layout->reserved || layout->mark_address % sizeof(u64))
		return pmc_fail(&call->err, -EINVAL,
				"a layout's mark is an aligned word, and its reserved field is 0");
	return 0;
}

static int inspect(struct genl_call *call)
{
	const struct nlattr *memory = call->attrs[PMC_ATTR_VMM_MEMORY];
	struct pmc_inspect_request request = { };
	int ret = require(call, call->session->running, "running") ?:
		  parse_layout(call, &request.layout);

	if (ret)
		return ret;
	if (!call->attrs[PMC_ATTR_VM_ID])
		return pmc_fail(&call->err, -EINVAL, "this command needs a VM's id");
	request.vm_id = nla_get_u64(call->attrs[PMC_ATTR_VM_ID]);
	if (!memory) {
		pmc_inspect_end(call->session, request.vm_id);
		return 0;
	}

	call->fd = get_unused_fd_flags(O_CLOEXEC);
	if (call->fd < 0)
		return call->fd;
	request.vmm_memory = fget(nla_get_u32(memory));
	if (!request.vmm_memory)
		return pmc_fail(&call->err, -EBADF, "the descriptor of the VMM's memory is not open");
	ret = put_file(call, PMC_ATTR_GUEST_MEMORY, pmc_inspect(call->session, &request, &call->err));
	fput(request.vmm_memory);
	return ret ?: nla_put(call->reply, PMC_ATTR_ADDRESS_SPACES,
			      request.nr_spaces * sizeof(*request.spaces), request.spaces);
}

static int get_stats(struct genl_call *call)
{
	const struct pmc_ksession *session = call->session;
	int ret = require(call, session->started, "started");
	u64 accounts = 0, evictions = 0, unattributed = 0;
	unsigned int cpu;

	if (ret)
		return ret;
	for_each_cpu(cpu, &session->config.cpus) {
		const struct pmc_session_cpu *scpu = pmc_session_on(session, cpu);

		if (!scpu)
			continue;
		accounts = pmc_accounts_capacity(&scpu->accounts);
		evictions += READ_ONCE(scpu->accounts.evictions);
		unattributed += READ_ONCE(scpu->accounts.unattributed);
	}
	return put_u64(call, PMC_ATTR_ACCOUNTS, accounts) ?:
	       put_u64(call, PMC_ATTR_EVICTIONS, evictions) ?:
	       put_u64(call, PMC_ATTR_UNATTRIBUTED, unattributed) ?:
	       put_u64(call, PMC_ATTR_LOST, READ_ONCE(session->stream->lifetimes.page->lost));
}

static int put_session(struct sk_buff *reply, const struct pmc_ksession *session, int number)
{
	struct nlattr *nest = nla_nest_start(reply, number);

	if (!nest || nla_put_u32(reply, PMC_SESSION_ATTR_PID, session->pid) ||
	    nla_put_string(reply, PMC_SESSION_ATTR_COMM, session->comm) ||
	    nla_put_u32(reply, PMC_SESSION_ATTR_PMU_MODE, session->config.pmu_mode) ||
	    nla_put_u32(reply, PMC_SESSION_ATTR_MARKER_FLAGS, READ_ONCE(session->mode)))
		return -EMSGSIZE;
	nla_nest_end(reply, nest);
	return 0;
}

static int get_sessions(struct genl_call *call)
{
	struct nlattr *list = nla_nest_start(call->reply, PMC_ATTR_SESSIONS);
	const struct pmc_ksession *session;
	int n = 0, ret = list ? 0 : -EMSGSIZE;

	rcu_read_lock();
	list_for_each_entry_rcu(session, &pmc_engine.sessions, node)
		if (!ret && n < PMC_MAX_SESSIONS)
			ret = put_session(call->reply, session, ++n);
	rcu_read_unlock();
	if (!ret)
		nla_nest_end(call->reply, list);
	return ret;
}

static int (*const handlers[])(struct genl_call *call) = {
	[PMC_CMD_GET_CAPS] = get_caps,
	[PMC_CMD_START] = start,
	[PMC_CMD_STOP] = stop,
	[PMC_CMD_FLUSH] = flush,
	[PMC_CMD_ANNOUNCE] = announce,
	[PMC_CMD_GET_STATS] = get_stats,
	[PMC_CMD_GET_SESSIONS] = get_sessions,
	[PMC_CMD_READ_VMS] = read_vms,
	[PMC_CMD_READ_MEMORY] = read_memory,
	[PMC_CMD_INSPECT] = inspect,
};

/* The reply is allocated first, so that a command which took effect can say so. */
static int run_and_reply(struct genl_call *call, struct genl_info *info)
{
	u8 cmd = info->genlhdr->cmd;
	void *header;
	int ret;

	call->reply = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL);
	if (!call->reply)
		return -ENOMEM;
	header = genlmsg_put_reply(call->reply, info, &family, 0, cmd);

	mutex_lock(&call->session->lock);
	ret = header ? handlers[cmd](call) : -EMSGSIZE;
	mutex_unlock(&call->session->lock);

	if (ret || skb_tail_pointer(call->reply) == header) {
		nlmsg_free(call->reply);
		return ret;
	}
	genlmsg_end(call->reply, header);
	return genlmsg_reply(call->reply, info);
}

/* Generic netlink runs this in the sender's context, with its descriptors. */
static int dispatch(struct genl_call *call, struct genl_info *info)
{
	struct file *file;
	int ret;

	ret = pmc_check_unique(genlmsg_data(info->genlhdr),
			       genlmsg_len(info->genlhdr), &call->err);
	if (ret)
		return ret;
	if (!info->attrs[PMC_ATTR_FD])
		return pmc_fail(&call->err, -EINVAL,
				"a command needs the descriptor of an open /dev/pmcmod");

	file = fget(nla_get_u32(info->attrs[PMC_ATTR_FD]));
	call->session = file ? pmc_device_session(file) : NULL;
	if (call->session)
		ret = run_and_reply(call, info);
	else
		ret = pmc_fail(&call->err, -EBADF,
			       "that descriptor is not an open /dev/pmcmod");
	if (file)
		fput(file);
	return ret;
}

/* A descriptor cannot be taken back, so it is installed last. */
static void hand_over(struct genl_call *call, bool replied)
{
	if (call->file && replied) {
		fd_install(call->fd, call->file);
		return;
	}
	if (call->file)
		fput(call->file);
	if (call->fd >= 0)
		put_unused_fd(call->fd);
}

static int doit(struct sk_buff *skb, struct genl_info *info)
{
	struct genl_call call = { .attrs = info->attrs, .fd = -1 };
	int ret = dispatch(&call, info);
	struct netlink_ext_ack extack = { ._msg = call.err.text };

	hand_over(&call, !ret);
	if (!ret || !call.err.text[0])
		return ret;

	/*
	 * The core would send the ack after our stack is gone, and has no room
	 * for so long a text. -EINTR tells it that the ack is taken care of.
	 */
	netlink_ack(skb, (struct nlmsghdr *)info->nlhdr, ret, &extack);
	return -EINTR;
}

static const struct nla_policy fd_policy[PMC_ATTR_FD + 1] = {
	[PMC_ATTR_FD] = { .type = NLA_U32 },
};

static const struct nla_policy read_vms_policy[PMC_ATTR_CURSOR + 1] = {
	[PMC_ATTR_FD] = { .type = NLA_U32 },
	[PMC_ATTR_CURSOR] = { .type = NLA_U32 },
};

static const struct nla_policy read_memory_policy[PMC_ATTR_PIDS + 1] = {
	[PMC_ATTR_FD] = { .type = NLA_U32 },
	[PMC_ATTR_PIDS] = { .type = NLA_BINARY, .len = PMC_MAX_TARGETS * sizeof(u32) },
};

static const struct nla_policy inspect_policy[PMC_ATTR_GUEST_LAYOUT + 1] = {
	[PMC_ATTR_FD] = { .type = NLA_U32 },
	[PMC_ATTR_VM_ID] = { .type = NLA_U64 },
	[PMC_ATTR_VMM_MEMORY] = { .type = NLA_U32 },
	[PMC_ATTR_GUEST_LAYOUT] = { .type = NLA_BINARY, .len = sizeof(struct pmc_guest_layout) },
};

#define COMMAND(_cmd, _policy) {			\
	.cmd = (_cmd),					\
	.doit = doit,					\
	.policy = (_policy),				\
	.maxattr = ARRAY_SIZE(_policy) - 1,		\
}

static const struct genl_ops ops[] = {
	COMMAND(PMC_CMD_GET_CAPS, fd_policy),
	COMMAND(PMC_CMD_START, pmc_start_policy),
	COMMAND(PMC_CMD_STOP, fd_policy),
	COMMAND(PMC_CMD_FLUSH, fd_policy),
	COMMAND(PMC_CMD_ANNOUNCE, fd_policy),
	COMMAND(PMC_CMD_GET_STATS, fd_policy),
	COMMAND(PMC_CMD_GET_SESSIONS, fd_policy),
	COMMAND(PMC_CMD_READ_VMS, read_vms_policy),
	COMMAND(PMC_CMD_READ_MEMORY, read_memory_policy),
	COMMAND(PMC_CMD_INSPECT, inspect_policy),
};

static struct genl_family family __ro_after_init = {
	.name = PMC_GENL_NAME,
	.version = PMC_ABI_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	.parallel_ops = true,
	.ops = ops,
	.n_ops = ARRAY_SIZE(ops),
};

int __init pmc_netlink_init(void)
{
	return genl_register_family(&family);
}

void pmc_netlink_exit(void)
{
	genl_unregister_family(&family);
}
