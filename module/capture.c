// SPDX-License-Identifier: GPL-2.0-only
/*
 * From an interrupt to a sample in the ring. Takes no lock.
 *
 * The ring has one writer at a time. Only an NMI can come upon another, the timer,
 * and its sample is then counted as lost.
 */
#include <linux/kvm_host.h>
#include <linux/percpu.h>
#include <linux/ptrace.h>

#include "capture.h"
#include "cpu.h"
#include "engine.h"
#include "kvm.h"
#include "session.h"
#include "vm.h"

struct scratch {
	struct pmc_record_sample sample;
	u64 frames[PMC_MAX_FRAMES];
};

static DEFINE_PER_CPU(struct scratch, scratch);
static DEFINE_PER_CPU(bool, writing);

static bool begin_writing(void)
{
	if (this_cpu_read(writing))
		return false;
	this_cpu_write(writing, true);
	barrier();	/* an NMI sees the flag before anything is written */
	return true;
}

static void end_writing(void)
{
	barrier();	/* and until all is written */
	this_cpu_write(writing, false);
}

static bool one_mode(const struct pmc_event *event)
{
	return event->modes == PMC_MODE_USER || event->modes == PMC_MODE_KERNEL;
}

static void locate_guest(struct pmc_record_sample *sample, const struct pmc_event *event,
			 bool has_ip)
{
	if (!has_ip)
		sample->flags |= PMC_SAMPLE_NO_IP;
	if (one_mode(event)) {
		sample->mode = event->modes == PMC_MODE_USER ? PMC_SAMPLE_GUEST_USER :
							       PMC_SAMPLE_GUEST_KERNEL;
	} else if (has_ip) {
		sample->mode = (s64)sample->ip < 0 ? PMC_SAMPLE_GUEST_KERNEL :
						     PMC_SAMPLE_GUEST_USER;
		sample->flags |= PMC_SAMPLE_MODE_GUESSED;
	} else {
		sample->mode = PMC_SAMPLE_GUEST_UNKNOWN;
	}
}

/* An interrupt may come so late that it finds a mode which the event leaves out. */
static void locate_host(struct pmc_record_sample *sample, const struct pmc_event *event,
			struct pt_regs *regs)
{
	bool user = regs && user_mode(regs);

	if (one_mode(event) && user != (event->modes == PMC_MODE_USER)) {
		user = !user;
		regs = NULL;
	} else if (!regs && !one_mode(event)) {
		sample->flags |= PMC_SAMPLE_MODE_GUESSED;
	}
	sample->mode = user ? PMC_SAMPLE_USER : PMC_SAMPLE_KERNEL;
	if (regs)
		sample->ip = instruction_pointer(regs);
	else
		sample->flags |= PMC_SAMPLE_NO_IP;
}

/* The guest may have left for some other reason before its interrupt came. */
static bool counts_only_guests(const struct pmc_event *event)
{
	if (event->type != PMC_EVENT_HARDWARE)
		return false;
	if (event->modes == PMC_MODE_USER && current->flags & PF_VCPU)
		return true;
	return event->domains == BIT(PMC_GUEST) &&
	       pmc_engine.schedule.plans[0].split == PMC_SPLIT_FILTERED;
}

static enum pmc_domain locate(struct pmc_record_sample *sample,
			      const struct pmc_event *event, struct pt_regs *regs)
{
	const struct kvm_vcpu *vcpu = regs ? pmc_cpu_vcpu() : NULL;
	bool interrupted = vcpu && pmc_arch_kvm.was_interrupted(vcpu);
	bool unnamed = regs && !vcpu && current->flags & PF_VCPU;

	sample->vm_id = pmc_vm_of_task(current);
	if (!interrupted && !unnamed && !counts_only_guests(event)) {
		locate_host(sample, event, regs);
		return PMC_HOST;
	}
	sample->vm_id = pmc_cpu_owner()->vm_id ?: sample->vm_id;
	sample->vcpu = pmc_cpu_owner()->vcpu;
	locate_guest(sample, event, interrupted && pmc_arch_kvm.guest_ip &&
				    pmc_arch_kvm.guest_ip(vcpu, &sample->ip));
	return PMC_GUEST;
}

static struct pmc_ledger *this_ledger(struct pmc_session *session)
{
	return session->stream->ledgers[smp_processor_id()];
}

static void write_sample(struct pmc_ledger *ledger, const struct pmc_record_sample *sample,
			 struct pt_regs *stack_from)
{
	struct scratch *whole = this_cpu_ptr(&scratch);
	unsigned int nr_frames = 0, nr_kernel = 0;

	if (stack_from)
		nr_frames = pmc_engine.pmu->unwind(stack_from, whole->frames, &nr_kernel);
	whole->sample = *sample;
	whole->sample.nr_kernel_frames = nr_kernel;
	whole->sample.header.nr_values = nr_frames;
	whole->sample.header.size += nr_frames * sizeof(u64);
	if (!pmc_ring_post(&ledger->samples, &whole->sample.header))
		ledger->samples_lost_full++;
}

/**
 * pmc_capture() - take a sample of the current task
 * @session: whose event it is
 * @index: the event's
 * @period: the events that the sample stands for
 * @regs: where the interrupt came; NULL if it did not come in time
 *
 * What the session has not asked for is no sample, and is not counted as taken.
 */
void pmc_capture(struct pmc_session *session, unsigned int index, u64 period,
		 struct pt_regs *regs)
{
	const struct pmc_event *event = &session->config.events[index];
	struct pmc_ledger *ledger = this_ledger(session);
	struct pmc_record_sample sample = {
		.header = { PMC_RECORD_SAMPLE, sizeof(sample) },
		.time = ktime_get_mono_fast_ns(),
		.period = period,
		.pid = current->tgid,
		.tid = current->pid,
		.vcpu = PMC_NO_VCPU,
		.event = index,
	};
	enum pmc_domain domain = locate(&sample, event, regs);
	bool stack = event->flags & PMC_EVENT_F_STACKS && domain == PMC_HOST &&
		     !(sample.flags & PMC_SAMPLE_NO_IP);

	if (!(event->domains & BIT(domain)) || !pmc_session_follows(session, current))
		return;
	if (!begin_writing()) {
		ledger->samples_lost_nested++;
		return;
	}
	write_sample(ledger, &sample, stack ? regs : NULL);
	ledger->samples_handled++;
	end_writing();
}

/* Should it be lost, the samples' periods still show the change. */
void pmc_capture_throttle(struct pmc_session *session, unsigned int index, u32 factor)
{
	const struct pmc_record_throttle record = {
		.header = { PMC_RECORD_THROTTLE, sizeof(record) },
		.time = ktime_get_mono_fast_ns(),
		.event = index,
		.factor = factor,
	};

	if (!begin_writing())
		return;
	pmc_ring_post(&this_ledger(session)->samples, &record.header);
	end_writing();
}
