// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Cache and bandwidth monitoring, as Intel's RDT and AMD's PQoS share it. A CPU has it if
 * its CPUID goes as far as the leaf for it. Each miss moves one line, from local memory.
 */
#include "qemu/osdep.h"
#include "cpu.h"

#define LEAF 0xf
#define MSR_QM_EVTSEL 0xc8d
#define MSR_QM_CTR 0xc8e
#define MSR_PQR_ASSOC 0xc8f
#define QM_CTR_ERROR (1ULL << 63)

#define MAX_CPUS 256
#define NR_RMIDS 16
#define LINE_SIZE 64
#define COUNTER_BITS 44
/* So few that Linux takes an RMID for clean as soon as it is freed. */
#define MOST_LINES_HELD 1024

enum {
	EVENT_OCCUPANCY = 1,
	EVENT_TOTAL,
	EVENT_LOCAL
};

/* Only its own CPU writes it. A reader may be off by what a switch just moves. */
static struct rdt {
	uint64_t association, selector;
	uint64_t since; /* the CPU's misses when it got its RMID */
	uint64_t lines[NR_RMIDS];
} rdts[MAX_CPUS];

static bool has_rdt(CPUX86State *env)
{
	return env->cpuid_level >= LEAF && env_cpu(env)->cpu_index < MAX_CPUS;
}

static uint64_t misses_of(const CPUX86State *env)
{
	uint64_t n = 0;

	for (int mode = 0; mode < LAB_NR_MODES; mode++)
		n += qatomic_read(&env->lab_tallies.now[mode][LAB_LLC_MISSES]);
	return n;
}

static uint64_t lines_of(CPUX86State *env, unsigned int rmid)
{
	uint64_t n = 0;
	CPUState *cs;

	CPU_FOREACH(cs)
	{
		const struct rdt *rdt = &rdts[cs->cpu_index % MAX_CPUS];

		if (X86_CPU(cs)->socket_id != env_archcpu(env)->socket_id)
			continue;
		n += rdt->lines[rmid];
		if (rdt->association % NR_RMIDS == rmid)
			n += misses_of(cpu_env(cs)) - rdt->since;
	}
	return n;
}

static uint64_t read_counter(CPUX86State *env, uint64_t selector)
{
	unsigned int rmid = selector >> 32, event = selector & 0xff;

	if (rmid >= NR_RMIDS || event < EVENT_OCCUPANCY || event > EVENT_LOCAL)
		return QM_CTR_ERROR;
	if (event == EVENT_OCCUPANCY)
		return MIN(lines_of(env, rmid), MOST_LINES_HELD);
	return lines_of(env, rmid) & ((1ULL << COUNTER_BITS) - 1);
}

void lab_rdt_cpuid(CPUX86State *env, uint32_t leaf, uint32_t subleaf)
{
	if (leaf != LEAF || subleaf > 1 || !has_rdt(env))
		return;
	env->regs[R_EAX] = subleaf ? COUNTER_BITS - 24 : 0;
	env->regs[R_EBX] = subleaf ? LINE_SIZE : NR_RMIDS - 1;
	env->regs[R_ECX] = subleaf ? NR_RMIDS - 1 : 0;
	env->regs[R_EDX] = subleaf ? 7 : 2;
}

bool lab_rdt_rdmsr(CPUX86State *env, uint32_t msr, uint64_t *val)
{
	const struct rdt *rdt = &rdts[env_cpu(env)->cpu_index % MAX_CPUS];

	if (msr < MSR_QM_EVTSEL || msr > MSR_PQR_ASSOC || !has_rdt(env))
		return false;
	*val = msr == MSR_QM_CTR    ? read_counter(env, rdt->selector) :
	       msr == MSR_QM_EVTSEL ? rdt->selector :
				      rdt->association;
	return true;
}

bool lab_rdt_wrmsr(CPUX86State *env, uint32_t msr, uint64_t val)
{
	struct rdt *rdt = &rdts[env_cpu(env)->cpu_index % MAX_CPUS];
	uint64_t since = rdt->since;

	if ((msr != MSR_QM_EVTSEL && msr != MSR_PQR_ASSOC) || !has_rdt(env))
		return false;
	if (msr == MSR_QM_EVTSEL) {
		rdt->selector = val;
		return true;
	}
	rdt->since = misses_of(env);
	rdt->lines[rdt->association % NR_RMIDS] += rdt->since - since;
	rdt->association = val;
	return true;
}
