// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "recorder.h"
#include "stream/header.h"

#define SKYLAKE_X_MODEL 0x55

struct pmc_record_marker studio_markers[PMC_MAX_CPUS];
int studio_cpus = STUDIO_CPUS;
bool studio_without_loads, studio_with_sleeps;

static uint64_t sums[PMC_MAX_CPUS][PMC_NR_DOMAINS][NR_STUDIO_VALUES];
static uint64_t sequence;
static struct pmc_writer *writer;
static int fd;

static void put(const struct pmc_record *record, int cpu, void *data)
{
	errno = -pmc_write(writer, record, cpu);
	if (errno)
		err(1, "cannot write");
}

const struct sink studio_sink = { put, NULL };

void studio_put(const void *body, size_t size, const uint64_t *values, unsigned int nr_values,
		int cpu)
{
	union {
		struct pmc_record header;
		uint64_t words[2 * MAX_STUDIO_VALUES];
	} record;

	memcpy(&record, body, size);
	if (nr_values)
		memcpy((char *)&record + size, values, nr_values * sizeof(*values));
	record.header.size = (uint16_t)(size + nr_values * sizeof(*values));
	record.header.nr_values = (uint16_t)nr_values;
	put(&record.header, cpu, NULL);
}

static void describe(uint32_t side_band)
{
	static const struct {
		const char *name;
		uint64_t config;
	} known[] = {
		[CYCLES] = { "cycles", 0x3c },
		[LOADS] = { "mem-loads", 0x1cd },
		[INSTRUCTIONS] = { "instructions", 0xc0 },
		[CLOCK] = { "task-clock", PMC_SW_TIME },
	};
	static struct stream_header header = {
		.caps = { PMC_PMU_INTEL, "Intel perfmon v4", .cpu_family = 6,
			  .cpu_model = SKYLAKE_X_MODEL },
		.interval_ns = STUDIO_INTERVAL,
		.what = "the whole host",
	};
	static struct event_list list = {
		.n = NR_STUDIO_VALUES,
		.sampling = { .period = 1000, .stacks = true },
		.layout = { .nr_values = NR_STUDIO_VALUES,
			    .clock = CLOCK,
			    .uncounted = -1,
			    .llc_misses = -1 },
	};

	for (int i = 0; i < NR_STUDIO_VALUES; i++) {
		list.events[i] = (struct event){
			.name = (char *)known[i].name,
			.modes = PMC_MODE_ALL,
			.domains = PMC_DOMAIN_ALL,
			.precision = i == LOADS ? PMC_PRECISE_EXACT : 0,
			.samples = i == CYCLES || (i == LOADS && !studio_without_loads),
			.encoding = { .type = i == CLOCK ? PMC_EVENT_SOFTWARE : PMC_EVENT_HARDWARE,
				      .config = known[i].config },
			.value_index = i,
			.addend_index = -1,
		};
		list.layout.values[i] =
			(struct value_info){ .hardware = i != CLOCK, .turns = { 1, 1 } };
	}
	if (studio_with_sleeps) {
		list.events[LOADS].name = (char *)OFF_CPU_EVENT;
		list.events[LOADS].precision = 0;
		list.events[LOADS].encoding = (struct encoding){ .type = PMC_EVENT_SOFTWARE,
								 .config = PMC_SW_SWITCHES,
								 .off_cpu = true };
		list.layout.values[LOADS].hardware = false;
	}
	for (int cpu = 0; cpu < studio_cpus; cpu++)
		pmc_cpus_add(&header.grant.cpus, (unsigned int)cpu);
	header.grant.side_band = PMC_SIDE_TASKS | PMC_SIDE_CODE | side_band;
	header_send(&header, &list, STUDIO_START, studio_sink);
}

static uint64_t interval_end(void)
{
	return STUDIO_START + sequence * STUDIO_INTERVAL;
}

static void put_markers(void)
{
	for (int cpu = 0; cpu < studio_cpus; cpu++) {
		struct pmc_record_marker *marker = &studio_markers[cpu];

		marker->header.type = PMC_RECORD_MARKER;
		marker->time = interval_end();
		marker->sequence = sequence;
		marker->cpu = (uint32_t)cpu;
		studio_put(marker, sizeof(*marker), (const uint64_t *)sums[cpu],
			   PMC_NR_DOMAINS * NR_STUDIO_VALUES, cpu);
	}
}

void studio_open(const char *path, uint32_t side_band)
{
	fd = strcmp(path, "-") != 0 ? open(path, O_WRONLY | O_CREAT | O_EXCL, 0600) : STDOUT_FILENO;
	if (fd < 0)
		err(1, "cannot create %s", path);
	writer = must(pmc_writer_new(fd, 0));
	describe(side_band);
	put_markers();
	sequence++;
}

void studio_task(unsigned int type, uint64_t time, uint32_t pid, uint32_t parent, const char *comm)
{
	struct pmc_record_task task = {
		{ .type = (uint16_t)type }, time, time, pid, pid, parent, parent, ""
	};

	task.header.misc = type == PMC_RECORD_EXIT ? PMC_TASK_LAST : 0;
	memcpy(task.comm, comm, strnlen(comm, sizeof(task.comm)));
	studio_put(&task, sizeof(task), NULL, 0, type == PMC_RECORD_TASK ? -1 : 0);
}

void studio_counts(int cpu, struct pmc_owner owner, uint64_t instructions, uint64_t ns)
{
	const struct pmc_record_counts counts = { { .type = PMC_RECORD_COUNTS },
						  interval_end(),
						  owner };
	const uint64_t values[NR_STUDIO_VALUES] = { [INSTRUCTIONS] = instructions, [CLOCK] = ns };

	for (int i = 0; i < NR_STUDIO_VALUES; i++)
		sums[cpu][owner.domain][i] += values[i];
	studio_put(&counts, sizeof(counts), values, NR_STUDIO_VALUES, cpu);
}

void studio_end_interval(void)
{
	struct info *info = info_begin("interval", interval_end());

	put_markers();
	info_put_number(info, "sequence", sequence++);
	info_send(info, studio_sink);
}

void studio_close(void)
{
	errno = -pmc_writer_end(writer);
	if (errno || close(fd))
		err(1, "cannot write");
	pmc_writer_free(writer);
}
