// SPDX-License-Identifier: GPL-2.0-only
#include "stream.h"
#include "unit.h"

#define NR_CPUS 2

struct model model;
struct topology topology;
struct vm_needs stream_needs;
static uint64_t totals[NR_CPUS][PMC_NR_DOMAINS][MAX_VALUES];
static uint64_t now = 5 * NSEC_PER_SEC, next_sequence;
static const char *next_name;

static struct cmdline cmdline(uint32_t pid, uint64_t start_time)
{
	if (!next_name)
		return (struct cmdline){ 0 };
	return (struct cmdline){
		.args = xasprintf("lkvm%crun%c--name%c%s", 0, 0, 0, next_name),
		.len = sizeof("lkvm run --name") + strlen(next_name) + 1,
	};
}

static uint16_t nr_values(void)
{
	return list.layout.nr_values + list.layout.nr_waits;
}

static void markers(uint32_t flags)
{
	size_t size = nr_values() * sizeof(uint64_t);

	for (int cpu = 0; cpu < NR_CPUS; cpu++) {
		struct {
			struct pmc_record_marker marker;
			uint64_t totals[PMC_NR_DOMAINS * MAX_VALUES];
		} record = { .marker = {
				     .header = { PMC_RECORD_MARKER,
						 sizeof(record.marker) + 2 * size, 2 * nr_values(),
						 0 },
				     .time = now,
				     .sequence = next_sequence,
				     .flags = cpu ? flags : 0,
			     } };

		memcpy(record.totals, totals[cpu][0], size);
		memcpy(record.totals + nr_values(), totals[cpu][1], size);
		model_feed(&record.marker.header, cpu, &model);
	}
	next_sequence++;
}

void stream_begin_by(enum grouping grouping)
{
	static const struct pmc_cpus cpus = { { 0x3 } };
	static char *llcs[] = { "0", "1" };

	topology = (struct topology){ .llcs = llcs, .nr_llcs = 2, .llc_of = { 0, 1 } };
	model = (struct model){ .events = &list,
				.grouping = grouping,
				.topology = &topology,
				.vm_needs = stream_needs };
	model.vm_needs.get_cmdline = cmdline;
	model_init(&model, &cpus);
	markers(0);
}

void stream_begin(void)
{
	choose_cpu("skx", 0);
	ck_assert_ptr_null(resolve("cycles,instructions,llc-misses", NULL));
	grant();
	stream_begin_by(BY_VM);
}

void stream_vm(uint64_t id, const char *name)
{
	struct pmc_record_vm record = {
		.header = { PMC_RECORD_VM, sizeof(record), 0, 0 },
		.time = ++now,
		.vm_id = id,
		.pid = 4000 + (uint32_t)id % 100,
		.start_time = UINT64_MAX, /* no real process's */
	};

	next_name = name;
	model_feed(&record.header, -1, &model);
}

void stream_vm_end(uint64_t id)
{
	struct pmc_record_vm_end record = {
		.header = { PMC_RECORD_VM_END, sizeof(record), 0, 0 },
		.time = ++now,
		.vm_id = id,
	};

	model_feed(&record.header, -1, &model);
}

static void add_to_totals(int cpu, int domain, const uint64_t *values)
{
	for (int i = 0; i < MAX_VALUES; i++)
		totals[cpu][domain][i] += values[i];
}

void stream_counts(int cpu, struct pmc_owner owner, const uint64_t *values)
{
	struct {
		struct pmc_record_counts counts;
		uint64_t values[MAX_VALUES];
	} record = { .counts = {
			     .header = { PMC_RECORD_COUNTS,
					 sizeof(record.counts) + nr_values() * sizeof(uint64_t),
					 nr_values(), 0 },
			     .time = now,
			     .owner = owner,
		     } };

	memcpy(record.values, values, sizeof(record.values));
	add_to_totals(cpu, owner.domain, values);
	model_feed(&record.counts.header, cpu, &model);
}

void stream_drop_counts(int cpu, const uint64_t *values)
{
	add_to_totals(cpu, PMC_GUEST, values);
}

bool stream_flush(uint32_t flags)
{
	now += NSEC_PER_SEC - now % NSEC_PER_SEC;
	markers(flags);
	return model_close_interval(&model, next_sequence - 1);
}

struct report *stream_report(enum span span, bool per_vcpu)
{
	static const struct vm_filter everything;
	static struct report report;

	report_free(&report);
	report_build(&report, &model, span, &everything, per_vcpu);
	return &report;
}

struct value stream_value(enum span span, size_t row, int event, enum pmc_domain domain)
{
	const struct report *report = stream_report(span, false);

	ck_assert_uint_lt(row, report->nr_rows);
	return report->rows[row].values[domain][event];
}

struct pmc_owner thread_of(uint64_t vm, uint32_t tid, uint32_t vcpu)
{
	return (struct pmc_owner){
		.kind = PMC_OWNER_TASK,
		.vm_id = vm,
		.pid = 4000 + (uint32_t)vm % 100,
		.tid = tid,
		.vcpu = vcpu,
	};
}

struct pmc_owner guest_of(uint64_t vm, uint32_t tid, uint32_t vcpu)
{
	struct pmc_owner owner = thread_of(vm, tid, vcpu);

	owner.domain = PMC_GUEST;
	return owner;
}
