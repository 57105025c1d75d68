// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <err.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <time.h>

#include "events/cpu.h"
#include "lib/ring.h"
#include "stand-in.h"
#include "util/util.h"

static const uint32_t ring_sizes[NR_RINGS] = {
	[RING_LIFETIMES] = 1 << 20,
	[RING_COUNTS] = 1 << 22,
	[RING_SAMPLES] = 1 << 19,
};

static struct pmc_session {
	const struct scenario *scenario;
	int fd;
	struct pmc_ring_map rings[NR_RINGS];
	struct pmc_ring_page pages[NR_RINGS];
	__u64 tails[NR_RINGS];

	unsigned int nr_values;
	uint64_t totals[PMC_NR_DOMAINS][PMC_MAX_EVENTS];
	uint64_t sequence;

	bool over;
	uint64_t units;
	/* As of the end of the warm-up; the stand-in's own time is added to it. */
	uint64_t first_unit, first_ns;
} the;

static void start_nothing(const struct pmc_request *request)
{
}

/* For the tests that need a live run, but nothing in it. */
static const struct scenario idle_host = { .start = start_nothing };

void post(enum ring_id id, const struct pmc_record *record)
{
	const struct pmc_ring_map *ring = &the.rings[id];
	__u64 *head = &the.pages[id].head;
	uint32_t room = ring->size - (*head & (ring->size - 1));
	char *at = (char *)ring->data + ring->size - room;

	if (room < record->size) {
		*(struct pmc_record *)at =
			(struct pmc_record){ .type = PMC_RECORD_PAD, .size = (uint16_t)room };
		*head += room;
		at = (char *)ring->data;
	}
	*head += record->size;
	if (*head - *ring->tail > ring->size)
		errx(EXIT_FAILURE, "a ring has run over");
	memcpy(at, record, record->size);
}

static struct pmc_record header(uint16_t type, size_t size, size_t nr_values)
{
	return (struct pmc_record){ type, (uint16_t)(size + nr_values * sizeof(uint64_t)),
				    (uint16_t)nr_values, 0 };
}

void post_counts(const struct pmc_owner *owner, uint64_t count)
{
	struct {
		struct pmc_record_counts counts;
		uint64_t values[PMC_MAX_EVENTS];
	} record;

	record.counts = (struct pmc_record_counts){ header(PMC_RECORD_COUNTS, sizeof(record.counts),
							   the.nr_values),
						    clock_ns(CLOCK_MONOTONIC), *owner };
	for (unsigned int i = 0; i < the.nr_values; i++) {
		record.values[i] = count;
		the.totals[owner->domain][i] += count;
	}
	post(RING_COUNTS, &record.counts.header);
}

static void post_marker(void)
{
	size_t n = the.nr_values;
	struct {
		struct pmc_record_marker marker;
		uint64_t values[PMC_NR_DOMAINS * PMC_MAX_EVENTS];
	} record = { .marker = { header(PMC_RECORD_MARKER, sizeof(record.marker), 2 * n),
				 .time = clock_ns(CLOCK_MONOTONIC), .sequence = the.sequence } };

	for (int d = 0; d < PMC_NR_DOMAINS; d++)
		memcpy(record.values + d * n, the.totals[d], n * sizeof(uint64_t));
	post(RING_COUNTS, &record.marker.header);
}

/* At each call, the collector has dealt with all that came before. */
static void play(uint64_t (*step)(void))
{
	uint64_t now;

	if (!step || the.over)
		return;
	now = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	if (!the.first_unit && the.units >= the.scenario->warm_up) {
		the.first_unit = the.units;
		the.first_ns = now;
	}
	if (the.units >= the.scenario->warm_up + the.scenario->length) {
		fprintf(stderr, "stand-in: %" PRIu64 " %s in %" PRIu64 " ns\n",
			the.units - the.first_unit, the.scenario->unit, now - the.first_ns);
		the.over = true;
		raise(SIGINT);
		return;
	}
	the.units += step();
	the.first_ns += clock_ns(CLOCK_PROCESS_CPUTIME_ID) - now;
}

struct pmc_session *pmc_session_new(void)
{
	return &the;
}

void pmc_session_free(struct pmc_session *session)
{
}

const char *pmc_error(const struct pmc_session *session)
{
	return "the stand-in has failed";
}

int pmc_open(struct pmc_session *session, struct pmc_caps *caps)
{
	struct cpu cpu;

	if (cpu_from_name(&cpu, "icelake"))
		return -1;
	*caps = cpu.caps;
	caps->flags |= PMC_PMU_F_SAMPLES;
	return 0;
}

int pmc_get_sessions(struct pmc_session *session,
		     struct pmc_session_info sessions[PMC_MAX_SESSIONS], unsigned int *n)
{
	*n = 0;
	return 0;
}

/* One CPU, on which every event has a counter all the time. */
int pmc_start(struct pmc_session *session, const struct pmc_request *request,
	      struct pmc_grant *grant)
{
	*grant = (struct pmc_grant){ .side_band = request->side_band };
	pmc_cpus_add(&grant->cpus, 0);
	for (unsigned int i = 0; i < request->nr_events; i++) {
		grant->events[i].domains = PMC_DOMAIN_ALL;
		grant->events[i].turns[PMC_HOST] = 1;
		grant->events[i].turns[PMC_GUEST] = 1;
	}
	for (int i = 0; i < NR_RINGS; i++)
		the.rings[i] = (struct pmc_ring_map){
			.page = &the.pages[i],
			.data = xcalloc(1, ring_sizes[i]),
			.tail = &the.tails[i],
			.size = ring_sizes[i],
			.cpu = i == RING_LIFETIMES ? -1 : 0,
		};
	the.nr_values = request->nr_events;
	the.scenario = request->side_band ? &sampled_host : &host_of_vms;
	if (getenv("STAND_IN_IDLE"))
		the.scenario = &idle_host;
	the.fd = eventfd(!!the.scenario->before_drain, EFD_CLOEXEC);
	post_marker();
	the.scenario->start(request);
	return 0;
}

int pmc_flush(struct pmc_session *session, uint64_t *sequence)
{
	play(the.scenario->before_flush);
	*sequence = ++the.sequence;
	post_marker();
	return 0;
}

int pmc_read_batches(struct pmc_session *session, uint64_t sequence, pmc_record_fn *fn,
		     pmc_batch_fn *batch_fn, void *data)
{
	int ret = 0;

	if (sequence == PMC_READ_ALL)
		play(the.scenario->before_drain);
	for (int i = 0; i < NR_RINGS && !ret; i++)
		ret = pmc_ring_read(&the.rings[i], sequence, fn, batch_fn, data);
	return ret;
}

int pmc_read(struct pmc_session *session, uint64_t sequence, pmc_record_fn *fn, void *data)
{
	return pmc_read_batches(session, sequence, fn, NULL, data);
}

int pmc_fd(const struct pmc_session *session)
{
	return the.fd;
}

int pmc_stop(struct pmc_session *session)
{
	return 0;
}

int pmc_read_vms(struct pmc_session *session, uint32_t *cursor)
{
	play(the.scenario->read_vms);
	return 0;
}

int pmc_read_memory(struct pmc_session *session, struct pmc_ids pids)
{
	return 0;
}

int pmc_inspect(struct pmc_session *session, struct pmc_inspection *inspection)
{
	return -EOPNOTSUPP;
}

int pmc_announce(struct pmc_session *session)
{
	return 0;
}

uint64_t pmc_lost(const struct pmc_session *session)
{
	return 0;
}
