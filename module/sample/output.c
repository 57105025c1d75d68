// SPDX-License-Identifier: GPL-2.0-only
/*
 * From an interrupt to a sample in the ring. Takes no lock.
 *
 * The ring has one writer at a time. Only an NMI, or a tracepoint in what this calls,
 * can come upon another. A copy of a stack takes long enough for that to be common, so
 * an NMI leaves its sample, without a stack, for that writer to add.
 */
#include <linux/kvm_host.h>
#include <linux/perf_event.h>
#include <linux/ptrace.h>

#include "module/core/kvm.h"
#include "module/core/percpu.h"
#include "module/core/vcpu.h"
#include "module/core/vm-registry.h"
#include "module/inspect/inspect.h"
#include "output.h"
#include "stack-copy.h"

static const struct pmc_event *event_of(const struct pmc_overflow *ovf)
{
	return &ovf->session->config.events[ovf->event];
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
static void correct_mode(struct pmc_record_sample *sample, const struct pmc_event *event)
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

static void set_location(struct pmc_record_sample *sample, const struct pmc_sample_data *sdata)
{
	sample->ip = sdata->ip;
	sample->mode = sdata->mode;
	sample->flags = sdata->flags;
}

/* The guest may have left for some other reason before its interrupt came. */
static bool counts_only_guests(const struct pmc_event *event)
{
	if (event->type != PMC_EVENT_HARDWARE)
		return false;
	if (event->modes == PMC_MODE_USER && current->flags & PF_VCPU)
		return true;
	return event->domains == BIT(PMC_GUEST) &&
	       pmc_cpu_active()->claim.split == PMC_SPLIT_FILTERED;
}

static bool came_in_guest(const struct pmc_overflow *ovf)
{
	bool sees_guests = ovf->regs && (event_of(ovf)->type != PMC_EVENT_HARDWARE ||
					 !(pmc_engine.pmu->flags & PMC_PMU_F_BORROWS));
	const struct kvm_vcpu *vcpu = sees_guests ? pmc_entered_vcpu() : NULL;

	return vcpu && pmc_arch_kvm.was_interrupted(vcpu);
}

static void locate_host(struct pmc_record_sample *sample, struct pt_regs *regs)
{
	if (regs) {
		sample->mode = user_mode(regs) ? PMC_SAMPLE_USER : PMC_SAMPLE_KERNEL;
		sample->ip = instruction_pointer(regs);
	} else {
		sample->mode = PMC_SAMPLE_KERNEL;
		sample->flags = PMC_SAMPLE_NO_IP | PMC_SAMPLE_MODE_GUESSED;
	}
}

static struct pmc_sample_ring *this_ring(struct pmc_ksession *session)
{
	return &session->stream->cpus[smp_processor_id()]->samples;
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

static unsigned int words_of(u16 parts, const struct pmc_sample_data *sdata)
{
	return !!(parts & PMC_SAMPLE_HAS_ADDRESS) + !!(parts & PMC_SAMPLE_HAS_SOURCE) +
	       !!(parts & PMC_SAMPLE_HAS_LATENCY) +
	       (parts & PMC_SAMPLE_HAS_REGISTERS ? PMC_NR_REGISTERS : 0) +
	       (parts & PMC_SAMPLE_HAS_RAW ? 1 + sdata->nr_raw : 0) +
	       !!(parts & PMC_SAMPLE_HAS_STACK);
}

/* Returns the place after them. */
static u64 *put_parts(u64 *value, u16 parts, const struct pmc_sample_data *sdata)
{
	if (parts & PMC_SAMPLE_HAS_ADDRESS)
		*value++ = sdata->address;
	if (parts & PMC_SAMPLE_HAS_SOURCE)
		*value++ = sdata->source;
	if (parts & PMC_SAMPLE_HAS_LATENCY)
		*value++ = sdata->latency;
	if (parts & PMC_SAMPLE_HAS_REGISTERS) {
		memcpy(value, sdata->registers, sizeof(sdata->registers));
		value += PMC_NR_REGISTERS;
	}
	if (parts & PMC_SAMPLE_HAS_RAW) {
		*value++ = sdata->nr_raw;
		memcpy(value, sdata->raw, sdata->nr_raw * sizeof(*value));
		value += sdata->nr_raw;
	}
	return value;
}

/* A stack is the interrupt's. It is the sample's too if both found the same mode. */
static bool has_stack(const struct pmc_overflow *ovf, const struct pmc_record_sample *sample)
{
	bool kernel = sample->mode == PMC_SAMPLE_KERNEL;

	if (ovf->chain)
		return ovf->chain->nr &&
		       ovf->chain->ip[0] == (kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER);
	return event_of(ovf)->flags & PMC_EVENT_F_STACKS && ovf->regs &&
	       !(sample->flags & PMC_SAMPLE_NO_IP) &&
	       sample->mode == (user_mode(ovf->regs) ? PMC_SAMPLE_USER : PMC_SAMPLE_KERNEL);
}

/* perf marks each mode's part, and starts with the interrupt's own address. */
static unsigned int copy_chain(const struct perf_callchain_entry *chain, u64 *frames,
			       unsigned int *nr_kernel)
{
	bool kernel = chain->ip[0] == PERF_CONTEXT_KERNEL;
	unsigned int i, n = 0;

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

/* What a sample has of its stack. The frames are in the CPU's struct pmc_sample_ring. */
struct stack_parts {
	unsigned int nr_frames;
	u32 copy_size;		/* at most; 0 for no copy */
	struct pmc_stack_copy copy;
};

static void unwind(const struct pmc_overflow *ovf, struct pmc_record_sample *sample,
		   u64 *frames, struct stack_parts *stack)
{
	bool with_user = !ovf->kernel_stack_only;
	u32 limit = with_user ? ovf->session->config.stack_copy : 0;
	unsigned int nr_kernel = 0;

	if (ovf->chain)
		stack->nr_frames = copy_chain(ovf->chain, frames, &nr_kernel);
	else
		stack->nr_frames = pmc_engine.pmu->stack_ops->unwind(ovf->regs, with_user, frames,
								     &nr_kernel);
	sample->nr_kernel_frames = nr_kernel;
	if (limit)
		stack->copy_size = pmc_stack_copy_prepare(&stack->copy, limit);
	if (stack->copy_size)
		sample->header.misc |= PMC_SAMPLE_HAS_STACK;
}

static __always_inline struct pmc_record_sample *reserve(struct pmc_sample_ring *out, u32 size)
{
	struct pmc_record_sample *place;

	place = pmc_ring_reserve_or_drop(&out->ring, size, 0);
	if (place)
		out->written++;
	else
		out->lost_full++;
	return place;
}

static bool begin_writing(struct pmc_sample_ring *out)
{
	if (READ_ONCE(out->writing))
		return false;
	WRITE_ONCE(out->writing, true);
	barrier();	/* an NMI sees the flag before anything is written */
	return true;
}

/* Returns true if an NMI has left a sample meanwhile. */
static __always_inline bool let_go(struct pmc_sample_ring *out)
{
	barrier();	/* the flag stays until all is written */
	WRITE_ONCE(out->writing, false);
	return READ_ONCE(out->nr_held) != READ_ONCE(out->nr_passed);
}

static noinline void pass_held(struct pmc_sample_ring *out)
{
	struct pmc_record_sample *place;

	do {
		begin_writing(out);
		/* The next NMI may have done it. */
		if (out->nr_passed == READ_ONCE(out->nr_held))
			continue;
		place = reserve(out, sizeof(*place));
		if (place) {
			*place = out->held[out->nr_passed % ARRAY_SIZE(out->held)];
			pmc_ring_commit(&out->ring, sizeof(*place));
		}
		barrier();	/* its room is free only now */
		WRITE_ONCE(out->nr_passed, out->nr_passed + 1);
	} while (let_go(out));
}

static __always_inline void end_writing(struct pmc_sample_ring *out)
{
	if (unlikely(let_go(out)))
		pass_held(out);
}

/* Only the PMU's interrupt does this: a tracepoint in pass_held() would keep that going. */
static void hold(struct pmc_sample_ring *out, const struct pmc_record_sample *sample,
		 const struct pmc_event *event)
{
	if (event->type != PMC_EVENT_HARDWARE || sample->header.misc ||
	    out->nr_held - READ_ONCE(out->nr_passed) == ARRAY_SIZE(out->held)) {
		out->lost_nested++;
		return;
	}
	out->held[out->nr_held % ARRAY_SIZE(out->held)] = *sample;
	WRITE_ONCE(out->nr_held, out->nr_held + 1);
}

/* Copies are shed well before samples. */
static struct pmc_record_sample *reserve_with_copy(struct pmc_sample_ring *out, u32 size)
{
	struct pmc_record_sample *place = pmc_ring_reserve(&out->ring, size, out->ring.size / 8);

	out->written += !!place;
	return place;
}

/* @sdata has the parts that @sample names. */
static void write(struct pmc_sample_ring *out, struct pmc_record_sample *sample,
		  const struct pmc_sample_data *sdata, const struct stack_parts *stack)
{
	struct pmc_record *header = &sample->header;
	struct pmc_record_sample *place = NULL;
	u32 size, copied = 0;
	bool copies;
	u64 *values;

	size = stack->nr_frames + (header->misc ? words_of(header->misc, sdata) : 0);
	size = sizeof(*sample) + size * sizeof(*values);
	if (stack->copy_size)
		place = reserve_with_copy(out, size + stack->copy_size);
	copies = place;
	place = place ?: reserve(out, size);
	if (!place)
		return;

	values = (u64 *)(place + 1);
	if (header->misc)
		values = put_parts(values, header->misc, sdata);
	if (stack->copy_size) {
		copied = copies ? pmc_stack_copy(&stack->copy, values + 1) : 0;
		*values = copied / sizeof(*values);
		values += 1 + copied / sizeof(*values);
	}
	if (stack->nr_frames)
		memcpy(values, out->frames, stack->nr_frames * sizeof(*values));
	header->size = size + copied;
	header->nr_values = (header->size - sizeof(*sample)) / sizeof(*values);
	*place = *sample;
	pmc_ring_commit(&out->ring, header->size);
}

/* What the session has not asked for is no sample, and is not counted as taken. */
static bool is_wanted(const struct pmc_overflow *ovf, const struct pmc_record_sample *sample)
{
	return event_of(ovf)->domains & BIT(in_guest(sample) ? PMC_GUEST : PMC_HOST) &&
	       pmc_session_targets_ids(ovf->session, sample->pid, sample->tid);
}

static void post(const struct pmc_overflow *ovf, struct pmc_record_sample *sample,
		 const struct pmc_sample_data *sdata)
{
	struct pmc_sample_ring *out = this_ring(ovf->session);
	const struct pmc_event *event = event_of(ovf);
	struct stack_parts stack = { };

	if (!is_wanted(ovf, sample))
		return;
	correct_mode(sample, event);
	sample->header.misc = sdata ? sdata->has & parts_for(event) : 0;
	if (!begin_writing(out)) {
		hold(out, sample, event);
		return;
	}
	if (has_stack(ovf, sample))
		unwind(ovf, sample, out->frames, &stack);
	write(out, sample, sdata, &stack);
	end_writing(out);
}

/* A guest's sample, up to its values. It has the last part only if the guest is inspected. */
struct guest_record {
	struct pmc_record_sample sample;
	struct pmc_guest_sample guest;
	struct pmc_guest_task task;
};

static void write_guest(struct pmc_sample_ring *out, struct guest_record *record,
			struct pmc_guest_view *view, unsigned int nr_frames)
{
	u32 fixed = view->guest ? sizeof(*record) : offsetof(struct guest_record, task);
	u32 copy = view->stack.parts[0].size + view->stack.parts[1].size;
	struct pmc_record *header = &record->sample.header;
	u32 size = fixed + nr_frames * sizeof(u64);
	void *place = NULL;
	u64 *values;

	if (copy) {
		header->misc = PMC_SAMPLE_HAS_GUEST_STACK;
		size += sizeof(*values);
		copy += sizeof(view->stack);
		place = reserve_with_copy(out, size + copy);
	}
	copy = place ? copy : 0;
	place = place ?: reserve(out, size);
	if (!place)
		return;

	values = place + fixed;
	if (header->misc)
		*values++ = copy / sizeof(*values);
	if (copy)
		pmc_inspect_copy_stack(view, (void *)values);
	memcpy((void *)values + copy, out->frames, nr_frames * sizeof(*values));
	header->size = size + copy;
	header->nr_values = (header->size - fixed) / sizeof(*values);
	memcpy(place, record, fixed);
	pmc_ring_commit(&out->ring, header->size);
}

/* @sdata has its vCPU only if that has been located. */
static void post_guest(const struct pmc_overflow *ovf, const struct pmc_record_sample *sample,
		       const struct pmc_sample_data *sdata)
{
	struct guest_record record = { .sample = *sample, .guest = { sdata->address_space } };
	struct pmc_guest_view view = { .in_kernel = sdata->mode == PMC_SAMPLE_GUEST_KERNEL };
	struct pmc_sample_ring *out = this_ring(ovf->session);
	const struct pmc_event *event = event_of(ovf);
	unsigned int nr_frames = 0;

	if (!is_wanted(ovf, sample))
		return;
	correct_mode(&record.sample, event);
	if (!begin_writing(out)) {
		hold(out, &record.sample, event);
		return;
	}
	rcu_read_lock();
	view.guest = pmc_inspected(ovf->session, sample->vm_id);
	if (view.guest && pmc_inspect_task(&view, sdata->vcpu, &record.task) &&
	    event->flags & PMC_EVENT_F_STACKS && !(record.sample.flags & PMC_SAMPLE_NO_IP))
		nr_frames = pmc_inspect_frames(&view, out->frames);
	write_guest(out, &record, &view, nr_frames);
	if (view.guest)
		pmc_inspect_end_sample(&view);
	rcu_read_unlock();
	end_writing(out);
}

static noinline void output_guest(const struct pmc_overflow *ovf, struct pmc_record_sample *sample,
				  bool interrupted)
{
	const struct kvm_vcpu *vcpu = pmc_running_vcpu(current);
	struct pmc_sample_data sdata;

	if (vcpu) {
		sample->vm_id = pmc_vm_id(vcpu->kvm) ?: sample->vm_id;
		sample->vcpu = vcpu->vcpu_id;
	}
	sdata.vcpu = vcpu;
	if (!interrupted || !pmc_arch_kvm.locate(vcpu, &sdata))
		sdata = (struct pmc_sample_data) { .mode = PMC_SAMPLE_GUEST_UNKNOWN,
						   .flags = PMC_SAMPLE_NO_IP };
	set_location(sample, &sdata);
	post_guest(ovf, sample, &sdata);
}

/* With a field left out, the compiler would clear a copy on the stack first. */
static __always_inline struct pmc_record_sample sample_of_current(const struct pmc_overflow *ovf)
{
	return (struct pmc_record_sample) {
		.header = { PMC_RECORD_SAMPLE, sizeof(struct pmc_record_sample), 0, 0 },
		.time = ovf->time,
		.ip = 0,
		.period = ovf->period,
		.vm_id = pmc_vm_of_task(current).id,
		.pid = current->tgid,
		.tid = current->pid,
		.vcpu = PMC_NO_VCPU,
		.event = ovf->event,
		.mode = 0,
		.flags = 0,
		.nr_kernel_frames = 0,
	};
}

static noinline void output_any(const struct pmc_overflow *ovf)
{
	struct pmc_record_sample sample = sample_of_current(ovf);
	bool interrupted = came_in_guest(ovf);

	if (interrupted || counts_only_guests(event_of(ovf))) {
		output_guest(ovf, &sample, interrupted);
		return;
	}
	locate_host(&sample, ovf->regs);
	post(ovf, &sample, NULL);
}

/* As most samples are: the host's, in a mode that the event counts, and without a stack. */
static bool is_plain(const struct pmc_overflow *ovf)
{
	const struct pmc_event *event = event_of(ovf);

	return ovf->regs && !ovf->chain && !(event->flags & PMC_EVENT_F_STACKS) &&
	       !(current->flags & PF_VCPU) && event->domains & BIT(PMC_HOST) &&
	       event->modes & (user_mode(ovf->regs) ? PMC_MODE_USER : PMC_MODE_KERNEL);
}

/* Of the current task or its guest, where the interrupt came. */
void pmc_output_sample(const struct pmc_overflow *ovf)
{
	struct pmc_sample_ring *out = this_ring(ovf->session);
	struct pmc_record_sample *sample;

	if (!is_plain(ovf) || !pmc_session_targets(ovf->session, current) || !begin_writing(out)) {
		output_any(ovf);
		return;
	}

	sample = reserve(out, sizeof(*sample));
	if (sample) {
		*sample = sample_of_current(ovf);
		sample->mode = user_mode(ovf->regs) ? PMC_SAMPLE_USER : PMC_SAMPLE_KERNEL;
		sample->ip = instruction_pointer(ovf->regs);
		pmc_ring_commit(&out->ring, sizeof(*sample));
	}
	end_writing(out);
}

/* Of the current task, where the PMU says. */
void pmc_output_located(const struct pmc_overflow *ovf, const struct pmc_sample_data *sdata)
{
	struct pmc_record_sample sample = sample_of_current(ovf);

	set_location(&sample, sdata);
	post(ovf, &sample, sdata);
}

/* Of the current task, at a tracepoint or software event. */
void pmc_output_traced(const struct pmc_overflow *ovf)
{
	const struct kvm_vcpu *vcpu = pmc_running_vcpu(current);
	struct pmc_record_sample sample = sample_of_current(ovf);

	sample.ip = instruction_pointer(ovf->regs);
	sample.mode = user_mode(ovf->regs) ? PMC_SAMPLE_USER : PMC_SAMPLE_KERNEL;
	if (vcpu && sample.vm_id)
		sample.vcpu = vcpu->vcpu_id;
	post(ovf, &sample, NULL);
}

static noinline void output_batch_sample(struct pmc_overflow ovf,
					 const struct pmc_batch_sample *entry)
{
	const struct pmc_sample_data sdata = {
		.ip = entry->ip,
		.mode = entry->mode,
		.flags = PMC_SAMPLE_EXACT,
		.has = PMC_SAMPLE_HAS_SOURCE | PMC_SAMPLE_HAS_LATENCY |
		       (entry->address ? PMC_SAMPLE_HAS_ADDRESS : 0),
		.address = entry->address,
		.source = entry->source,
		.latency = entry->latency,
	};

	ovf.time -= entry->age;
	pmc_output_located(&ovf, &sdata);
}

/* For as long as they have one of @modes, and an address just if the first has. */
static size_t put_batch(void *at, struct pmc_record_sample like, unsigned long modes,
			const struct pmc_batch_sample *batch, size_t n)
{
	const struct pmc_batch_sample *entry = batch;

	for (; entry < batch + n && modes >> entry->mode & 1 && !entry->address == !batch->address;
	     entry++) {
		struct pmc_record_sample *sample = at;
		u64 *value = (u64 *)(sample + 1);

		*sample = like;
		sample->time = like.time - entry->age;
		sample->ip = entry->ip;
		sample->mode = entry->mode;
		if (like.header.misc & PMC_SAMPLE_HAS_ADDRESS)
			*value++ = entry->address;
		if (like.header.misc & PMC_SAMPLE_HAS_SOURCE) {
			*value++ = entry->source;
			*value++ = entry->latency;
		}
		at = value;
	}
	return entry - batch;
}

/* With one reservation. Returns how many of the first it has written, which may be none. */
static size_t post_batch(const struct pmc_overflow *ovf, const struct pmc_batch_sample *batch,
			 size_t n)
{
	struct pmc_record_sample like = sample_of_current(ovf);
	struct pmc_sample_ring *out = this_ring(ovf->session);
	const struct pmc_event *event = event_of(ovf);
	unsigned long modes = (event->modes & PMC_MODE_USER ? BIT(PMC_SAMPLE_USER) : 0) |
			      (event->modes & PMC_MODE_KERNEL ? BIT(PMC_SAMPLE_KERNEL) : 0);
	struct pmc_record *header = &like.header;
	size_t done = 0;
	void *place;

	header->misc = parts_for(event) & ~(batch->address ? 0 : PMC_SAMPLE_HAS_ADDRESS);
	header->nr_values = hweight16(header->misc);
	header->size = sizeof(like) + header->nr_values * sizeof(u64);
	like.flags = PMC_SAMPLE_EXACT;
	if (!is_wanted(ovf, &like) || !begin_writing(out))
		return 0;

	place = pmc_ring_reserve(&out->ring, header->size, 0);
	if (place) {
		n = min_t(size_t, n, pmc_ring_room(&out->ring) / header->size);
		done = put_batch(place, like, modes, batch, n);
		out->written += done;
		pmc_ring_commit(&out->ring, done * header->size);
	}
	end_writing(out);
	return done;
}

/* Of the current task, and before @ovf, whose event asks for no more than these have. */
void pmc_output_batch(const struct pmc_overflow *ovf, const struct pmc_batch_sample *batch,
		      size_t n)
{
	size_t done = 0;

	while (done < n) {
		done += post_batch(ovf, batch + done, n - done);
		if (done < n)
			output_batch_sample(*ovf, &batch[done++]);
	}
}

/* Of a guest that is counted apart, as its run ends. */
void pmc_output_guest_run(const struct pmc_overflow *ovf, const struct pmc_sample_data *sdata,
			  const struct pmc_owner *owner)
{
	struct pmc_record_sample sample = sample_of_current(ovf);

	set_location(&sample, sdata);
	sample.flags |= PMC_SAMPLE_AT_EXIT;
	sample.vm_id = owner->vm_id;
	sample.pid = owner->pid;
	sample.tid = owner->tid;
	sample.vcpu = owner->vcpu;
	post_guest(ovf, &sample, sdata);
}

void pmc_output_garbled(struct pmc_ksession *session)
{
	this_ring(session)->lost_garbled++;
}

/* Should it be lost, the samples' periods still show the change. */
void pmc_output_throttle(struct pmc_ksession *session, unsigned int index, u32 factor)
{
	const struct pmc_record_throttle record = {
		.header = { PMC_RECORD_THROTTLE, sizeof(record) },
		.time = ktime_get_mono_fast_ns(),
		.event = index,
		.factor = factor,
	};
	struct pmc_sample_ring *out = this_ring(session);

	if (!begin_writing(out))
		return;
	pmc_ring_post(&out->ring, &record.header, 0);
	end_writing(out);
}
