/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading /proc, with care for pids that have been reused. */
#ifndef PMCREAD_UTIL_PROCFS_H
#define PMCREAD_UTIL_PROCFS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Returns its directory, or -1 unless that very process is still there. */
int proc_open(uint32_t pid, uint64_t start_time);

struct proc_thread {
	char comm[16];
	char state;
	uint32_t parent;
	uint64_t threads; /* of its process */
	uint64_t start_time;
};

bool proc_read_thread(uint32_t tid, struct proc_thread *line);

static inline bool proc_is_dead(const struct proc_thread *thread)
{
	return thread->state == 'Z' || thread->state == 'X';
}

/* In bytes, or NOT_KNOWN. */
uint64_t proc_own_resident(void);
/* 0 if there is no such thread. */
uint32_t proc_process_of(uint32_t tid);
/* The threads of process @pid, or with 0 all processes; to be freed. */
uint32_t *proc_list(uint32_t pid, size_t *n);

/* For a @whole process, whether any thread of it does. */
bool proc_lives(uint32_t tid, uint64_t start_time, bool whole);

#endif /* PMCREAD_UTIL_PROCFS_H */
