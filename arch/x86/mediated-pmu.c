// SPDX-License-Identifier: GPL-2.0-only
/*
 * KVM's mediated vPMU gives guests the registers themselves. It overwrites them
 * around each run, whoever has reserved them, and any write from an NMI or a hook
 * would land in the guest's state. Nor can the PMU be shared then: while a perf
 * event that counts guests exists, KVM creates no vCPU for such a VM.
 */
#include <linux/file.h>
#include <linux/fs.h>

#include "x86.h"

#define SWITCH_OF(module) "/sys/module/" module "/parameters/enable_mediated_pmu"

static bool is_on(const char *parameter)
{
	struct file *file = filp_open(parameter, O_RDONLY | O_NONBLOCK, 0);
	char value = 'N';
	loff_t pos = 0;

	if (IS_ERR(file))
		return false;
	kernel_read(file, &value, 1, &pos);
	fput(file);
	return value == 'Y';
}

/* KVM exports the switch to no one else. It clears it if the CPU is not up to it. */
bool pmc_x86_kvm_mediates(void)
{
	return is_on(SWITCH_OF("kvm_intel")) || is_on(SWITCH_OF("kvm_amd"));
}
