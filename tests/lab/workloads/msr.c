// SPDX-License-Identifier: GPL-2.0-only
/*
 * msr CPU|all REGISTER[=VALUE]...: read or write MSRs, or on POWER the PMU's
 * SPRs. Values are printed in decimal,
 * a line for each CPU; a register that faults reads as "-".
 */
#include <err.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "registers.h"

static bool access_cpu(long cpu, char **args)
{
	const char *separator = "";
	int fd = registers_open(cpu);
	uint64_t value;
	char *end;

	for (; fd >= 0 && *args; args++) {
		uint32_t reg = (uint32_t)strtoul(*args, &end, 0);

		if (*end == '=') {
			value = strtoull(end + 1, NULL, 0);
			if (!registers_transfer(fd, reg, &value, true))
				err(1, "%s", *args);
			continue;
		}
		if (registers_transfer(fd, reg, &value, false))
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
