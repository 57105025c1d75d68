// SPDX-License-Identifier: GPL-2.0-only
/*
 * On SVM, Linux 6.1 reports an exit only after it has turned interrupts back
 * on. The host interrupt that caused the exit runs before that, and would be
 * the guest's. So each common interrupt ends the guest's run too.
 *
 * VMX needs nothing of the kind: it reports the exit with interrupts still off.
 */
#include <asm/cpufeature.h>

#include "module/cpu.h"
#include "module/probe.h"
#include "x86.h"

struct irqaction;

static void on_vector(void *data, int vector)
{
	pmc_cpu_guest_exit();
}

static void on_device_irq(void *data, int irq, struct irqaction *action)
{
	pmc_cpu_guest_exit();
}

static struct pmc_probe probes[] = {
	{ "local_timer_entry", on_vector },
	{ "reschedule_entry", on_vector },
	{ "call_function_entry", on_vector },
	{ "call_function_single_entry", on_vector },
	{ "irq_work_entry", on_vector },
	{ "irq_handler_entry", on_device_irq },
	{ }
};

int pmc_svm_attach(void)
{
	return boot_cpu_has(X86_FEATURE_SVM) ? pmc_probes_attach(probes, NULL) : 0;
}

void pmc_svm_detach(void)
{
	pmc_probes_detach(probes, NULL);
}
