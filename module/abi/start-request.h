/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_ABI_START_REQUEST_H
#define PMC_ABI_START_REQUEST_H

#include <net/netlink.h>

#include "module/core/session.h"

extern const struct nla_policy pmc_start_policy[PMC_ATTR_SAMPLE_RING_SIZE + 1];

int pmc_check_unique(const struct nlattr *head, int len, struct pmc_error *err);
int pmc_parse_start(struct pmc_config *config, struct nlattr **attrs,
		    struct pmc_error *err);
int pmc_put_granted(struct sk_buff *reply, const struct pmc_config *config);

#endif /* PMC_ABI_START_REQUEST_H */
