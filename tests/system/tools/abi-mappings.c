// SPDX-License-Identifier: GPL-2.0-only
/* What may be mapped, how long it lives, and a reader that lies about its tail. */
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "abi.h"

#define CPU0 PMC_MMAP_RING(PMC_CPU_RING(0))
#define READ_WRITE (PROT_READ | PROT_WRITE)

static size_t page;

static void *map(struct pmc_session *session, size_t size, int protection, int flags,
		 uint64_t offset)
{
	return mmap(NULL, size, protection, flags, pmc_fd(session), (off_t)offset);
}

static int refusal(const void *mapping)
{
	return mapping == MAP_FAILED ? errno : 0;
}

static void test_shapes(struct pmc_session *s)
{
	size_t size = 2 * page;

	is("a wrong length", refusal(map(s, page, PROT_READ, MAP_SHARED, CPU0)), EINVAL);
	is("a wrong offset", refusal(map(s, size, PROT_READ, MAP_SHARED, CPU0 + page)), EINVAL);
	is("the ring of no CPU", refusal(map(s, size, PROT_READ, MAP_SHARED, PMC_MMAP_RING(9999))),
	   EINVAL);
	is("a private mapping", refusal(map(s, size, PROT_READ, MAP_PRIVATE, CPU0)), EINVAL);
	is("a writable ring", refusal(map(s, size, READ_WRITE, MAP_SHARED, CPU0)), EPERM);
	is("an executable one", refusal(map(s, size, PROT_READ | PROT_EXEC, MAP_SHARED, CPU0)),
	   EPERM);
	is("tails of a wrong length", refusal(map(s, size, READ_WRITE, MAP_SHARED, PMC_MMAP_TAILS)),
	   EINVAL);
	is("executable tails", refusal(map(s, page, PROT_EXEC, MAP_SHARED, PMC_MMAP_TAILS)), EPERM);
}

static void test_bad_tails(struct pmc_session *session, const struct pmc_ring_page *ring)
{
	struct pmc_ring_tail *tails = map(session, page, READ_WRITE, MAP_SHARED, PMC_MMAP_TAILS);
	__u64 *tail = &tails[PMC_CPU_RING(0)].tail, head = ring->head;
	const __u64 lies[] = { head + page, head - 2 * page, 1ULL << 63 };
	uint64_t sequence;

	for (size_t i = 0; i < sizeof(lies) / sizeof(*lies); i++) {
		*tail = lies[i];
		is("a wild tail makes the ring look full", pmc_flush(session, &sequence), -ENOBUFS);
	}
	*tail = ring->head - 3;
	is("an unaligned one does no harm", pmc_flush(session, &sequence), 0);
	is("and the head stays aligned", (long long)(ring->head % 8), 0);
	munmap(tails, page);
}

void test_mappings(void)
{
	struct pmc_session *session;
	struct pmc_request request;
	char *ring;
	int status, memory;

	page = (size_t)sysconf(_SC_PAGESIZE);
	session = open_session(&request);
	is("a mapping before the start",
	   refusal(map(session, page, PROT_READ, MAP_SHARED, PMC_MMAP_TAILS)), ENOTCONN);
	request.ring_size = (uint32_t)page;
	must_start(session, &request);
	test_shapes(session);

	ring = map(session, 2 * page, PROT_READ, MAP_SHARED, CPU0);
	is("no upgrade to writable", mprotect(ring, page, READ_WRITE), -1);
	is("or to executable", mprotect(ring, page, PROT_READ | PROT_EXEC), -1);
	memory = open("/proc/self/mem", O_RDWR);
	is("a debugger cannot write to it", pwrite(memory, "", 1, (off_t)ring) < 0 ? errno : 0,
	   EIO);
	close(memory);
	is("no growth", refusal(mremap(ring, 2 * page, 4 * page, MREMAP_MAYMOVE)), EFAULT);
	if (!fork())
		_exit(msync(ring, page, MS_ASYNC) ? errno : 0);
	wait(&status);
	is("a child does not inherit it", WEXITSTATUS(status), ENOMEM);
	test_bad_tails(session, (void *)ring);

	pmc_session_free(session);
	munmap(ring + page, page);
	is("part of a mapping keeps the session", open_sessions(), 1);
	munmap(ring, page);
	is("the last munmap ends it", open_sessions(), 0);
}
