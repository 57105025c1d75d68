// SPDX-License-Identifier: GPL-2.0-only
/* Attaching to tracepoints by name, since few of them are exported. */
#include <linux/module.h>
#include <linux/string.h>
#include <linux/tracepoint.h>

#include "tracepoint.h"

/* So a count of sched_switch itself goes to the task that leaves. */
#define AFTER_OTHERS	(TRACEPOINT_DEFAULT_PRIO - 1)

struct tracepoint_search {
	const char *name;
	struct tracepoint *found;
};

static void match(struct tracepoint *tracepoint, void *data)
{
	struct tracepoint_search *search = data;

	if (!strcmp(tracepoint->name, search->name))
		search->found = tracepoint;
}

static struct tracepoint *find(const char *name, struct module *module)
{
	struct tracepoint_search search = { .name = name };
	unsigned int i;

	if (!module)
		for_each_kernel_tracepoint(match, &search);
	for (i = 0; module && i < module->num_tracepoints; i++)
		match(tracepoint_ptr_deref(&module->tracepoints_ptrs[i]), &search);
	return search.found;
}

/* Attaches those of @probes that @module has; NULL is the kernel itself. */
int pmc_probes_attach(struct pmc_probe *probes, struct module *module)
{
	struct tracepoint *tracepoint;
	struct pmc_probe *probe;
	int ret;

	for (probe = probes; probe->name; probe++) {
		tracepoint = probe->tracepoint ? NULL : find(probe->name, module);
		if (!tracepoint)
			continue;
		ret = tracepoint_probe_register_prio(tracepoint, probe->func, NULL, AFTER_OTHERS);
		if (ret) {
			pmc_probes_detach(probes, module);
			return ret;
		}
		probe->tracepoint = tracepoint;
		probe->module = module;
	}
	return 0;
}

/* In reverse order. Probes may run until tracepoint_synchronize_unregister(). */
void pmc_probes_detach(struct pmc_probe *probes, struct module *module)
{
	struct pmc_probe *probe = probes;

	while (probe->name)
		probe++;
	while (probe-- > probes) {
		if (!probe->tracepoint || probe->module != module)
			continue;
		tracepoint_probe_unregister(probe->tracepoint, probe->func, NULL);
		probe->tracepoint = NULL;
	}
}

bool pmc_probes_complete(const struct pmc_probe *probes)
{
	while (probes->tracepoint)
		probes++;
	return !probes->name;
}

/* For probes that are all in @module. Only attaching them can fail. */
int pmc_probes_set(struct pmc_probe *probes, struct module *module, bool on)
{
	if (on)
		return pmc_probes_attach(probes, module) ?:
		       pmc_probes_complete(probes) ? 0 : -ENOENT;
	pmc_probes_detach(probes, module);
	return 0;
}
