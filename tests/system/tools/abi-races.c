// SPDX-License-Identifier: GPL-2.0-only
/* Several processes at one session, at sessions of their own, and at the module itself. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "abi.h"
#include "audit.h"
#include "tests/lab/workloads/work.h"

#define RIVALS 4
#define ROUNDS 12
#define RELOADS 200

static struct score {
	atomic_int starts, stops, right, wrong;
	atomic_bool over;
} * score;

static void race(void (*rival)(int number, int fd), int fd, void (*meanwhile)(int fd))
{
	pid_t children[RIVALS];

	for (int i = 0; i < RIVALS; i++) {
		children[i] = fork();
		if (!children[i]) {
			rival(i, fd);
			_exit(0);
		}
	}
	if (meanwhile)
		meanwhile(fd);
	for (int i = 0; i < RIVALS; i++)
		score->wrong += !!status_of(children[i]);
}

/* True if it took effect. */
static bool may_fail(int error, int allowed)
{
	if (error && error != allowed) {
		printf("error %d: %s\n", error, raw_error);
		score->wrong++;
	}
	return !error;
}

static void at_one_session(int number, int descriptor)
{
	const struct attr fd = { PMC_ATTR_FD, 4, (uint64_t)descriptor };
	const size_t page = (size_t)sysconf(_SC_PAGESIZE);

	may_fail(send_raw(PMC_CMD_FLUSH, ATTRS(fd), NULL), ENOTCONN);
	poll(&(struct pollfd){ .fd = descriptor, .events = POLLIN }, 1, 0);
	if (mmap(NULL, page, PROT_READ, MAP_SHARED, descriptor, PMC_MMAP_TAILS) == MAP_FAILED)
		may_fail(errno, ENOTCONN);
	score->starts += may_fail(send_raw(PMC_CMD_START,
					   ATTRS(fd, { PMC_ATTR_KEY, 4, (uint64_t)number },
						 { PMC_ATTR_RING_SIZE, 4, page << (number + 2) },
						 { PMC_ATTR_PIDS, 4, (uint64_t)getpid() }),
					   ATTRS({ PMC_EVENT_ATTR_TYPE, 4, PMC_EVENT_HARDWARE },
						 { PMC_EVENT_ATTR_CONFIG, 8, cycles().config },
						 { PMC_EVENT_ATTR_PERIOD, 4, 1000003 })),
				  EALREADY);
	may_fail(send_raw(PMC_CMD_ANNOUNCE, ATTRS(fd), NULL), ENOTCONN);
	may_fail(send_raw(PMC_CMD_READ_VMS, ATTRS(fd), NULL), ENOTCONN);
	may_fail(send_raw(PMC_CMD_FLUSH, ATTRS(fd), NULL), 0);
	score->stops += may_fail(send_raw(PMC_CMD_STOP, ATTRS(fd), NULL), ENOTCONN);
	may_fail(send_raw(PMC_CMD_GET_STATS, ATTRS(fd), NULL), 0);
}

static void let_go(int fd)
{
	close(fd);
}

static void count_own(const struct pmc_record *record, int cpu, void *sum)
{
	const struct pmc_record_counts *counts = (const void *)record;

	if (record->type == PMC_RECORD_COUNTS && counts->owner.pid == (uint32_t)getpid())
		*(uint64_t *)sum += pmc_values(record)[0];
}

/* False if the module is not there. */
static bool count_known_work(uint64_t misses)
{
	struct pmc_request request = { .events[0] = llc_misses(), .nr_events = 1 };
	uint64_t counted = 0;
	struct audit audit = { .session = pmc_session_new(),
			       .request = &request,
			       .also = count_own,
			       .data = &counted };
	struct pmc_caps unused;
	bool there = !pmc_open(audit.session, &unused);

	request.events[0].modes = PMC_MODE_USER;
	if (there) {
		must_start(audit.session, &request);
		do_work(&(struct work){ .misses = misses });
		if (audit_finish(&audit) && counted == misses)
			score->right++;
		else
			errx(1, "counted %llu of %llu misses. %s", (unsigned long long)counted,
			     (unsigned long long)misses, audit.fault);
	}
	pmc_session_free(audit.session);
	return there;
}

static void at_own_sessions(int number, int unused)
{
	for (int i = 0; i < ROUNDS; i++)
		count_known_work(1000 * (uint64_t)number + (uint64_t)i + 1);
}

static void begin(void)
{
	struct pmc_request request;

	pmc_session_free(open_session(&request));
	score = shared_memory(sizeof(*score));
}

void test_races(void)
{
	begin();
	for (int i = 0; i < ROUNDS; i++)
		race(at_one_session, open("/dev/" PMC_DEVICE_NAME, O_RDWR), let_go);
	is("of several that start one session, one does", score->starts, ROUNDS);
	is("and one stops it", score->stops, ROUNDS);

	race(at_own_sessions, -1, NULL);
	is("sessions that come and go side by side are exact", score->right, RIVALS * ROUNDS);
	is("no other errors", score->wrong, 0);
	is("no session is left", open_sessions(), 0);
}

/* Only the first starts sessions, and not always: each keeps the module for long. */
static void at_the_module(int number, int unused)
{
	while (!score->over) {
		int error;

		if (!number) {
			sleep_ms(count_known_work(77) ? 1000 : 10);
			continue;
		}
		if (number == 1) {
			close(open("/dev/" PMC_DEVICE_NAME, O_RDWR));
		} else {
			/* The family's number may be out of date by now. */
			error = send_raw(PMC_CMD_FLUSH, ATTRS({ PMC_ATTR_FD, 4, 0 }), NULL);
			if (error != ENOENT && error != EOPNOTSUPP)
				score->wrong += error != EBADF;
		}
		sleep_ms(20);
	}
}

static void reload(int module)
{
	for (int i = 0; i < RELOADS; i++) {
		while (syscall(SYS_delete_module, PMC_DEVICE_NAME, O_NONBLOCK)) {
			if (errno != EWOULDBLOCK)
				err(1, "rmmod");
			sleep_ms(5);
		}
		if (syscall(SYS_finit_module, module, "", 0))
			err(1, "insmod");
		score->starts++;
		sleep_ms(10);
	}
	score->over = true;
}

void test_reloads(void)
{
	begin();
	race(at_the_module, open("/work/pmcmod.ko", O_RDONLY), reload);
	is("the module goes and comes", score->starts, RELOADS);
	at_least("sessions in between are exact", score->right, 5);
	is("no other errors", score->wrong, 0);
	is("no session is left", open_sessions(), 0);
}
