// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "count/raw-values.h"
#include "hist.h"

/*
 * What follows a row's keys. With stacks there is a row for each caller in each task,
 * which can be millions, and few of those have samples of their own.
 */
union sums {
	struct {
		double total; /* events */
		uint32_t visitor; /* the last stack that it was found in, plus 1 */
		uint32_t own; /* its place among the owns, plus 1; or 0 */
	};
	struct {
		double before, after; /* in a comparison */
	};
};

struct own {
	double samples, events, cost, cost_events, most;
};

/* One stack, on its way into the rows. */
struct stack_visit {
	struct hist *hist;
	const struct profile *profile;
	const char *modes[PMC_SAMPLE_GUEST_UNKNOWN]; /* of callers */
	const char *itself; /* among the callees */

	bool complete; /* it has all the rows that are wanted */

	uint32_t number;
	const struct weight *weight;
	const struct addr_location *leaf; /* whose own its samples are; NULL for exits */
};

uint32_t query_keys(const struct query *query)
{
	uint32_t keys = 0;

	for (unsigned int i = 0; i < query->nr_keys; i++)
		keys |= KEY(query->keys[i]);
	return keys;
}

bool shows_names(const struct query *query)
{
	return query_keys(query) >= KEY(KEY_SYMBOL);
}

struct query query_without(struct query query, enum key key)
{
	unsigned int n = 0;

	for (unsigned int i = 0; i < query.nr_keys; i++)
		if (query.keys[i] != key)
			query.keys[n++] = query.keys[i];
	query.nr_keys = n;
	return query;
}

/* @al may be NULL. It is the sampled one itself if it is @innermost. */
static const char *label_at(const struct stack_visit *walk, enum key key,
			    const struct addr_location *al, bool innermost)
{
	const struct dso *dso;

	if (key < KEY_MODE || (key == KEY_MODE && innermost))
		return setting_of(walk->profile, walk->weight)->labels[key];
	if (!al)
		return NULL;
	if (key != KEY_MODE)
		return key == KEY_DSO ? al->dso_name : key == KEY_SYMBOL ? al->symbol : al->line;
	dso = dso_at(&walk->profile->maps.dsos, al->key.dso);
	if (dso_is_guests(dso))
		return walk->modes[dso->key.kind == DSO_GUEST_KERNEL ? PMC_SAMPLE_GUEST_KERNEL :
								       PMC_SAMPLE_GUEST_USER];
	return walk->modes[dso->key.kind == DSO_KERNEL || dso->key.kind == DSO_MODULE ?
				   PMC_SAMPLE_KERNEL :
				   PMC_SAMPLE_USER];
}

static union sums *sums_of(const struct hashmap *rows, const void *row)
{
	return (void *)((char *)row + rows->key_size);
}

static const struct own *own_of(const struct hist *hist, const union sums *row)
{
	static const struct own none;

	return row->own ? &hist->owns[row->own - 1] : &none;
}

static void add_own(const struct stack_visit *walk, union sums *row)
{
	const struct cost *cost = hashmap_find(&walk->profile->costs, &walk->weight->entry);
	struct hist *hist = walk->hist;
	struct own *own;

	if (!row->own) {
		hist->owns = grow(hist->owns, hist->nr_owns, sizeof(*own));
		hist->owns[hist->nr_owns] = (struct own){ 0 };
		row->own = ++hist->nr_owns;
	}
	own = &hist->owns[row->own - 1];
	own->samples += (double)walk->weight->samples;
	own->events += (double)walk->weight->events;
	if (!cost)
		return;
	own->cost += cost->sum;
	own->cost_events += (double)cost->events;
	own->most = MAX(own->most, (double)cost->most);
	hist->cost += cost->sum;
	hist->cost_events += cost->events;
}

/* NULL if the row is not wanted. */
static union sums *row_for(const struct stack_visit *walk, const struct addr_location *al)
{
	const struct query *query = &walk->hist->query;
	struct hashmap *rows = &walk->hist->rows;
	bool innermost = !walk->leaf || (al && al->key.dso == walk->leaf->key.dso &&
					 al->key.offset == walk->leaf->key.offset);
	const char *key[NR_KEYS];
	const void *row;

	if (walk->profile->needed_marks && (!al || !frame_is_shown(walk->profile, al)))
		return NULL;
	for (unsigned int i = 0; i < query->nr_keys; i++)
		key[i] = label_at(walk, query->keys[i], al, innermost);
	row = walk->complete ? hashmap_find(rows, key) : hashmap_get(rows, key);
	return row ? sums_of(rows, row) : NULL;
}

