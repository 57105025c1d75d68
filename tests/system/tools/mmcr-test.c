// SPDX-License-Identifier: GPL-2.0-only
/*
 * mmcr-test: seeded events and groups go to Linux's POWER driver and to the
 * module, which must program the same registers or both refuse.
 */
#include <err.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/pmcmod.h"
#include "util/util.h"

#define ROUNDS 200
#define MAX_GROUP 7

/* What perf adds to MMCR0 to take its overflow interrupts. */
#define MMCR0_INTERRUPT_BITS 0x0600c000

struct group {
	struct pmc_event_request events[MAX_GROUP];
	unsigned int n;
};

/* All zero for a refusal. */
struct outcome {
	uint64_t mmcr0, mmcr1, mmcr2, mmcr3, mmcra;
};

static unsigned int seed = 8;
static struct pmc_caps caps;

static uint64_t below(unsigned int limit)
{
	return (unsigned int)rand_r(&seed) % limit;
}

/* Through the model's window. */
static uint64_t read_spr(uint64_t number)
{
#ifdef __powerpc64__
	__asm__ volatile("mtspr 1004, %0; mfspr %0, 1005" : "+r"(number));
#endif
	return number;
}

static struct outcome read_outcome(void)
{
	return (struct outcome){ read_spr(795) & ~MMCR0_INTERRUPT_BITS, read_spr(798),
				 read_spr(785), read_spr(754), read_spr(786) };
}

static bool is_accepted(struct outcome outcome)
{
	return outcome.mmcr1 || outcome.mmcra;
}

static struct outcome ask_perf(const struct group *group)
{
	struct outcome outcome = { 0 };
	int fds[MAX_GROUP];
	unsigned int n;

	for (n = 0; n < group->n; n++) {
		const struct pmc_event_request *event = &group->events[n];
		struct perf_event_attr attr = {
			.type = PERF_TYPE_RAW,
			.size = sizeof(attr),
			.config = event->config,
			.disabled = !n,
			.exclude_user = !(event->modes & PMC_MODE_USER),
			.exclude_kernel = !(event->modes & PMC_MODE_KERNEL),
			/* As the perf tool does for :u and :k. */
			.exclude_hv = event->modes != PMC_MODE_ALL,
		};

		fds[n] = (int)syscall(SYS_perf_event_open, &attr, -1, 0, n ? fds[0] : -1, 0);
		if (fds[n] < 0)
			break;
	}
	if (n && n == group->n && !ioctl(fds[0], PERF_EVENT_IOC_ENABLE, 0))
		outcome = read_outcome();
	while (n--)
		close(fds[n]);
	return outcome;
}

static struct outcome ask_module(const struct group *group)
{
	static const struct pmc_cpus cpu0 = { { 1 } };
	struct pmc_request request = { .nr_events = group->n, .cpus = &cpu0 };
	struct pmc_session *session = pmc_session_new();
	struct outcome outcome = { 0 };
	struct pmc_grant grant;

	if (!session || pmc_open(session, &caps))
		errx(1, "cannot open a session");
	memcpy(request.events, group->events, sizeof(group->events));
	if (!pmc_start(session, &request, &grant))
		outcome = read_outcome();
	pmc_session_free(session);
	return outcome;
}

/* Those with alternatives, those of PMC5 and PMC6, fabric matches, errata, and a bank of L2. */
static const uint64_t special[] = { 0x10134, 0x301e2, 0x10138,	    0x40138, 0x18082, 0x3e05e,
				    0x1d14e, 0x401e8, 0x1e054,	    0x4000a, 0x20036, 0x40036,
				    0x200f2, 0x300f2, 0x200f4,	    0x600f4, 0x2013c, 0x3012e,
				    0x3e054, 0x400f0, 0x400fa,	    0x500fa, 0x1e,    0x2,
				    0x30156, 0x4f152, 0x7700030156, 0x1c058, 0x100f4, 0x46880,
				    0x16880, 0x26880 };

