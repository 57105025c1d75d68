// SPDX-License-Identifier: GPL-2.0-only
#include "guest-split.h"
#include "raw-values.h"
#include "record-filter.h"
#include "util/util.h"

struct value raw_count(const struct model *model, const struct event *event, const __u64 *values,
		       enum pmc_domain domain, int cpu, bool taken)
{
	const int indices[] = { event->value_index, event->addend_index };
	struct value value = { .quality.state = STATE_NOT_COUNTED };

	if (event->withheld[domain] || (event_is_hardware(event) && taken))
		return value;
	for (size_t i = 0; i < ARRAY_SIZE(indices); i++) {
		unsigned int wait;

		if (!is_meant_for(model, indices[i], cpu))
			continue;
		wait = model->events->layout.values[indices[i]].wait;
		value.n += values[indices[i]];
		if (value.quality.state != STATE_PARTIAL)
			value.quality.state = wait && values[wait] ? STATE_PARTIAL : STATE_EXACT;
	}
	if (value.quality.state == STATE_NOT_COUNTED)
		return value;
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
