// SPDX-License-Identifier: GPL-2.0-only
/*
 * For "record": a ring that is a quarter full whenever it is looked at, as when the
 * module wakes its reader. The samples are in this very program, and a few places are hot.
 */
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "stand-in.h"
#include "util/util.h"

#define BATCH (128 * 1024 / sizeof(struct pmc_record_sample))
#define PLACES 20000

extern const char etext[];

static struct pmc_record_sample sample = {
	.header = { PMC_RECORD_SAMPLE, sizeof(sample) },
	.period = 100003,
	.vcpu = PMC_NO_VCPU,
	.mode = PMC_SAMPLE_USER,
};

static void start(const struct pmc_request *request)
{
	sample.pid = sample.tid = (uint32_t)getpid();
}

static uint64_t post_samples(void)
{
	uint64_t now = clock_ns(CLOCK_MONOTONIC);

	for (size_t i = 0; i < BATCH; i++) {
		double share = drand48();

		sample.time = now - BATCH + i;
		sample.ip = (uintptr_t)etext - 4 - 4 * (uint64_t)(share * share * share * PLACES);
		post(RING_SAMPLES, &sample.header);
	}
	return BATCH;
}

const struct scenario sampled_host = {
	.unit = "samples",
	.start = start,
	.before_drain = post_samples,
	.warm_up = 1000000,
	.length = 10000000,
};