/* Each optional field is set once in @rarity. No selector is one "by source". */
static uint64_t random_code(unsigned int rarity)
{
	uint64_t unit = below(16);
	uint64_t code = below(5) << 16 | unit << 12 | below(2) << 11 | (0x60 + below(0x80));

	if (below(5) < 2)
		return special[below(ARRAY_SIZE(special))];
	if (caps.kind != PMC_PMU_POWER8)
		code |= below(2) << 10;
	/* From POWER9 on, perf lets those of L2 and L3 spoil the others' qualifier. */
	if (!below(rarity))
		code |= (below(16) &
			 (caps.kind != PMC_PMU_POWER8 && unit >= 6 && unit <= 9 ? 12 : 15))
			<< 20;
	if (!below(rarity))
		code |= 1 << 8 | below(32) << 24;
	if (!below(rarity))
		code |= (below(1 << 21) | (caps.kind != PMC_PMU_POWER8)) << 29;
	if (caps.kind == PMC_PMU_POWER10 && !below(rarity))
		code |= below(1 << 20) << 40;
	if (!below(3 * rarity))
		code |= 1ULL << (below(2) ? 9 + below(2) : 50 + below(10));
	if (!below(3 * rarity))
		code |= 4 << 16;
	return code;
}

static bool has_code(const struct group *group, uint64_t code)
{
	for (unsigned int i = 0; i < group->n; i++)
		if (group->events[i].config == code)
			return true;
	return false;
}

static void add(struct group *group, uint64_t code, uint32_t modes)
{
	group->events[group->n++] = (struct pmc_event_request){
		.type = PMC_EVENT_HARDWARE,
		.config = code,
		.modes = modes,
	};
}

static void describe(const struct group *group, const struct outcome *theirs,
		     const struct outcome *ours)
{
	for (unsigned int i = 0; i < group->n; i++)
		printf("r%lx/%u ", group->events[i].config, group->events[i].modes);
	for (int i = 0; i < 2; i++, theirs = ours)
		printf("%s %lx %lx %lx %lx %lx%s", i ? "pmcmod" : "perf", theirs->mmcr0,
		       theirs->mmcr1, theirs->mmcr2, theirs->mmcr3, theirs->mmcra, i ? "\n" : ", ");
}

static void compare(const char *what, unsigned int least, unsigned int most, unsigned int rarity)
{
	unsigned int accepted = 0, differing = 0;

	for (int round = 0; round < ROUNDS; round++) {
		unsigned int n = least + below(most - least + 1);
		struct group group = { 0 };
		struct outcome theirs, ours;

		while (group.n < n) {
			uint64_t code = random_code(rarity);

			if (!has_code(&group, code))
				add(&group, code, 1 + below(PMC_MODE_ALL));
		}
		theirs = ask_perf(&group);
		ours = ask_module(&group);
		accepted += is_accepted(theirs);
		if (memcmp(&theirs, &ours, sizeof(ours)) != 0) {
			describe(&group, &theirs, &ours);
			differing++;
		}
	}
	printf("%s - %d %s: %u differ\n", differing ? "not ok" : "ok", ROUNDS, what, differing);
	printf("%s - both answers are common: perf accepts %u\n",
	       accepted > ROUNDS / 8 && accepted < ROUNDS * 9 / 10 ? "ok" : "not ok", accepted);
}

/* The differences that docs/reference/power.md lists. */
static void differ(const char *what, uint64_t first, uint64_t second, bool we_accept)
{
	struct group group = { 0 };
	bool theirs, ours;

	add(&group, first, PMC_MODE_ALL);
	add(&group, second, PMC_MODE_ALL);
	theirs = is_accepted(ask_perf(&group));
	ours = is_accepted(ask_module(&group));
	printf("%s - %s\n", ours == we_accept && theirs != ours ? "ok" : "not ok", what);
}

int main(void)
{
	cpu_set_t cpu0;

	CPU_ZERO(&cpu0);
	CPU_SET(0, &cpu0);
	if (sched_setaffinity(0, sizeof(cpu0), &cpu0))
		err(1, "sched_setaffinity");
	setlinebuf(stdout);

	ask_module(&(struct group){ 0 }); /* for the caps */
	compare("events", 1, 1, 3);
	compare("groups", 2, 6, 12);
	differ("equal events share a counter", 0x300fe, 0x300fe, true);
	if (caps.kind == PMC_PMU_POWER8)
		differ("no prefetches in a demand event", 0x300fe, 0x61c042, false);
	else
		differ("no prefetches in a demand event", 0x300fe, 0x246880, false);
	differ("no branch history bits", 0x1e, 0x2 | 1ULL << 60, false);
	return 0;
}
