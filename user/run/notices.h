/* SPDX-License-Identifier: GPL-2.0-only */
/* What a run has to say beside its results. */
#ifndef PMCREAD_RUN_NOTICES_H
#define PMCREAD_RUN_NOTICES_H

#include "live.h"
#include "stream/loss-stats.h"

void notice_grant(const struct live *live, const struct options *options);
void notice_replay(const struct dispatch *dispatch, const struct options *options);
void notice_losses(const struct loss_stats *stats, const struct model *model);
void notice_mode(struct dispatch *dispatch);
bool notice_missing_vms(const struct model *model, const struct vm_filter *filter, bool final);
/* Says if it has chosen nothing. Returns true if a VM that it names is missing. */
bool notice_selection(const struct selection *selection, const struct model *model,
		      const struct loss_stats *stats);

#endif /* PMCREAD_RUN_NOTICES_H */
