// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ranking.h"
#include "readings.h"

/* One stack, on its way into the rows. */
struct walk {
	struct ranking *ranking;
	const struct profile *profile;
	const char *modes[2]; /* of callers: in a task, and in the kernel */
	const char *itself; /* among the callees */
	bool *is_function; /* for each spot */

	uint32_t number;
	const struct weight *weight;
	const struct spot *spots[MAX_DEPTH];
	unsigned int depth;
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

/* @level is that of a frame, or beyond the stack for none. */
static const char *label_at(const struct walk *walk, enum key key,
			    unsigned int level)
{
	const struct spot *spot = level < walk->depth ? walk->spots[level] :
							NULL;
	enum image_kind kind;

	if (key < KEY_MODE || (key == KEY_MODE && !level))
		return setting_of(walk->profile, walk->weight)->labels[key];
	if (!spot)
		return NULL;
	if (key != KEY_MODE)
		return key == KEY_DSO	 ? spot->dso :
		       key == KEY_SYMBOL ? spot->symbol :
					   spot->line;
	kind = image_at(&walk->profile->spaces.images, spot->key.image)
		       ->key.kind;
	return walk->modes[kind == IMAGE_KERNEL || kind == IMAGE_MODULE];
}

static void add_own(const struct walk *walk, struct rank *row)
{
	const struct cost *cost =
		index_find(&walk->profile->costs, &walk->weight->key);
	double *figures = row->figures;

	figures[FIGURE_SAMPLES] += (double)walk->weight->samples;
	figures[FIGURE_EVENTS] += (double)walk->weight->events;
	if (!cost)
		return;
	figures[FIGURE_COST] += cost->sum;
	figures[FIGURE_COST_EVENTS] += (double)cost->events;
	figures[FIGURE_MOST] = MAX(figures[FIGURE_MOST], (double)cost->most);
	walk->ranking->cost_events += cost->events;
}

/*
 * A stack counts once for a row, however often it recurs there. @symbol, unless
 * NULL, stands in for the frame's.
 */
static void credit(struct walk *walk, unsigned int level, bool own,
		   const char *symbol)
{
	const struct query *query = &walk->ranking->query;
	const char *key[NR_KEYS];
	struct rank *row;

	for (unsigned int i = 0; i < query->nr_keys; i++)
		key[i] = symbol && query->keys[i] == KEY_SYMBOL ?
				 symbol :
				 label_at(walk, query->keys[i], level);
	row = index_get(&walk->ranking->rows, key);
	row->vm_id = setting_of(walk->profile, walk->weight)->key.vm_id;
	if (own)
		add_own(walk, row);
	if (row->visitor != walk->number + 1)
		row->figures[FIGURE_TOTAL_EVENTS] +=
			(double)walk->weight->events;
	row->visitor = walk->number + 1;
}

static void walk_relatives(struct walk *walk)
{
	const struct spot *first = index_at(&walk->profile->spots, 0);

	for (unsigned int i = 0; i < walk->depth; i++) {
		if (!walk->is_function[walk->spots[i] - first])
			continue;
		if (walk->ranking->query.relation == RELATION_CALLERS)
			credit(walk, i + 1, !i, NULL);
		else if (i)
			credit(walk, i - 1, i == 1, NULL);
		else
			credit(walk, 0, true, walk->itself);
	}
}

static void walk_stack(struct walk *walk)
{
	walk->ranking->samples += walk->weight->samples;
	walk->ranking->events += walk->weight->events;
	walk->depth = profile_stack(walk->profile, walk->weight, walk->spots);
	if (walk->ranking->query.relation) {
		walk_relatives(walk);
		return;
	}
	credit(walk, 0, true, NULL);
	for (unsigned int i = 1; walk->ranking->has_totals && i < walk->depth;
	     i++)
		credit(walk, i, false, NULL);
}

/* The parameters may be left out, and letter case counts only where it has to. */
static bool *find_function(const struct profile *profile, const char *name)
{
	bool *found = xcalloc(profile->spots.n, sizeof(*found)), any = false;
	size_t len = strlen(name);

	for (int loose = 0; loose < 2 && !any; loose++) {
		for (uint32_t i = 0; i < profile->spots.n; i++) {
			const struct spot *spot = index_at(&profile->spots, i);

			found[i] = !(loose ? strncasecmp : strncmp)(
					   spot->symbol, name, len) &&
				   strchr("(", spot->symbol[len]);
			any |= found[i];
		}
	}
	return found;
}

static double ratio(double part, double whole)
{
	return whole > 0 ? part / whole : NAN;
}

static int by_order(const void *left, const void *right)
{
	const struct rank *a = left, *b = right;
	double total_a = a->figures[FIGURE_TOTAL_EVENTS];
	double total_b = b->figures[FIGURE_TOTAL_EVENTS];

	if (a->order != b->order)
		return a->order > b->order ? -1 : 1;
	if (total_a != total_b)
		return total_a > total_b ? -1 : 1;
	for (int i = 0; i < NR_KEYS; i++)
		if (a->key[i] != b->key[i])
			return strcmp(a->key[i] ? a->key[i] : "",
				      b->key[i] ? b->key[i] : "");
	return 0;
}

static void sort(struct index *rows)
{
	if (rows->n)
		qsort(rows->items, rows->n, rows->item_size, by_order);
}

static void finish(struct ranking *ranking)
{
	struct rank *rows = (struct rank *)ranking->rows.items;
	enum rank_figure order = FIGURE_EVENTS;
	double cost = 0;

	ranking->has_costs = ranking->cost_events;
	if (ranking->query.inclusive || ranking->query.relation)
		order = FIGURE_TOTAL_EVENTS;
	else if (ranking->topic == TOPIC_MEMORY && ranking->has_costs)
		order = FIGURE_COST;
	for (uint32_t i = 0; i < ranking->rows.n; i++)
		cost += rows[i].figures[FIGURE_COST];
	for (uint32_t i = 0; i < ranking->rows.n; i++) {
		double *of = rows[i].figures;

		rows[i].order = of[order];
		if (!of[FIGURE_COST_EVENTS])
			of[FIGURE_COST] = of[FIGURE_MOST] = NAN;
		of[FIGURE_SELF] =
			ratio(of[FIGURE_EVENTS], (double)ranking->events);
		of[FIGURE_TOTAL] =
			ratio(of[FIGURE_TOTAL_EVENTS], (double)ranking->events);
		of[FIGURE_COST_SHARE] = ratio(of[FIGURE_COST], cost);
		of[FIGURE_MEAN] =
			ratio(of[FIGURE_COST], of[FIGURE_COST_EVENTS]);
	}
	sort(&ranking->rows);
}

static struct index rows_for(const struct query *query)
{
	return (struct index){ .item_size = sizeof(struct rank),
			       .key_size = query->nr_keys * sizeof(char *) };
}

void ranking_build(struct ranking *ranking, const struct profile *profile,
		   const struct query *query, unsigned int event)
{
	struct walk walk = {
		.ranking = ranking,
		.profile = profile,
		.modes = { pool_add(profile->pool, mode_name(PMC_SAMPLE_USER)),
			   pool_add(profile->pool,
				    mode_name(PMC_SAMPLE_KERNEL)) },
		.itself = pool_add(profile->pool, "(itself)"),
		.is_function = query->relation ?
				       find_function(profile, query->function) :
				       NULL,
	};
	bool exits = profile->choice->topic == TOPIC_EXITS;

	*ranking = (struct ranking){
		.query = *query,
		.topic = profile->choice->topic,
		.event = exits ? "exits" :
				 profile->model->events->events[event].name,
		.has_totals = profile->has_stacks &&
			      query_keys(query) >= KEY(KEY_MODE),
		.rows = rows_for(query),
	};
	for (; walk.number < profile->weights.n; walk.number++) {
		walk.weight = index_at(&profile->weights, walk.number);
		if (exits ||
		    setting_of(profile, walk.weight)->key.event == event)
			walk_stack(&walk);
		tell_progress(profile->on_progress, "ranking", walk.number + 1,
			      profile->weights.n);
	}
	free(walk.is_function);
	finish(ranking);
}

/* Puts one side's events under @events, and its share under @share. */
static void join(struct index *rows, const struct ranking *side,
		 enum rank_figure events, enum rank_figure share)
{
	bool total = side->query.inclusive;

