// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "notices.h"
#include "view/notes.h"
#include "view/text.h"

#define MAX_NAMES_LISTED 10

static void notice_withheld(const struct event_list *list)
{
	struct notes notes = { 0 };

	notes_add_withheld(&notes, list);
	for (size_t i = 0; i < notes.n; i++)
		notice("%s", notes.lines[i]);
	notes_free(&notes);
}

void notice_grant(const struct live *live)
{
	const struct event_list *list = live->model.events;
	uint32_t flags = live->grant.flags;

	if (flags & PMC_START_PMU_CLAIMED)
		notice("%s, direct mode: until the end, %s no counters%s",
		       live->caps.name,
		       live->caps.flags & PMC_PMU_F_BORROWS ?
			       "perf on the host gets" :
			       "perf and guests get",
		       flags & PMC_START_WATCHDOG_PAUSED ?
			       " and the NMI watchdog is paused" :
			       "");
	notice_withheld(list);
	if (live->model.grouping == BY_CGROUP && !live->cgroup_mount)
		notice("--per-cgroup knows only cgroup v2, which is not mounted; see cgroups(7)");

	for (unsigned int i = 0; i < list->n; i++) {
		const struct event *event = &list->events[i];

		if (event->encoding.caveat && event->origin != EVENT_COPY &&
		    !event_never_counted(event))
			notice("%s is r%" PRIx64 " here: %s", event->name,
			       event->encoding.config, event->encoding.caveat);
	}
}

static void notice_no_vms(bool final)
{
	if (access("/dev/kvm", F_OK))
		notice("no VMs, and no /dev/kvm; load KVM (modprobe kvm_intel, kvm_amd or kvm_hv) and start a VM");
	else if (final)
		notice("no VMs were found; start one with KVM acceleration (QEMU: -accel kvm)");
	else
		notice("no VMs are running; start one with KVM acceleration (QEMU: -accel kvm), and it will appear");
}

static void notice_no_match(const struct vms *vms,
			    const struct filter_term *term, bool final)
{
	char *names = NULL;

	for (size_t i = 0; i < vms->n && i <= MAX_NAMES_LISTED; i++)
		append_item(&names, i < MAX_NAMES_LISTED ?
					    vms->all[i]->label.name :
					    "...");
	notice("no VM matches '%s'%s; choose from %s", term->text,
	       final ? "" : " yet", names);
	free(names);
}

/* Returns true if a term of the filter has matched no VM. */
bool notice_missing_vms(const struct vms *vms, const struct filter *filter,
			bool final)
{
	bool missing = false;

	if (!vms->n) {
		notice_no_vms(final);
		return filter->n;
	}
	for (size_t t = 0; t < filter->n; t++) {
		size_t i = 0;

		while (i < vms->n &&
		       !filter_term_matches(&filter->terms[t], vms->all[i]))
			i++;
		if (i == vms->n) {
			notice_no_match(vms, &filter->terms[t], final);
			missing = true;
		}
	}
	return missing;
}
