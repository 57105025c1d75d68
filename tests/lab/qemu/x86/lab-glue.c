// SPDX-License-Identifier: GPL-2.0-or-later
/* Connects the PMU model to QEMU's instruction helpers and local APIC. */
#include "qemu/osdep.h"
#include "qemu/error-report.h"
#include "qemu/main-loop.h"
#include "cpu.h"
#include "exec/helper-proto.h"
#include "hw/i386/apic.h"
#include "tcg/helper-tcg.h"

static enum lab_flavour parse_flavour(const char *name)
{
	static const char *const names[] = {
		[LAB_PMU_NONE] = "none",
		[LAB_PMU_AMD_LEGACY] = "amd-legacy",
		[LAB_PMU_AMD_CORE] = "amd-core",
		[LAB_PMU_AMD_V2] = "amd-v2",
		[LAB_PMU_INTEL_V2] = "intel-v2",
		[LAB_PMU_INTEL_V4] = "intel-v4",
		[LAB_PMU_INTEL_V5] = "intel-v5",
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(name ? name : "none", names[i]))
			return i;
	error_report("lab-pmu=%s: no such PMU model", name);
	exit(1);
}

/* Power-on and resume from suspend; INIT leaves the registers alone. */
void lab_glue_reset(X86CPU *cpu)
{
	struct lab_pmu *pmu = &cpu->env.lab_pmu;

	pmu->tallies = &cpu->env.lab_tallies;
	pmu->flavour = parse_flavour(cpu->lab_pmu_flavour);
	pmu->width = cpu->lab_pmu_width;
	lab_pmu_reset(pmu);
}

/* EFER.SVME decides what AMD's filters let through. */
static struct lab_pmu *begin(CPUX86State *env)
{
	env->lab_pmu.svm_enabled = env->efer & MSR_EFER_SVME;
	return &env->lab_pmu;
}

static bool finish(CPUX86State *env, enum lab_access access, uintptr_t retaddr)
{
	struct lab_pmu *pmu = &env->lab_pmu;

	if (pmu->interrupt) {
		pmu->interrupt = false;
		bql_lock();
		apic_deliver_pmi(env_archcpu(env)->apic_state,
				 lab_pmu_is_intel(pmu));
		bql_unlock();
	}
	if (access == LAB_FAULT)
		raise_exception_err_ra(env, EXCP0D_GPF, 0, retaddr);
	return access == LAB_DONE;
}

static bool finish_read(CPUX86State *env, enum lab_access access, uint64_t val,
			uintptr_t retaddr)
{
	if (!finish(env, access, retaddr))
		return false;
	env->regs[R_EAX] = (uint32_t)val;
	env->regs[R_EDX] = val >> 32;
	return true;
}

void helper_lab_budget_spent(CPUX86State *env)
{
	struct lab_pmu *pmu = begin(env);

	lab_pmu_sync(pmu);
	lab_pmu_set_budget(pmu);
	finish(env, LAB_DONE, 0);
}

void lab_glue_cpuid(CPUX86State *env, uint32_t leaf)
{
	struct lab_cpuid id = { env->regs[R_EAX], env->regs[R_EBX],
				env->regs[R_ECX], env->regs[R_EDX] };

	lab_pmu_cpuid(&env->lab_pmu, leaf, &id);
	env->regs[R_EAX] = id.eax;
	env->regs[R_EBX] = id.ebx;
	env->regs[R_ECX] = id.ecx;
	env->regs[R_EDX] = id.edx;
}

bool lab_glue_rdmsr(CPUX86State *env, uintptr_t retaddr)
{
	uint64_t val = 0;
	enum lab_access access =
		lab_pmu_rdmsr(begin(env), env->regs[R_ECX], &val);

	return finish_read(env, access, val, retaddr);
}

void lab_glue_rdpmc(CPUX86State *env, uintptr_t retaddr)
{
	uint64_t val = 0;
	enum lab_access access =
		lab_pmu_rdpmc(begin(env), env->regs[R_ECX], &val);

	finish_read(env, access, val, retaddr);
}

bool lab_glue_wrmsr(CPUX86State *env, uint64_t val, uintptr_t retaddr)
{
	struct lab_pmu *pmu = begin(env);
	uint32_t msr = env->regs[R_ECX];
	enum lab_access access;

	if (msr == MSR_EFER)
		lab_pmu_sync(pmu);
	access = lab_pmu_wrmsr(pmu, msr, val);
	if (access == LAB_DONE)
		lab_pmu_set_budget(pmu);
	return finish(env, access, retaddr);
}
