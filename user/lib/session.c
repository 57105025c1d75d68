// SPDX-License-Identifier: GPL-2.0-only
/* A session's descriptor and mappings. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "session.h"

#define DEVICE "/dev/" PMC_DEVICE_NAME

int pmc_fail(struct pmc_session *session, int code, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(session->error, sizeof(session->error), format, args);
	va_end(args);
	return code;
}

const char *pmc_error(const struct pmc_session *session)
{
	return session->error;
}

int pmc_fd(const struct pmc_session *session)
{
	return session->fd;
}

static size_t page_size(void)
{
	return (size_t)sysconf(_SC_PAGESIZE);
}

struct pmc_session *pmc_session_new(void)
{
	struct pmc_session *session = calloc(1, sizeof(*session));

	if (session)
		session->fd = -1;
	return session;
}

void pmc_session_free(struct pmc_session *session)
{
	if (!session)
		return;
	for (unsigned int i = 0; i < session->nr_rings; i++)
		if (session->rings[i].page)
			munmap((void *)session->rings[i].page,
			       page_size() + session->rings[i].size);
	if (session->tails)
		munmap(session->tails, session->tails_size);
	if (session->fd >= 0)
		close(session->fd);
	pmc_netlink_close(session);
	free(session->rings);
	free(session);
}

static const char *why_not_open(int error)
{
	switch (error) {
	case ENOENT:
	case ENODEV:
	case ENXIO:
		if (access("/sys/module/pmcmod", F_OK))
			return "the module is not loaded; run: sudo insmod pmcmod.ko";
		return "the module is loaded, but " DEVICE
		       " is missing; in a container, pass that device in";
	case EPERM:
	case EACCES:
		return "no permission to open " DEVICE "; run as root (sudo), or with CAP_PERFMON";
	case EXDEV:
		return "this process has a pid or time namespace of its own; run it in the host's (Kubernetes: hostPID, Docker: --pid=host)";
	default:
		return NULL;
	}
}

int pmc_open(struct pmc_session *session, struct pmc_caps *caps)
{
	const char *why;
	int ret;

	session->fd = open(DEVICE, O_RDWR | O_CLOEXEC);
	if (session->fd >= 0) {
		ret = pmc_netlink_connect(session);
		return ret ?: pmc_netlink_caps(session, caps);
	}

	ret = errno;
	why = why_not_open(ret);
	if (why)
		return pmc_fail(session, -ret, "%s", why);
	return pmc_fail(session, -ret, "cannot open " DEVICE ": %s", strerror(ret));
}

static void *map(struct pmc_session *session, size_t size, int protection, uint64_t offset)
{
	void *area = mmap(NULL, size, protection, MAP_SHARED, session->fd, (off_t)offset);

	return area == MAP_FAILED ? NULL : area;
}

static bool map_ring(struct pmc_session *session, struct pmc_ring_map *ring, unsigned int index,
		     int cpu, uint32_t size)
{
	char *area = map(session, page_size() + size, PROT_READ, PMC_MMAP_RING(index));

	if (area)
		*ring = (struct pmc_ring_map){
			.page = (const void *)area,
			.data = area + page_size(),
			.tail = &session->tails[index].tail,
			.size = size,
			.cpu = cpu,
		};
	return area;
}

/* Those that are there by now. The module lets a CPU's counts be mapped last. */
static bool map_cpu_rings(struct pmc_session *session)
{
	const struct pmc_grant *grant = &session->grant;
	const unsigned int firsts[] = { PMC_CPU_RING(0), grant->side_rings, grant->sample_rings };
	const uint32_t sizes[] = { grant->ring_size, grant->ring_size, session->sample_ring_size };

	for (unsigned int i = 0; i + 1 < session->nr_rings; i++) {
		unsigned int row = i / session->row_length;
		unsigned int cpu = i % session->row_length;
		struct pmc_ring_map *ring = &session->rings[1 + i];

		if (ring->page || !firsts[row] || !pmc_cpus_has(&grant->cpus, cpu) ||
		    (row && !session->rings[1 + cpu].page))
			continue;
		if (!map_ring(session, ring, firsts[row] + cpu, (int)cpu, sizes[row]) &&
		    (row || errno != EINVAL))
			return false;
	}
	return true;
}

static bool map_rings(struct pmc_session *session)
{
	const struct pmc_grant *grant = &session->grant;
	size_t last_row = MAX(MAX(grant->sample_rings, grant->side_rings), PMC_CPU_RING(0));
	size_t page = page_size();

	for (unsigned int cpu = 0; cpu < PMC_MAX_CPUS; cpu++)
		if (pmc_cpus_has(&grant->cpus, cpu))
			session->row_length = cpu + 1;

	session->rings = calloc(1 + 3 * session->row_length, sizeof(*session->rings));
	if (!session->rings)
		return false;
	session->nr_rings = 1 + 3 * session->row_length;
	session->tails_size =
		roundup((last_row + session->row_length) * sizeof(*session->tails), page);
	session->tails = map(session, session->tails_size, PROT_READ | PROT_WRITE, PMC_MMAP_TAILS);
	return session->tails &&
	       map_ring(session, session->rings, PMC_LIFETIME_RING, -1,
			grant->lifetime_ring_size) &&
	       map_cpu_rings(session);
}

static bool map_new_cpus(struct pmc_session *session)
{
	/* Pairs with the module's release, which follows a CPU's rings. */
	uint64_t n = __atomic_load_n(&session->rings->page->nr_cpus, __ATOMIC_ACQUIRE);

	if (n != session->nr_cpus && !map_cpu_rings(session))
		return false;
	session->nr_cpus = n;
	return true;
}

static int cannot_map(struct pmc_session *session)
{
	return pmc_fail(session, -errno, "cannot map the rings: %s", strerror(errno));
}

int pmc_start(struct pmc_session *session, const struct pmc_request *request,
	      struct pmc_grant *grant)
{
	int ret = pmc_netlink_start(session, request, grant);

	if (ret)
		return ret;
	session->grant = *grant;
	session->sample_ring_size = request->sample_ring_size ?: grant->ring_size;
	return map_rings(session) ? 0 : cannot_map(session);
}

int pmc_read_batches(struct pmc_session *session, uint64_t sequence, pmc_record_fn *fn,
		     pmc_batch_fn *batch_fn, void *data)
{
	if (session->nr_rings && session->rings->page && !map_new_cpus(session))
		return cannot_map(session);
	for (unsigned int i = 0; i < session->nr_rings; i++) {
		const struct pmc_ring_map *ring = &session->rings[i];

		if (ring->page && pmc_ring_read(ring, sequence, fn, batch_fn, data))
			return pmc_fail(
				session, -EBADMSG,
				"a ring holds a malformed record; check that pmcread and pmcmod.ko are of one release");
	}
	return 0;
}

int pmc_read(struct pmc_session *session, uint64_t sequence, pmc_record_fn *fn, void *data)
{
	return pmc_read_batches(session, sequence, fn, NULL, data);
}

uint64_t pmc_lost(const struct pmc_session *session)
{
	return __atomic_load_n(&session->rings[0].page->lost, __ATOMIC_RELAXED);
}
