// SPDX-License-Identifier: GPL-2.0-only
/* In which domains and turns a new session's events are counted. */
#include "module/core/state.h"
#include "configure.h"
#include "grant.h"

unsigned int pmc_count_hardware(const struct pmc_config *config, u32 with_flags)
{
	unsigned int i, n = 0;

	for (i = 0; i < config->nr_events; i++)
		n += config->events[i].type == PMC_EVENT_HARDWARE &&
		     (config->events[i].flags & with_flags) == with_flags;
	return n;
}

/* As if the session were alone. The configuration lends the room for that. */
int pmc_grant_hardware(struct pmc_config *config, const struct pmc_claim *claim,
		       struct pmc_active_config *active, struct pmc_error *err)
{
	const struct pmc_constraints constraints = { claim->counters, claim->split };
	struct pmc_mux *mux = &active->mux;
	int ret;

	ret = pmc_mux_schedule(mux, pmc_engine.pmu->ops, &constraints, config->events,
			       config->nr_events, err);
	if (ret)
		return ret;
	config->nr_turns = mux->nr_turns > 1 ? mux->nr_turns : 0;
	config->nr_waits = config->may_wait || config->nr_turns ||
			   config->pmu_mode != PMC_PMU_DIRECT ? pmc_count_hardware(config, 0) : 0;
	return pmc_active_plan(active, claim, err);
}

int pmc_withhold_hardware(struct pmc_config *config, enum pmc_reason reason,
			  const struct pmc_claim *claim, struct pmc_active_config *active,
			  struct pmc_error *err)
{
	struct pmc_event *event;

	for (event = config->events; event < config->events + config->nr_events; event++) {
		memset(event->turns, 0, sizeof(event->turns));
		event->reason = reason;
	}
	config->flags = 0;
	config->nr_turns = 0;
	config->nr_waits = 0;
	return pmc_active_plan(active, claim, err);
}

void pmc_grant_software(struct pmc_config *config)
{
	u32 always = GENMASK(max(config->nr_turns, 1U) - 1, 0);
	struct pmc_event *event;

	for (event = config->events; event < config->events + config->nr_events; event++) {
		if (event->type == PMC_EVENT_HARDWARE)
			continue;
		if (event->domains & BIT(PMC_HOST))
			event->turns[PMC_HOST] = always;
		if (event->type == PMC_EVENT_SOFTWARE && !pmc_is_host_event(event->config) &&
		    event->domains & BIT(PMC_GUEST))
			event->turns[PMC_GUEST] = always;
		event->reason = PMC_REASON_HOST_EVENT;
	}
}
