/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes pages of a model, and keeps ended VMs in its place, at a tenth of the size. */
#ifndef PMCREAD_SERVE_COLLECT_H
#define PMCREAD_SERVE_COLLECT_H

#include "snapshot.h"

/* The caller fills in the first part, and keeps what it points to. */
struct ledger {
	struct model *model;
	const struct description *description;
	const struct filter *filter;

	struct health health; /* the caller counts the lost records */
	struct ledger_entry *entries; /* by rising VM id */
	size_t n;
	struct index processes; /* of those */
};

/* Once after each interval. */
void ledger_close_interval(struct ledger *ledger);
/* After model_settle(). */
void ledger_settle(struct ledger *ledger);
struct page *ledger_page(const struct ledger *ledger);
void ledger_free(struct ledger *ledger);

#endif /* PMCREAD_SERVE_COLLECT_H */
