/* SPDX-License-Identifier: GPL-2.0-only */
/* Feeds a model from the running module. After a failure, see pmc_error(). */
#ifndef PMCREAD_RUN_LIVE_H
#define PMCREAD_RUN_LIVE_H

#include "dispatch.h"
#include "resync.h"
#include "vm-watch.h"

struct live {
	struct dispatch *dispatch;
	struct pmc_session *session;
	char *cgroup_mount;
	uint64_t started; /* just before the session did */
	uint64_t drained_at; /* all that the rings had by then has been passed on */
	uint64_t lost; /* lifetime records that have been made up for */
	struct resync resync;
	struct vm_watch *watch; /* NULL unless VMs are read */
	bool lacks_readings; /* the module is older than those */
	uint32_t cursor; /* of the reading that is under way */
	struct hashmap ran; /* the pids whose memory is to be read; unused if that is all zero */
	bool held_back; /* the command that is the target has yet to be released */
	bool stopped;
};

int live_open(struct live *live, struct dispatch *dispatch);
/* -ENOSPC leaves it open, for a request whose groups may be multiplexed. */
int live_start(struct live *live, struct options *options, struct pmc_request *request);
/* The stream's first records. */
int live_begin(struct live *live, const struct options *options, struct vm_watch *watch);
int live_drain(struct live *live);
int live_close_interval(struct live *live, bool *closed);
int live_stop(struct live *live);
void live_free(struct live *live);

#endif /* PMCREAD_RUN_LIVE_H */
