// SPDX-License-Identifier: GPL-2.0-only
/*
 * From POWER9 on, each vCPU's own task enters it, on a hardware thread of its own.
 *
 * KVM reports the exit only after it has let interrupts in, and other tasks. But it keeps
 * them out from the entry until the run is over, so any boundary can end the run in its
 * place. A loan therefore never outlasts a slice, and belongs to the CPU.
 */
#include <linux/percpu.h>

#include <asm/kvm_ppc.h>

#include "module/count/apart.h"
#include "guest-pmu.h"
#include "kvm.h"

/* While the CPU is in_guest. */
struct thread_run {
	struct kvm_vcpu *vcpu;
	u64 vtb;	/* as it began; that runs only in the guest */
	struct pmc_loan loan;
};

static DEFINE_PER_CPU(struct thread_run, thread_runs);

/*
 * In a partition the registers are those of the hypervisor above. And before Linux 5.14,
 * a host can be set to run whole cores here too.
 */
static bool can_follow(const struct kvm_vcpu *vcpu)
{
	return cpu_has_feature(CPU_FTR_HVMODE) && vcpu->arch.run_task == current;
}

static __always_inline void begin_run(struct pmc_cpu *c, struct thread_run *run,
				      struct kvm_vcpu *vcpu)
{
	c->in_guest = true;
	run->vcpu = vcpu;
	run->vtb = vcpu->arch.vcore->vtb;
}

static noinline void enter_first(struct pmc_cpu *c, struct kvm_vcpu *vcpu)
{
	struct thread_run *run = this_cpu_ptr(&thread_runs);

	if (!can_follow(vcpu)) {
		pmc_missed_run(c);
		return;
	}
	if (!pmc_slice_is_followed(c))
		return;
	pmc_set_vcpu(c, vcpu);
	if (pmc_anyone_wants(PMC_SIDE_EXITS))
		pmc_trace_run(vcpu, current);
	c->path = PMC_PATH_FULL;
	begin_run(c, run, vcpu);
	pmc_borrow(&run->loan, vcpu, pmc_guest_plan(c->plan->active, smp_processor_id()));
}

/* Interrupts are off, and KVM has yet to load the PMU. */
static notrace void on_enter(void *data, struct kvm_vcpu *vcpu)
{
	struct thread_run *run = this_cpu_ptr(&thread_runs);
	struct pmc_cpu *c = this_cpu_ptr(pmc_cpus);

	if (unlikely(!pmc_adds_up_runs(c, vcpu))) {
		enter_first(c, vcpu);
		return;
	}
	begin_run(c, run, vcpu);
	pmc_borrow_again(&run->loan, vcpu);
}

static __always_inline u64 leave_guest(struct pmc_cpu *c, const struct thread_run *run)
{
	u64 ns = pmc_ticks_to_ns(run->vcpu->arch.vcore->vtb - run->vtb);

	c->in_guest = false;
	c->guest_ns += ns;
	return ns;
}

static noinline void report_run(struct pmc_cpu *c, u64 ns)
{
	struct thread_run *run = this_cpu_ptr(&thread_runs);
	struct pmc_guest_run report;

	pmc_give_back(&run->loan, run->vcpu, ns, &report);
	/* KVM turns back short of the guest if an interrupt is due. */
	if (!ns)
		report.exits = 0;
	pmc_guest_ran(c, run->vcpu, c->delta.task, &report);
}

void pmc_thread_end_run(void)
{
	struct pmc_cpu *c = this_cpu_ptr(pmc_cpus);

	report_run(c, leave_guest(c, this_cpu_ptr(&thread_runs)));
}

/* Apart, so that the common path saves no register. */
static noinline void report_and_restore(struct pmc_cpu *c, u64 ns, unsigned long flags)
{
	report_run(c, ns);
	local_irq_restore(flags);
}

/* Any sum is this vCPU's, since another would have begun with a boundary. */
static notrace void on_exit(void *data, struct kvm_vcpu *vcpu)
{
	struct thread_run *run;
	unsigned long flags;
	struct pmc_cpu *c;
	u64 ns;

	local_irq_save(flags);
	c = this_cpu_ptr(pmc_cpus);
	run = this_cpu_ptr(&thread_runs);
	if (c->in_guest) {
		ns = leave_guest(c, run);
		if (unlikely(!ns || !c->runs.plan ||
			     !pmc_give_back_to_sum(&run->loan, run->vcpu, ns, &c->runs))) {
			report_and_restore(c, ns, flags);
			return;
		}
	}
	local_irq_restore(flags);
}

/* The one that gives back comes first, and goes last. */
struct pmc_probe pmc_thread_probes[] = {
	{ "kvm_guest_exit", on_exit },
	{ "kvm_guest_enter", on_enter },
	{ }
};
