/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_ABI_NETLINK_H
#define PMC_ABI_NETLINK_H

int pmc_netlink_init(void);
void pmc_netlink_exit(void);

#endif /* PMC_ABI_NETLINK_H */