	for (uint32_t i = 0; i < side->rows.n; i++) {
		const struct rank *from = index_at(&side->rows, i);
		struct rank *row = index_get(rows, from->key);

		row->figures[events] =
			from->figures[total ? FIGURE_TOTAL_EVENTS :
					      FIGURE_EVENTS];
		row->figures[share] =
			from->figures[total ? FIGURE_TOTAL : FIGURE_SELF];
	}
}

void ranking_compare(struct ranking *after, const struct ranking *before)
{
	struct index rows = rows_for(&after->query);

	join(&rows, before, FIGURE_EVENTS_BEFORE, FIGURE_BEFORE);
	join(&rows, after, FIGURE_EVENTS, FIGURE_SELF);
	for (uint32_t i = 0; i < rows.n; i++) {
		struct rank *row = index_at(&rows, i);

		row->figures[FIGURE_CHANGE] =
			row->figures[FIGURE_SELF] - row->figures[FIGURE_BEFORE];
		row->order = fabs(row->figures[FIGURE_CHANGE]);
	}
	sort(&rows);
	index_free(&after->rows);
	after->rows = rows;
	after->compared = true;
	after->samples_before = before->samples;
	after->events_before = before->events;
}

void ranking_free(struct ranking *ranking)
{
	index_free(&ranking->rows);
}
