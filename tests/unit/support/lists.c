// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "lists.h"
#include "machines.h"
#include "module/core/multiplex.h"
#include "unit.h"

struct catalog catalog;
struct event_list list;
struct pmc_request request;

void choose_cpu(const char *name, uint32_t flags)
{
	struct pmc_caps caps;
	struct cpu cpu;

	ck_assert_ptr_null(cpu_from_name(&cpu, name));
	caps = cpu.caps;
	caps.flags |= flags;
	cpu_from_caps(&cpu, &caps);
	cpu.local = cpu.smt = false;
	ck_assert_ptr_null(catalog_open(&catalog, &cpu, NULL));
}

const char *resolve(const char *events, const char *metrics)
{
	static char *error;

	free(error);
	error = events ? events_parse(&list, events) : NULL;
	if (!error && metrics)
		error = metrics_parse(&list, metrics);
	if (!error)
		error = events_resolve(&list, &catalog);
	if (!error)
		error = events_request(&list, &catalog, &request);
	return error;
}

static int schedule_request(struct pmc_grant *granted)
{
	static struct pmc_mux mux;
	struct pmc_event events[PMC_MAX_EVENTS];
	struct pmc_error error;
	uint32_t always;
	int ret;

	for (unsigned int i = 0; i < request.nr_events; i++) {
		const struct pmc_event_request *asked = &request.events[i];

		events[i] = (struct pmc_event){
			.type = asked->type,
			.config = asked->config,
			.counters = asked->counters ? asked->counters : ~0ULL,
			.modes = asked->modes,
			.domains = asked->domains,
			.group = asked->group,
			.extra = asked->extra,
			.extra_value = asked->extra_value,
			.second_config = asked->second_config,
			.turns = { ~0U, ~0U },
		};
	}
	ret = machine_schedule(&mux, machine_like(&catalog.cpu.caps), PMC_SPLIT_BRACKETED, events,
			       request.nr_events, &error);

	always = mux.nr_turns ? ~0U >> (32 - mux.nr_turns) : 1;
	granted->nr_turns = mux.nr_turns > 1 ? mux.nr_turns : 0;
	granted->flags = granted->nr_turns ? PMC_START_WAITS : 0;
	for (unsigned int i = 0; i < request.nr_events; i++) {
		granted->events[i].domains = PMC_DOMAIN_ALL;
		for (int d = 0; d < PMC_NR_DOMAINS; d++)
			granted->events[i].turns[d] = events[i].turns[d] & always;
	}
	return ret;
}

void grant(void)
{
	struct pmc_grant granted = { 0 };

	if (schedule_request(&granted) == -ENOSPC) {
		events_multiplex(&list);
		ck_assert_ptr_null(events_request(&list, &catalog, &request));
	}
	ck_assert_int_eq(schedule_request(&granted), 0);
	events_apply_grant(&list, &granted);
}

const struct metric *metric_named(const char *name)
{
	for (unsigned int i = 0; i < list.nr_metrics; i++)
		if (!strcmp(list.metrics[i].info->name, name))
			return &list.metrics[i];
	return NULL;
}
