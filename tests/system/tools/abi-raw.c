// SPDX-License-Identifier: GPL-2.0-only
/* Netlink commands, attribute by attribute. Each has a socket of its own. */
#include <err.h>
#include <errno.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include "abi.h"

char raw_error[400];

static struct nl_sock *connect_socket(void)
{
	struct nl_sock *socket = nl_socket_alloc();
	const int on = 1;

	if (!socket || genl_connect(socket))
		errx(1, "no netlink");
	setsockopt(nl_socket_get_fd(socket), SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on));
	setsockopt(nl_socket_get_fd(socket), SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on));
	return socket;
}

static void put_all(struct nl_msg *msg, const struct attr *attr)
{
	for (; attr->type; attr++)
		nla_put(msg, attr->type, attr->len, &attr->value);
}

struct nl_msg *raw_begin(int cmd, const struct attr *attrs)
{
	struct nl_sock *socket = connect_socket();
	struct nl_msg *msg = nlmsg_alloc_size(16384);

	if (!msg)
		errx(1, "no memory");
	genlmsg_put(msg, NL_AUTO_PORT, NL_AUTO_SEQ, genl_ctrl_resolve(socket, PMC_GENL_NAME), 0, 0,
		    cmd, 1);
	nl_socket_free(socket);
	put_all(msg, attrs);
	return msg;
}

/* nla_nest_start() may add NLA_F_NESTED by itself. */
static struct nlattr *begin_nest(struct nl_msg *msg, int type)
{
	struct nlattr *nest = nla_nest_start(msg, type);

	nest->nla_type = type;
	return nest;
}

void raw_put_events(struct nl_msg *msg, const struct attr *event, unsigned int copies, int nested)
{
	struct nlattr *list = begin_nest(msg, PMC_ATTR_EVENTS | NLA_F_NESTED);

	while (copies--) {
		struct nlattr *nest = begin_nest(msg, 1 | nested);

		put_all(msg, event);
		nla_nest_end(msg, nest);
	}
	nla_nest_end(msg, list);
}

static int on_error(struct sockaddr_nl *from, struct nlmsgerr *error, void *result)
{
	const struct nlmsghdr *header = (void *)((char *)error - NLMSG_HDRLEN);
	struct nlattr *text = nla_find((void *)(error + 1),
				       nlmsg_datalen(header) - (int)sizeof(*error),
				       NLMSGERR_ATTR_MSG);

	if (text)
		nla_strlcpy(raw_error, text, sizeof(raw_error));
	*(int *)result = -error->error;
	return NL_STOP;
}

int raw_send(struct nl_msg *msg)
{
	struct nl_sock *socket = connect_socket();
	int result = 0;

	raw_error[0] = '\0';
	nl_socket_modify_err_cb(socket, NL_CB_CUSTOM, on_error, &result);
	nl_send_auto(socket, msg);
	nl_recvmsgs_default(socket);
	nlmsg_free(msg);
	nl_socket_free(socket);
	return result;
}

int send_raw(int cmd, const struct attr *attrs, const struct attr *event)
{
	struct nl_msg *msg = raw_begin(cmd, attrs);

	if (event)
		raw_put_events(msg, event, 1, NLA_F_NESTED);
	return raw_send(msg);
}

int raw_flood(struct nl_msg *msg)
{
	struct nl_sock *socket = connect_socket();
	int result;
	char byte;

	nl_socket_set_buffer_size(socket, 1, 0);
	for (int i = 0; i < 50; i++)
		nl_send_auto(socket, msg);
	result = recv(nl_socket_get_fd(socket), &byte, 1, 0) < 0 ? errno : 0;
	nlmsg_free(msg);
	nl_socket_free(socket);
	return result;
}
