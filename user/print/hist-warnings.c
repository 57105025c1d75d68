// SPDX-License-Identifier: GPL-2.0-only
/* What is said of a profile, in the lines above it. */
#include <inttypes.h>
#include <stdlib.h>

#include "hist-table.h"
#include "util/text.h"

/* A profile of a whole host may have a hundred stripped libraries. */
#define ROUGH_PARTS 20
#define MAX_WARNINGS 8

/* Names that rest on a guess or on trust must not be left without their line. */
static bool is_unverified(const struct dso_lookup *lookup)
{
	return lookup->placement.inferred || lookup->file.unchecked;
}

static int by_unnamed(const void *left, const void *right)
{
	const struct dso_lookup *a = *(const struct dso_lookup *const *)left;
	const struct dso_lookup *b = *(const struct dso_lookup *const *)right;

	if (is_unverified(a) != is_unverified(b))
		return is_unverified(a) ? -1 : 1;
	return cmp_int(b->unnamed, a->unnamed) ?: cmp_int(a->key, b->key);
}

static void add_warning(struct notes *notes, const struct profile *profile,
			const struct dso_lookup *lookup)
{
	const struct dso *dso = dso_at(&profile->maps.dsos, lookup->key);
	const char *vm = dso_is_guests(dso) ? profile_vm_label(profile, dso->key.owner) : NULL;

	notes_printf(notes, "%s%s%s: %s", lookup->dso_name, vm ? " of " : "", vm ?: "",
		     lookup->warning);
}

static void add_names(struct notes *notes, const struct profile *profile)
{
	const struct hashmap *lookups = &profile->symbolizer.lookups;
	const struct dso_lookup **all = xcalloc(lookups->n, sizeof(const struct dso_lookup *));
	size_t n = 0;

	for (uint32_t i = 0; i < lookups->n; i++) {
		all[n] = hashmap_at(lookups, i);
		n += all[n]->warning != NULL;
	}
	qsort(all, n, sizeof(const struct dso_lookup *), by_unnamed);
	for (size_t i = 0; i < MIN(n, MAX_WARNINGS); i++)
		add_warning(notes, profile, all[i]);
	if (n > MAX_WARNINGS)
		notes_printf(
			notes,
			"%zu more objects lack some names, in fewer samples; choose a task with -p or --comm to see why",
			n - MAX_WARNINGS);
	if (profile->symbolizer.why_mangled)
		notes_add(notes, xstrdup(profile->symbolizer.why_mangled));
	free(all);
}

static bool matches_any(const struct vm_filter *filter, const struct vms *vms)
{
	for (size_t i = 0; i < vms->n; i++)
		if (vm_filter_matches(filter, vms->all[i]))
			return true;
	return false;
}

static void add_unused_files(struct notes *notes, const struct kernels *kernels,
			     const struct vms *vms)
{
	for (size_t i = 0; i < kernels->n; i++) {
		const struct kernel_file *file = &kernels->files[i];

		if (file->vms.n && !matches_any(&file->vms, vms))
			notes_printf(notes, "no VM matches '%s', so %s is not used",
				     file->vms.terms[0].text, file->path);
	}
}

static void add_periods(struct notes *notes, const struct event_list *events, unsigned int i,
			const struct periods *periods)
{
	char *name autofree = text_for_terminal(events->events[i].name);

	if (events->sampling.frequency && !event_is_traced(&events->events[i]) &&
	    periods->largest > periods->all / ROUGH_PARTS)
		notes_printf(
			notes,
			"%s: a single sample stands for over %d%% of it, so the shares are rough; sample for longer, or raise -F",
			name, 100 / ROUGH_PARTS);
	if (periods->unplaced > periods->all / ROUGH_PARTS)
		notes_printf(
			notes,
			"%s: [no address] has the samples whose task, guest or mode was left before their interrupt came, and those of encrypted guests",
			name);
}

static void add_sleeps(struct notes *notes, const struct profile *profile)
{
	const struct event_list *events = profile->model->events;

	if (profile->stats.lost.of[LOST_SWITCHES])
		notes_printf(notes, "the sleeps whose switches were lost are left out");
	if (!profile->periods[samplers_off_cpu(events) - events->events].all)
		notes_printf(
			notes,
			"no task that was chosen went to sleep; for one that was blocked all along, see /proc/TID/stack");
}

void notes_add_doubts(struct notes *notes, const struct profile *profile, bool names)
{
	const struct event_list *events = profile->model->events;

	for (unsigned int i = 0; i < events->n; i++)
		add_periods(notes, events, i, &profile->periods[i]);
	if (events->sampling.off_cpu)
		add_sleeps(notes, profile);
	if (profile->sample_flags & PMC_SAMPLE_AT_EXIT)
		notes_printf(
			notes,
			"a POWER guest is sampled only where it exits, so its hypercalls stand out");
	if (profile->sample_flags & PMC_SAMPLE_MODE_GUESSED)
		notes_printf(notes,
			     "the modes of some guest samples are guessed from their addresses");
	hashmap_for_each(const struct inspection_note, note, &profile->inspections)
		if (note->why && profile_vm_label(profile, note->key))
			notes_printf(notes, "inspecting %s: %s",
				     profile_vm_label(profile, note->key), note->why);
	add_unused_files(notes, &profile->choice->paths.kernels, &profile->model->vms);
	if (names)
		add_names(notes, profile);
}

/* Exits are not sampled, so what befell the samples is no matter to them. */
void notes_add_profile(struct notes *notes, const struct profile *profile, bool names)
{
	const struct loss_stats *stats = &profile->stats;

	if (profile->choice->kind == PROFILE_EXITS)
		notes_printf(notes,
			     "%" PRIu64 " exits, %" PRIu64 " records of entries and exits lost",
			     stats->samples, stats->lost.of[LOST_EXITS]);
	else
		notes_add_losses(notes, stats);
	if (profile->choice->kind != PROFILE_EXITS)
		notes_add_unsampled(notes, profile->model);
	notes_add_doubts(notes, profile, names);
}

static bool has_precise_sampler(const struct event_list *list)
{
	for_each_event(event, list)
		if (event->precision)
			return true;
	return false;
}

void notes_add_emptiness(struct notes *notes, const struct profile *profile)
{
	const struct profile_filter *choice = profile->choice;
	const struct model *model = profile->model;
	char from[NUMBER_SIZE], to[NUMBER_SIZE];

	if (profile->stats.samples && profile->missing_dso)
		notes_printf(
			notes,
			"no sample is in an object called '%s'; report --sort dso shows which there are",
			profile->missing_dso);
	if (profile->stats.samples && profile->missing_symbol)
		notes_printf(
			notes,
			"no sample is in a function called '%s'; report --sort symbol shows which there are",
			profile->missing_symbol);
	if (profile->stats.samples)
		return;
	format_decimal(from, seconds(model->start_time), 3);
	format_decimal(to, seconds(model->to), 3);
	if (choice->from.given || choice->to.given)
		notes_printf(notes, "nothing was chosen; the recording's time is %s,%s", from, to);
	for (size_t i = 0; i < choice->comms.n; i++)
		notes_printf(
			notes,
			"no sample is of a task called '%s'; report --sort comm shows which there are%s",
			choice->comms.of[i],
			model->vms.n && !profile->symbolizer.inspects ?
				", and a guest's need record --inspect" :
				"");
	if (choice->kind == PROFILE_MEMORY)
		notes_printf(
			notes,
			"no sample has a data address; record with -e mem-loads, or on POWER a marked event with :p%s",
			has_precise_sampler(profile->model->events) ?
				"; if you did, record for longer or with a higher -F" :
				"");
}
