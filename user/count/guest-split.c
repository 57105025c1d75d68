// SPDX-License-Identifier: GPL-2.0-only
#include "guest-split.h"

static const char bracketed[] =
	"the PMU does not tell guest from host in this mode, so KVM's code for entries and exits counts as the guest's";
static const char untimed[] =
	"for a while no counter told the guest's time from the host's, and the guest has it all";
static const char hidden[] = "the CPU stops the host's counters in an encrypted (TDX) guest";

static void bound(struct quality *quality, enum pmc_domain domain, const char *reason)
{
	quality_worsen(quality, domain == PMC_GUEST ? STATE_UPPER_BOUND : STATE_PARTIAL, reason);
}

/* Without its time, the host's part of a wait for a counter is not known either. */
void split_quality(struct quality *quality, const struct event *event, enum pmc_domain domain,
		   unsigned int flags, bool merged)
{
	bool hardware = event_is_hardware(event);

	if (flags & PMC_OWNER_F_HIDDEN && hardware && merged)
		quality_worsen(quality, STATE_PARTIAL, hidden);
	if (flags & PMC_OWNER_F_UNTIMED && hardware && merged)
		bound(quality, PMC_HOST, untimed);
	if (merged)
		return;
	if (flags & PMC_OWNER_F_HIDDEN && hardware && domain == PMC_GUEST)
		quality_worsen(quality, STATE_NOT_COUNTED, hidden);
	if (flags & PMC_OWNER_F_BRACKETED && hardware && event->modes & PMC_MODE_KERNEL)
		bound(quality, domain, bracketed);
	if (flags & PMC_OWNER_F_UNTIMED &&
	    (event_is_clock(event) || (hardware && domain == PMC_HOST)))
		bound(quality, domain, untimed);
}

bool split_is_the_doubt(struct quality quality)
{
	return quality.state != STATE_NOT_COUNTED &&
	       (quality.reason == bracketed || quality.reason == untimed);
}
