// SPDX-License-Identifier: GPL-2.0-only
/*
 * The overflow interrupt of counters that we program ourselves.
 *
 * An overflow that the NMI has not served by the time of a switch goes to the outgoing
 * task. Its NMI then comes late, and finds nothing to do.
 */
#include <linux/delay.h>

#include "batch.h"
#include "state.h"

static noinline void output_located(const struct pmc_overflow *ovf,
				    const struct pmc_counter *sampler)
{
	struct pmc_sample_data sdata;

	pmc_sampling.ops->locate(sampler, ovf->regs, &sdata);
	pmc_output_located(ovf, &sdata);
}

/* @regs is NULL if the overflow is settled without its interrupt. */
static __always_inline void overflowed(struct pmc_sampling_cpu *c, unsigned int i, s64 left,
				       struct pt_regs *regs)
{
	const struct pmc_counter *sampler = &c->plan->samplers[i];
	struct pmc_period *p = &c->periods.of[i];
	u64 now = ktime_get_mono_fast_ns(), armed_ns = now - c->periods.off_ns, cost_ns;

	c->ovf.event = sampler->event;
	c->ovf.period = pmc_period_next(p, left, armed_ns);
	c->ovf.time = now;
	c->ovf.regs = regs;
	if (regs && pmc_sampling.ops->locate)
		output_located(&c->ovf, sampler);
	else
		pmc_output_sample(&c->ovf);
	pmc_sampler_load(c, c->plan, i);
	cost_ns = pmc_throttle_needs_cost(&c->window) ? pmc_time_since(now) : 0;
	if (pmc_period_throttle(p, &c->window, 1, armed_ns, cost_ns))
		pmc_output_throttle(c->session, sampler->event, p->factor);
}

static __always_inline unsigned int serve(struct pmc_sampling_cpu *c, struct pt_regs *regs)
{
	unsigned int served = 0, i;

	for (i = 0; i < c->plan->nr_samplers; i++) {
		s64 left = pmc_sampling.ops->left(&c->plan->samplers[i]);

		if (left > 0)
			continue;
		served++;
		if (READ_ONCE(c->armed))
			overflowed(c, i, left - c->padding[i], regs);
	}
	return served + (pmc_engine.batches && pmc_batch_interrupt(regs));
}

static noinline unsigned int serve_again(struct pmc_sampling_cpu *c, struct pt_regs *regs)
{
	return serve(c, regs);
}

/*
 * An NMI that is neither for an overflow nor a late one is someone else's.
 *
 * Intel's interrupt is unmasked only once the overflows are cleared, or Haswell
 * and later would raise it again; one that came meanwhile has raised none, hence
 * the second look. On AMD each overflow has an NMI of its own, of which this
 * need not even be one.
 */
unsigned int pmc_sample_interrupt(struct pt_regs *regs)
{
	struct pmc_sampling_cpu __percpu *cpus = READ_ONCE(pmc_sampling.cpus);
	struct pmc_sampling_cpu *c = this_cpu_ptr(cpus);
	unsigned int served = 0;

	if (!cpus)
		return 0;
	if (READ_ONCE(c->plan)) {
		served = serve(c, regs);
		if (pmc_sampling.ops->unmask()) {
			unsigned int further = serve_again(c, regs);

			pmc_expect_late_nmis(c, further || served > 1);
			served += further;
		} else {
			pmc_expect_late_nmis(c, served);
		}
	}
	if (served || time_after(jiffies, READ_ONCE(c->late_until)))
		return served;
	return atomic_add_unless(&c->late_nmis, -1, 0);
}

void pmc_disarm_direct(struct pmc_sampling_cpu *c)
{
	unsigned int raised = 0, i;

	if (pmc_engine.batches)
		pmc_batch_set_target(false);
	for (i = 0; i < c->plan->nr_samplers; i++)
		pmc_sampling.ops->enable(&c->plan->samplers[i], false);
	WRITE_ONCE(c->armed, false);
	barrier();	/* from here on, the NMI changes nothing */

	for (i = 0; i < c->plan->nr_samplers; i++) {
		s64 left = pmc_sampling.ops->left(&c->plan->samplers[i]);

		if (left <= 0)
			pmc_expect_late_nmis(c, ++raised);
		left -= c->padding[i];
		if (left > 0)
			c->periods.of[i].left = left;
		else
			overflowed(c, i, left, NULL);
	}
	for (; i < c->periods.n; i++)
		pmc_sample_without_address(c, c->plan, i);
}

int pmc_sampling_request_pmi(struct pmc_ksession *session, const struct pmc_plan *plan,
			     struct pmc_error *err)
{
	int ret = plan->nr_batched ? pmc_batches_init(session, plan, err) : 0;

	if (ret)
		return ret;
	pmc_sampling.ops = pmc_engine.pmu->sampler_ops;
	ret = pmc_sampling.ops->request_pmi ? pmc_sampling.ops->request_pmi() : 0;
	if (!ret) {
		WRITE_ONCE(pmc_sampling.cpus, session->samplers);
		return 0;
	}
	pmc_sampling.ops = NULL;
	pmc_batches_exit();
	return pmc_fail(err, ret, "cannot take the PMU's interrupt (error %d)", ret);
}

static bool late_nmis_expected(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (atomic_read(&per_cpu_ptr(pmc_sampling.cpus, cpu)->late_nmis))
			return true;
	return false;
}

/*
 * Once no CPU's counters sample for us: the session has ended, or perf has taken over.
 * An NMI that came after the handler had gone would be reported as unknown.
 */
void pmc_sampling_free_pmi(void)
{
	if (!pmc_sampling.ops)
		return;
	if (pmc_sampling.ops->free_pmi) {
		if (late_nmis_expected())
			msleep(PMC_LATEST_NMI_MS);
		pmc_sampling.ops->free_pmi();
	}
	pmc_batches_exit();
	WRITE_ONCE(pmc_sampling.cpus, NULL);
	pmc_sampling.ops = NULL;
}
