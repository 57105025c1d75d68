/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCREAD_OPTIONS_H
#define PMCREAD_OPTIONS_H

#include "view/view.h"

struct options {
	struct event_list events;
	struct filter filter;
	uint64_t interval_ms; /* 0: only totals */
	bool per_vcpu;
	view_fn *view;
	const char *output;
	struct pmc_cpus cpus;
	bool cpus_given;
	uint32_t ring_size; /* 0: the default */
	char **command; /* NULL if there is none */
};

/* Returns NULL, or a message that the caller frees. */
char *options_parse(struct options *options, int argc, char **argv);
void options_free(struct options *options);

#endif /* PMCREAD_OPTIONS_H */
