/* SPDX-License-Identifier: GPL-2.0-only */
/* What a value is worth where the module could not tell guest from host exactly. */
#ifndef PMCREAD_COUNT_GUEST_SPLIT_H
#define PMCREAD_COUNT_GUEST_SPLIT_H

#include "account.h"

/* @flags are PMC_OWNER_F_*. With @merged, the value is the sum of both domains. */
void split_quality(struct quality *quality, const struct event *event, enum pmc_domain domain,
		   unsigned int flags, bool merged);
/* Is that its only doubt? Then the value is off by no more than the other side's. */
bool split_is_the_doubt(struct quality quality);

#endif /* PMCREAD_COUNT_GUEST_SPLIT_H */
