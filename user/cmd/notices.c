// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "notices.h"
#include "view/text.h"

#define MAX_NAMES_LISTED 10

static void append(char **list, const char *item)
{
	char *longer = *list ? xasprintf("%s, %s", *list, item) : xstrdup(item);

	free(*list);
	*list = longer;
}

/* Why an event is missing from both domains, or NULL. */
static const char *never_counted(const struct event *event)
{
	enum pmc_domain asked =
		event->request.domains & 1U << PMC_GUEST ? PMC_GUEST : PMC_HOST;

	return event->withheld[!asked] ? event->withheld[asked] : NULL;
}

/* A line for each reason, with all the events that it covers. */
static void notice_withheld(const struct event_list *list)
{
	bool told[MAX_NAMED_EVENTS] = { false };

	for (unsigned int i = 0; i < list->n; i++) {
		const char *reason = never_counted(&list->events[i]);
		char *names = NULL;

		if (!reason || told[i])
			continue;
		for (unsigned int j = i; j < list->n; j++) {
			if (never_counted(&list->events[j]) != reason)
				continue;
			append(&names, list->events[j].name);
			told[j] = true;
		}
		notice("%s: not counted: %s", names, reason);
		free(names);
	}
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

	for (unsigned int i = 0; i < list->n; i++) {
		const struct event *event = &list->events[i];

		if (event->caveat && !never_counted(event))
			notice("%s is r%" PRIx64 " here: %s", event->name,
			       event->request.config, event->caveat);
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
		append(&names,
		       i < MAX_NAMES_LISTED ? vms->all[i]->label.name : "...");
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
