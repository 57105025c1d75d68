// SPDX-License-Identifier: GPL-2.0-only
/* A random session, which is audited unless it is killed first. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "audit.h"
#include "tests/lab/workloads/work.h"
#include "torture.h"

static struct pmc_request request;
static struct pmc_grant grant;
static struct audit audit = { .request = &request };

static struct pmc_event_request draw_hardware(void)
{
	struct pmc_event_request other = cycles();
	struct pmc_event_request events[] = { llc_misses(), instructions(), cycles(), other };
	struct pmc_event_request event;

	/* Events that the model does not count still take counters. */
	events[3].config = 4 + 2 * draw(8);
	event = PICK(events);
	event.modes = draw(PMC_MODE_ALL + 1);
	event.domains = draw(PMC_DOMAIN_ALL + 1);
	event.flags = ONE_IN(3) ? PMC_EVENT_F_MERGED : 0;
	return event;
}

static struct pmc_event_request draw_sampler(void)
{
	static const uint32_t periods[] = { PMC_MIN_PERIOD, 50021, 1000003, PMC_MAX_PERIOD };
	struct pmc_event_request event = ONE_IN(2) ? instructions() : cycles();

	event.modes = draw(PMC_MODE_ALL + 1);
	event.period = PICK(periods);
	if (ONE_IN(3))
		event.flags = caps.precision ? PMC_EVENT_F_PRECISE : 0;
	if (ONE_IN(4))
		event = software(PMC_SW_TIME);
	if (ONE_IN(4) || !event.period) {
		event.period = 0;
		event.frequency = 1 + draw(1000);
	}
	if (ONE_IN(2))
		event.flags |= PMC_EVENT_F_STACKS;
	return event;
}

/* perf's throttle lets each sampler through in every tick, and an emulated tick may be no longer. */
static void spare_the_machine(struct pmc_event_request *event)
{
	if (event->period && event->period < 1000003)
		event->period = 1000003;
	if (event->frequency > 100)
		event->frequency = 100;
}

static void draw_request(void)
{
	static const uint32_t pages[] = { 1, 1, 4, 32 };
	static struct pmc_cpus cpus;
	static uint32_t target;

	request.nr_events = 1 + draw(ONE_IN(3) ? 12 : 3);
	for (unsigned int i = 0; i < request.nr_events; i++) {
		request.events[i] = ONE_IN(3) ? software(draw(PMC_NR_SW_EVENTS)) : draw_hardware();
		if (i < 2 && ONE_IN(3))
			request.events[i] = draw_sampler();
		request.events[i].group = i - (i && ONE_IN(4));
	}
	request.key = draw(PMC_KEY_NONE + 1);
	request.ring_size = PICK(pages) * (uint32_t)sysconf(_SC_PAGESIZE);
	request.side_band = ONE_IN(2) ? draw(2 * PMC_SIDE_INTERRUPTS) : 0;
	request.pmu_mode = ONE_IN(4) ? draw(PMC_PMU_AUTO + 1) : board->mode;
	if (request.pmu_mode != PMC_PMU_DIRECT && getenv("SLOW_KERNEL"))
		for (unsigned int i = 0; i < request.nr_events; i++)
			spare_the_machine(&request.events[i]);
	request.may_wait = draw(2);
	if (ONE_IN(4)) {
		pmc_cpus_add(&cpus, draw((unsigned int)sysconf(_SC_NPROCESSORS_CONF)));
		request.cpus = &cpus;
	}
	if (ONE_IN(3)) {
		target = (uint32_t)getpid();
		*(ONE_IN(2) ? &request.pids : &request.tids) = (struct pmc_ids){ &target, 1 };
	}
}

/* One number of a copy is spoilt. Whether that is refused or not, it must do no harm. */
static void start_a_mutant(void)
{
	struct pmc_request mutant;
	struct pmc_session *session = open_session(&mutant);
	struct pmc_event_request *event = &mutant.events[draw(request.nr_events)];
	uint32_t *const narrow[] = { &event->modes,    &event->domains,	  &event->group,
				     &event->flags,    &event->period,	  &event->frequency,
				     &mutant.exec_pid, &mutant.side_band, &mutant.may_wait };
	uint64_t *const wide[] = { &event->config, &event->counters, &event->extra_value };
	struct pmc_grant unused;

	mutant = request;
	if (ONE_IN(2))
		*PICK(narrow) ^= 1U << draw(32);
	else
		*PICK(wide) ^= 1ULL << draw(64);
	pmc_start(session, &mutant, &unused);
	pmc_session_free(session);
}

/* What it leaves is the mapping's to free, when the process ends. */
static void keep_part_of_a_ring(void)
{
	const size_t page = (size_t)sysconf(_SC_PAGESIZE);
	char *ring = mmap(NULL, page + grant.lifetime_ring_size, PROT_READ, MAP_SHARED,
			  pmc_fd(audit.session), PMC_MMAP_RING(PMC_LIFETIME_RING));

	if (ring == MAP_FAILED || munmap(ring + page, page))
		fault("a ring cannot be mapped again");
}

static void use_session(void)
{
	struct pollfd fd = { .fd = pmc_fd(audit.session), .events = POLLIN };
	struct pmc_stats stats;
	pid_t child;

	switch (draw(12)) {
	case 0:
		if (pmc_announce(audit.session) || pmc_read_vms(audit.session, &(uint32_t){ 0 }) ||
		    pmc_get_stats(audit.session, &stats))
			fault("%s", pmc_error(audit.session));
		break;
	case 1:
		start_a_mutant();
		break;
	case 2:
		keep_part_of_a_ring();
		break;
	case 3:
		child = spawn();
		if (!child)
			_exit(0);
		status_of(child);
		break;
	case 4:
		sleep_ms(draw(300));
		break;
	case 5:
		poll(&fd, 1, 50);
		audit_read(&audit);
		break;
	case 6 ... 8:
		do_work(&(struct work){ .spins = draw(3000000), .misses = draw(100) });
		break;
	default:
		audit_flush(&audit);
	}
}

/* Others have the counters, or the CPU is away, or the mix is more than the PMU can do. */
static bool may_be_refused(int error)
{
	return error == -EBUSY || error == -ENOSPC || error == -ERANGE || error == -EOPNOTSUPP;
}

static void live(atomic_ullong *claim)
{
	int ret;

	audit.session = open_session(&request);
	draw_request();
	begin_claim(claim, request.pmu_mode);
	ret = pmc_start(audit.session, &request, &grant);
	if (ret) {
		board->refusals++;
		if (!may_be_refused(ret))
			fault("error %d: %s", ret, pmc_error(audit.session));
		return;
	}

	for (unsigned int steps = draw(16); steps; steps--)
		use_session();
	if (!audit_finish(&audit))
		fault("%s", audit.fault);
	if (audit.flags)
		fault("a session with start flags %#x has marker flags %#x", grant.flags,
		      audit.flags);
	board->sessions++;
	board->sums += (long)audit.sums_checked;
	board->samples += (long)audit.delivered;
	board->lost += (long)audit.lost;
}

void step_session(void)
{
	atomic_ullong *claim = new_claim();
	pid_t child = spawn();
	int status;

	if (!child) {
		live(claim);
		_exit(0);
	}
	if (ONE_IN(4)) {
		sleep_ms(draw(600));
		kill(child, SIGKILL);
	}
	status = status_of(child);
	end_claim(claim);
	if (status == 128 + SIGKILL)
		board->kills++;
	else if (status)
		fault("a reader ended with status %d", status);
}
