// SPDX-License-Identifier: GPL-2.0-only
/*
 * A wait is the difference of two readings of a thread's schedstat. The first
 * reading of a VM takes all its threads, since it is not known yet which of them
 * run vCPUs. Later ones take only those, and one that is new started from zero.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "model.h"
#include "util/procfs.h"
#include "util/util.h"

struct waiter {
	uint32_t key; /* its tid */
	bool runs_vcpu, ran_vcpu;
	bool gone;
	uint64_t first, last;
	uint64_t at_stop; /* if not 0, it stands for the next reading */
	uint64_t waited[NR_SPANS];
};

static struct waiter *get_waiter(struct vm_procstat *procstat, uint32_t tid)
{
	return hashmap_get(&procstat->threads, &tid);
}

/* "RUN WAIT SLICES"; all three are 0 on a kernel that keeps no such times. */
static uint64_t read_wait(int dir, uint32_t tid)
{
	uint64_t wait = NOT_KNOWN;
	char path[40], *text, *rest;

	snprintf(path, sizeof(path), "task/%u/schedstat", tid);
	text = read_proc_file(dir, path);
	if (text && strcmp(text, "0 0 0\n") != 0 && (rest = strchr(text, ' ')))
		wait = strtoull(rest, NULL, 10);
	free(text);
	return wait;
}

static void read_all_threads(struct vm_procstat *procstat, uint32_t pid, int dir)
{
	size_t n;
	uint32_t *tids autofree = proc_list(pid, &n);

	for (size_t i = 0; i < n; i++) {
		uint64_t wait = read_wait(dir, tids[i]);

		if (wait != NOT_KNOWN) {
			struct waiter *waiter = get_waiter(procstat, tids[i]);

			waiter->first = waiter->last = wait;
		}
	}
}

static uint64_t kilobytes_of(const char *status, const char *key)
{
	const char *line = strstr(status, key);

	return line ? strtoull(line + strlen(key), NULL, 10) : 0;
}

/* The kernel leaves huge pages from hugetlbfs out of VmRSS. */
uint64_t read_resident(int dir, const char *name)
{
	char *status autofree = read_proc_file(dir, name);
	uint64_t kilobytes = status ? kilobytes_of(status, "\nVmRSS:") : 0;

	if (kilobytes)
		kilobytes += kilobytes_of(status, "\nHugetlbPages:");
	return kilobytes ? kilobytes * 1024 : NOT_KNOWN;
}

/* When the VM's process started, by the model's clock. */
static uint64_t process_start(const struct vm *vm)
{
	uint64_t slept = clock_ns(CLOCK_BOOTTIME);

	slept -= MIN(slept, clock_ns(CLOCK_MONOTONIC));
	return vm->start_time - MIN(vm->start_time, slept);
}

static void begin(struct vm *vm, const struct model *model, int dir)
{
	struct vm_procstat *procstat = &vm->procstat;
	uint64_t since = process_start(vm);

	procstat->threads = HASHMAP_OF(struct waiter);
	procstat->from_start = true;
	if (since < model->start_time) {
		read_all_threads(procstat, vm->pid, dir);
		since = model->to;
		procstat->from_start = since == model->start_time;
	}
	procstat->last_read = since;
	procstat->begun = true;
}

/* A thread that has ended took the rest of its wait with it. */
static void read_vcpu(struct vm_procstat *procstat, int dir, uint32_t tid)
{
	struct waiter *waiter = get_waiter(procstat, tid);
	uint64_t wait;

	if (waiter->runs_vcpu)
		return;
	waiter->runs_vcpu = waiter->ran_vcpu = true;
	wait = waiter->gone ? NOT_KNOWN : waiter->at_stop;
	if (!wait)
		wait = read_wait(dir, tid);
	if (wait == NOT_KNOWN || wait < waiter->last) {
		procstat->known[SPAN_INTERVAL] &= waiter->gone;
		waiter->gone = true;
		waiter->waited[SPAN_INTERVAL] = 0;
		return;
	}
	waiter->waited[SPAN_INTERVAL] = wait - waiter->last;
	waiter->waited[SPAN_TOTAL] = wait - waiter->first;
	waiter->last = wait;
}

/* A VMM may give a vCPU a new thread each time that it resumes. */
static void drop_the_ended(struct vm_procstat *procstat, int dir)
{
	for (uint32_t i = procstat->threads.n; i--;) {
		struct waiter *waiter = hashmap_at(&procstat->threads, i);

		if (waiter->ran_vcpu && !waiter->runs_vcpu &&
		    read_wait(dir, waiter->key) == NOT_KNOWN) {
			hashmap_remove(&procstat->threads, waiter);
			procstat->from_start = false;
		}
	}
}

static void read_vcpus(struct vm *vm, const struct model *model, int dir)
{
	struct vm_procstat *procstat = &vm->procstat;

	procstat->known[SPAN_INTERVAL] = procstat->last_read >= model->from &&
					 procstat->last_read < model->to;
	hashmap_for_each(struct waiter, waiter, &procstat->threads)
		waiter->runs_vcpu = false;
	for (size_t i = 0; i < vm->nr_vcpus; i++)
		if (vm->vcpus[i]->tid)
			read_vcpu(procstat, dir, vm->vcpus[i]->tid);

	drop_the_ended(procstat, dir);
	procstat->known[SPAN_TOTAL] = procstat->from_start;
	hashmap_for_each(struct waiter, waiter, &procstat->threads)
		if (waiter->gone || waiter->ran_vcpu != waiter->runs_vcpu)
			procstat->known[SPAN_TOTAL] = false;
}

void procstat_read(struct vm *vm, const struct model *model)
{
	struct vm_procstat *procstat = &vm->procstat;
	int dir;

	if (procstat->begun && procstat->last_read == model->to)
		return;
	procstat->known[SPAN_INTERVAL] = procstat->known[SPAN_TOTAL] = false;
	procstat->resident = NOT_KNOWN;
	dir = vm->described && !model->replayed ? proc_open(vm->pid, vm->start_time) : -1;
	if (dir < 0)
		return;

	if (!procstat->begun)
		begin(vm, model, dir);
	read_vcpus(vm, model, dir);
	procstat->resident = read_resident(dir, "status");
	procstat->last_read = model->to;
	close(dir);
}

void procstat_read_at_stop(struct vm *vm)
{
	struct vm_procstat *procstat = &vm->procstat;
	int dir = procstat->begun ? proc_open(vm->pid, vm->start_time) : -1;
	uint32_t *tids;
	size_t n;

	if (dir < 0)
		return;
	tids = proc_list(vm->pid, &n);
	for (size_t i = 0; i < n; i++)
		get_waiter(procstat, tids[i])->at_stop = read_wait(dir, tids[i]);
	free(tids);
	close(dir);
}

uint64_t procstat_wait(const struct vm_procstat *procstat, enum span span, uint32_t tid)
{
	const struct waiter *waiter;
	uint64_t wait = 0;

	if (!procstat->known[span])
		return NOT_KNOWN;
	if (tid) {
		waiter = hashmap_find(&procstat->threads, &tid);
		return waiter && waiter->runs_vcpu ? waiter->waited[span] : 0;
	}
	hashmap_for_each(struct waiter, each, &procstat->threads)
		if (each->runs_vcpu)
			wait += each->waited[span];
	return wait;
}

void procstat_free(struct vm_procstat *procstat)
{
	hashmap_free(&procstat->threads);
}
