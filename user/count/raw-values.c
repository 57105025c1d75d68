// SPDX-License-Identifier: GPL-2.0-only
#include "guest-split.h"
#include "raw-values.h"
#include "record-filter.h"
#include "util/util.h"

struct value raw_count(const struct model *model, const struct event *event, const __u64 *values,
		       enum pmc_domain domain, int cpu, bool taken)
{
	struct value value = { 0 };
	unsigned int wait;

	if (event->withheld[domain] || !is_meant_for(model, event, cpu) ||
	    (event_is_hardware(event) && taken)) {
		value.quality.state = STATE_NOT_COUNTED;
		return value;
	}
	value.n = values[event->value_index] +
		  (event->addend_index < 0 ? 0 : values[event->addend_index]);
	wait = model->events->layout.values[event->value_index].wait;
	if (wait && values[wait])
		value.quality.state = STATE_PARTIAL;
	if (domain == PMC_GUEST && model_is_bracketed(model)) {
		struct quality split = { 0 };

		split_quality(&split, event, domain, PMC_OWNER_F_BRACKETED, false);
		if (split.state)
			value.quality.state = value.quality.state ? STATE_NOT_COUNTED : split.state;
	}
	return value;
}

const char *mode_name(unsigned int mode)
{
	static const char *const modes[] = {
		[PMC_SAMPLE_USER] = "user",
		[PMC_SAMPLE_KERNEL] = "kernel",
		[PMC_SAMPLE_GUEST_USER] = "guest-user",
		[PMC_SAMPLE_GUEST_KERNEL] = "guest-kernel",
		[PMC_SAMPLE_GUEST_UNKNOWN] = "guest-unknown",
	};

	return mode < ARRAY_SIZE(modes) ? modes[mode] : "unknown";
}
