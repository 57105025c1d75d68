// SPDX-License-Identifier: GPL-2.0-only
/* The series of a snapshot. docs/reference/prometheus.md describes them. */
#include "families.h"
#include "util/util.h"

#define NS_PLACES 9
#define COVERAGE_PLACES 4
#define COVERAGE_UNITS 10000

static const char *const domains[] = { [PMC_HOST] = "host", [PMC_GUEST] = "guest" };

/* One event in one domain, at a place. */
struct series_cell {
	const struct series_owner *place;
	enum pmc_domain domain;
	unsigned int index;
	const struct event *event;
	const struct figure *figure;
};

typedef void cell_fn(struct exposition *out, const struct series_cell *cell);

/* Leaves out what is 0 by its nature: the host's exits, and the idle task's guest. */
static bool can_happen(const struct owner_totals *totals, const struct event *event,
		       enum pmc_domain domain)
{
	if (domain == PMC_GUEST)
		return totals->kind == ROW_VM || totals->kind == ROW_UNATTRIBUTED;
	return event_is_hardware(event) || event->encoding.config != PMC_SW_EXITS;
}

static void for_cells(struct exposition *out, const struct series_owner *place, cell_fn *fn)
{
	const struct event_list *events = place->snapshot->events;

	for (int d = PMC_NR_DOMAINS; d--;) {
		for (unsigned int i = 0; i < events->n; i++) {
			const struct series_cell cell = {
				place, d, i, &events->events[i],
				&place->totals->figures[figure_index(events, place->row, d, i)]
			};

			if (event_is_shown(events, cell.event) && !cell.event->withheld[d] &&
			    can_happen(place->totals, cell.event, d))
				fn(out, &cell);
		}
	}
}

static bool is_cpu_time(const struct series_cell *cell)
{
	return cell->event == events_clock(cell->place->snapshot->events);
}

static bool is_counted(const struct series_cell *cell)
{
	return cell->figure->state != STATE_NOT_COUNTED;
}

static void begin_cell(struct exposition *out, const struct series_cell *cell)
{
	sample_begin(out);
	sample_label(out, "domain", domains[cell->domain]);
	sample_label_event(out, cell->index);
}

static void put_count(struct exposition *out, const struct series_cell *cell)
{
	if (!is_counted(cell) || is_cpu_time(cell))
		return;
	begin_cell(out, cell);
	sample_end(out, cell->figure->n);
}

static void put_cpu_time(struct exposition *out, const struct series_cell *cell)
{
	if (!is_counted(cell) || !is_cpu_time(cell))
		return;
	sample_begin(out);
	sample_label(out, "domain", domains[cell->domain]);
	sample_end_decimal(out, cell->figure->n, NS_PLACES);
}

/* vCPUs are many, so theirs is left out while it says nothing. 1 means all. */
static void put_coverage(struct exposition *out, const struct series_cell *cell)
{
	const struct figure *figure = cell->figure;

	if (!is_counted(cell) || !event_is_hardware(cell->event) ||
	    (cell->place->row && figure->state == STATE_EXACT))
		return;
	begin_cell(out, cell);
	sample_end_decimal(out, (uint64_t)(figure->coverage * COVERAGE_UNITS), COVERAGE_PLACES);
}

static void put_doubt(struct exposition *out, const struct series_cell *cell)
{
	if (cell->figure->state == STATE_EXACT)
		return;
	begin_cell(out, cell);
	sample_label(out, "state", state_name(cell->figure->state));
	if (cell->figure->reason)
		sample_label(out, "reason", cell->figure->reason);
	sample_end(out, 1);
}

static void counts(struct exposition *out, const struct series_owner *place)
{
	for_cells(out, place, put_count);
}

static void cpu_time(struct exposition *out, const struct series_owner *place)
{
	for_cells(out, place, put_cpu_time);
}

static void coverage(struct exposition *out, const struct series_owner *place)
{
	for_cells(out, place, put_coverage);
}

static void doubts(struct exposition *out, const struct series_owner *place)
{
	for_cells(out, place, put_doubt);
}

static void put_one(struct exposition *out, uint64_t n, unsigned int places)
{
	sample_begin(out);
	sample_end_decimal(out, n, places);
}

static void running(struct exposition *out, const struct series_owner *place)
{
	put_one(out, place->totals->running, 0);
}

static void vcpus(struct exposition *out, const struct series_owner *place)
{
	put_one(out, place->totals->nr_vcpus, 0);
}

static void uncounted(struct exposition *out, const struct series_owner *place)
{
	if (place->snapshot->events->layout.uncounted >= 0)
		put_one(out, place->totals->uncounted_ns, NS_PLACES);
}

/* A host may have dozens of caches, of which a pinned VM uses one. */
static void llc_misses(struct exposition *out, const struct series_owner *place)
{
	const struct owner_totals *totals = place->totals;

	for (size_t i = 0; totals->llcs_counted && i < totals->nr_llcs; i++) {
		if (!totals->llc_misses[i])
			continue;
		sample_begin(out);
		sample_label(out, "llc", place->snapshot->header->topology.llcs[i]);
		sample_end(out, totals->llc_misses[i]);
	}
}

