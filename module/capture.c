// SPDX-License-Identifier: GPL-2.0-only
/*
 * From an interrupt to a sample in the ring. Takes no lock.
 *
 * The ring has one writer at a time. Only an NMI can come upon another, and its
 * sample is then counted as lost.
 */
#include <linux/kvm_host.h>
#include <linux/percpu.h>
#include <linux/perf_event.h>
#include <linux/ptrace.h>

#include "capture.h"
#include "cpu.h"
#include "engine.h"
#include "kvm.h"
#include "session.h"
#include "vm.h"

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

static const struct pmc_event *event_of(const struct pmc_tick *tick)
{
	return &tick->session->config.events[tick->event];
}

static bool one_mode(const struct pmc_event *event)
{
	return event->modes == PMC_MODE_USER || event->modes == PMC_MODE_KERNEL;
}

static bool in_guest(const struct pmc_record_sample *sample)
{
	return sample->mode >= PMC_SAMPLE_GUEST_USER;
}

/*
 * An interrupt may come so late that it finds a mode which the event leaves out.
 * Then the event knows the mode, and nobody knows the address.
 */
static void settle_mode(struct pmc_record_sample *sample, const struct pmc_event *event)
{
	u8 mode = in_guest(sample) ? PMC_SAMPLE_GUEST_USER : PMC_SAMPLE_USER;

	static_assert(PMC_SAMPLE_KERNEL - PMC_SAMPLE_USER ==
		      PMC_SAMPLE_GUEST_KERNEL - PMC_SAMPLE_GUEST_USER);

	if (!one_mode(event))
		return;
	if (event->modes == PMC_MODE_KERNEL)
		mode += PMC_SAMPLE_KERNEL - PMC_SAMPLE_USER;
	if (sample->mode != mode && !(sample->flags & PMC_SAMPLE_MODE_GUESSED)) {
		sample->flags = (sample->flags & PMC_SAMPLE_AT_EXIT) | PMC_SAMPLE_NO_IP;
		sample->ip = 0;
	}
	sample->flags &= ~PMC_SAMPLE_MODE_GUESSED;
	sample->mode = mode;
}

static void place(struct pmc_record_sample *sample, const struct pmc_finding *found)
{
	sample->ip = found->ip;
	sample->mode = found->mode;
	sample->flags = found->flags;
}

/* The guest may have left for some other reason before its interrupt came. */
static bool counts_only_guests(const struct pmc_event *event)
{
	if (event->type != PMC_EVENT_HARDWARE)
		return false;
	if (event->modes == PMC_MODE_USER && current->flags & PF_VCPU)
		return true;
	return event->domains == BIT(PMC_GUEST) && pmc_engine.split == PMC_SPLIT_FILTERED;
}

static void locate_guest(struct pmc_record_sample *sample, const struct kvm_vcpu *vcpu)
{
	struct pmc_finding found;

	sample->vm_id = pmc_cpu_owner()->vm_id ?: sample->vm_id;
	sample->vcpu = pmc_cpu_owner()->vcpu;
	if (vcpu && pmc_arch_kvm.locate(vcpu, &found)) {
		place(sample, &found);
	} else {
		sample->mode = PMC_SAMPLE_GUEST_UNKNOWN;
		sample->flags = PMC_SAMPLE_NO_IP;
	}
}

static void locate(struct pmc_record_sample *sample, const struct pmc_event *event,
		   struct pt_regs *regs)
{
	bool sees_guests = regs && (event->type != PMC_EVENT_HARDWARE ||
				    pmc_engine.split != PMC_SPLIT_APART);
	const struct kvm_vcpu *vcpu = sees_guests ? pmc_cpu_vcpu() : NULL;
	bool unnamed = sees_guests && !vcpu && current->flags & PF_VCPU;

	if (vcpu && pmc_arch_kvm.was_interrupted(vcpu)) {
		locate_guest(sample, vcpu);
	} else if (unnamed || counts_only_guests(event)) {
		locate_guest(sample, NULL);
	} else if (regs) {
		sample->mode = user_mode(regs) ? PMC_SAMPLE_USER : PMC_SAMPLE_KERNEL;
		sample->ip = instruction_pointer(regs);
	} else {
		sample->mode = PMC_SAMPLE_KERNEL;
		sample->flags = PMC_SAMPLE_NO_IP | PMC_SAMPLE_MODE_GUESSED;
	}
}

static struct pmc_ledger *this_ledger(struct pmc_session *session)
{
	return session->stream->ledgers[smp_processor_id()];
}

/* One record may be for several events, and hold more than this one asks for. */
static u16 parts_for(const struct pmc_event *event)
{
	u16 parts = 0;

	if (event->flags & PMC_EVENT_F_MEMORY)
		parts |= PMC_SAMPLE_HAS_ADDRESS;
	if (parts && (event->extra == PMC_EXTRA_LOAD_LATENCY || !pmc_engine.pmu->pebs_format))
		parts |= PMC_SAMPLE_HAS_SOURCE | PMC_SAMPLE_HAS_LATENCY;
	if (event->flags & PMC_EVENT_F_REGISTERS)
		parts |= PMC_SAMPLE_HAS_REGISTERS;
	if (event->flags & PMC_EVENT_F_RAW)
		parts |= PMC_SAMPLE_HAS_RAW;
	return parts;
}

