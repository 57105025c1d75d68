/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_CORE_TRACEPOINT_H
#define PMC_CORE_TRACEPOINT_H

#include <linux/types.h>

struct module;
struct tracepoint;

/*
 * Tables of these end with an empty entry, and are attached in order. Nothing
 * checks @func's prototype against the tracepoint's.
 */
struct pmc_probe {
	const char *name;
	void *func;
	struct tracepoint *tracepoint;	/* while attached */
	struct module *module;
};

int pmc_probes_attach(struct pmc_probe *probes, struct module *module);
void pmc_probes_detach(struct pmc_probe *probes, struct module *module);
int pmc_probes_set(struct pmc_probe *probes, struct module *module, bool on);
bool pmc_probes_complete(const struct pmc_probe *probes);

#endif /* PMC_CORE_TRACEPOINT_H */
