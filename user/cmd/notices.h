/* SPDX-License-Identifier: GPL-2.0-only */
/* What a run has to say beside its results. */
#ifndef PMCREAD_NOTICES_H
#define PMCREAD_NOTICES_H

#include "live.h"

void notice_grant(const struct live *live);
bool notice_missing_vms(const struct vms *vms, const struct filter *filter,
			bool final);

#endif /* PMCREAD_NOTICES_H */
