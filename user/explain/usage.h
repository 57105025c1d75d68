/* SPDX-License-Identifier: GPL-2.0-only */
/* Who has used which CPU over a span, and so who a VM's neighbours were. */
#ifndef PMCREAD_EXPLAIN_USAGE_H
#define PMCREAD_EXPLAIN_USAGE_H

#include "count/model.h"

/* A VM, a process of the host, or with neither all of the host that is not told apart. */
struct tenant {
	struct {
		uint64_t vm_id, pid;
	} key;
	const struct vm *vm;
	char comm[16 + 1];
	double ns, exit_ns, misses;
};

/* Its VMs must not have been forgotten since they were added. */
struct usage {
	const struct model *model;
	enum span span;
	struct hashmap tenants, cells;
};

/* What two CPUs may have in common. */
enum resource {
	SAME_CPU,
	SAME_CORE, /* and not the same CPU */
	SAME_CACHE,
	SAME_NODE,
};

/* Each is a rate, where the VM was at the time: CPUs that were busy, or misses a second. */
struct neighbours {
	const struct tenant *top; /* or NULL */
	double of_top, of_others, own;
};

typedef bool tenant_fn(const struct usage *usage, const struct tenant *tenant,
		       const struct vm *victim);

/* Empties it. It must be all zero the first time. */
void usage_begin(struct usage *usage, const struct model *model, enum span span);
/* Just after an interval has closed. */
void usage_add_interval(struct usage *usage);
void usage_free(struct usage *usage);

/* NULL if it has neither run nor waited. */
const struct tenant *usage_find(const struct usage *usage, const struct vm *vm);
/* The part of the span in which it was there. @vm is NULL for the host. */
double usage_seconds(const struct usage *usage, const struct vm *vm);
/* The top one is among those that the optional @eligible takes. */
struct neighbours usage_neighbours(const struct usage *usage, const struct tenant *of,
				   enum resource resource, tenant_fn *eligible);
/* Any bytes; to be freed. */
char *tenant_name(const struct tenant *tenant);

#endif /* PMCREAD_EXPLAIN_USAGE_H */
