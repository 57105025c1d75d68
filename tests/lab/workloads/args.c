// SPDX-License-Identifier: GPL-2.0-only
/* What the workloads share: KEY=VALUE arguments and time. */
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "work.h"

const char *arg_text(const char *arg, const char *key)
{
	size_t len = strlen(key);

	return !strncmp(arg, key, len) && arg[len] == '=' ? arg + len + 1 : NULL;
}

bool arg_number(const char *arg, const char *key, uint64_t *value)
{
	const char *text = arg_text(arg, key);
	char *end;

	if (!text)
		return false;
	*value = strtoull(text, &end, 10);
	if (end == text || *end)
		errx(2, "%s: not a number", arg);
	return true;
}

bool arg_work(const char *arg, struct work *work, uint64_t *instructions)
{
	return arg_number(arg, "instructions", instructions) ||
	       arg_number(arg, "misses", &work->misses) || arg_number(arg, "hits", &work->hits) ||
	       arg_number(arg, "mispredicts", &work->mispredicts) ||
	       arg_number(arg, "fmas", &work->fmas) || arg_number(arg, "rounds", &work->rounds);
}

/* Spin so that the whole comes to @instructions; 0 asks for the fewest. */
void work_fill(struct work *work, uint64_t instructions, uint64_t overhead)
{
	if (instructions && instructions < overhead)
		errx(2, "that work takes at least %" PRIu64 " instructions", overhead);
	work->spins = instructions ? instructions - overhead : 0;
}

uint64_t now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

uint64_t now_ms(void)
{
	return now_us() / 1000;
}

void sleep_ms(uint64_t ms)
{
	struct timespec left = { (time_t)(ms / 1000), (long)(ms % 1000) * 1000000 };

	while (nanosleep(&left, &left) && errno == EINTR)
		;
}
