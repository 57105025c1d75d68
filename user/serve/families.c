// SPDX-License-Identifier: GPL-2.0-only
/* The series of a snapshot. docs/reference/prometheus.md describes them. */
#include "families.h"
#include "util/text.h"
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
	return !event_is_software(event, PMC_SW_EXITS);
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

static void put_known(struct exposition *out, uint64_t n, unsigned int places)
{
	if (n != NOT_KNOWN)
		put_one(out, n, places);
}

static void put_labelled(struct exposition *out, const char *key, const char *text, uint64_t n,
			 unsigned int places)
{
	sample_begin(out);
	sample_label(out, key, text);
	sample_end_decimal(out, n, places);
}

static void identity(struct exposition *out, const struct series_owner *place)
{
	sample_begin(out);
	sample_labels(out, place->totals->signals.identity ?: "");
	sample_end(out, 1);
}

static void inexact_time(struct exposition *out, const struct series_owner *place)
{
	put_one(out, place->totals->signals.inexact_ns, NS_PLACES);
}

static void wait_time(struct exposition *out, const struct series_owner *place)
{
	const struct owner_totals *totals = place->totals;

	put_known(out, place->row ? totals->vcpus[place->row - 1].wait_ns : totals->signals.wait_ns,
		  NS_PLACES);
}

/* An ended VM has none. */
static void resident(struct exposition *out, const struct series_owner *place)
{
	if (place->totals->running)
		put_known(out, place->totals->signals.resident, 0);
}

static void exits(struct exposition *out, const struct series_owner *place)
{
	const struct vm_signals *signals = &place->totals->signals;

	for_each_exit_reason(stat, signals->valid)
		put_labelled(out, "reason", exit_reason_name(stat), signals->stats[stat], 0);
}

static void halt_polling(struct exposition *out, const struct series_owner *place)
{
	const struct vm_signals *signals = &place->totals->signals;

	if (!signals->valid)
		return;
	put_labelled(out, "result", "success", signals->stats[PMC_VM_STAT_POLL_SUCCESS_NS],
		     NS_PLACES);
	put_labelled(out, "result", "fail", signals->stats[PMC_VM_STAT_POLL_FAIL_NS], NS_PLACES);
}

static void node_time(struct exposition *out, const struct series_owner *place)
{
	const struct vm_signals *signals = &place->totals->signals;
	char name[NUMBER_SIZE];

	for (size_t node = 0; node < signals->nr_nodes; node++)
		if (signals->node_ns[node])
			put_labelled(out, "node", format_whole(name, node), signals->node_ns[node],
				     NS_PLACES);
}

static void sibling_time(struct exposition *out, const struct series_owner *place)
{
	put_known(out, place->totals->signals.sibling_ns, NS_PLACES);
}

static void occupancy(struct exposition *out, const struct series_owner *place)
{
	if (place->totals->running)
		put_known(out, place->totals->signals.occupancy, 0);
}

static void memory_traffic(struct exposition *out, const struct series_owner *place)
{
	put_known(out, place->totals->signals.memory_bytes, 0);
}

static void local_memory_traffic(struct exposition *out, const struct series_owner *place)
{
	put_known(out, place->totals->signals.local_memory_bytes, 0);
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

static void intervals(struct exposition *out, const struct series_owner *place)
{
	put_labelled(out, "state", "complete", place->snapshot->health.complete, 0);
	put_labelled(out, "state", "partial", place->snapshot->health.partial, 0);
	put_labelled(out, "state", "void", place->snapshot->health.voided, 0);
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
	put_known(out, place->snapshot->resident, 0);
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
	  "Marks a total whose latest part is scaled (an estimate), partial (a lower bound) or not counted (absent)." }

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
	{ OF_VM, GAUGE, "pmcmod_vm_info", identity,
	  "Always 1, with the manager's id for the VM, its cgroup, and the labels of --labels." },
	{ OF_VM, GAUGE, "pmcmod_vm_vcpus", vcpus,
	  "The number of the VM's vCPUs." },
	FIGURES(OF_VM, "pmcmod_vm_", "a VM, in its guest and on the host"),
	{ OF_VM, COUNTER, "pmcmod_vm_llc_misses", llc_misses,
	  "The guest's llc-misses in each last-level cache, which is named by its CPUs." },
	{ OF_VM, COUNTER, "pmcmod_vm_uncounted_seconds", uncounted,
	  "Guest time in which the vCPUs' PMU could not be borrowed." },

	{ OF_VM, COUNTER, "pmcmod_vm_inexact_seconds", inexact_time,
	  "Length of the intervals in which some count of the guest was not exact." },
	{ OF_VM, COUNTER, "pmcmod_vm_wait_seconds", wait_time,
	  "Time in which the VM's vCPUs were ready to run and had no CPU." },
	{ OF_VM, GAUGE, "pmcmod_vm_resident_bytes", resident,
	  "Resident memory of the VM's process, with huge pages." },
	{ OF_VM, COUNTER, "pmcmod_vm_exits", exits,
	  "VM exits by reason, from KVM's statistics." },
	{ OF_VM, COUNTER, "pmcmod_vm_halt_poll_seconds", halt_polling,
	  "Time in which KVM polled for a halted vCPU, by whether that ended in a wake-up." },
	{ OF_VM, COUNTER, "pmcmod_vm_node_seconds", node_time,
	  "Time on the CPUs of each NUMA node." },
	{ OF_VM, COUNTER, "pmcmod_vm_sibling_busy_estimate_seconds", sibling_time,
	  "An estimate of the VM's time on a CPU whose SMT siblings were busy." },
	{ OF_VM, GAUGE, "pmcmod_vm_llc_occupancy_bytes", occupancy,
	  "What the VM holds of the last-level caches, from resctrl." },
	{ OF_VM, COUNTER, "pmcmod_vm_memory_traffic_bytes", memory_traffic,
	  "Bytes moved between the caches and memory, from resctrl." },
	{ OF_VM, COUNTER, "pmcmod_vm_local_memory_traffic_bytes", local_memory_traffic,
	  "Those of them that were in the CPU's own NUMA node." },
	FIGURES(OF_VCPU, "pmcmod_vcpu_", "a vCPU, in its guest and on the host"),
	{ OF_VCPU, COUNTER, "pmcmod_vcpu_wait_seconds", wait_time,
	  "Time in which the vCPU was ready to run and had no CPU." },
	{ 0 },
};
/* clang-format on */
