// SPDX-License-Identifier: GPL-2.0-only
/*
 * msr CPU|all REGISTER[=VALUE]...: read or write MSRs, or on POWER the PMU's
 * SPRs. Values are printed in decimal,
 * a line for each CPU; a register that faults reads as "-".
 */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __powerpc64__
/* Through the model's window, on the CPU itself. See its lab-glue.h. */
static int open_cpu(long cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	return sched_setaffinity(0, sizeof(set), &set);
}

static bool transfer(int fd, uint32_t reg, uint64_t *value, bool write)
{
	__asm__ volatile("mtspr 1004, %0" : : "r"((uint64_t)reg));
	if (write)
		__asm__ volatile("mtspr 1005, %0" : : "r"(*value));
	else
		__asm__ volatile("mfspr %0, 1005" : "=r"(*value));
	return true;
}
#else
static int open_cpu(long cpu)
{
	char path[48];

	snprintf(path, sizeof(path), "/dev/cpu/%ld/msr", cpu);
	return open(path, O_RDWR);
}

static bool transfer(int fd, uint32_t reg, uint64_t *value, bool write)
{
	return (write ? pwrite(fd, value, sizeof(*value), reg) :
			pread(fd, value, sizeof(*value), reg)) > 0;
}
#endif

static bool access_cpu(long cpu, char **args)
{
	const char *separator = "";
	int fd = open_cpu(cpu);
	uint64_t value;
	char *end;

	for (; fd >= 0 && *args; args++) {
		uint32_t reg = (uint32_t)strtoul(*args, &end, 0);

		if (*end == '=') {
			value = strtoull(end + 1, NULL, 0);
			if (!transfer(fd, reg, &value, true))
				err(1, "%s", *args);
			continue;
		}
		if (transfer(fd, reg, &value, false))
			printf("%s%" PRIu64, separator, value);
		else
			printf("%s-", separator);
		separator = " ";
	}
	if (*separator)
		putchar('\n');
	return fd >= 0;
}

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(2, "usage: msr CPU|all REGISTER[=VALUE]...");

	if (!strcmp(argv[1], "all")) {
		for (long cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++)
			access_cpu(cpu, argv + 2);
	} else if (!access_cpu(strtol(argv[1], NULL, 10), argv + 2)) {
		err(1, "CPU %s", argv[1]);
	}
	return 0;
}
