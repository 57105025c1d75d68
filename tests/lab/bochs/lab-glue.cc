// SPDX-License-Identifier: GPL-2.0-or-later
/* Connects the PMU model to Bochs's instruction loop, VMX and local APIC. */
#include <regex.h>

#include "bochs.h"
#include "cpu.h"
#include "apic.h"
#include "decoder/ia_opcodes.h"
#include "gui/siminterface.h"
#include "memory/memory-bochs.h"
#include "param_names.h"

extern "C" {
#include "lab-pmu.h"
}

#define MSR_MISC_ENABLE 0x1a0
#define MSR_GLOBAL_CTRL 0x38f
#define MISC_ENABLE_PERFMON (1ULL << 7)
#define MISC_ENABLE_NO_BTS (1ULL << 11)
#define SPR_SIGNATURE 0x806f8 /* family 6, model 143 */
#define ADL_SIGNATURE 0x90672 /* 151 */
#define ARL_SIGNATURE 0xc0662 /* 198 */

/* Of an instruction that enters or leaves a guest, which counts nowhere. */
#define NO_MODE LAB_NR_MODES

static_assert(LAB_NR_TALLIES <= sizeof(lab_trace::retired) / sizeof(Bit64u),
	      "each tally is a class of instructions");

static struct model {
	struct lab_tallies tallies;
	struct lab_pmu pmu;
} models[BX_MAX_SMP_THREADS_SUPPORTED];

static struct lab_pmu *pmu_of(BX_CPU_C *cpu)
{
	return &models[cpu->bx_cpuid].pmu;
}

/* By Bochs's names for opcodes. lab-emit.h has the same for QEMU. */
static const struct {
	const char *pattern;
	enum lab_tally tally;
} classes[] = {
	{ "^BX_IA_CLFLUSH$", LAB_LLC_MISSES },
	{ "^BX_IA_CLFLUSHOPT$", LAB_LLC_HITS },
	{ "^BX_IA_LOOP_", LAB_BRANCH_MISSES },
	{ "^BX_IA_(J[A-Z]+_J|(JMP|CALL|RET)_)", LAB_BRANCHES },
	{ "^BX_IA_V?(ADD|SUB|MUL|DIV|SQRT)([SP][SD])_", LAB_FP },
	{ "^BX_IA_VFN?M(ADD|SUB)+[123]{3}([SP][SD])_", LAB_FMA },
};

static Bit8u opcode_classes[BX_IA_LAST];

/* A packed shape is taken for one of 128 bits, since the opcode does not tell. */
static int shape_of(const char *suffix)
{
	return (suffix[0] == 'S' ? LAB_SCALAR_DOUBLE : LAB_128_DOUBLE) +
	       (suffix[1] == 'S');
}

static void classify_opcodes(const char *pattern, enum lab_tally tally)
{
	regmatch_t match[3];
	regex_t regex;

	if (regcomp(&regex, pattern, REG_EXTENDED))
		abort();
	for (unsigned int opcode = 0; opcode < BX_IA_LAST; opcode++) {
		const char *name = get_bx_opcode_name(opcode);

		if (regexec(&regex, name, 3, match, 0))
			continue;
		opcode_classes[opcode] = tally;
		if (tally >= LAB_FP)
			opcode_classes[opcode] +=
				shape_of(name + match[2].rm_so);
	}
	regfree(&regex);
}

/* The tally that an instruction adds to, besides that of all instructions. */
Bit8u lab_glue_classify(const bxInstruction_c *i)
{
	unsigned int tally = opcode_classes[i->getIaOpcode()];

	if (tally >= LAB_FP &&
	    (tally - LAB_FP) % LAB_NR_SHAPES >= LAB_128_DOUBLE &&
	    i->getVL() == BX_VL256)
		tally += LAB_256_DOUBLE - LAB_128_DOUBLE;
	return tally;
}

/* Power-on; INIT leaves the registers alone. */
void lab_glue_reset(BX_CPU_C *cpu)
{
	const char *flavour = getenv("LAB_PMU") ?: "none";
	struct lab_pmu *pmu = pmu_of(cpu);

	if (!cpu->bx_cpuid)
		for (const auto &c : classes)
			classify_opcodes(c.pattern, c.tally);
	cpu->lab = {};
	pmu->tallies = &models[cpu->bx_cpuid].tallies;
	if (!lab_pmu_set_flavour(pmu, flavour, cpu->bx_cpuid)) {
		fprintf(stderr, "LAB_PMU=%s: no such PMU model\n", flavour);
		exit(1);
	}
	pmu->width = 48;
	pmu->pebs_format = atoi(getenv("LAB_PEBS") ?: "0");
	lab_pmu_reset(pmu);
}

