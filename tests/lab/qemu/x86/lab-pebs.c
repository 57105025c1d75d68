// SPDX-License-Identifier: GPL-2.0-or-later
/* PEBS: the records of formats 1 to 6 and the architectural ones, and their buffers. */
#include "lab-pmu.h"

#define DS_BUFFER 0x20
#define DS_INDEX 0x28
#define DS_RESET 0x40

#define GROUP_MEMORY 1
#define GROUP_REGISTERS 2

#define ARCH_GROUP_BASIC (1ULL << 63)
#define ARCH_BASE_ORDER 0xf
#define ARCH_INDEX_WRITTEN 0x7fffff0ULL
#define ARCH_INDEX_FULL (1ULL << 31)
#define ARCH_INDEX_INTERRUPT (1ULL << 32)
#define ARCH_INDEX_THRESHOLD(index) ((index) >> 32 & ARCH_INDEX_WRITTEN)
#define PAGE_BYTES 4096ULL

#define SPR_LOAD_COMPANION 0x8203

#define SOURCE_L3 0x4
#define SOURCE_LOCAL_DRAM 0xa

struct buffer {
	uint64_t base, index, maximum, threshold;
};

struct record {
	uint64_t words[36];
	size_t n;
};

/* What the counters that are due have to say. */
struct cause {
	uint64_t counters; /* as in the status register */
	uint64_t ip, address, source, latency;
	bool adaptive;
	uint64_t groups; /* as in CFG_C */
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

static void add_zeroes(struct record *record, unsigned int n)
{
	while (n--)
		add(record, 0);
}

static void make_architectural(struct record *record, const struct cause *cause,
			       const struct lab_cpu *cpu)
{
	add(record, ARCH_GROUP_BASIC | cause->groups);
	add(record, 0);
	add(record, cause->ip);
	add(record, cause->counters);
	add(record, cpu->tsc);
	add_zeroes(record, 3);
	if (cause->groups & LAB_CFG_C_MEMORY) {
		add(record, cause->address);
		add_zeroes(record, 4);
		add(record, cause->source);
		add(record, cause->latency);
		add(record, 0); /* no transaction */
	}
	if (cause->groups & LAB_CFG_C_REGISTERS) {
		add_registers(record, cpu, false);
		add_zeroes(record, 2);
	}
	record->words[0] |= record->n * 8;
}

/* Sapphire Rapids knows a load's source only while another counter has a certain event. */
static bool knows_source(const struct lab_pmu *pmu)
{
	for (unsigned int counter = 0; counter < LAB_MAX_GENERAL; counter++)
		if (lab_pmu_enabled(pmu, counter) &&
		    (pmu->regs.select[counter] & 0xffff) == SPR_LOAD_COMPANION)
			return true;
	return pmu->flavour != LAB_PMU_INTEL_SPR;
}

/* Format 1 has an address only with a latency. */
static void add_cause(struct cause *cause, const struct lab_pmu *pmu, unsigned int counter)
{
	uint64_t select = lab_pmu_selector(pmu, counter);
	bool latency = (select & 0xffff) == lab_load_latency_event(pmu);

	cause->counters |= 1ULL << lab_global_bit(counter);
	cause->adaptive |= !!(select & LAB_SEL_ADAPTIVE);
	cause->groups |= pmu->regs.cfg_c[counter] & (LAB_CFG_C_MEMORY | LAB_CFG_C_REGISTERS);
	if (!latency && !lab_pmu_counts_loads(pmu, counter))
		return;
	cause->ip = pmu->tallies->access_ip;
	if (latency || pmu->pebs_format >= 2)
		cause->address = pmu->tallies->access_address;
	if (!latency)
		return;
	if (knows_source(pmu))
		cause->source = pmu->pebs_from_miss ? SOURCE_LOCAL_DRAM : SOURCE_L3;
	cause->latency = pmu->pebs_from_miss ? LAB_MISS_LATENCY : LAB_HIT_LATENCY;
	/* The whole instruction's latency, and the load's above that. */
	if (pmu->flavour >= LAB_PMU_INTEL_SPR)
		cause->latency = cause->latency << 32 | (cause->latency + LAB_INSTRUCTION_CYCLES);
}

static uint64_t reload_value(struct lab_pmu *pmu, unsigned int counter, const struct lab_cpu *cpu)
{
	uint64_t slot = pmu->pebs_format >= 5 ? lab_global_bit(counter) : counter;
	uint64_t value;

	if (pmu->pebs_format == LAB_ARCH_PEBS)
		return pmu->regs.cfg_c[counter] | ~LAB_CFG_C_RELOAD;
	cpu->copy(cpu->data, pmu->regs.ds_area + DS_RESET + 8 * slot, &value, sizeof(value), false);
	return value;
}

static void interrupt(struct lab_pmu *pmu, uint64_t status)
{
	pmu->regs.global_status |= status;
	pmu->interrupt = true;
}

/* These return false if there is no room. */
static bool write_to_store(struct lab_pmu *pmu, const struct cause *cause,
			   const struct lab_cpu *cpu)
{
	uint64_t area = pmu->regs.ds_area;
	struct record record = { 0 };
	struct buffer buffer;

	if (lab_pebs_is_adaptive(pmu))
		make_adaptive(&record, cause->adaptive ? pmu->regs.pebs_data_cfg : 0, cause, cpu);
	else
		make_fixed(&record, pmu->pebs_format, cause, cpu);

	cpu->copy(cpu->data, area + DS_BUFFER, &buffer, sizeof(buffer), false);
	if (buffer.index + 8 * record.n > buffer.maximum)
		return false;
	cpu->copy(cpu->data, buffer.index, record.words, 8 * record.n, true);
	buffer.index += 8 * record.n;
	cpu->copy(cpu->data, area + DS_INDEX, &buffer.index, 8, true);
	if (buffer.index >= buffer.threshold)
		interrupt(pmu, LAB_STATUS_PEBS);
	return true;
}

static bool write_architectural(struct lab_pmu *pmu, const struct cause *cause,
				const struct lab_cpu *cpu)
{
	uint64_t base = pmu->regs.pebs_base, *index = &pmu->regs.pebs_index;
	uint64_t written = *index & ARCH_INDEX_WRITTEN;
	struct record record = { 0 };

	make_architectural(&record, cause, cpu);
	if (written + 8 * record.n > PAGE_BYTES << (base & ARCH_BASE_ORDER)) {
		*index |= ARCH_INDEX_FULL;
		return false;
	}
	cpu->write_physical(cpu->data, (base & -PAGE_BYTES) + written, record.words, 8 * record.n);
	*index += 8 * record.n;
	if (*index & ARCH_INDEX_INTERRUPT &&
	    (*index & ARCH_INDEX_WRITTEN) >= ARCH_INDEX_THRESHOLD(*index))
		interrupt(pmu, LAB_STATUS_ARCH_PEBS);
	return true;
}

/* With no room for the record, its counters stay overflowed. */
void lab_pebs_write(struct lab_pmu *pmu, const struct lab_cpu *cpu)
{
	struct cause cause = { .ip = pmu->stepped_ip };
	uint32_t due = pmu->pebs_due;

	pmu->pebs_due = 0;
	for (unsigned int counter = 0; counter < LAB_MAX_COUNTERS; counter++)
		if (due >> counter & 1)
			add_cause(&cause, pmu, counter);
	if (pmu->pebs_format == LAB_ARCH_PEBS ? !write_architectural(pmu, &cause, cpu) :
						!write_to_store(pmu, &cause, cpu))
		return;

	pmu->records++;
	for (unsigned int counter = 0; counter < LAB_MAX_COUNTERS; counter++)
		if (due >> counter & 1)
			lab_pmu_load(pmu, counter, reload_value(pmu, counter, cpu));
	pmu->regs.global_status &= ~cause.counters;
}
