// SPDX-License-Identifier: GPL-2.0-only
/* Needs: generic netlink (CONFIG_NET) with resv_start_op */
#include <net/genetlink.h>

static_assert(IS_ENABLED(CONFIG_NET));
const int probe = offsetof(struct genl_family, resv_start_op);
