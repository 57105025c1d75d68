// SPDX-License-Identifier: GPL-2.0-or-later
/* PEBS: the records of formats 1 to 5, and the area that manages their buffer. */
#include "lab-pmu.h"

#define DS_BUFFER 0x20
#define DS_INDEX 0x28
#define DS_RESET 0x40

#define GROUP_MEMORY 1
#define GROUP_REGISTERS 2

#define SPR_LOAD_COMPANION 0x8203

#define SOURCE_L3 0x4
#define SOURCE_LOCAL_DRAM 0xa

struct buffer {
	uint64_t base, index, maximum, threshold;
};

struct record {
	uint64_t words[26];
	size_t n;
};

/* What the counters that are due have to say. */
struct cause {
	uint64_t counters; /* as in the status register */
	uint64_t ip, address, source, latency;
	bool adaptive;
};

static void add(struct record *record, uint64_t word)
{
	record->words[record->n++] = word;
}

static void add_registers(struct record *record, const struct lab_cpu *cpu, bool by_name)
{
	static const int ax_bx_cx_dx_si_di_bp_sp[] = { 0, 3, 1, 2, 6, 7, 5, 4 };

	add(record, cpu->flags);
	add(record, cpu->ip);
	for (int i = 0; i < 16; i++)
		add(record, cpu->regs[by_name && i < 8 ? ax_bx_cx_dx_si_di_bp_sp[i] : i]);
}

static void add_memory(struct record *record, const struct cause *cause)
{
	add(record, cause->address);
	add(record, cause->source);
	add(record, cause->latency);
}

static void make_fixed(struct record *record, unsigned int format, const struct cause *cause,
		       const struct lab_cpu *cpu)
{
	add_registers(record, cpu, true);
	add(record, cause->counters);
	add_memory(record, cause);
	if (format >= 2) {
		add(record, cause->ip);
		add(record, 0); /* no transaction */
	}
	if (format >= 3)
		add(record, cpu->tsc);
}

static void make_adaptive(struct record *record, uint64_t groups, const struct cause *cause,
			  const struct lab_cpu *cpu)
{
	add(record, groups);
	add(record, cause->ip);
	add(record, cause->counters);
	add(record, cpu->tsc);
	if (groups & GROUP_MEMORY) {
		add_memory(record, cause);
		add(record, 0); /* no transaction */
	}
	if (groups & GROUP_REGISTERS)
		add_registers(record, cpu, false);
	record->words[0] |= (uint64_t)record->n * 8 << 48;
}

/*
 * Sapphire Rapids gives the whole instruction's latency, and the load's above
 * that. It knows the source only while another counter has a certain event.
 */
static void amend_for_spr(struct cause *cause, const struct lab_pmu *pmu)
{
	cause->latency = cause->latency << 32 | (cause->latency + LAB_INSTRUCTION_CYCLES);
	for (unsigned int counter = 0; counter < LAB_MAX_GENERAL; counter++)
		if (lab_pmu_enabled(pmu, counter) &&
		    (pmu->regs.select[counter] & 0xffff) == SPR_LOAD_COMPANION)
			return;
	cause->source = 0;
}

/* Format 1 has an address only with a latency. */
static void add_cause(struct cause *cause, const struct lab_pmu *pmu, unsigned int counter)
{
	uint64_t select = lab_pmu_selector(pmu, counter);
	bool latency = (select & 0xffff) == LAB_LOAD_LATENCY_EVENT;

	cause->counters |= 1ULL << lab_global_bit(counter);
	cause->adaptive |= !!(select & LAB_SEL_ADAPTIVE);
	if (!latency && !lab_pmu_counts_loads(pmu, counter))
		return;
	cause->ip = pmu->tallies->access_ip;
	if (latency || pmu->pebs_format >= 2)
		cause->address = pmu->tallies->access_address;
	if (!latency)
		return;
	cause->source = pmu->pebs_from_miss ? SOURCE_LOCAL_DRAM : SOURCE_L3;
	cause->latency = pmu->pebs_from_miss ? LAB_MISS_LATENCY : LAB_HIT_LATENCY;
	if (pmu->flavour == LAB_PMU_INTEL_SPR)
		amend_for_spr(cause, pmu);
}

static void reload(struct lab_pmu *pmu, unsigned int counter, const struct lab_cpu *cpu)
{
	uint64_t slot = pmu->pebs_format >= 5 ? lab_global_bit(counter) : counter;
	uint64_t value;

	cpu->copy(cpu->data, pmu->regs.ds_area + DS_RESET + 8 * slot, &value, sizeof(value), false);
	lab_pmu_load(pmu, counter, value);
}

/* With no room for the record, its counters stay overflowed. */
void lab_pebs_write(struct lab_pmu *pmu, const struct lab_cpu *cpu)
{
	struct cause cause = { .ip = pmu->stepped_ip };
	uint64_t area = pmu->regs.ds_area;
	struct record record = { 0 };
	uint32_t due = pmu->pebs_due;
	struct buffer buffer;

	pmu->pebs_due = 0;
	for (unsigned int counter = 0; counter < LAB_MAX_COUNTERS; counter++)
		if (due >> counter & 1)
			add_cause(&cause, pmu, counter);
	if (lab_pebs_is_adaptive(pmu))
		make_adaptive(&record, cause.adaptive ? pmu->regs.pebs_data_cfg : 0, &cause, cpu);
	else
		make_fixed(&record, pmu->pebs_format, &cause, cpu);

	cpu->copy(cpu->data, area + DS_BUFFER, &buffer, sizeof(buffer), false);
	if (buffer.index + 8 * record.n > buffer.maximum)
		return;
	cpu->copy(cpu->data, buffer.index, record.words, 8 * record.n, true);
	buffer.index += 8 * record.n;
	cpu->copy(cpu->data, area + DS_INDEX, &buffer.index, 8, true);
	pmu->records++;

	for (unsigned int counter = 0; counter < LAB_MAX_COUNTERS; counter++)
		if (due >> counter & 1)
			reload(pmu, counter, cpu);
	pmu->regs.global_status &= ~cause.counters;
	if (buffer.index < buffer.threshold)
		return;
	pmu->regs.global_status |= LAB_STATUS_PEBS;
	pmu->interrupt = true;
}
