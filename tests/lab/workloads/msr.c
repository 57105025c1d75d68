// SPDX-License-Identifier: GPL-2.0-only
/*
 * msr CPU|all REGISTER[=VALUE]...: read or write MSRs. Values are printed in
 * decimal, a line for each CPU; a register that faults reads as "-".
 */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool access_cpu(long cpu, char **args)
{
	const char *separator = "";
	char path[48], *end;
	uint64_t value;
	int fd;

	snprintf(path, sizeof(path), "/dev/cpu/%ld/msr", cpu);
	fd = open(path, O_RDWR);
	if (fd < 0)
		return false;

	for (; *args; args++) {
		off_t msr = (off_t)strtoul(*args, &end, 0);

		if (*end == '=') {
			value = strtoull(end + 1, NULL, 0);
			if (pwrite(fd, &value, sizeof(value), msr) < 0)
				err(1, "%s", *args);
			continue;
		}
		if (pread(fd, &value, sizeof(value), msr) < 0)
			printf("%s-", separator);
		else
			printf("%s%" PRIu64, separator, value);
		separator = " ";
	}
	if (*separator)
		putchar('\n');
	close(fd);
	return true;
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
