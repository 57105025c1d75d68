// SPDX-License-Identifier: GPL-2.0-only
/* A lab CPU's registers from user space: MSRs, or on POWER the PMU's SPRs. */
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "registers.h"

#ifdef __powerpc64__
/* Through the model's window, on the CPU itself. See its lab-glue.h. */
int registers_open(long cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	return sched_setaffinity(0, sizeof(set), &set);
}

bool registers_transfer(int fd, uint32_t reg, uint64_t *value, bool write)
{
	__asm__ volatile("mtspr 1004, %0" : : "r"((uint64_t)reg));
	if (write)
		__asm__ volatile("mtspr 1005, %0" : : "r"(*value));
	else
		__asm__ volatile("mfspr %0, 1005" : "=r"(*value));
	return true;
}
#else
int registers_open(long cpu)
{
	char path[48];

	snprintf(path, sizeof(path), "/dev/cpu/%ld/msr", cpu);
	return open(path, O_RDWR);
}

bool registers_transfer(int fd, uint32_t reg, uint64_t *value, bool write)
{
	return (write ? pwrite(fd, value, sizeof(*value), reg) :
			pread(fd, value, sizeof(*value), reg)) > 0;
}
#endif
