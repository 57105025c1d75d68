/* SPDX-License-Identifier: GPL-2.0-only */
/* The rows of one interval, or of the totals, for any view to print. */
#ifndef PMCREAD_COUNT_REPORT_H
#define PMCREAD_COUNT_REPORT_H

#include "model.h"
#include "vm-filter.h"

#define SIBLING_ESTIMATE \
	"SMT siblings are taken to be as busy while a VM runs as in the rest of the interval"

enum row_kind {
	ROW_VM,
	ROW_VCPU,
	ROW_THREADS, /* a VM's threads that run no vCPU */
	ROW_HOST,

	ROW_ALL,
	ROW_CPU,
	ROW_THREAD,
	ROW_CGROUP,

	ROW_IDLE,
	ROW_UNATTRIBUTED,
};

struct row {
	enum row_kind kind;
	struct vm *vm; /* for the first three kinds */
	const struct vcpu *vcpu;
	const struct aggr *aggr; /* for stat's four */

	struct value *values[PMC_NR_DOMAINS]; /* by event; one array if merged */
	/* With several runs, each value's standard error over its mean. */
	double *spreads;
	uint64_t uncounted_ns; /* of its guest time */
	bool has_llc_shares;
};

struct report {
	const struct model *model;
	const struct event_list *events;
	const struct vm_filter *filter; /* of VMs */
	enum span span;
	uint64_t time_ns; /* of its end, from the session's start */
	uint64_t interval_ns;
	bool per_vcpu;
	struct row *rows;
	size_t nr_rows;
	struct obstack *values; /* theirs */

	/* For stat. */
	const char *what; /* was counted */
	unsigned int runs; /* of which this is the mean; 0 without -r */
	double interval_spread;
	bool has_usage; /* of a command */
	uint64_t user_ns, system_ns;
};

#define for_each_row(each, report)                 \
	for (struct row * (each) = (report)->rows; \
	     (each) && (each) < (report)->rows + (report)->nr_rows; (each)++)

static inline bool row_is_guest(const struct row *row)
{
	return row->kind == ROW_VM || row->kind == ROW_VCPU;
}

static inline struct value row_value(const struct report *report, const struct row *row,
				     const struct event *event, enum pmc_domain domain)
{
	return row->values[domain][event - report->events->events];
}

struct value event_value(const struct account *account, enum span span, const struct event *event,
			 enum pmc_domain domain);
/* For a value of a VM that is shown since the filter could not rule it out. */
void doubt_choice(struct quality *quality);

/* @filter and @per_vcpu matter only to a model of VMs. */
void report_build(struct report *report, const struct model *model, enum span span,
		  const struct vm_filter *filter, bool per_vcpu);
/* The vCPUs and threads of one VM that has a row in @like. */
void report_build_members(struct report *report, const struct report *like, struct vm *vm);
/* With no values. */
struct row *report_add_row(struct report *report, enum row_kind kind);
/* For one who sorts the rows in another way. */
void report_build_unsorted(struct report *report, const struct model *model, enum span span,
			   const struct vm_filter *filter, bool per_vcpu);
/* Of two rows: VMs by name, and then the rest. */
int row_compare(const void *left, const void *right);
void report_sort(struct report *report);
void report_free(struct report *report);

/* Not counted, and with no reason, in a row that has none. */
struct value row_wait(const struct report *report, const struct row *row);
/* In bytes, or NOT_KNOWN. */
uint64_t row_resident(const struct row *row);
/* KVM's; NULL but in a VM's row. */
const struct vm_stats *row_stats(const struct report *report, const struct row *row);
/* Of a VM's occupancy and bandwidth. */
struct quality row_resctrl_quality(const struct report *report, const struct row *row);
/* The share of a VM's time in which its SMT siblings were busy. False if it is not known. */
bool row_sibling_share(const struct report *report, const struct row *row, double *share);
/* Likewise, that in which it ran on @node. False for none. */
bool row_node_share(const struct report *report, const struct row *row, size_t node, double *share);

/* Of the misses that a VM's shares are made of. */
struct quality row_llc_quality(const struct report *report, const struct row *row);
/* What the shares leave out, or NULL. */
const char *report_llc_caveat(const struct report *report);
/* A VM's share of the misses in one cache. False if it is not known. */
bool row_llc_share(const struct report *report, const struct row *row, size_t llc, double *share);

const char *row_kind_name(enum row_kind kind);
const char *domain_name(const struct report *report, enum pmc_domain domain);
const char *state_name(enum state state);

#endif /* PMCREAD_COUNT_REPORT_H */