/* Moves what has retired to the tallies. Must precede every use of the model. */
static struct lab_pmu *begin(BX_CPU_C *cpu)
{
	struct lab_pmu *pmu = pmu_of(cpu);
	struct lab_trace *trace = &cpu->lab;

	if (trace->mode != NO_MODE) {
		uint64_t *now = pmu->tallies->now[trace->mode];

		now[LAB_INSTRUCTIONS] += trace->retired[LAB_INSTRUCTIONS];
		for (int i = LAB_INSTRUCTIONS + 1; i < LAB_NR_TALLIES; i++) {
			now[LAB_INSTRUCTIONS] += trace->retired[i];
			now[i] += trace->retired[i];
		}
		now[LAB_BRANCHES] += trace->retired[LAB_BRANCH_MISSES];
	}
	memset(trace->retired, 0, sizeof(trace->retired));
	return pmu;
}

/* On silicon these corrupt a guest, or crash the host. */
[[noreturn]] static void end_run(BX_CPU_C *cpu, const char *where)
{
	fprintf(stderr, "lab: PEBS wrote %s, at " FMT_ADDRX64 "\n", where,
		cpu->get_rip());
	_exit(1);
}

static void copy(void *data, uint64_t address, void *buffer, size_t size,
		 bool write)
{
	BX_CPU_C *cpu = (BX_CPU_C *)data;

	for (size_t i = 0; i < size; i++) {
		Bit8u *byte = (Bit8u *)buffer + i;
		bx_phy_address place;

		if (!cpu->dbg_xlate_linear2phy(address + i, &place))
			end_run(cpu, "to an unmapped address");
		if (write)
			BX_MEM(0)->writePhysicalPage(cpu, place, 1, byte);
		else
			BX_MEM(0)->readPhysicalPage(cpu, place, 1, byte);
	}
}

static void write_record(BX_CPU_C *cpu)
{
	struct lab_pmu *pmu = pmu_of(cpu);
	struct lab_cpu state;

	if (cpu->in_vmx_guest || pmu->pebs_from_guest)
		end_run(cpu, "in guest mode");

	state.flags = cpu->read_eflags();
	state.ip = cpu->get_rip();
	state.tsc = cpu->get_TSC();
	for (int i = 0; i < 16; i++)
		state.regs[i] = cpu->get_reg64(i);
	state.copy = copy;
	state.write_physical = NULL; /* no machine has architectural PEBS */
	state.data = cpu;
	pmu->stepped_ip = cpu->lab.last_ip;
	lab_pebs_write(pmu, &state);
}

static void deliver(BX_CPU_C *cpu)
{
	pmu_of(cpu)->nmi_due = 0;
	cpu->lapic->deliver_pmi();
}

/* An interrupt that is raised while another is on its way merges with that. */
static void settle(BX_CPU_C *cpu)
{
	struct lab_pmu *pmu = pmu_of(cpu);

	lab_pmu_sync(pmu);
	if (pmu->pebs_due)
		write_record(cpu);
	if (pmu->interrupt && !pmu->nmi_due)
		pmu->nmi_due = lab_pmu_instructions(pmu) + pmu->nmi_delay;
	pmu->interrupt = false;
	if (pmu->nmi_due && pmu->nmi_due <= lab_pmu_instructions(pmu))
		deliver(cpu);
	lab_pmu_set_budget(pmu);
	cpu->lab.budget = pmu->tallies->budget;
}

/* Runs right after any instruction that may have caused an overflow. */
void lab_glue_catch_up(BX_CPU_C *cpu)
{
	begin(cpu);
	cpu->lab.mode = LAB_MODE_OF(cpu);
	if (cpu->lab.budget < 0)
		settle(cpu);
}

/* A hit or a miss that is about to retire. */
void lab_glue_access(BX_CPU_C *cpu, Bit64u address)
{
	struct lab_tallies *tallies = pmu_of(cpu)->tallies;

	tallies->access_ip = cpu->prev_rip;
	tallies->access_address = address;
	if (--tallies->access_budget < 0)
		cpu->lab.budget = -1;
}

/* A late interrupt does not wait for the CPU to wake. */
void lab_glue_halt(BX_CPU_C *cpu)
{
	if (pmu_of(cpu)->nmi_due)
		deliver(cpu);
}

/* The TSC and the APIC's timer tick once for each instruction. */
static void describe_clock(Bit32u leaf, struct lab_cpuid *id)
{
	Bit32u hz = SIM->get_param_num(BXPN_IPS)->get(), mhz = hz / 1000000;

	if (leaf == 0x15)
		*id = { 1, 1, hz, 0 };
	else if (leaf == 0x16)
		*id = { mhz, mhz, mhz, 0 };
}

