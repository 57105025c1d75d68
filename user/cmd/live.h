/* SPDX-License-Identifier: GPL-2.0-only */
/* Feeds a model from the running module. After a failure, see pmc_error(). */
#ifndef PMCREAD_LIVE_H
#define PMCREAD_LIVE_H

#include "options.h"

struct live {
	pmc_record_fn *tap; /* optional; gets each record after the model */
	void *tap_data;

	struct pmc_session *session;
	struct pmc_caps caps;
	struct pmc_grant grant;
	struct topology topology;
	char *cgroup_mount;
	struct model model;
	uint64_t lost; /* lifetime records that have been made up for */
	bool stopped;
};

int live_open(struct live *live);
/* -ENOSPC leaves it open, for a request whose groups may take turns. */
int live_start(struct live *live, struct options *options,
	       struct pmc_request *request);
int live_drain(struct live *live);
int live_close_interval(struct live *live, bool *closed);
int live_stop(struct live *live);
void live_free(struct live *live);

#endif /* PMCREAD_LIVE_H */
