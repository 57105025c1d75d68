// SPDX-License-Identifier: GPL-2.0-only
/* Accounts by thread, through evictions and exec. */
#include <err.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "abi.h"
#include "tests/lab/workloads/work.h"

#define NR_THREADS 60
#define NR_BUSY 12
#define NR_TURNS 2000

struct task {
	pid_t tid;
	uint64_t work;
	uint64_t counted;
};

/* The threads, then a child process, then whoever else missed. */
static struct task tasks[NR_THREADS + 2];
static struct task *const child = &tasks[NR_THREADS];
static struct task *const others = &tasks[NR_THREADS + 1];
static pthread_barrier_t barrier, over;

static void collect(const struct pmc_record *record, int cpu, void *data)
{
	const struct pmc_record_counts *counts = (const void *)record;
	struct task *task = tasks;

	if (record->type != PMC_RECORD_COUNTS)
		return;
	while (task < others && (uint32_t)task->tid != counts->owner.tid)
		task++;
	task->counted += pmc_values(record)[0];
}

/* All are alive at once, so that their accounts compete. */
static void *miss(void *data)
{
	struct task *task = data;

	task->tid = gettid();
	do_work(&(struct work){ .misses = task->work / 2 });
	pthread_barrier_wait(&barrier);
	do_work(&(struct work){ .misses = task->work / 2 });
	return NULL;
}

static void join_all(const pthread_t *threads, unsigned int n)
{
	while (n--)
		pthread_join(threads[n], NULL);
}

static void run_threads(void)
{
	pthread_t threads[NR_THREADS];

	pthread_barrier_init(&barrier, NULL, NR_THREADS);
	for (int i = 0; i < NR_THREADS; i++) {
		tasks[i] = (struct task){ .work = 100 + 2 * (uint64_t)i };
		if (pthread_create(&threads[i], NULL, miss, &tasks[i]))
			errx(1, "cannot start a thread");
	}
	join_all(threads, NR_THREADS);
	pthread_barrier_destroy(&barrier);
}

static void *exec_work(void *unused)
{
	do_work(&(struct work){ .misses = 5 });
	execlp("work", "work", "misses=700", NULL);
	err(1, "work");
}

/* A thread that calls exec takes over its leader's id. */
static void run_child(void)
{
	pthread_t thread;

	*child = (struct task){ .tid = fork() };
	if (!child->tid) {
		pthread_create(&thread, NULL, exec_work, NULL);
		pause();
	}
	waitpid(child->tid, NULL, 0);
}

static void collect_all(struct pmc_session *session)
{
	uint64_t sequence;

	for (int i = 0; i < 2; i++)
		if (pmc_read(session, PMC_READ_ALL, collect, NULL) || pmc_flush(session, &sequence))
			errx(1, "%s", pmc_error(session));
	pmc_read(session, PMC_READ_ALL, collect, NULL);
}

static void test_threads(void)
{
	struct pmc_session *session = start_session(0);
	int right = 0;

	run_threads();
	run_child();
	collect_all(session);
	for (int i = 0; i < NR_THREADS; i++)
		right += tasks[i].counted == tasks[i].work;
	is("threads with exactly their own misses", right, NR_THREADS);
	is("after exec, under the leader's id", (long long)child->counted, 700);
	is("before it, under the thread's", (long long)others->counted, 5);
	pmc_session_free(session);
}

/* With 32 accounts and a ring of 73 records, and nobody reading. */
static void test_evictions(void)
{
	struct pmc_session *session = start_session(4096);
	struct pollfd fd = { .fd = pmc_fd(session), .events = POLLIN };
	uint64_t worked = 0, counted = 0;
	struct pmc_stats stats;

	is("an empty ring does not wake its reader", poll(&fd, 1, 0), 0);
	child->counted = others->counted = 0;
	for (int round = 0; round < 4; round++) {
		run_threads();
		for (int i = 0; i < NR_THREADS; i++)
			worked += tasks[i].work;
	}
	is("a filling one does", poll(&fd, 1, 0), 1);

	collect_all(session);
	for (struct task *task = tasks; task <= others; task++)
		counted += task->counted;
	pmc_get_stats(session, &stats);
	is("accounts were evicted", stats.evictions > stats.accounts, true);
	is("some into a full ring", stats.unattributed > 0, true);
	is("yet no count is lost", (long long)counted, (long long)worked);
	pmc_session_free(session);
}

static void *take_turns(void *unused)
{
	pthread_barrier_wait(&barrier);
	for (int i = 0; i < NR_TURNS; i++)
		sched_yield();
	return NULL;
}

static void *idle(void *unused)
{
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&over);
	return NULL;
}

static void start_together(pthread_t *threads, unsigned int n, void *(*fn)(void *))
{
	pthread_barrier_init(&barrier, NULL, n + 1);
	for (unsigned int i = 0; i < n; i++)
		if (pthread_create(&threads[i], NULL, fn, NULL))
			errx(1, "cannot start a thread");
	pthread_barrier_wait(&barrier);
	pthread_barrier_destroy(&barrier);
}

/* Idle threads fill the 8 sets of one CPU, and some of the busy ones must share a set. */
static void test_busy_newcomers(void)
{
	struct pmc_session *session = start_session(4096);
	pthread_t idlers[NR_THREADS], busy[NR_BUSY];
	struct pmc_stats before, after;
	cpu_set_t all;

	sched_getaffinity(0, sizeof(all), &all);
	pin(0);
	pthread_barrier_init(&over, NULL, NR_THREADS + 1);
	start_together(idlers, NR_THREADS, idle);

	pmc_get_stats(session, &before);
	start_together(busy, NR_BUSY, take_turns);
	join_all(busy, NR_BUSY);
	pmc_get_stats(session, &after);
	at_least("busy threads evict idle ones", (long long)(after.evictions - before.evictions),
		 1);
	is("and soon have places of their own",
	   after.evictions - before.evictions < NR_BUSY * NR_TURNS / 8, true);

	pthread_barrier_wait(&over);
	join_all(idlers, NR_THREADS);
	sched_setaffinity(0, sizeof(all), &all);
	pmc_session_free(session);
}

void test_accounts(void)
{
	test_threads();

	if (sysconf(_SC_PAGESIZE) != 4096) {
		puts("skip - evictions: even a one-page ring is too large here");
		return;
	}
	test_evictions();
	test_busy_newcomers();
}