/* A stack counts once for a row, however often it recurs there. */
static void credit(struct stack_visit *walk, const struct addr_location *al, bool own)
{
	union sums *row = row_for(walk, al);

	if (!row)
		return;
	if (own)
		add_own(walk, row);
	if (row->visitor != walk->number + 1)
		row->total += (double)walk->weight->events;
	row->visitor = walk->number + 1;
}

static void walk_relatives(struct stack_visit *walk, const struct addr_location **locations,
			   unsigned int depth)
{
	struct addr_location itself;

	for (unsigned int i = 0; i < depth; i++) {
		if (!(locations[i]->marks & MARK_FUNCTION))
			continue;
		if (walk->hist->query.relation == RELATION_CALLERS) {
			credit(walk, i + 1 < depth ? locations[i + 1] : NULL, !i);
		} else if (i) {
			credit(walk, locations[i - 1], i == 1);
		} else {
			itself = *locations[0];
			itself.symbol = walk->itself;
			credit(walk, &itself, true);
		}
	}
}

static void walk_stack(struct stack_visit *walk)
{
	const struct addr_location *locations[MAX_STACK_DEPTH];
	struct hist *hist = walk->hist;
	unsigned int depth = 0;

	if (hist->has_totals || hist->query.relation)
		depth = profile_stack(walk->profile, walk->weight, locations);
	if (hist->query.relation) {
		walk_relatives(walk, locations, depth);
		return;
	}
	credit(walk, walk->leaf, true);
	for (unsigned int i = depth && locations[0] == walk->leaf; i < depth; i++)
		credit(walk, locations[i], false);
}

static void add_innermost(struct stack_visit *walk)
{
	if (walk->weight->events)
		row_for(walk, walk->leaf);
}

static void walk_all(struct stack_visit *walk, unsigned int event,
		     void (*fn)(struct stack_visit *walk))
{
	const struct profile *profile = walk->profile;

	for (walk->number = 0; walk->number < profile->weights.n; walk->number++) {
		walk->weight = hashmap_at(&profile->weights, walk->number);
		walk->leaf = profile_leaf(profile, walk->weight);
		if (profile->choice->inlining == INLINE_ALWAYS && walk->leaf && walk->leaf->frames)
			walk->leaf = walk->leaf->frames;
		if (setting_of(profile, walk->weight)->key.event == event)
			fn(walk);
		tell_progress(profile->on_progress, "sorting", walk->number + 1,
			      profile->weights.n);
	}
}

static double ratio(double part, double whole)
{
	return whole > 0 ? part / whole : NAN;
}

static double change_of(const struct hist *hist, const union sums *row)
{
	return ratio(row->after, (double)hist->events) -
	       ratio(row->before, (double)hist->events_before);
}

/* Not by shares: where all of a run has slowed alike, only those of stray samples change. */
static double weight_of(const struct hist *hist, const union sums *row)
{
	if (hist->compared)
		return fabs(row->after - row->before);
	if (hist->query.inclusive || hist->query.relation)
		return row->total;
	if (hist->kind == PROFILE_MEMORY && hist->has_costs)
		return own_of(hist, row)->cost;
	return own_of(hist, row)->events;
}

static int by_weight(const void *left, const void *right, void *data)
{
	const struct hist *hist = data;
	const union sums *a = sums_of(&hist->rows, left);
	const union sums *b = sums_of(&hist->rows, right);
	double weight_a = weight_of(hist, a), weight_b = weight_of(hist, b);
	const char *const *keys_a = left, *const *keys_b = right;

	if (weight_a != weight_b)
		return weight_a > weight_b ? -1 : 1;
	if (hist->compared && fabs(change_of(hist, a)) != fabs(change_of(hist, b)))
		return fabs(change_of(hist, a)) > fabs(change_of(hist, b)) ? -1 : 1;
	if (!hist->compared && a->total != b->total)
		return a->total > b->total ? -1 : 1;
	for (unsigned int i = 0; i < hist->query.nr_keys; i++)
		if (keys_a[i] != keys_b[i])
			return strcmp(keys_a[i] ?: "", keys_b[i] ?: "");
	return 0;
}

static struct hashmap rows_for(const struct query *query)
{
	size_t key_size = query->nr_keys * sizeof(char *);

	return (struct hashmap){ .item_size = key_size + sizeof(union sums), .key_size = key_size };
}

