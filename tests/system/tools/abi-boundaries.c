// SPDX-License-Identifier: GPL-2.0-only
/*
 * Numbers at and beyond their ends. Every start here is refused, so refusals.sh
 * can tell that none has written a register. A value that is in range gets as far
 * as its request's last fault: a target that does not exist.
 */
#include <errno.h>
#include <netlink/genl/genl.h>
#include <stdio.h>
#include <unistd.h>

#include "abi.h"

#define IN_RANGE ESRCH

#ifdef __powerpc64__
/* Unassigned bits, and Linux's own for EBB and branch history. */
#define FORBIDDEN_BITS 0xfffc000000000600
#else
/* Mode, pin, interrupt, any-thread, enable, guest and host bits. */
#define FORBIDDEN_BITS 0xfffffff0007b0000
#endif

struct row {
	uint64_t value;
	int error;
};

static struct attr fd = { PMC_ATTR_FD, 4, 0 };
static const struct attr key = { PMC_ATTR_KEY, 4, PMC_KEY_THREAD };
static const struct attr nobody = { PMC_ATTR_PIDS, 4, 0 };
static const struct attr type = { PMC_EVENT_ATTR_TYPE, 4, PMC_EVENT_HARDWARE };
static struct attr config = { PMC_EVENT_ATTR_CONFIG, 8, 0 };

/* A value that needs more than 32 bits is sent in 64. */
static void try_rows(const char *name, int attribute, bool of_event, const struct row *rows,
		     size_t n)
{
	for (const struct row *row = rows; row < rows + n; row++) {
		const struct attr it = { attribute, row->value >> 32 ? 8 : 4, row->value };
		const struct attr none = { 0 };
		char what[80];

		snprintf(what, sizeof(what), "%s %#llx", name, (unsigned long long)row->value);
		is(what,
		   send_raw(PMC_CMD_START, ATTRS(fd, key, nobody, of_event ? none : it),
			    ATTRS(type, config, of_event ? it : none)),
		   row->error);
	}
}

static void test_numbers(void)
{
	const uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
	const struct row periods[] = {
		{ 0, IN_RANGE },
		{ 1, ERANGE },
		{ PMC_MIN_PERIOD - 1, ERANGE },
		{ PMC_MIN_PERIOD, IN_RANGE },
		{ PMC_MAX_PERIOD, IN_RANGE },
		{ 1U << 31, ERANGE },
		{ ~0U, ERANGE },
		{ (1ULL << 32) + 1000, EINVAL },
		{ 1ULL << 63, EINVAL },
		{ ~0ULL, EINVAL },
	}, frequencies[] = {
		{ 1, IN_RANGE },
		{ PMC_MAX_SAMPLE_RATE, IN_RANGE },
		{ PMC_MAX_SAMPLE_RATE + 1, ERANGE },
		{ 1U << 31, ERANGE },
		{ ~0U, ERANGE },
		{ (1ULL << 32) + 1000, EINVAL },
	}, copies[] = {
		{ PMC_MIN_STACK_COPY - 8, ERANGE },
		{ PMC_MIN_STACK_COPY, IN_RANGE },
		{ PMC_MIN_STACK_COPY + 4, ERANGE },
		{ PMC_MAX_STACK_COPY, IN_RANGE },
		{ PMC_MAX_STACK_COPY + 8, ERANGE },
		{ ~7U, ERANGE },
	}, sizes[] = {
		{ 0, ERANGE },
		{ 1, ERANGE },
		{ page / 2, ERANGE },
		{ page, IN_RANGE },
		{ PMC_MAX_RING_SIZE, IN_RANGE },
		{ PMC_MAX_RING_SIZE + 1, ERANGE },
		{ 1U << 31, ERANGE },
		{ ~0U, ERANGE },
		{ (1ULL << 32) + page, EINVAL },
		{ 1ULL << 63, EINVAL },
		{ ~0ULL, EINVAL },
	};

	try_rows("period", PMC_EVENT_ATTR_PERIOD, true, periods, COUNT(periods));
	try_rows("frequency", PMC_EVENT_ATTR_FREQUENCY, true, frequencies, COUNT(frequencies));
	try_rows("ring size", PMC_ATTR_RING_SIZE, false, sizes, COUNT(sizes));
	try_rows("size of samples' rings", PMC_ATTR_SAMPLE_RING_SIZE, false, sizes, COUNT(sizes));
	try_rows("stack's copy", PMC_ATTR_STACK_COPY, false, copies, COUNT(copies));
}

/* CPUs @first to @last, in a mask of @length bytes. */
static int try_cpus(int length, long first, long last)
{
	struct nl_msg *msg = raw_begin(PMC_CMD_START, ATTRS(fd, key, nobody));
	uint8_t mask[PMC_MAX_CPUS / 8 + 1] = { 0 };

	for (long cpu = first; cpu <= last; cpu++)
		mask[cpu / 8] |= 1U << cpu % 8;
	nla_put(msg, PMC_ATTR_CPUS, length, mask);
	raw_put_events(msg, ATTRS(type, config), 1, NLA_F_NESTED);
	return raw_send(msg);
}

static void test_cpus(void)
{
	const long n = sysconf(_SC_NPROCESSORS_CONF), most = PMC_MAX_CPUS;
	const int all = PMC_MAX_CPUS / 8;

	is("a mask of no bytes", try_cpus(0, 0, -1), ERANGE);
	is("no CPU", try_cpus(all, 0, -1), ERANGE);
	is("the first CPU", try_cpus(1, 0, 0), IN_RANGE);
	is("the last", try_cpus(all, n - 1, n - 1), IN_RANGE);
	is("one more", try_cpus(all, 0, n), ERANGE);
	is("the last that a mask holds", try_cpus(all, most - 1, most - 1), ERANGE);
	is("all ones", try_cpus(all, 0, most - 1), ERANGE);
	is("a longer mask", try_cpus(all + 1, 0, 0), ERANGE);
}

static int try_event(uint64_t bits, uint64_t counters)
{
	return send_raw(PMC_CMD_START, ATTRS(fd, key),
			ATTRS(type, { config.type, 8, config.value | bits },
			      { PMC_EVENT_ATTR_COUNTERS, 8, counters }));
}

static void test_registers(void)
{
	int refused = 0;

	for (int bit = 0; bit < 64; bit++)
		if (FORBIDDEN_BITS >> bit & 1)
			refused += try_event(1ULL << bit, ~0ULL) == EINVAL;
	is("each forbidden event bit", refused, __builtin_popcountll(FORBIDDEN_BITS));

	refused = 0;
	for (int bit = 0; bit < 64; bit++)
		if (!(caps.counters >> bit & 1))
			refused += try_event(0, 1ULL << bit) == EOPNOTSUPP;
	is("each counter that is not there", refused, __builtin_popcountll(~caps.counters));
	is("all of those", try_event(0, ~caps.counters), EOPNOTSUPP);
	is("no counter", try_event(0, 0), EOPNOTSUPP);
}

void test_boundaries(void)
{
	struct pmc_request request;
	struct pmc_session *session = open_session(&request);

	fd.value = (uint64_t)pmc_fd(session);
	config.value = request.events[0].config;
	test_numbers();
	test_cpus();
	test_registers();
	pmc_session_free(session);
}
