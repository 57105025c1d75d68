/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading a process's command line, without ever waiting long for it. */
#ifndef PMCREAD_COUNT_VMM_CMDLINE_H
#define PMCREAD_COUNT_VMM_CMDLINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cmdline {
	char *args; /* to be freed; NULL unless that very process is still there */
	size_t len;
	char *cgroup; /* to be freed; or NULL */
	bool later; /* there is no answer yet, so ask again */
};

typedef struct cmdline cmdline_fn(uint32_t pid, uint64_t start_time);

cmdline_fn cmdline_read;

#endif /* PMCREAD_COUNT_VMM_CMDLINE_H */
