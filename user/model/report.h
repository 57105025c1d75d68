/* SPDX-License-Identifier: GPL-2.0-only */
/* The rows of one interval, or of the totals, for any view to print. */
#ifndef PMCREAD_REPORT_H
#define PMCREAD_REPORT_H

#include "filter.h"
#include "model.h"

enum row_kind {
	ROW_VM,
	ROW_VCPU,
	ROW_THREADS, /* a VM's threads that run no vCPU */
	ROW_HOST,
	ROW_IDLE,
	ROW_UNATTRIBUTED,
};

struct row {
	enum row_kind kind;
	const struct vm *vm; /* for the first three kinds */
	uint32_t vcpu;
	struct tally tally;
	const struct verdict *verdict;
	uint64_t uncounted_ns; /* of its guest time */
	struct quality uncounted; /* what that means for hardware events */
};

struct report {
	const struct event_list *events;
	uint64_t time_ns; /* of its end, from the session's start */
	uint64_t interval_ns;
	bool final;
	bool per_vcpu;
	struct row *rows;
	size_t nr_rows;
};

struct value {
	uint64_t n;
	struct quality quality;
};

static inline bool row_is_guest(const struct row *row)
{
	return row->kind == ROW_VM || row->kind == ROW_VCPU;
}

void report_build(struct report *report, const struct model *model,
		  enum span span, const struct filter *filter, bool per_vcpu);
void report_free(struct report *report);

struct value row_value(const struct row *row, const struct event *event,
		       enum pmc_domain domain);
const char *row_kind_name(enum row_kind kind);
const char *domain_name(enum pmc_domain domain);
const char *state_name(enum state state);

#endif /* PMCREAD_REPORT_H */