void hist_begin(struct hist *hist, const struct profile *profile, const struct query *query,
		unsigned int event)
{
	bool exits = profile->choice->kind == PROFILE_EXITS;

	*hist = (struct hist){
		.profile = profile,
		.query = *query,
		.kind = profile->choice->kind,
		.event = exits ? "exits" : profile->model->events->events[event].name,
		.off_cpu = !exits && profile->model->events->events[event].encoding.off_cpu,
		.has_totals = profile->has_stacks && query_keys(query) >= KEY(KEY_MODE),
		.rows = rows_for(query),
	};
	hashmap_for_each(const struct weight, weight, &profile->weights) {
		if (setting_of(profile, weight)->key.event != event)
			continue;
		hist->samples += weight->samples;
		hist->events += weight->events;
	}
}

void hist_build(struct hist *hist, const struct profile *profile, const struct query *query,
		unsigned int event)
{
	struct stack_visit walk = {
		.hist = hist,
		.profile = profile,
		.modes = { strpool_add(profile->pool, mode_name(PMC_SAMPLE_USER)),
			   strpool_add(profile->pool, mode_name(PMC_SAMPLE_KERNEL)),
			   strpool_add(profile->pool, mode_name(PMC_SAMPLE_GUEST_USER)),
			   strpool_add(profile->pool, mode_name(PMC_SAMPLE_GUEST_KERNEL)) },
		.itself = strpool_add(profile->pool, "(itself)"),
	};

	hist_begin(hist, profile, query, event);
	/* Mere callers come last, and are most of the rows. */
	if (query->limit && hist->has_totals && !query->inclusive && !query->relation) {
		walk_all(&walk, event, add_innermost);
		walk.complete = hist->rows.n >= query->limit;
	}
	walk_all(&walk, event, walk_stack);
	hist->has_costs = hist->cost_events;
	hashmap_sort(&hist->rows, by_weight, hist);
}

static void join(struct hashmap *rows, const struct hist *side, bool after)
{
	for (uint32_t i = 0; i < side->rows.n; i++) {
		const void *key = hashmap_at(&side->rows, i);
		const union sums *from = sums_of(&side->rows, key);
		union sums *row = sums_of(rows, hashmap_get(rows, key));

		*(after ? &row->after : &row->before) =
			side->query.inclusive ? from->total : own_of(side, from)->events;
	}
}

void hist_compare(struct hist *after, const struct hist *before)
{
	struct hashmap rows = rows_for(&after->query);

	join(&rows, before, false);
	join(&rows, after, true);
	hashmap_free(&after->rows);
	after->rows = rows;
	after->compared = true;
	after->samples_before = before->samples;
	after->events_before = before->events;
	hashmap_sort(&after->rows, by_weight, after);
}

static void fill_comparison(const struct hist *hist, const union sums *row, double *of)
{
	of[FIGURE_EVENTS_BEFORE] = row->before;
	of[FIGURE_EVENTS] = row->after;
	of[FIGURE_BEFORE] = ratio(row->before, (double)hist->events_before);
	of[FIGURE_SELF] = ratio(row->after, (double)hist->events);
	of[FIGURE_CHANGE] = change_of(hist, row);
}

static void fill_figures(const struct hist *hist, const union sums *row, double *of)
{
	const struct own *own = own_of(hist, row);

	of[FIGURE_SAMPLES] = own->samples;
	of[FIGURE_EVENTS] = own->events;
	of[FIGURE_TOTAL_EVENTS] = row->total;
	of[FIGURE_SELF] = ratio(own->events, (double)hist->events);
	of[FIGURE_TOTAL] = ratio(row->total, (double)hist->events);
	of[FIGURE_COST] = own->cost_events ? own->cost : NAN;
	of[FIGURE_COST_EVENTS] = own->cost_events;
	of[FIGURE_COST_SHARE] = ratio(of[FIGURE_COST], hist->cost);
	of[FIGURE_MEAN] = ratio(of[FIGURE_COST], own->cost_events);
	of[FIGURE_MOST] = own->cost_events ? own->most : NAN;
}

void hist_row(const struct hist *hist, uint32_t i, struct hist_entry *row)
{
	const struct profile *profile = hist->profile;
	const void *key = hashmap_at(&hist->rows, i);
	const union sums *sums = sums_of(&hist->rows, key);

	*row = (struct hist_entry){ 0 };
	memcpy(row->key, key, hist->rows.key_size);
	if (hist->compared) {
		fill_comparison(hist, sums, row->figures);
		return;
	}
	fill_figures(hist, sums, row->figures);
	if (query_keys(&hist->query) & KEY(KEY_VM))
		row->vm_id = setting_of(profile, hashmap_at(&profile->weights, sums->visitor - 1))
				     ->key.vm_id;
}

void hist_free(struct hist *hist)
{
	hashmap_free(&hist->rows);
	free(hist->owns);
}
