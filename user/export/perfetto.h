/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of export --to trace share. */
#ifndef PMCREAD_EXPORT_PERFETTO_H
#define PMCREAD_EXPORT_PERFETTO_H

#include "export.h"
#include "perfetto-proto.h"
#include "stream/loss-stats.h"
#include "stream/vm-exits.h"

/* The order of a group's tracks. A VM's vCPUs come first, by their ids. */
enum trace_rank {
	RANK_TASKS = 1 << 30,
	RANK_GUESTS,
	RANK_TROUBLE,
	RANK_DOUBTS,
	RANK_MEMORY,
	RANK_WAIT,
	RANK_COUNTERS,
};

struct trace_counter {
	uint64_t track;
	double value;
};

/* The tracks of a CPU or of a VM. Each is made when it first has something to show. */
struct trace_group {
	uint64_t track, doubts;
	struct trace_counter memory, wait; /* of a VM */
	struct trace_counter counters[PMC_NR_DOMAINS][MAX_EVENTS];
};

/* A task's time on a CPU. */
struct task_slice {
	uint32_t pid, tid;
	char comm[16];
	uint64_t from, to;
};

struct trace_cpu {
	struct trace_group group;
	uint64_t tasks, guests, trouble; /* tracks */
	struct task_slice current; /* to the latest time at which it was seen; tid 0 for none */
	uint64_t switched; /* the time of the latest switch */
	bool switches_lost; /* since then */
};

struct trace_vm {
	uint64_t key; /* its id */
	struct trace_group group;
};

struct trace {
	const struct export_job *job;
	struct perfetto out;
	struct loss_stats stats;
	uint64_t host, guests, memory; /* the tracks at the top */
	struct trace_cpu *cpus[PMC_MAX_CPUS];
	struct hashmap vms; /* that the model has not forgotten */
	struct hashmap processes; /* that have not ended */
	struct vm_exits exits; /* their cookies are the vCPUs' tracks */
	struct model by_cpu, by_vm;
	bool merged; /* as it was recorded */
};

/* perfetto.c */
struct trace_cpu *trace_cpu(struct trace *trace, int cpu);
/* Valid until the next call. */
struct trace_vm *trace_vm(struct trace *trace, uint64_t id);
/* Makes *@track if it is not there yet. */
uint64_t trace_slices(struct trace *trace, uint64_t *track, const struct trace_group *group,
		      uint32_t rank, const char *name);
/* False for one that has no count of its own there. */
bool trace_shows(const struct trace *trace, const struct event *event, enum pmc_domain domain);
/* Such as "guest cycles", with @suffix; to be freed. */
char *trace_count_name(const struct trace *trace, const struct event *event, enum pmc_domain domain,
		       const char *suffix);

/* perfetto-slices.c */
void trace_switch(struct trace *trace, const struct pmc_record_switch *change, int cpu);
void trace_task_seen(struct trace *trace, const struct pmc_record_counts *counts, int cpu);
void trace_entry_or_exit(struct trace *trace, const struct pmc_record_crossing *crossing, int cpu);
vm_exit_fn trace_exit; /* its data is a trace */
void trace_end_slices(struct trace *trace);

/* perfetto-memory.c */
void trace_begin_memory(struct trace *trace);
void trace_process(struct trace *trace, const struct pmc_record_task *task);
void trace_memory(struct trace *trace, const struct pmc_record_memory *memory);

/* perfetto-counters.c. Its data is a trace. */
void trace_begin_counters(struct trace *trace);
pmc_record_fn trace_count;
void trace_end_counters(struct trace *trace);

#endif /* PMCREAD_EXPORT_PERFETTO_H */
