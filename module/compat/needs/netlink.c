// SPDX-License-Identifier: GPL-2.0-only
/* Needs: generic netlink (CONFIG_NET) with a policy for each command, as from Linux 5.10 on */
#include <net/genetlink.h>

static_assert(IS_ENABLED(CONFIG_NET));
const int probe = offsetof(struct genl_ops, maxattr);
