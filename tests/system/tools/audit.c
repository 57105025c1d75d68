// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "audit.h"

/* A flush that finds room writes half a ring, and a table is no larger. */
#define LAST_FLUSHES 8

static __attribute__((format(printf, 3, 4))) void expect(struct audit *audit, bool holds,
							 const char *format, ...)
{
	va_list args;

	if (holds || audit->fault[0])
		return;
	va_start(args, format);
	vsnprintf(audit->fault, sizeof(audit->fault), format, args);
	va_end(args);
}

static void add_counts(struct audit *audit, struct audit_cpu *cpu,
		       const struct pmc_record_counts *counts)
{
	const struct pmc_owner *owner = &counts->owner;
	const __u64 *values = pmc_values(&counts->header);

	expect(audit,
	       owner->kind >= PMC_OWNER_TASK && owner->kind <= PMC_OWNER_UNATTRIBUTED &&
		       owner->domain < PMC_NR_DOMAINS && owner->flags < 2 * PMC_OWNER_F_HIDDEN &&
		       !owner->comm[sizeof(owner->comm) - 1] &&
		       counts->header.nr_values <= COUNT(cpu->sums[0]),
	       "a record of counts is torn");
	for (unsigned int i = 0; !audit->fault[0] && i < counts->header.nr_values; i++) {
		/* What went backwards would wrap, and still add up. */
		expect(audit, values[i] < 1ULL << 46, "value %u of %s is %#llx", i, owner->comm,
		       values[i]);
		cpu->sums[owner->domain][i] += values[i];
	}
}

static void check_marker(struct audit *audit, struct audit_cpu *cpu,
			 const struct pmc_record_marker *marker)
{
	const unsigned int n = marker->header.nr_values / PMC_NR_DOMAINS;
	const __u64 *totals = pmc_values(&marker->header);

	expect(audit, !marker->sequence || marker->sequence > cpu->sequence,
	       "marker %llu follows %" PRIu64, marker->sequence, cpu->sequence);
	cpu->sequence = marker->sequence;
	cpu->taken = marker->samples_taken;
	cpu->lost = marker->samples_lost_full + marker->samples_lost_nested +
		    marker->samples_lost_garbled;
	cpu->incomplete = marker->flags & PMC_MARKER_INCOMPLETE;
	audit->flags |= marker->flags &
			~(PMC_MARKER_INCOMPLETE | PMC_MARKER_DIRECT | PMC_MARKER_SHARED);
	if (cpu->incomplete)
		return;

	for (unsigned int i = 0; i < marker->header.nr_values; i++)
		expect(audit, cpu->sums[i / n][i % n] == totals[i],
		       "CPU %u, value %u: the owners have %" PRIu64 " of %llu", marker->cpu, i,
		       cpu->sums[i / n][i % n], totals[i]);
	audit->sums_checked++;
}

static void check_sample(struct audit *audit, struct audit_cpu *cpu,
			 const struct pmc_record_sample *sample)
{
	const struct pmc_event_request *event =
		&audit->request->events[sample->event % PMC_MAX_EVENTS];
	struct pmc_sample_values values;

	pmc_sample_values(sample, &values);
	expect(audit,
	       (event->period || event->frequency) && sample->period &&
		       sample->mode <= PMC_SAMPLE_GUEST_UNKNOWN &&
		       values.nr_kernel_frames + values.nr_user_frames <= PMC_MAX_FRAMES,
	       "a sample is torn: event %u, period %llu, mode %u", sample->event, sample->period,
	       sample->mode);
	if (event->modes == PMC_MODE_USER && sample->mode < PMC_SAMPLE_GUEST_USER)
		expect(audit,
		       sample->mode == PMC_SAMPLE_USER && !(sample->ip >> 63) &&
			       !values.nr_kernel_frames,
		       "a sample of user mode shows the kernel at %#llx", sample->ip);
	audit->samples[sample->event % PMC_MAX_EVENTS]++;
	audit->delivered++;
	cpu->delivered++;
}

static void check_padding(struct audit *audit, const char *text, size_t size)
{
	for (size_t i = strnlen(text, size); i < size; i++)
		expect(audit, !text[i], "stale bytes follow '%s'", text);
}

