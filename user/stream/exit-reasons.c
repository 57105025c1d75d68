// SPDX-License-Identifier: GPL-2.0-only
/* Not from the kernel's headers: a recording may be of another architecture. */
#include <stdio.h>

#include "exit-reasons.h"
#include "util/util.h"

static const struct {
	enum pmc_exit_kind kind;
	uint32_t reason;
	const char *name;
} names[] = {
	{ PMC_EXIT_VMX, 0, "exception-or-nmi" },
	{ PMC_EXIT_VMX, 1, "external-interrupt" },
	{ PMC_EXIT_VMX, 2, "triple-fault" },
	{ PMC_EXIT_VMX, 7, "interrupt-window" },
	{ PMC_EXIT_VMX, 8, "nmi-window" },
	{ PMC_EXIT_VMX, 9, "task-switch" },
	{ PMC_EXIT_VMX, 10, "cpuid" },
	{ PMC_EXIT_VMX, 12, "hlt" },
	{ PMC_EXIT_VMX, 14, "invlpg" },
	{ PMC_EXIT_VMX, 15, "rdpmc" },
	{ PMC_EXIT_VMX, 16, "rdtsc" },
	{ PMC_EXIT_VMX, 18, "hypercall" },
	{ PMC_EXIT_VMX, 28, "cr-access" },
	{ PMC_EXIT_VMX, 29, "dr-access" },
	{ PMC_EXIT_VMX, 30, "io-instruction" },
	{ PMC_EXIT_VMX, 31, "msr-read" },
	{ PMC_EXIT_VMX, 32, "msr-write" },
	{ PMC_EXIT_VMX, 33, "invalid-state" },
	{ PMC_EXIT_VMX, 36, "mwait" },
	{ PMC_EXIT_VMX, 39, "monitor" },
	{ PMC_EXIT_VMX, 40, "pause" },
	{ PMC_EXIT_VMX, 43, "tpr-below-threshold" },
	{ PMC_EXIT_VMX, 44, "apic-access" },
	{ PMC_EXIT_VMX, 45, "virtual-eoi" },
	{ PMC_EXIT_VMX, 48, "ept-violation" },
	{ PMC_EXIT_VMX, 49, "ept-misconfig" },
	{ PMC_EXIT_VMX, 52, "preemption-timer" },
	{ PMC_EXIT_VMX, 54, "wbinvd" },
	{ PMC_EXIT_VMX, 55, "xsetbv" },
	{ PMC_EXIT_VMX, 56, "apic-write" },
	{ PMC_EXIT_VMX, 62, "pml-full" },
	{ PMC_EXIT_VMX, 74, "bus-lock" },

	{ PMC_EXIT_SVM, 0x60, "external-interrupt" },
	{ PMC_EXIT_SVM, 0x61, "nmi" },
	{ PMC_EXIT_SVM, 0x62, "smi" },
	{ PMC_EXIT_SVM, 0x64, "interrupt-window" },
	{ PMC_EXIT_SVM, 0x65, "cr0-write" },
	{ PMC_EXIT_SVM, 0x6e, "rdtsc" },
	{ PMC_EXIT_SVM, 0x6f, "rdpmc" },
	{ PMC_EXIT_SVM, 0x72, "cpuid" },
	{ PMC_EXIT_SVM, 0x74, "iret" },
	{ PMC_EXIT_SVM, 0x77, "pause" },
	{ PMC_EXIT_SVM, 0x78, "hlt" },
	{ PMC_EXIT_SVM, 0x79, "invlpg" },
	{ PMC_EXIT_SVM, 0x7b, "io-instruction" },
	{ PMC_EXIT_SVM, 0x7c, "msr" },
	{ PMC_EXIT_SVM, 0x7d, "task-switch" },
	{ PMC_EXIT_SVM, 0x7f, "triple-fault" },
	{ PMC_EXIT_SVM, 0x80, "vmrun" },
	{ PMC_EXIT_SVM, 0x81, "hypercall" },
	{ PMC_EXIT_SVM, 0x89, "wbinvd" },
	{ PMC_EXIT_SVM, 0x8a, "monitor" },
	{ PMC_EXIT_SVM, 0x8b, "mwait" },
	{ PMC_EXIT_SVM, 0x8d, "xsetbv" },
	{ PMC_EXIT_SVM, 0x400, "nested-page-fault" },
	{ PMC_EXIT_SVM, 0x401, "avic-incomplete-ipi" },
	{ PMC_EXIT_SVM, 0x402, "avic-access" },
	{ PMC_EXIT_SVM, 0x403, "vmgexit" },

	{ PMC_EXIT_POWER, 0x100, "system-reset" },
	{ PMC_EXIT_POWER, 0x200, "machine-check" },
	{ PMC_EXIT_POWER, 0x500, "external-interrupt" },
	{ PMC_EXIT_POWER, 0x700, "program" },
	{ PMC_EXIT_POWER, 0x980, "hypervisor-decrementer" },
	{ PMC_EXIT_POWER, 0xc00, "hypercall" },
	{ PMC_EXIT_POWER, 0xe00, "data-storage" },
	{ PMC_EXIT_POWER, 0xe20, "instruction-storage" },
	{ PMC_EXIT_POWER, 0xe40, "emulation-assist" },
	{ PMC_EXIT_POWER, 0xe60, "hypervisor-maintenance" },
	{ PMC_EXIT_POWER, 0xe80, "doorbell" },
	{ PMC_EXIT_POWER, 0xea0, "virtualization-interrupt" },
	{ PMC_EXIT_POWER, 0xf00, "performance-monitor" },
	{ PMC_EXIT_POWER, 0xf80, "facility-unavailable" },
};

const char *exit_name(char room[EXIT_NAME_SIZE], unsigned int kind, uint32_t reason)
{
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (names[i].kind == kind && names[i].reason == reason)
			return names[i].name;
	snprintf(room, EXIT_NAME_SIZE, "%s-0x%x",
		 kind == PMC_EXIT_VMX	? "vmx" :
		 kind == PMC_EXIT_SVM	? "svm" :
		 kind == PMC_EXIT_POWER ? "vector" :
					  "exit",
		 reason);
	return room;
}

const char *exit_subject_name(uint64_t subject)
{
	static const char *const subjects[] = {
		[PMC_EXIT_ABOUT_PORT] = "port",
		[PMC_EXIT_ABOUT_MSR] = "msr",
		[PMC_EXIT_ABOUT_MMIO] = "mmio",
		[PMC_EXIT_ABOUT_FAULT] = "address",
	};

	return subject < ARRAY_SIZE(subjects) ? subjects[subject] : NULL;
}
