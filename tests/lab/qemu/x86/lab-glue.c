// SPDX-License-Identifier: GPL-2.0-or-later
/* Connects the PMU model to QEMU's instruction helpers and local APIC. */
#include "qemu/osdep.h"
#include "qemu/error-report.h"
#include "qemu/main-loop.h"
#include "cpu.h"
#include "exec/cpu-common.h"
#include "exec/exec-all.h"
#include "exec/helper-proto.h"
#include "exec/translation-block.h"
#include "hw/i386/apic.h"
#include "tcg/helper-tcg.h"

#define MISC_ENABLE_NO_BTS (1ULL << 11)

/* Power-on and resume from suspend; INIT leaves the registers alone. */
void lab_glue_reset(X86CPU *cpu)
{
	struct lab_pmu *pmu = &cpu->env.lab_pmu;

	pmu->tallies = &cpu->env.lab_tallies;
	if (!lab_pmu_set_flavour(pmu, cpu->lab_pmu_flavour ?: "none", CPU(cpu)->cpu_index)) {
		error_report("lab-pmu=%s: no such PMU model", cpu->lab_pmu_flavour);
		exit(1);
	}
	pmu->width = cpu->lab_pmu_width;
	pmu->pebs_format = cpu->lab_pebs_format;
	cpu->env.msr_ia32_misc_enable |= MISC_ENABLE_NO_BTS;
	lab_pmu_reset(pmu);
}

/* EFER.SVME decides what AMD's filters let through. */
static struct lab_pmu *begin(CPUX86State *env)
{
	env->lab_pmu.svm_enabled = env->efer & MSR_EFER_SVME;
	return &env->lab_pmu;
}

/* On silicon these corrupt a guest, or crash the host. */
static G_NORETURN void end_run(CPUX86State *env, const char *where)
{
	error_report("lab: PEBS wrote %s, at " TARGET_FMT_lx, where, env->eip);
	_exit(1);
}

static void copy(void *data, uint64_t address, void *buffer, size_t size, bool write)
{
	CPUX86State *env = data;

	if (cpu_memory_rw_debug(env_cpu(env), address, buffer, size, write))
		end_run(env, "to an unmapped address");
}

static void write_physical(void *data, uint64_t address, void *buffer, size_t size)
{
	cpu_physical_memory_write(address, buffer, size);
}

static void write_record(CPUX86State *env)
{
	struct lab_cpu cpu = {
		.flags = cpu_compute_eflags(env),
		.ip = env->eip,
		.copy = copy,
		.write_physical = write_physical,
		.data = env,
	};
	CPUState *cs = env_cpu(env);
	bool can_do_io = cs->neg.can_do_io;

	if (env->hflags & HF_GUEST_MASK || env->lab_pmu.pebs_from_guest)
		end_run(env, "in guest mode");

	/* With -icount, the clock is then a block ahead. */
	cs->neg.can_do_io = true;
	cpu.tsc = cpu_get_tsc(env) + env->tsc_offset;
	cs->neg.can_do_io = can_do_io;
	memcpy(cpu.regs, env->regs, sizeof(cpu.regs));
	lab_pebs_write(&env->lab_pmu, &cpu);
}

static void deliver(CPUX86State *env)
{
	env->lab_pmu.nmi_due = 0;
	bql_lock();
	apic_deliver_pmi(env_archcpu(env)->apic_state, lab_pmu_is_intel(&env->lab_pmu));
	bql_unlock();
}

static void take_ibs_sample(CPUX86State *env)
{
	lab_ibs_latch(&env->lab_pmu);
	bql_lock();
	cpu_interrupt(env_cpu(env), CPU_INTERRUPT_NMI);
	bql_unlock();
}

/* An interrupt that is raised while another is on its way merges with that. */
static void settle(CPUX86State *env)
{
	struct lab_pmu *pmu = &env->lab_pmu;

	if (!pmu->pebs_due && !pmu->interrupt && !pmu->nmi_due)
		return;
	if (pmu->pebs_due && lab_pmu_has_ibs(pmu))
		take_ibs_sample(env);
	else if (pmu->pebs_due)
		write_record(env);
	if (pmu->interrupt && !pmu->nmi_due)
		pmu->nmi_due = lab_pmu_instructions(pmu) + pmu->nmi_delay;
	pmu->interrupt = false;
	if (pmu->nmi_due && pmu->nmi_due <= lab_pmu_instructions(pmu))
		deliver(env);
	lab_pmu_set_budget(pmu);
}

