/* SPDX-License-Identifier: GPL-2.0-only */
/* Which records of a stream someone has asked for. */
#ifndef PMCREAD_COUNT_RECORD_FILTER_H
#define PMCREAD_COUNT_RECORD_FILTER_H

#include "model.h"
#include "vm-filter.h"

/* What is NULL or empty lets all through. */
struct selection {
	const struct vm_filter *vms; /* only these, and no other task */
	bool undecided_too; /* and those that the filter cannot rule out */
	struct pmc_ids pids, tids;
	const struct pmc_cpus *cpus;
};

bool has_id(struct pmc_ids list, uint32_t id);
/* Whatever is of the whole session always is. */
bool is_selected(const struct selection *selection, struct model *model,
		 const struct pmc_record *record, int cpu);
/* Of a value, or -1. On a hybrid CPU, one core type's code is some other event on the other's. */
bool is_meant_for(const struct model *model, int index, int cpu);

#endif /* PMCREAD_COUNT_RECORD_FILTER_H */
