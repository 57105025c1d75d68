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

#include "module/core/kvm.h"
#include "module/core/session.h"
#include "module/core/state.h"
#include "module/core/vcpu.h"
#include "module/core/vm-registry.h"
#include "module/count/switch.h"
#include "output.h"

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
	return event->domains == BIT(PMC_GUEST) &&
	       pmc_cpu_roster()->claim.split == PMC_SPLIT_FILTERED;
}

static noinline void locate_guest(struct pmc_record_sample *sample, bool interrupted)
{
	const struct kvm_vcpu *vcpu = pmc_running_vcpu(current);
	struct pmc_finding found;

	if (vcpu) {
		sample->vm_id = pmc_vm_id(vcpu->kvm) ?: sample->vm_id;
		sample->vcpu = vcpu->vcpu_id;
	}
	if (interrupted && pmc_arch_kvm.locate(vcpu, &found)) {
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
				    !(pmc_engine.pmu->flags & PMC_PMU_F_BORROWS));
	const struct kvm_vcpu *vcpu = sees_guests ? pmc_entered_vcpu() : NULL;

	if (vcpu && pmc_arch_kvm.was_interrupted(vcpu)) {
		locate_guest(sample, true);
	} else if (counts_only_guests(event)) {
		locate_guest(sample, false);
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

static unsigned int words_of(u16 parts, const struct pmc_finding *found)
{
	return !!(parts & PMC_SAMPLE_HAS_ADDRESS) + !!(parts & PMC_SAMPLE_HAS_SOURCE) +
	       !!(parts & PMC_SAMPLE_HAS_LATENCY) +
	       (parts & PMC_SAMPLE_HAS_REGISTERS ? PMC_NR_REGISTERS : 0) +
	       (parts & PMC_SAMPLE_HAS_RAW ? 1 + found->nr_raw : 0);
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

static unsigned int unwind(const struct pmc_tick *tick, struct pmc_record_sample *sample,
			   u64 *frames)
{
	unsigned int nr_kernel = 0, n = 0;

	if (tick->chain)
		n = copy_chain(tick->chain, sample, frames, &nr_kernel);
	else if (wants_stack(tick, sample))
		n = pmc_engine.pmu->unwind(tick->regs, frames, &nr_kernel);
	sample->nr_kernel_frames = nr_kernel;
	return n;
}

static __always_inline struct pmc_record_sample *reserve(struct pmc_ledger *ledger, u32 size)
{
	struct pmc_record_sample *place;

	place = pmc_ring_reserve_or_drop(&ledger->samples, size, 0);
	if (place)
		ledger->samples_written++;
	else
		ledger->samples_lost_full++;
	return place;
}

/* The frames are the ledger's, and @found has the parts that @sample names. */
static void write(struct pmc_ledger *ledger, struct pmc_record_sample *sample,
		  const struct pmc_finding *found, unsigned int nr_frames)
{
	struct pmc_record *header = &sample->header;
	struct pmc_record_sample *place;
	u64 *values;

	header->nr_values = nr_frames + (header->misc ? words_of(header->misc, found) : 0);
	header->size = sizeof(*sample) + header->nr_values * sizeof(*values);
	place = reserve(ledger, header->size);
	if (!place)
		return;
	*place = *sample;
	values = (u64 *)(place + 1);
	if (header->misc)
		values = put_parts(values, header->misc, found);
	if (nr_frames)
		memcpy(values, ledger->frames, nr_frames * sizeof(*values));
	pmc_ring_commit(&ledger->samples, header->size);
}

/* What the session has not asked for is no sample, and is not counted as taken. */
static bool is_wanted(const struct pmc_tick *tick, const struct pmc_record_sample *sample)
{
	return event_of(tick)->domains & BIT(in_guest(sample) ? PMC_GUEST : PMC_HOST) &&
	       pmc_session_follows_ids(tick->session, sample->pid, sample->tid);
}

static void post(const struct pmc_tick *tick, struct pmc_record_sample *sample,
		 const struct pmc_finding *found)
{
	struct pmc_ledger *ledger = this_ledger(tick->session);
	const struct pmc_event *event = event_of(tick);

	if (!is_wanted(tick, sample))
		return;
	if (!begin_writing()) {
		ledger->samples_lost_nested++;
		return;
	}
	settle_mode(sample, event);
	sample->header.misc = found ? found->has & parts_for(event) : 0;
	write(ledger, sample, found, unwind(tick, sample, ledger->frames));
	end_writing();
}

/* With a field left out, the compiler would clear a copy on the stack first. */
static __always_inline struct pmc_record_sample sample_of_current(const struct pmc_tick *tick)
{
	return (struct pmc_record_sample) {
		.header = { PMC_RECORD_SAMPLE, sizeof(struct pmc_record_sample), 0, 0 },
		.time = tick->time,
		.ip = 0,
		.period = tick->period,
		.vm_id = pmc_vm_of_task(current).id,
		.pid = current->tgid,
		.tid = current->pid,
		.vcpu = PMC_NO_VCPU,
		.event = tick->event,
		.mode = 0,
		.flags = 0,
		.nr_kernel_frames = 0,
	};
}

static noinline void capture_any(const struct pmc_tick *tick)
{
	struct pmc_record_sample sample = sample_of_current(tick);

	locate(&sample, event_of(tick), tick->regs);
	post(tick, &sample, NULL);
}

/* As most samples are: the host's, in a mode that the event counts, and without a stack. */
static bool is_plain(const struct pmc_tick *tick)
{
	const struct pmc_event *event = event_of(tick);

	return tick->regs && !tick->chain && !(event->flags & PMC_EVENT_F_STACKS) &&
	       !(current->flags & PF_VCPU) && event->domains & BIT(PMC_HOST) &&
	       event->modes & (user_mode(tick->regs) ? PMC_MODE_USER : PMC_MODE_KERNEL);
}

/* Of the current task or its guest, where the interrupt came. */
void pmc_capture(const struct pmc_tick *tick)
{
	struct pmc_ledger *ledger = this_ledger(tick->session);
	struct pmc_record_sample *sample;

	if (!is_plain(tick) || !pmc_session_follows(tick->session, current) || !begin_writing()) {
		capture_any(tick);
		return;
	}

	sample = reserve(ledger, sizeof(*sample));
	if (sample) {
		*sample = sample_of_current(tick);
		sample->mode = user_mode(tick->regs) ? PMC_SAMPLE_USER : PMC_SAMPLE_KERNEL;
		sample->ip = instruction_pointer(tick->regs);
		pmc_ring_commit(&ledger->samples, sizeof(*sample));
	}
	end_writing();
}

/* Of the current task, where the PMU says. */
void pmc_capture_found(const struct pmc_tick *tick, const struct pmc_finding *found)
{
	struct pmc_record_sample sample = sample_of_current(tick);

	place(&sample, found);
	post(tick, &sample, found);
}

static noinline void capture_hit(struct pmc_tick tick, const struct pmc_hit *hit)
{
	const struct pmc_finding found = {
		.ip = hit->ip,
		.mode = hit->mode,
		.flags = PMC_SAMPLE_EXACT,
		.has = PMC_SAMPLE_HAS_SOURCE | PMC_SAMPLE_HAS_LATENCY |
		       (hit->address ? PMC_SAMPLE_HAS_ADDRESS : 0),
		.address = hit->address,
		.source = hit->source,
		.latency = hit->latency,
	};

	tick.time -= hit->age;
	pmc_capture_found(&tick, &found);
}

/* For as long as they have one of @modes, and an address just if the first has. */
static size_t put_hits(void *at, struct pmc_record_sample like, unsigned long modes,
		       const struct pmc_hit *hits, size_t n)
{
	const struct pmc_hit *hit = hits;

	for (; hit < hits + n && modes >> hit->mode & 1 && !hit->address == !hits->address; hit++) {
		struct pmc_record_sample *sample = at;
		u64 *value = (u64 *)(sample + 1);

		*sample = like;
		sample->time = like.time - hit->age;
		sample->ip = hit->ip;
		sample->mode = hit->mode;
		if (like.header.misc & PMC_SAMPLE_HAS_ADDRESS)
			*value++ = hit->address;
		if (like.header.misc & PMC_SAMPLE_HAS_SOURCE) {
			*value++ = hit->source;
			*value++ = hit->latency;
		}
		at = value;
	}
	return hit - hits;
}

/* With one reservation. Returns how many of the first it has written, which may be none. */
static size_t post_hits(const struct pmc_tick *tick, const struct pmc_hit *hits, size_t n)
{
	struct pmc_record_sample like = sample_of_current(tick);
	struct pmc_ledger *ledger = this_ledger(tick->session);
	const struct pmc_event *event = event_of(tick);
	unsigned long modes = (event->modes & PMC_MODE_USER ? BIT(PMC_SAMPLE_USER) : 0) |
			      (event->modes & PMC_MODE_KERNEL ? BIT(PMC_SAMPLE_KERNEL) : 0);
	struct pmc_record *header = &like.header;
	size_t done = 0;
	void *place;

	header->misc = parts_for(event) & ~(hits->address ? 0 : PMC_SAMPLE_HAS_ADDRESS);
	header->nr_values = hweight16(header->misc);
	header->size = sizeof(like) + header->nr_values * sizeof(u64);
	like.flags = PMC_SAMPLE_EXACT;
	if (!is_wanted(tick, &like) || !begin_writing())
		return 0;

	place = pmc_ring_reserve(&ledger->samples, header->size, 0);
	if (place) {
		n = min_t(size_t, n, pmc_ring_room(&ledger->samples) / header->size);
		done = put_hits(place, like, modes, hits, n);
		ledger->samples_written += done;
		pmc_ring_commit(&ledger->samples, done * header->size);
	}
	end_writing();
	return done;
}

/* Of the current task, and before @tick, whose event asks for no more than a hit has. */
void pmc_capture_hits(const struct pmc_tick *tick, const struct pmc_hit *hits, size_t n)
{
	size_t done = 0;

	while (done < n) {
		done += post_hits(tick, hits + done, n - done);
		if (done < n)
			capture_hit(*tick, &hits[done++]);
	}
}

/* Of a guest that is counted apart, as its run ends. */
void pmc_capture_run(const struct pmc_tick *tick, const struct pmc_finding *found,
		     const struct pmc_owner *owner)
{
	struct pmc_record_sample sample = sample_of_current(tick);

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