static bool finish(CPUX86State *env, enum lab_access access, uintptr_t retaddr)
{
	settle(env);
	if (access == LAB_FAULT)
		raise_exception_err_ra(env, EXCP0D_GPF, 0, retaddr);
	return access == LAB_DONE;
}

static bool finish_read(CPUX86State *env, enum lab_access access, uint64_t val, uintptr_t retaddr)
{
	if (!finish(env, access, retaddr))
		return false;
	env->regs[R_EAX] = (uint32_t)val;
	env->regs[R_EDX] = val >> 32;
	return true;
}

/*
 * A record names one instruction, so those that may cause one run singly. The
 * block has not been tallied yet, but leaving it takes it back.
 */
void helper_lab_budget_spent(CPUX86State *env, uint64_t block_length)
{
	unsigned int mode = lab_mode(env->hflags);
	struct lab_pmu *pmu = begin(env);
	CPUState *cs = env_cpu(env);

	if (lab_pmu_is_safe(pmu, mode, block_length))
		return;

	lab_pmu_sync(pmu);
	lab_pmu_set_budget(pmu);
	settle(env);
	/* Its overflow is due at the next block, whatever that one's mode. */
	if (!lab_pmu_is_safe(pmu, mode, block_length))
		lab_pmu_end_safety(pmu);
	if (!lab_pmu_must_step(pmu, mode, block_length))
		return;

	pmu->stepped_ip = env->eip;
	pmu->tallies->budget = -1;
	if (block_length == 1)
		return;
	pmu->tallies->now[mode][LAB_INSTRUCTIONS] += block_length;
	cs->cflags_next_tb = (cs->tcg_cflags & ~CF_COUNT_MASK) | 1;
	cpu_loop_exit_restore(cs, GETPC());
}

/* A late interrupt does not wait for the CPU to wake. */
void helper_lab_halt(CPUX86State *env)
{
	if (env->lab_pmu.nmi_due)
		deliver(env);
}

void lab_glue_cpuid(CPUX86State *env, uint32_t leaf, uint32_t subleaf)
{
	struct lab_cpuid id = { env->regs[R_EAX], env->regs[R_EBX], env->regs[R_ECX],
				env->regs[R_EDX] };

	lab_pmu_cpuid(&env->lab_pmu, leaf, subleaf, &id);
	env->regs[R_EAX] = id.eax;
	env->regs[R_EBX] = id.ebx;
	env->regs[R_ECX] = id.ecx;
	env->regs[R_EDX] = id.edx;
	lab_rdt_cpuid(env, leaf, subleaf);
	/* TCG has the leaves that tell AMD's threads from cores, but hides their flag. */
	if (leaf == 0x80000001 && IS_AMD_CPU(env) && env_cpu(env)->nr_threads > 1)
		env->regs[R_ECX] |= CPUID_EXT3_TOPOEXT;
}

bool lab_glue_rdmsr(CPUX86State *env, uintptr_t retaddr)
{
	uint64_t val = 0;
	uint32_t msr = env->regs[R_ECX];
	enum lab_access access =
		lab_rdt_rdmsr(env, msr, &val) ? LAB_DONE : lab_pmu_rdmsr(begin(env), msr, &val);

	return finish_read(env, access, val, retaddr);
}

void lab_glue_rdpmc(CPUX86State *env, uintptr_t retaddr)
{
	uint64_t val = 0;
	enum lab_access access = lab_pmu_rdpmc(begin(env), env->regs[R_ECX], &val);

	finish_read(env, access, val, retaddr);
}

bool lab_glue_wrmsr(CPUX86State *env, uint64_t val, uintptr_t retaddr)
{
	struct lab_pmu *pmu = begin(env);
	uint32_t msr = env->regs[R_ECX];
	enum lab_access access;
	bool done;

	if (lab_rdt_wrmsr(env, msr, val))
		return true;
	if (msr == MSR_EFER)
		lab_pmu_sync(pmu);
	access = lab_pmu_wrmsr(pmu, msr, val);
	if (access == LAB_DONE)
		lab_pmu_set_budget(pmu);
	done = finish(env, access, retaddr);
	if (msr == MSR_EFER)
		lab_pmu_end_safety(pmu);
	return done;
}