static void check_record(const struct pmc_record *record, int cpu, void *data)
{
	struct audit *audit = data;
	const struct pmc_record_throttle *throttle = (const void *)record;
	const struct pmc_record_task *task = (const void *)record;
	const struct pmc_record_vm *vm = (const void *)record;

	audit->bytes += record->size;
	switch (record->type) {
	case PMC_RECORD_COUNTS:
		add_counts(audit, &audit->cpus[cpu], (const void *)record);
		break;
	case PMC_RECORD_MARKER:
		check_marker(audit, &audit->cpus[cpu], (const void *)record);
		break;
	case PMC_RECORD_SAMPLE:
		check_sample(audit, &audit->cpus[cpu], (const void *)record);
		break;
	case PMC_RECORD_THROTTLE:
		audit->throttles[throttle->event % PMC_MAX_EVENTS]++;
		break;
	case PMC_RECORD_VM:
		expect(audit, !vm->reserved, "a VM's record has stale bytes");
		check_padding(audit, vm->comm, sizeof(vm->comm));
		break;
	case PMC_RECORD_FORK ... PMC_RECORD_COMM:
		check_padding(audit, task->comm, sizeof(task->comm));
		break;
	case PMC_RECORD_MAP:
	case PMC_RECORD_MODULE:
		check_padding(audit, pmc_text(record), record->nr_values * sizeof(__u64));
		break;
	default:
		expect(audit, record->type <= PMC_RECORD_INTERRUPT, "a record of type %u",
		       record->type);
	}
	if (audit->also)
		audit->also(record, cpu, audit->data);
}

void audit_read(struct audit *audit)
{
	int ret = pmc_read(audit->session, PMC_READ_ALL, check_record, audit);

	expect(audit, !ret, "%s", pmc_error(audit->session));
	for (struct audit_cpu *cpu = audit->cpus; cpu < audit->cpus + AUDIT_CPUS; cpu++)
		expect(audit, cpu->delivered + cpu->lost >= cpu->taken,
		       "of %" PRIu64 " samples, %" PRIu64 " came and %" PRIu64 " are lost",
		       cpu->taken, cpu->delivered, cpu->lost);
}

/* True if every CPU's marker is complete. */
static bool flush(struct audit *audit)
{
	uint64_t sequence;
	int ret = pmc_flush(audit->session, &sequence);

	expect(audit, !ret || ret == -ENOBUFS, "%s", pmc_error(audit->session));
	audit_read(audit);
	for (int cpu = 0; cpu < AUDIT_CPUS; cpu++)
		if (audit->cpus[cpu].incomplete)
			return false;
	return !ret;
}

void audit_flush(struct audit *audit)
{
	flush(audit);
}

bool audit_finish(struct audit *audit)
{
	int ret = pmc_stop(audit->session), flushes = 0;

	expect(audit, !ret || ret == -ENOTCONN, "%s", pmc_error(audit->session));
	while (!audit->fault[0] && !flush(audit))
		expect(audit, ++flushes < LAST_FLUSHES, "no flush is complete");

	audit->lost = 0;
	for (struct audit_cpu *cpu = audit->cpus; cpu < audit->cpus + AUDIT_CPUS; cpu++) {
		expect(audit, cpu->delivered + cpu->lost == cpu->taken,
		       "of all %" PRIu64 " samples, %" PRIu64 " came and %" PRIu64 " are lost",
		       cpu->taken, cpu->delivered, cpu->lost);
		audit->lost += cpu->lost;
	}
	expect(audit, audit->sums_checked, "there was no marker");
	return !audit->fault[0];
}

void audit_report(const char *what, struct audit *audit)
{
	if (audit_finish(audit))
		printf("ok - %s\n", what);
	else
		printf("not ok - %s: %s\n", what, audit->fault);
}

uint64_t audit_total(const struct audit *audit, unsigned int value)
{
	uint64_t total = 0;

	for (int cpu = 0; cpu < AUDIT_CPUS; cpu++)
		total += audit->cpus[cpu].sums[PMC_HOST][value] +
			 audit->cpus[cpu].sums[PMC_GUEST][value];
	return total;
}
