// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "off-cpu.h"
#include "util/util.h"

/* From its switch on. Its sample comes just after that. */
struct sleeper {
	uint32_t key; /* its tid */
	int cpu;
	uint64_t since;
	struct pmc_record_sample *sample;
};

void off_cpu_init(struct off_cpu *off_cpu)
{
	off_cpu->sleepers = HASHMAP_OF(struct sleeper);
}

static void pass_on(const struct off_cpu *off_cpu, struct sleeper *sleeper, uint64_t time)
{
	if (!sleeper->sample || time <= sleeper->since)
		return;
	sleeper->sample->time = time;
	sleeper->sample->period = time - sleeper->since;
	sleeper->since = time;
	off_cpu->sink.fn(&sleeper->sample->header, sleeper->cpu, off_cpu->sink.data);
}

/* A @time of 0 is for a sleep whose end has been lost. */
static void end_sleep(struct off_cpu *off_cpu, uint32_t tid, uint64_t time)
{
	struct sleeper *sleeper = hashmap_find(&off_cpu->sleepers, &tid);

	if (!sleeper)
		return;
	pass_on(off_cpu, sleeper, time);
	free(sleeper->sample);
	hashmap_remove(&off_cpu->sleepers, sleeper);
}

static void take_switch(struct off_cpu *off_cpu, const struct pmc_record_switch *record, int cpu)
{
	struct sleeper *sleeper;

	end_sleep(off_cpu, record->next_tid, record->time);
	end_sleep(off_cpu, record->tid, 0);
	if (record->header.misc & PMC_SWITCH_PREEMPTED)
		return;
	sleeper = hashmap_get(&off_cpu->sleepers, &record->tid);
	sleeper->cpu = cpu;
	sleeper->since = record->time;
}

/* A second sample shows that the switches after the first have been lost. */
static void take_sample(struct off_cpu *off_cpu, const struct pmc_record_sample *sample)
{
	struct sleeper *sleeper = hashmap_find(&off_cpu->sleepers, &sample->tid);

	if (sleeper && sleeper->sample)
		end_sleep(off_cpu, sample->tid, 0);
	else if (sleeper)
		sleeper->sample =
			memcpy(xcalloc(1, sample->header.size), sample, sample->header.size);
}

void off_cpu_feed(const struct pmc_record *record, int cpu, void *data)
{
	const struct pmc_record_sample *sample = (const void *)record;
	struct off_cpu *off_cpu = data;

	if (record->type == PMC_RECORD_SAMPLE && sample->event == off_cpu->event) {
		take_sample(off_cpu, sample);
		return;
	}
	if (record->type == PMC_RECORD_SWITCH)
		take_switch(off_cpu, (const void *)record, cpu);
	off_cpu->sink.fn(record, cpu, off_cpu->sink.data);
}

/* The others have ended, or are not of interest. */
static bool has_sample(void *sleeper, void *time)
{
	return ((struct sleeper *)sleeper)->sample ||
	       ((struct sleeper *)sleeper)->since + NSEC_PER_SEC > *(uint64_t *)time;
}

void off_cpu_settle(struct off_cpu *off_cpu, uint64_t time)
{
	hashmap_filter(&off_cpu->sleepers, has_sample, &time);
	hashmap_for_each(struct sleeper, sleeper, &off_cpu->sleepers)
		pass_on(off_cpu, sleeper, time);
}

void off_cpu_free(struct off_cpu *off_cpu)
{
	hashmap_for_each(struct sleeper, sleeper, &off_cpu->sleepers)
		free(sleeper->sample);
	hashmap_free(&off_cpu->sleepers);
}
