// SPDX-License-Identifier: GPL-2.0-only
/*
 * What Intel's perfmon v6 adds. Its first eight general counters keep their old
 * addresses, which are those that we use.
 *
 * A counter may have two more registers, CFG_B and CFG_C, for reloading it and for
 * architectural PEBS. perf leaves in them what its last event there needed. That would
 * reload a counter of ours, and write its records to perf's buffer.
 */
#include <linux/kprobes.h>
#include <linux/percpu.h>

#include "msr.h"
#include "x86.h"

#define GENERAL_BASE	0x1900
#define FIXED_BASE	0x1980
#define STRIDE		4
#define CFG_C_PEBS	BIT_ULL(63)

enum config_reg { CFG_B, CFG_C, NR_CONFIG_REGS };

struct config_regs {
	bool probed;
	u64 exist[NR_CONFIG_REGS];	/* a bit for each counter; types of core differ */
	u64 saved[PMC_X86_MAX_GENERAL + PMC_X86_NR_FIXED][NR_CONFIG_REGS];
};

static DEFINE_PER_CPU(struct config_regs, config_regs);

static u32 config_msr(unsigned int index, enum config_reg reg)
{
	return (index < PMC_X86_FIXED ? GENERAL_BASE : FIXED_BASE) +
	       index % PMC_X86_FIXED * STRIDE + 2 + reg;
}

static u64 *saved_value(unsigned int index, enum config_reg reg)
{
	unsigned int place = index < PMC_X86_FIXED ? index :
						     PMC_X86_MAX_GENERAL + index - PMC_X86_FIXED;

	return &this_cpu_ptr(&config_regs)->saved[place][reg];
}

/* The counters that have @reg on this CPU. */
static unsigned long having(enum config_reg reg)
{
	unsigned long all = pmc_x86.pmu.counters;
	struct config_regs *here = this_cpu_ptr(&config_regs);
	unsigned int index, each;

	if (pmc_x86.version < 6 || here->probed)
		return here->exist[reg];
	for_each_set_bit(index, &all, BITS_PER_LONG)
		for (each = 0; each < NR_CONFIG_REGS; each++)
			if (pmc_msr_exists(config_msr(index, each)))
				here->exist[each] |= BIT_ULL(index);
	here->probed = true;
	return here->exist[reg];
}

/* While those @counters are off. */
void pmc_v6_clear_config(u64 counters)
{
	unsigned int index, reg;

	for (reg = 0; reg < NR_CONFIG_REGS; reg++) {
		unsigned long some = counters & having(reg);

		for_each_set_bit(index, &some, BITS_PER_LONG) {
			*saved_value(index, reg) = pmc_rdmsr(config_msr(index, reg));
			if (*saved_value(index, reg))
				pmc_wrmsr(config_msr(index, reg), 0);
		}
	}
}

/* For those that nobody has taken. perf does not write a value again that it has written. */
void pmc_v6_restore_config(u64 counters)
{
	unsigned int index, reg;

	for (reg = 0; reg < NR_CONFIG_REGS; reg++) {
		unsigned long some = counters & having(reg);

		for_each_set_bit(index, &some, BITS_PER_LONG)
			if (*saved_value(index, reg))
				pmc_wrmsr(config_msr(index, reg), *saved_value(index, reg));
	}
}

/* Those that perf has set up to need no interrupt, for PEBS or to be reloaded. */
u64 pmc_v6_quiet_counters(void)
{
	static const u64 telling[NR_CONFIG_REGS] = { [CFG_B] = U64_MAX, [CFG_C] = CFG_C_PEBS };
	unsigned int index, reg;
	u64 quiet = 0;

	for (reg = 0; reg < NR_CONFIG_REGS; reg++) {
		unsigned long some = having(reg);

		for_each_set_bit(index, &some, BITS_PER_LONG)
			if (pmc_rdmsr(config_msr(index, reg)) & telling[reg])
				quiet |= BIT_ULL(index);
	}
	return quiet;
}

/* Returns 0 if the answer is to be changed. */
static int selector_is_requested(struct kretprobe_instance *unused, struct pt_regs *regs)
{
	u32 msr = regs_get_kernel_argument(regs, 0);

	return msr < GENERAL_BASE || msr >= FIXED_BASE;
}

static int refuse_selector(struct kretprobe_instance *unused, struct pt_regs *regs)
{
	regs_set_return_value(regs, 0);
	return 0;
}

static struct kretprobe kretprobe;
static bool kretprobe_placed;

/*
 * perf reserves the selectors by their new addresses. The bitmap has no bits for those,
 * and grants them to anyone. While we hold the old ones, that answer is put right.
 */
int pmc_v6_extend_reservation(struct pmc_error *err)
{
	int ret;

	if (pmc_x86.version < 6)
		return 0;
	kretprobe = (struct kretprobe) {
		.kp.symbol_name = "reserve_evntsel_nmi",
		.entry_handler = selector_is_requested,
		.handler = refuse_selector,
	};
	ret = register_kretprobe(&kretprobe);
	kretprobe_placed = !ret;
	if (ret)
		return pmc_fail(err, -EOPNOTSUPP,
				"keeping perf off this PMU takes a kretprobe, which this kernel refuses (error %d); use the shared mode",
				ret);
	return 0;
}

void pmc_v6_end_reservation(void)
{
	if (kretprobe_placed)
		unregister_kretprobe(&kretprobe);
	kretprobe_placed = false;
}