static void info(struct exposition *out, const struct series_owner *place)
{
	const struct stream_header *header = place->snapshot->header;

	sample_begin(out);
	sample_label(out, "version", PMC_VERSION);
	sample_label(out, "pmu", header->caps.name);
	sample_label(out, "pmu_mode", pmu_mode_name(place->snapshot->pmu_mode));
	sample_end(out, 1);
}

static void withheld(struct exposition *out, const struct series_owner *place)
{
	const struct event_list *events = place->snapshot->events;

	for (int d = PMC_NR_DOMAINS; d--;) {
		for (unsigned int i = 0; i < events->n; i++) {
			const struct event *event = &events->events[i];

			if (!event->withheld[d] || !(event->domains & 1U << d) ||
			    !event_is_shown(events, event))
				continue;
			sample_begin(out);
			sample_label(out, "domain", domains[d]);
			sample_label_event(out, i);
			sample_label(out, "reason", event->withheld[d]);
			sample_end(out, 1);
		}
	}
}

static void put_intervals(struct exposition *out, const char *state, uint64_t n)
{
	sample_begin(out);
	sample_label(out, "state", state);
	sample_end(out, n);
}

static void intervals(struct exposition *out, const struct series_owner *place)
{
	put_intervals(out, "complete", place->snapshot->health.complete);
	put_intervals(out, "partial", place->snapshot->health.partial);
	put_intervals(out, "void", place->snapshot->health.voided);
}

static void lost_records(struct exposition *out, const struct series_owner *place)
{
	put_one(out, place->snapshot->health.lost_records, 0);
}

static void updated(struct exposition *out, const struct series_owner *place)
{
	put_one(out, place->snapshot->realtime_ns / NSEC_PER_MSEC, 3);
}

static void own_cpu_time(struct exposition *out, const struct series_owner *place)
{
	put_one(out, place->snapshot->cpu_ns, NS_PLACES);
}

static void own_memory(struct exposition *out, const struct series_owner *place)
{
	if (place->snapshot->resident != NOT_KNOWN)
		put_one(out, place->snapshot->resident, 0);
}

#define COUNTER true
#define GAUGE false

/* clang-format off */
#define FIGURES(scope, prefix, whose) \
	{ scope, COUNTER, prefix "events", counts, \
	  "Events of " whose "." }, \
	{ scope, COUNTER, prefix "cpu_seconds", cpu_time, \
	  "Time on a CPU of " whose "." }, \
	{ scope, GAUGE, prefix "event_coverage_ratio", coverage, \
	  "Share of the latest interval's CPU time in which the event had a counter." }, \
	{ scope, GAUGE, prefix "event_inexact", doubts, \
	  "Marks a total that is scaled (an estimate), partial (a lower bound) or not counted (absent)." }

/* The exporter's own are not process_*, which node_exporter would refuse in a file. */
const struct family families[] = {
	{ OF_EXPORTER, GAUGE, "pmcmod_exporter_info", info,
	  "The release of pmcread, the PMU, and how that is used." },
	{ OF_EXPORTER, GAUGE, "pmcmod_exporter_event_withheld", withheld,
	  "Marks an event that cannot be counted on this host, and so has no series." },
	{ OF_EXPORTER, COUNTER, "pmcmod_exporter_intervals", intervals,
	  "Intervals: complete, partial if counts lost their owner, void if counts were thrown away." },
	{ OF_EXPORTER, COUNTER, "pmcmod_exporter_lost_records", lost_records,
	  "Records of the starts and ends of VMs and vCPUs that found their ring full." },
	{ OF_EXPORTER, GAUGE, "pmcmod_exporter_updated_timestamp_seconds", updated,
	  "When these values were taken." },
	{ OF_EXPORTER, COUNTER, "pmcmod_exporter_cpu_seconds", own_cpu_time,
	  "CPU time of the exporter's process." },
	{ OF_EXPORTER, GAUGE, "pmcmod_exporter_resident_bytes", own_memory,
	  "Resident memory of the exporter's process." },

	FIGURES(OF_HOST, "pmcmod_host_", "what belongs to no VM"),

	{ OF_VM, GAUGE, "pmcmod_vm_running", running,
	  "1 while the VM exists, paused or not, and 0 for five minutes after its end." },
	{ OF_VM, GAUGE, "pmcmod_vm_vcpus", vcpus,
	  "The number of the VM's vCPUs." },
	FIGURES(OF_VM, "pmcmod_vm_", "a VM, in its guest and on the host"),
	{ OF_VM, COUNTER, "pmcmod_vm_llc_misses", llc_misses,
	  "The guest's llc-misses in each last-level cache, which is named by its CPUs." },
	{ OF_VM, COUNTER, "pmcmod_vm_uncounted_seconds", uncounted,
	  "Guest time in which the vCPUs' PMU could not be borrowed." },

	FIGURES(OF_VCPU, "pmcmod_vcpu_", "a vCPU, in its guest and on the host"),
	{ 0 },
};
/* clang-format on */
