// SPDX-License-Identifier: GPL-2.0-only
/*
 * That counts add up does not show that they are the right ones. So the control session holds
 * each process to the misses that it was built to have, and all of them together to
 * the model's own tally, in the registers $LAB_MISSES.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "audit.h"
#include "torture.h"

/* No round has so many processes that two would share a place. */
#define PLACES 8192

long exact_jobs, bounded_jobs, machine_sums;

static struct pmc_request request;
static struct audit audit;
static uint64_t tally_before, freezes_before;

/*
 * A doubt is any time for which the stream says that misses were not counted. That
 * includes their waits for a counter, which follow the events' values.
 */
static struct seen {
	uint64_t misses[PMC_NR_DOMAINS];
	bool doubt;
} seen[PLACES];
static bool any_doubt, unattributed;

static uint64_t sum_from(const char *command)
{
	FILE *numbers = popen(command, "r");
	uint64_t sum = 0, term;

	while (numbers && fscanf(numbers, "%" SCNu64, &term) == 1)
		sum += term;
	if (!numbers || pclose(numbers))
		errx(1, "this has failed: %s", command);
	return sum;
}

/* An Intel CPU flushes a line once it is offline, for MWAIT. No counter can see that. */
static uint64_t machine_tally(void)
{
	uint64_t flushes = sum_from("grep -cm1 GenuineIntel /proc/cpuinfo || true");

	return sum_from("msr all $LAB_MISSES") - flushes * (uint64_t)board->hotplugs;
}

/* perf's POWER driver freezes all counters at an overflow, which can hide one miss. */
static uint64_t freezes(void)
{
	if (board->mode == PMC_PMU_DIRECT || !(caps.flags & PMC_PMU_F_BORROWS))
		return 0;
	return sum_from("sed -n 's/^ *PMI://p' /proc/interrupts");
}

static void note_counts(const struct pmc_record *record, int cpu, void *data)
{
	const struct pmc_owner *owner = &((const struct pmc_record_counts *)record)->owner;
	const __u64 *values = pmc_values(record);
	struct seen *process;

	if (record->type != PMC_RECORD_COUNTS)
		return;
	process = &seen[owner->pid % PLACES];
	process->misses[owner->domain] += values[0];
	for (unsigned int i = 1; i < record->nr_values; i++)
		process->doubt |= !!values[i];
	any_doubt |= process->doubt;
	unattributed |= owner->kind == PMC_OWNER_UNATTRIBUTED && values[0];
}

void control_begin(void)
{
	audit = (struct audit){ .session = open_session(&request),
				.request = &request,
				.also = note_counts };
	request.events[1] = software(PMC_SW_UNCOUNTED_IN_USE);
	request.events[2] = software(PMC_SW_UNCOUNTED_RESET);
	request.events[3] = software(PMC_SW_UNCOUNTED_TOO_LONG);
	request.nr_events = 4;
	request.ring_size = 1 << 20;
	request.pmu_mode = board->mode;
	request.may_wait = ONE_IN(4);

	memset(seen, 0, sizeof(seen));
	any_doubt = unattributed = false;
	begin_claim(new_claim(), request.pmu_mode);
	must_start(audit.session, &request);
	tally_before = machine_tally();
	freezes_before = freezes();
}

void control_read(void)
{
	audit_flush(&audit);
}

/* Returns the misses that a task of the host lacks without a reason in the stream. */
static uint64_t check_job(const struct job *job)
{
	const struct seen *process = &seen[job->pid % PLACES];
	uint64_t counted = process->misses[job->domain];

	if (counted == job->misses)
		exact_jobs++;
	else if (counted < job->misses && process->doubt)
		bounded_jobs++;
	else if (counted < job->misses && job->domain == PMC_HOST)
		return job->misses - counted;
	else
		fault("in mode %d, domain %d of pid %d has %" PRIu64 " misses, not %" PRIu64,
		      board->mode, job->domain, job->pid, counted, job->misses);
	return 0;
}

void control_end(void)
{
	uint64_t tally = machine_tally() - tally_before, total;
	uint64_t frozen = freezes() - freezes_before, lacking = 0;

	if (!audit_finish(&audit))
		fault("the control session: %s", audit.fault);
	if (audit.flags || unattributed)
		fault("the control session has marker flags %#x, or counts with no owner",
		      audit.flags);
	board->sums += (long)audit.sums_checked;
	for (unsigned int i = 0; i < board->nr_jobs; i++)
		lacking += check_job(&board->jobs[i]);
	if (lacking > frozen)
		fault("in mode %d, tasks lack %" PRIu64 " misses after %" PRIu64 " freezes",
		      board->mode, lacking, frozen);

	/* On POWER, nobody counts KVM's code around a guest's run. */
	total = audit_total(&audit, 0);
	if (total == tally)
		machine_sums++;
	else if (total > tally || !(any_doubt || caps.flags & PMC_PMU_F_BORROWS))
		fault("in mode %d, all owners have %" PRIu64 " misses and the machine %" PRIu64,
		      board->mode, total, tally);
	pmc_session_free(audit.session);
}
