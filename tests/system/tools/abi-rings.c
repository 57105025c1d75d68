// SPDX-License-Identifier: GPL-2.0-only
/* Rings that samples pour into, while their reader does all that it should not. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "abi.h"
#include "tests/lab/workloads/work.h"

static size_t page;
static struct pmc_request request;
static struct pmc_grant grant;

static struct pmc_session *start_sampling(uint32_t ring_size)
{
	struct pmc_session *session = open_session(&request);

	request.events[1] = instructions();
	request.events[1].period = 200003;
	request.events[1].flags = PMC_EVENT_F_STACKS;
	request.nr_events = 2;
	request.side_band = PMC_SIDE_ALL_SWITCHES;
	request.ring_size = ring_size;
	if (pmc_start(session, &request, &grant))
		errx(1, "%s", pmc_error(session));
	return session;
}

static void *map(struct pmc_session *session, size_t size, int protection, uint64_t offset)
{
	void *area = mmap(NULL, size, protection, MAP_SHARED, pmc_fd(session), (off_t)offset);

	if (area == MAP_FAILED)
		err(1, "mmap");
	return area;
}

static struct pmc_ring_page *map_samples(struct pmc_session *session)
{
	return map(session, page + grant.ring_size, PROT_READ, PMC_MMAP_RING(grant.sample_rings));
}

/* On CPU 0, for 10 periods. */
static bool takes_samples(const volatile struct pmc_ring_page *ring)
{
	uint64_t before = ring->head + ring->lost;

	do_work(&(struct work){ .spins = 2000000 });
	return ring->head + ring->lost > before;
}

static void test_lifetime(void)
{
	struct pmc_session *session = start_sampling(4 * (uint32_t)page);
	const size_t size = page + grant.ring_size;
	char *ring = (char *)map_samples(session);
	char *room = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	pid_t child;

	ring = mremap(ring, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, room);
	is("a ring can move", ring == room && takes_samples((void *)ring), true);
	munmap(ring + 2 * page, page);
	madvise(ring + page, page, MADV_DONTNEED);
	is("and have holes", takes_samples((void *)ring), true);

	request.ring_size *= 2;
	is("it cannot be made anew", pmc_start(session, &request, &grant), -EALREADY);
	madvise(ring, page, MADV_DOFORK);
	child = fork();
	if (!child)
		_exit(!takes_samples((void *)ring));
	is("a child that is given it has it", status_of(child), 0);

	pmc_session_free(session);
	is("it outlasts its descriptor", takes_samples((void *)ring), true);
	is("and keeps the module",
	   syscall(SYS_delete_module, PMC_DEVICE_NAME, O_NONBLOCK) ? errno : 0, EWOULDBLOCK);
	munmap(ring, 2 * page);
	is("by any of its pieces", open_sessions(), 1);
	munmap(ring, size);
	is("until the last has gone", open_sessions(), 0);
}

static void test_kill(void)
{
	pid_t child = fork();

	if (!child) {
		struct pmc_session *session = start_sampling(0);
		struct pmc_ring_page *ring = map_samples(session);

		close(pmc_fd(session));
		if (takes_samples(ring))
			raise(SIGKILL);
		_exit(1);
	}
	is("a reader with only mappings is killed", status_of(child), 128 + SIGKILL);
	is("which ends its session", open_sessions(), 0);
}

static struct pmc_ring_tail *tails;
static struct pmc_ring_page *samples;
static atomic_bool calm;

/* Mostly near the head, where a tail is believed. */
static void *scribble(void *unused)
{
	while (!calm) {
		for (size_t i = 0; i < page / sizeof(*tails); i++) {
			uint64_t near = __atomic_load_n(&samples->head, __ATOMIC_RELAXED) +
					page / 4 - (uint64_t)random() % (2 * page);

			__atomic_store_n(&tails[i].tail,
					 random() % 8 ? near : (uint64_t)random() << random() % 34,
					 __ATOMIC_RELAXED);
		}
	}
	return NULL;
}

static void test_restless_tails(void)
{
	struct pmc_session *session = start_sampling((uint32_t)page);
	uint64_t sequence, deadline = now_ms() + 60000;
	const char *first_page;
	int odd = 0, dirty = 0;
	pthread_t thread;

	tails = map(session, page, PROT_READ | PROT_WRITE, PMC_MMAP_TAILS);
	samples = map_samples(session);
	pin(1);
	pthread_create(&thread, NULL, scribble, NULL);
	pin(0);
	while (samples->head < 4 * page && now_ms() < deadline) {
		int ret = pmc_flush(session, &sequence);

		odd += (ret && ret != -ENOBUFS) || !takes_samples(samples);
	}
	calm = true;
	pthread_join(thread, NULL);
	pmc_stop(session);

	is("with tails that change all the time, all goes on", odd, 0);
	at_least("for laps of the ring", (long long)(samples->head / page), 4);
	at_least("some tails made it look full", (long long)samples->lost, 1);
	is("its head is aligned", (long long)(samples->head % 8), 0);
	first_page = (const char *)samples;
	for (size_t i = sizeof(*samples); i < page; i++)
		dirty += !!first_page[i];
	is("and nothing is written before it", dirty, 0);

	munmap(tails, page);
	munmap(samples, 2 * page);
	pmc_session_free(session);
}

void test_rings(void)
{
	cpu_set_t before;

	page = (size_t)sysconf(_SC_PAGESIZE);
	sched_getaffinity(0, sizeof(before), &before);
	pin(0);
	test_lifetime();
	test_kill();
	test_restless_tails();
	sched_setaffinity(0, sizeof(before), &before);
}
