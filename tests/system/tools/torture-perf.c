// SPDX-License-Identifier: GPL-2.0-only
/* The host's users of perf, which only a direct session may disturb. */
#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/lab/workloads/work.h"
#include "torture.h"

#define PERIOD 1000003

/* Of a user's own instructions, beside its work. */
#define OVERHEAD 20000

/* A walk through /proc may keep a session alive for so long after its process. */
#define LINGER_MS 500

struct user {
	struct perf_event_attr attr;
	int cpu; /* -1 for its own task */
	int fd;
	char name[64];
};

atomic_ullong *new_claim(void)
{
	atomic_ullong *claim = &board->claims[board->nr_claims++ % MAX_CLAIMS];

	*claim = 0;
	return claim;
}

void begin_claim(atomic_ullong *claim, enum pmc_pmu_mode mode)
{
	if (mode == PMC_PMU_DIRECT)
		*claim = UINT64_MAX;
}

void end_claim(atomic_ullong *claim)
{
	if (*claim)
		*claim = now_ms() + LINGER_MS;
}

bool claimed_since(uint64_t ms)
{
	for (size_t i = 0; i < MAX_CLAIMS; i++)
		if (board->claims[i] >= ms)
			return true;
	return false;
}

static void draw_user(struct user *user)
{
	const unsigned int cpus = (unsigned int)sysconf(_SC_NPROCESSORS_CONF);

	user->attr = (struct perf_event_attr){
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(user->attr),
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.sample_type = PERF_SAMPLE_IP,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.exclude_kernel = true,
		.exclude_hv = true,
	};
	user->attr.pinned = ONE_IN(2);
	user->attr.disabled = ONE_IN(2);
	user->attr.sample_period = ONE_IN(2) ? PERIOD : 0;
	user->cpu = ONE_IN(2) ? -1 : (int)draw(cpus);
	sprintf(user->name, "a %s %s of perf's on CPU %d",
		user->attr.pinned ? "pinned" : "flexible",
		user->attr.sample_period ? "sampler" : "counter", user->cpu);
}

static bool open_user(struct user *user)
{
	const uint64_t began = now_ms();

	user->fd = (int)syscall(SYS_perf_event_open, &user->attr, user->cpu < 0 ? 0 : -1, user->cpu,
				-1, PERF_FLAG_FD_CLOEXEC);
	if (user->fd >= 0)
		return true;
	if (errno == EBUSY && claimed_since(began))
		board->perf_refusals++;
	else if (errno != ENODEV || user->cpu <= 0)
		fault("in mode %d, %s is refused: %m", board->mode, user->name);
	return false;
}

/* CPU 0 is the one that never goes away. */
static void work_under(const struct user *user, uint64_t spins)
{
	cpu_set_t before;

	sched_getaffinity(0, sizeof(before), &before);
	if (!user->cpu)
		pin(0);
	do_work(&(struct work){ .spins = spins });
	sched_setaffinity(0, sizeof(before), &before);
}

/*
 * Pinned users are too few to be in each other's way. A flexible one may have had to
 * wait, and a sampler may have been throttled. On POWER, anyone's overflow freezes all
 * counters for a moment.
 */
static void check_user(const struct user *user, uint64_t spins,
		       const struct perf_event_mmap_page *ring)
{
	const uint64_t least = caps.kind >= PMC_PMU_POWER8 ? spins - spins / 10 : spins;
	struct {
		uint64_t count, enabled, running;
	} got;

	if (read(user->fd, &got, sizeof(got)) != sizeof(got)) {
		fault("%s has lost its counter", user->name);
		return;
	}
	if ((user->cpu < 0 && got.count > spins + OVERHEAD) ||
	    (!ring && got.running == got.enabled && got.count < least))
		fault("%s has %" PRIu64 " instructions, for %" PRIu64, user->name, got.count,
		      spins);
	if (user->attr.pinned && got.running != got.enabled)
		fault("%s has had to wait", user->name);
	if (ring && got.count > 2 * PERIOD && !ring->data_head)
		fault("%s has no sample of %" PRIu64 " instructions", user->name, got.count);
	board->perf_users++;
}

void step_perf(void)
{
	const size_t ring_size = 2 * (size_t)sysconf(_SC_PAGESIZE);
	const uint64_t spins = 100000 + draw(10000000);
	const unsigned int before_ms = draw(150), after_ms = draw(150);
	void *ring = NULL;
	struct user user;

	draw_user(&user);
	if (!perf_has_driver() || !open_user(&user))
		return;
	if (user.attr.sample_period)
		ring = mmap(NULL, ring_size, PROT_READ | PROT_WRITE, MAP_SHARED, user.fd, 0);

	/* An event that is open but asleep has no counter yet. */
	sleep_ms(before_ms);
	ioctl(user.fd, PERF_EVENT_IOC_ENABLE, 0);
	work_under(&user, spins);
	sleep_ms(after_ms);

	if (user.cpu <= 0 && ring == MAP_FAILED)
		fault("%s gets no ring", user.name);
	else if (user.cpu <= 0)
		check_user(&user, spins, ring);
	if (ring && ring != MAP_FAILED)
		munmap(ring, ring_size);
	close(user.fd);
}