/* Linux does not boot on Bochs's own Sapphire Rapids, and Bochs has no hybrid CPU. */
static Bit32u signature(enum lab_flavour flavour, Bit32u skylake)
{
	switch (flavour) {
	case LAB_PMU_INTEL_SPR:
		return SPR_SIGNATURE;
	case LAB_PMU_INTEL_ADL:
		return ADL_SIGNATURE;
	case LAB_PMU_INTEL_ARL:
		return ARL_SIGNATURE;
	default:
		return skylake;
	}
}

void lab_glue_cpuid(BX_CPU_C *cpu, Bit32u leaf, Bit32u subleaf)
{
	struct lab_cpuid id = { cpu->get_reg32(BX_32BIT_REG_EAX),
				cpu->get_reg32(BX_32BIT_REG_EBX),
				cpu->get_reg32(BX_32BIT_REG_ECX),
				cpu->get_reg32(BX_32BIT_REG_EDX) };

	if (leaf == 1)
		id.eax = signature(pmu_of(cpu)->flavour, id.eax);
	describe_clock(leaf, &id);
	lab_pmu_cpuid(pmu_of(cpu), leaf, subleaf, &id);
	cpu->set_reg64(BX_64BIT_REG_RAX, id.eax);
	cpu->set_reg64(BX_64BIT_REG_RBX, id.ebx);
	cpu->set_reg64(BX_64BIT_REG_RCX, id.ecx);
	cpu->set_reg64(BX_64BIT_REG_RDX, id.edx);
}

static bool finish(BX_CPU_C *cpu, enum lab_access access, bool *ok)
{
	if (access == LAB_NOT_OURS)
		return false;
	settle(cpu);
	*ok = access == LAB_DONE;
	return true;
}

bool lab_glue_rdmsr(BX_CPU_C *cpu, Bit32u msr, Bit64u *val, bool *ok)
{
	if (msr == MSR_MISC_ENABLE) {
		*val = MISC_ENABLE_PERFMON | MISC_ENABLE_NO_BTS;
		return *ok = true;
	}
	return finish(cpu, lab_pmu_rdmsr(begin(cpu), msr, val), ok);
}

bool lab_glue_wrmsr(BX_CPU_C *cpu, Bit32u msr, Bit64u val, bool *ok)
{
	return finish(cpu, lab_pmu_wrmsr(begin(cpu), msr, val), ok);
}

bool lab_glue_rdpmc(BX_CPU_C *cpu, Bit32u ecx, Bit64u *val)
{
	bool ok = false;

	finish(cpu, lab_pmu_rdpmc(begin(cpu), ecx, val), &ok);
	return ok;
}

/* The CPU does this by itself, so it is not among the writes that tests count. */
static bool load_global_ctrl(BX_CPU_C *cpu, unsigned int field)
{
	struct lab_tallies *tallies = pmu_of(cpu)->tallies;
	uint64_t writes = tallies->writes;
	bool ok = false;

	lab_glue_wrmsr(cpu, MSR_GLOBAL_CTRL, cpu->VMread64(field), &ok);
	tallies->writes = writes;
	return ok;
}

static void cross_over(BX_CPU_C *cpu)
{
	begin(cpu);
	cpu->lab.mode = NO_MODE;
}

bool lab_glue_vm_entry(BX_CPU_C *cpu)
{
	cross_over(cpu);
	return !cpu->vmcs.vmentry_ctrls.LOAD_PERF_GLOBAL_CTRL_MSR() ||
	       load_global_ctrl(cpu, VMCS_64BIT_GUEST_IA32_PERF_GLOBAL_CTRL);
}

void lab_glue_save_guest(BX_CPU_C *cpu)
{
	if (cpu->vmcs.vmexit_ctrls1.SAVE_PERF_GLOBAL_CTRL())
		cpu->VMwrite64(VMCS_64BIT_GUEST_IA32_PERF_GLOBAL_CTRL,
			       pmu_of(cpu)->regs.global_ctrl);
}

/* Silicon refuses a reserved bit of the host's already at the entry. */
void lab_glue_vm_exit(BX_CPU_C *cpu)
{
	cross_over(cpu);
	if (cpu->vmcs.vmexit_ctrls1.LOAD_PERF_GLOBAL_CTRL_MSR() &&
	    !load_global_ctrl(cpu, VMCS_64BIT_HOST_IA32_PERF_GLOBAL_CTRL))
		cpu->VMabort(VMABORT_LOADING_HOST_MSRS);
}
