// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "notices.h"
#include "print/footnotes.h"
#include "util/text.h"

static void notice_withheld(const struct event_list *list)
{
	struct notes notes = { 0 };

	notes_add_withheld(&notes, list);
	notice_notes(&notes);
}

static void notice_events(const struct event_list *list, bool counts_too)
{
	if (counts_too)
		notice_withheld(list);
	for_each_event(event, list) {
		if (event->encoding.caveat && event->origin != EVENT_COPY &&
		    !event_never_counted(event) && (counts_too || event->samples) &&
		    !(event->samples && events_has_name(list, event->name)))
			notice("%s is r%" PRIx64 " here: %s", event->name, event->encoding.config,
			       event->encoding.caveat);
		if (event->precision && list->sampling.for_vms && event->withheld[PMC_GUEST])
			notice("%s: only the host's work for a VM is sampled, since a guest has no precise samples; for guests, use a plain event such as cycles or llc-misses",
			       event->name);
		if (event->precision == PMC_PRECISE_NEXT)
			notice("%s: this CPU gives the address of the instruction after each sample's cause",
			       event->name);
	}
}

static void notice_no_source(const struct event_list *list)
{
	for_each_event(event, list)
		if (event->encoding.companion)
			notice("%s: in shared mode this CPU gives no load's source; --pmu direct has it",
			       event->name);
}

void notice_grant(const struct live *live, const struct options *options)
{
	const struct stream_header *header = &live->dispatch->header;
	const char *why = header->grant.why_shared;
	uint32_t flags = header->grant.flags;
	char *shutout autofree = shutout_text(&live->dispatch->model);

	if (shutout)
		notice("%s, %s", header->caps.name, shutout);
	if (flags & PMC_START_PMU_YIELDS)
		notice("%s, direct mode, which gives way as soon as perf or a guest needs the counters",
		       header->caps.name);
	if (flags & PMC_START_PMU_SHARED)
		notice("%s, shared mode: perf and guests come first%s%.*s", header->caps.name,
		       *why ? ". Not direct, since " : "", (int)strcspn(why, ";"), why);
	notice_events(&options->events, true);
	if (flags & PMC_START_PMU_SHARED)
		notice_no_source(&options->events);
	if (options->side_band & ~header->grant.side_band)
		notice("this kernel allows no kprobe on perf_event_mmap, so only the mappings that exist now are known");
}

static void notice_unrecorded(const struct stream_header *header, const struct options *options)
{
	uint32_t missing = options->side_band & ~header->grant.side_band;
	bool any_cpu = !options->cpus_given;
	char *cpus;

	if (missing & PMC_SIDE_SWITCHES && !(header->grant.side_band & PMC_SIDE_ALL_SWITCHES))
		notice("the recording has no switches; record with --switches");
	if (missing & PMC_SIDE_EXITS)
		notice("the recording has no VM exits; record with --exits");

	for (size_t i = 0; i < sizeof(options->cpus.bits); i++)
		any_cpu |= options->cpus.bits[i] & header->grant.cpus.bits[i];
	if (any_cpu)
		return;
	cpus = cpus_format(&header->grant.cpus);
	notice("the recording has none of those CPUs; choose from %s", cpus);
	free(cpus);
}

void notice_replay(const struct dispatch *dispatch, const struct options *options)
{
	notice_unrecorded(&dispatch->header, options);
	notice_events(&options->events, options->behaviour.rows || options->behaviour.raw_counts);
	if (has_vm_rows(options) && dispatch->header.targeted) {
		char *title autofree = header_title(&dispatch->header);

		notice("the recording is of %s; any other VM is part of the host here", title);
	}
}

void notice_losses(const struct loss_stats *stats, const struct model *model)
{
	struct notes notes = { 0 };

	notes_add_losses(&notes, stats);
	notes_add_unsampled(&notes, model);
	notice_notes(&notes);
}

/* Once for each change. */
void notice_mode(struct dispatch *dispatch)
{
	const struct model *model = &dispatch->model;
	char when[NUMBER_SIZE];

	if (model->mode_since == dispatch->mode_told)
		return;
	dispatch->mode_told = model->mode_since;
	format_decimal(when, seconds(model->mode_since - MIN(model->mode_since, model->start_time)),
		       3);
	notice("by %s s, the PMU had gone over to %s mode%s", when, pmu_mode_name(model->mode),
	       model->mode == PMC_MARKER_SHARED ? ", in which perf and guests come first" : "");
}

static void notice_no_vms(const struct model *model, bool final)
{
	if (model->replayed)
		notice("the recording has no VMs; pmcread stat -i shows its counts");
	else if (access("/sys/class/misc/kvm", F_OK))
		notice("no VMs, and KVM is not loaded; load it (modprobe kvm_intel, kvm_amd or kvm_hv) and start a VM");
	else if (final)
		notice("no VMs were found; start one with KVM acceleration (QEMU: -accel kvm)");
	else
		notice("no VMs are running; start one with KVM acceleration (QEMU: -accel kvm), and it will appear");
}

/* A model of VMs has rows for those that it could not rule out. */
static void notice_undecided(const struct model *model, const struct name_list *undecided)
{
	if (undecided->n && model->grouping != BY_VM)
		notice("VMs whose names could not be read, as when they end at once, are left out; choose them as %s",
		       undecided->text);
}

static const char *hint_for(const char *term)
{
	if (!term[strspn(term, "0123456789")])
		return ". A number needs id: or pid: before it";
	return strncmp(term, "label:", strlen("label:")) ?
		       "" :
		       ". pmcread --vm shows their labels, if --labels gives them any";
}

/* Returns true if a term of the filter has matched no VM. */
bool notice_missing_vms(const struct model *model, const struct vm_filter *filter, bool final)
{
	struct vm_matches matches = vms_matches(&model->vms, filter);
	bool missing = false;

	if (!matches.all.n)
		notice_no_vms(model, final);
	for (size_t i = 0; i < filter->n; i++) {
		missing |= !matches.terms[i];
		if (matches.all.n && !matches.terms[i])
			notice("no VM matches '%s'%s; choose from %s%s", filter->terms[i].text,
			       final ? "" : " yet", matches.all.text,
			       hint_for(filter->terms[i].text));
	}
	notice_undecided(model, &matches.undecided);
	matches_free(&matches);
	return missing;
}

bool notice_selection(const struct selection *selection, const struct model *model,
		      const struct loss_stats *stats)
{
	if (!stats->samples && (selection->pids.n || selection->tids.n))
		notice("no sample is of those tasks; dump --type task,fork,exec shows which there are");
	return selection->vms && notice_missing_vms(model, selection->vms, true);
}
