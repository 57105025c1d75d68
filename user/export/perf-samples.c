// SPDX-License-Identifier: GPL-2.0-only
/* perf's records of samples. */
#include <string.h>

#include "count/raw-values.h"
#include "perf-internal.h"
#include "stream/data-source.h"

/* Far more than the module gives, and few enough for a record. */
#define MAX_FRAMES 2048

/*
 * perf keeps guests' threads apart from the host's, so each can have its VM's name. But it has
 * them all on one machine, so a tid is named anew whenever it is another VM's.
 */
struct guest_thread {
	uint32_t key; /* its tid */
	uint64_t vm_id;
	char comm[sizeof(((struct pmc_guest_task *)0)->comm)];
};

void perf_begin_guests(struct perf_export *perf)
{
	perf->guest_threads = HASHMAP_OF(struct guest_thread);
}

void perf_forget_guest(struct perf_export *perf, uint32_t tid)
{
	struct guest_thread *thread = hashmap_find(&perf->guest_threads, &tid);

	if (thread)
		hashmap_remove(&perf->guest_threads, thread);
}

/* Gives the ids that perf is to show: the guest's own, if they are known. */
static void name_guest(struct perf_export *perf, const struct pmc_record_sample *sample,
		       uint32_t *pid, uint32_t *tid)
{
	const struct pmc_guest_task *task = pmc_sample_guest_task(sample);
	struct guest_thread *thread, now = { .vm_id = sample->vm_id };
	char *name autofree = NULL;

	if (task && task->leader) {
		*pid = task->process.pid;
		*tid = task->tid;
		memcpy(now.comm, task->comm, sizeof(now.comm) - 1);
	}
	now.key = *tid;
	thread = hashmap_get(&perf->guest_threads, tid);
	if (thread->vm_id == now.vm_id && !strcmp(thread->comm, now.comm))
		return;
	*thread = now;
	name = joined(vms_get(&perf->job->model->vms, now.vm_id, 0)->label.name,
		      *now.comm ? "/" : "", now.comm);
	perf_send_name(perf, *pid, *tid, name, PERF_RECORD_MISC_GUEST_KERNEL);
}

/* perf has no unknown mode for a guest. In user mode it looks up no symbol. */
static uint16_t mode_of(const struct pmc_record_sample *sample)
{
	switch (sample->mode) {
	case PMC_SAMPLE_USER:
		return PERF_RECORD_MISC_USER;
	case PMC_SAMPLE_KERNEL:
		return PERF_RECORD_MISC_KERNEL;
	case PMC_SAMPLE_GUEST_KERNEL:
		return PERF_RECORD_MISC_GUEST_KERNEL;
	default:
		return PERF_RECORD_MISC_GUEST_USER;
	}
}

/* An event's first sample shows what all have, but on POWER, where some lack their data. */
static void choose_fields(const struct perf_export *perf, struct perf_event_attr *attr,
			  const struct pmc_sample_values *values)
{
	bool marked = attr->precise_ip && pmu_is_power(&perf->cpu.caps);

	if (marked || values->address || values->source)
		attr->sample_type |= PERF_SAMPLE_ADDR;
	if (marked || values->source)
		attr->sample_type |= PERF_SAMPLE_DATA_SRC;
	if (values->latency)
		attr->sample_type |= PERF_SAMPLE_WEIGHT;
}

/* A task's stack may hold anything, and perf drops a chain with a mark that it does not know. */
static void put_frames(struct perf_export *perf, const __u64 *frames, unsigned int n)
{
	for (unsigned int i = 0; i < MIN(n, MAX_FRAMES) && frames[i] < (__u64)PERF_CONTEXT_MAX; i++)
		perf_put(perf, frames[i]);
}

/* perf's chains begin with the sample's own address. A guest's is empty. */
static void put_stack(struct perf_export *perf, const struct pmc_record_sample *sample, uint64_t ip,
		      const struct pmc_sample_values *values)
{
	size_t count = perf->nr_words;

	perf_put(perf, 0);
	if (sample->mode == PMC_SAMPLE_KERNEL) {
		perf_put(perf, PERF_CONTEXT_KERNEL);
		perf_put(perf, ip);
		put_frames(perf, values->kernel_frames, values->nr_kernel_frames);
		if (values->nr_user_frames)
			perf_put(perf, PERF_CONTEXT_USER);
	} else if (sample->mode == PMC_SAMPLE_USER) {
		perf_put(perf, PERF_CONTEXT_USER);
		perf_put(perf, ip);
	} else {
		return;
	}
	put_frames(perf, values->user_frames, values->nr_user_frames);
	perf->words[count] = perf->nr_words - count - 1;
}

static uint64_t source_of(const struct perf_export *perf, const struct pmc_record_sample *sample,
			  const __u64 *source)
{
	if (source && sample->flags & PMC_SAMPLE_PERF_SOURCE)
		return *source;
	return perf_data_source(&perf->cpu, source);
}

static void count_sample(struct perf_export *perf, const struct pmc_record_sample *sample)
{
	if (!perf->file.first_sample)
		perf->file.first_sample = sample->time;
	perf->file.last_sample = sample->time;
	perf->kernel_samples += sample->mode == PMC_SAMPLE_KERNEL;
	perf->modes_unknown += sample->mode >= PMC_SAMPLE_GUEST_UNKNOWN;
}

void perf_send_sample(struct perf_export *perf, const struct pmc_record_sample *sample)
{
	struct perf_file_event *event = perf_event_at(perf, sample->event);
	uint64_t ip = sample->flags & PMC_SAMPLE_NO_IP ? 0 : sample->ip;
	struct pmc_sample_values values;
	uint32_t pid = sample->pid, tid = sample->tid;
	uint64_t fields;

	if (!event) {
		perf->strays++;
		return;
	}
	count_sample(perf, sample);
	pmc_sample_values(sample, &values);
	if (!event->nr_samples++)
		choose_fields(perf, &event->attr, &values);
	fields = event->attr.sample_type;
	if (sample->mode >= PMC_SAMPLE_GUEST_USER)
		name_guest(perf, sample, &pid, &tid);

	perf_put(perf, perf_file_id(&perf->file, event));
	perf_put(perf, ip);
	perf_put_pair(perf, pid, tid);
	perf_put(perf, sample->time);
	if (fields & PERF_SAMPLE_ADDR)
		perf_put(perf, values.address ? *values.address : 0);
	perf_put_pair(perf, (uint32_t)perf->on_cpu, 0);
	perf_put(perf, sample->period);
	if (fields & PERF_SAMPLE_CALLCHAIN)
		put_stack(perf, sample, ip, &values);
	if (fields & PERF_SAMPLE_WEIGHT)
		perf_put(perf, values.latency ? load_latency(*values.latency) : 0);
	if (fields & PERF_SAMPLE_DATA_SRC)
		perf_put(perf, source_of(perf, sample, values.source));
	perf_send(perf, PERF_RECORD_SAMPLE,
		  mode_of(sample) |
			  (sample->flags & PMC_SAMPLE_EXACT ? PERF_RECORD_MISC_EXACT_IP : 0));
}