/* Returns the place after them. */
static u64 *put_parts(u64 *value, u16 parts, const struct pmc_finding *found)
{
	if (parts & PMC_SAMPLE_HAS_ADDRESS)
		*value++ = found->address;
	if (parts & PMC_SAMPLE_HAS_SOURCE)
		*value++ = found->source;
	if (parts & PMC_SAMPLE_HAS_LATENCY)
		*value++ = found->latency;
	if (parts & PMC_SAMPLE_HAS_REGISTERS) {
		memcpy(value, found->registers, sizeof(found->registers));
		value += PMC_NR_REGISTERS;
	}
	if (parts & PMC_SAMPLE_HAS_RAW) {
		*value++ = found->nr_raw;
		memcpy(value, found->raw, found->nr_raw * sizeof(*value));
		value += found->nr_raw;
	}
	return value;
}

/* A stack is the interrupt's. It is the sample's too if both found the same mode. */
static bool wants_stack(const struct pmc_tick *tick, const struct pmc_record_sample *sample)
{
	return event_of(tick)->flags & PMC_EVENT_F_STACKS && tick->regs &&
	       !(sample->flags & PMC_SAMPLE_NO_IP) &&
	       sample->mode == (user_mode(tick->regs) ? PMC_SAMPLE_USER : PMC_SAMPLE_KERNEL);
}

/* perf marks each mode's part, and starts with the interrupt's own address. */
static unsigned int copy_chain(const struct perf_callchain_entry *chain,
			       const struct pmc_record_sample *sample, u64 *frames,
			       unsigned int *nr_kernel)
{
	bool kernel = sample->mode == PMC_SAMPLE_KERNEL;
	unsigned int i, n = 0;

	if (!chain->nr || chain->ip[0] != (kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER))
		return 0;
	for (i = 2; i < chain->nr && n < PMC_MAX_FRAMES; i++) {
		if (chain->ip[i] >= PERF_CONTEXT_MAX) {
			kernel = false;
			continue;
		}
		frames[n++] = chain->ip[i];
		*nr_kernel += kernel;
	}
	return n;
}

static void complete_draft(struct pmc_draft *draft, const struct pmc_tick *tick,
			   const struct pmc_finding *found)
{
	struct pmc_record_sample *sample = &draft->sample;
	unsigned int nr_kernel = 0;
	u64 *end = draft->values;

	if (found) {
		sample->header.misc = found->has & parts_for(event_of(tick));
		end = put_parts(end, sample->header.misc, found);
	}
	if (tick->chain)
		end += copy_chain(tick->chain, sample, end, &nr_kernel);
	else if (wants_stack(tick, sample))
		end += pmc_engine.pmu->unwind(tick->regs, end, &nr_kernel);
	sample->nr_kernel_frames = nr_kernel;
	sample->header.nr_values = end - draft->values;
	sample->header.size += sample->header.nr_values * sizeof(*end);
}

/* What the session has not asked for is no sample, and is not counted as taken. */
static void post(const struct pmc_tick *tick, struct pmc_record_sample *sample,
		 const struct pmc_finding *found)
{
	struct pmc_ledger *ledger = this_ledger(tick->session);

	if (!(event_of(tick)->domains & BIT(in_guest(sample) ? PMC_GUEST : PMC_HOST)) ||
	    !pmc_session_follows_ids(tick->session, sample->pid, sample->tid))
		return;
	if (!begin_writing()) {
		ledger->samples_lost_nested++;
		return;
	}
	settle_mode(sample, event_of(tick));
	ledger->draft.sample = *sample;
	complete_draft(&ledger->draft, tick, found);
	if (!pmc_ring_post(&ledger->samples, &ledger->draft.sample.header))
		ledger->samples_lost_full++;
	ledger->samples_handled++;
	end_writing();
}

static struct pmc_record_sample sample_of_current(const struct pmc_tick *tick, u64 time)
{
	return (struct pmc_record_sample) {
		.header = { PMC_RECORD_SAMPLE, sizeof(struct pmc_record_sample) },
		.time = time,
		.period = tick->period,
		.vm_id = pmc_vm_of_task(current),
		.pid = current->tgid,
		.tid = current->pid,
		.vcpu = PMC_NO_VCPU,
		.event = tick->event,
	};
}

/* Of the current task or its guest, where the interrupt came. */
void pmc_capture(const struct pmc_tick *tick)
{
	struct pmc_record_sample sample = sample_of_current(tick, ktime_get_mono_fast_ns());

	locate(&sample, event_of(tick), tick->regs);
	post(tick, &sample, NULL);
}

/* Of the current task, where the PMU says. */
void pmc_capture_found(const struct pmc_tick *tick, const struct pmc_finding *found,
		       u64 time)
{
	struct pmc_record_sample sample = sample_of_current(tick, time);

	place(&sample, found);
	post(tick, &sample, found);
}

/* Of a guest that is counted apart, as its run ends. */
void pmc_capture_run(const struct pmc_tick *tick, const struct pmc_finding *found,
		     const struct pmc_owner *owner)
{
	struct pmc_record_sample sample = sample_of_current(tick, ktime_get_mono_fast_ns());

	place(&sample, found);
	sample.flags |= PMC_SAMPLE_AT_EXIT;
	sample.vm_id = owner->vm_id;
	sample.pid = owner->pid;
	sample.tid = owner->tid;
	sample.vcpu = owner->vcpu;
	post(tick, &sample, NULL);
}

void pmc_capture_garbled(struct pmc_session *session)
{
	this_ledger(session)->samples_lost_garbled++;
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
