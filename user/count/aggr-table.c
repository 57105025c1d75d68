// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "aggr-table.h"
#include "util/util.h"

/* Rows point to the entries, which therefore must not move. */
struct aggr_entry {
	struct aggr_key key;
	struct aggr *aggr;
};

struct pruning {
	uint64_t interval;
	aggr_fn *stays;
	const void *data;
};

void aggr_table_init(struct aggr_table *aggrs)
{
	*aggrs = (struct aggr_table){ .all = HASHMAP_OF(struct aggr_entry) };
}

struct aggr *aggr_table_find(const struct aggr_table *aggrs, struct aggr_key key)
{
	const struct aggr_entry *entry = hashmap_find(&aggrs->all, &key);

	return entry ? entry->aggr : NULL;
}

struct aggr *aggr_table_at(const struct aggr_table *aggrs, size_t i)
{
	return ((struct aggr_entry *)hashmap_at(&aggrs->all, (uint32_t)i))->aggr;
}

struct aggr *aggr_table_get(struct aggr_table *aggrs, struct aggr_key key)
{
	struct aggr_entry *entry = hashmap_get(&aggrs->all, &key);
	struct aggr_list *open = &aggrs->open;

	if (!entry->aggr) {
		entry->aggr = xcalloc(1, sizeof(struct aggr));
		entry->aggr->key = key;
	}
	if (!entry->aggr->active) {
		entry->aggr->active = true;
		open->of = grow(open->of, open->n, sizeof(struct aggr *));
		open->of[open->n++] = entry->aggr;
	}
	return entry->aggr;
}

void aggr_table_close_interval(struct aggr_table *aggrs, const struct interval_quality *doubts)
{
	free(aggrs->closed.of);
	aggrs->closed = aggrs->open;
	aggrs->open = (struct aggr_list){ 0 };
	aggrs->intervals++;
	for (size_t i = 0; i < aggrs->closed.n; i++) {
		struct aggr *aggr = aggrs->closed.of[i];

		account_close(&aggr->account, doubts);
		aggr->active = false;
		aggr->last_interval = aggrs->intervals;
	}
}

static void free_aggr(struct aggr *aggr)
{
	account_free(&aggr->account);
	free(aggr->name);
	free(aggr);
}

static bool survives(void *entry, void *data)
{
	struct aggr *aggr = ((struct aggr_entry *)entry)->aggr;
	const struct pruning *pruning = data;

	if (aggr->active || aggr->last_interval == pruning->interval ||
	    (pruning->stays && pruning->stays(aggr, pruning->data)))
		return true;
	free_aggr(aggr);
	return false;
}

void aggr_table_prune(struct aggr_table *aggrs, aggr_fn *stays, const void *data)
{
	if (aggrs->all.n <= 2 * aggrs->kept)
		return;
	hashmap_filter(&aggrs->all, survives, &(struct pruning){ aggrs->intervals, stays, data });
	aggrs->kept = aggrs->all.n;
}

void aggr_table_free(struct aggr_table *aggrs)
{
	for (size_t i = 0; i < aggrs->all.n; i++)
		free_aggr(aggr_table_at(aggrs, i));
	hashmap_free(&aggrs->all);
	free(aggrs->open.of);
	free(aggrs->closed.of);
}
