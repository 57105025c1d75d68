// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "vms.h"

#define LATE_THREAD \
	"a thread that was there before began to run a vCPU, and had waited an unknown part"

/* A total may seem to fall by a few, since it is read while it changes; or it is cleared. */
static uint64_t advance(uint64_t *last, uint64_t reading)
{
	uint64_t gain = reading - MIN(reading, *last);

	if (gain || reading < *last / 2)
		*last = reading;
	return gain;
}

void vm_stats_feed(struct vms *vms, const struct pmc_record_vm_stats *record)
{
	struct vm *vm = vms_get(vms, record->vm_id, record->time);
	unsigned int n = MIN(record->header.nr_values, PMC_NR_VM_STATS);
	const __u64 *values = pmc_values(&record->header);
	struct vm_stats *stats = vm->stats ?: xcalloc(1, sizeof(*stats));
	bool starts = !vms->has_baseline || (!vm->stats && vm->has_past);
	uint64_t explained = 0;

	if (starts && vms->has_baseline)
		stats->late = stats->began_unread = true;
	vm->stats = stats;
	stats->valid = record->valid & ((1U << n) - 1);
	stats->has_waits = record->header.misc & PMC_VM_HAS_WAITS;
	stats->open_read |= vms->has_baseline;
	/* A peak lacks huge pages, but the reading before it may be from the VM's first moment. */
	if (!(record->header.misc & PMC_VM_RESIDENT_IS_PEAK) || record->resident > stats->resident)
		stats->resident = record->resident;
	while (n--) {
		uint64_t reading = values[n], gain;

		if (n > STAT_EXITS_OTHER)
			explained += reading;
		else if (n == STAT_EXITS_OTHER)
			reading -= MIN(reading, explained);
		gain = advance(&stats->readings[n], reading);
		if (!starts)
			stats->counts[n].open += gain;
	}
}

static void add_wait(const struct vms *vms, struct vcpu_thread *thread,
		     const struct pmc_record_wait *record)
{
	bool partial = !thread->wait_read && record->started < vms->start_time;
	uint64_t gain = record->wait_ns - MIN(record->wait_ns, thread->wait_ns);
	struct vcpu *vcpu = thread->vcpu;

	thread->wait_ns += gain;
	thread->wait_read = thread->seen = true;
	vcpu->cpu = record->cpu;
	if (!vms->has_baseline || !vcpu->vm->stats)
		return;
	vcpu->wait.open_partial |= partial;
	vcpu->wait.ns.open += partial ? 0 : gain;
}

/* A thread that runs several vCPUs has waited only once. */
void vm_stats_feed_wait(struct vms *vms, const struct pmc_record_wait *record)
{
	struct thread_key key = { record->tid, record->start_time, 0 };
	struct vcpu_thread *thread;
	struct vcpu *vcpu;

	if (record->vcpu == PMC_NO_VCPU) {
		vms->ended = grow(vms->ended, vms->nr_ended, sizeof(*record));
		vms->ended[vms->nr_ended++] = *record;
		return;
	}
	vcpu = vm_get_vcpu(vms_get(vms, record->vm_id, record->time), record->vcpu);
	thread = vms_get_thread(vms, vcpu, &key);
	if (!thread->vcpu || thread->vcpu->vm->died != VM_ALIVE)
		thread->vcpu = vcpu;
	add_wait(vms, thread, record);
}

void vm_stats_settle_ended_threads(struct vms *vms)
{
	for (size_t i = 0; i < vms->nr_ended; i++) {
		const struct pmc_record_wait *record = &vms->ended[i];
		struct thread_key key = { record->tid, record->start_time, 0 };
		struct vcpu_thread *thread = hashmap_find(&vms->vcpu_threads, &key);

		if (thread)
			add_wait(vms, thread, record);
	}
	free(vms->ended);
	vms->ended = NULL;
	vms->nr_ended = 0;
}

void vm_stats_send_throttled(uint64_t vm_id, uint64_t time, uint64_t ns, struct sink sink)
{
	struct info *info = info_begin("vm-throttled", time);

	info_put_number(info, "vm_id", vm_id);
	info_put_number(info, "ns", ns);
	info_send(info, sink);
}

void vm_stats_feed_throttled(struct vm *vm, const struct pmc_record *record)
{
	struct throttle_reading reading = { pmc_time(record), info_number(record, "ns", 0) };
	struct vm_stats *stats = vm->stats;

	if (!stats)
		return;
	if (!stats->throttled.time)
		stats->throttled = stats->throttled_before[SPAN_TOTAL] = reading;
	stats->throttled_before[SPAN_INTERVAL] = stats->throttled;
	stats->throttled = reading;
}

static void close_wait(struct wait_count *wait)
{
	span_count_close(&wait->ns);
	wait->partial[SPAN_INTERVAL] = wait->open_partial;
	wait->partial[SPAN_TOTAL] |= wait->open_partial;
	wait->open_partial = false;
}

/* A VM's last counts may come an interval after its last reading. */
void vm_stats_close(struct vm *vm)
{
	struct vm_stats *stats = vm->stats;

	if (!stats)
		return;
	for (size_t i = 0; i < vm->nr_vcpus; i++) {
		struct wait_count *wait = &vm->vcpus[i]->wait;

		stats->wait.ns.open += wait->ns.open;
		stats->wait.open_partial |= wait->open_partial;
		close_wait(wait);
	}
	close_wait(&stats->wait);
	for (int i = 0; i < PMC_NR_VM_STATS; i++)
		span_count_close(&stats->counts[i]);
	stats->open_read |= vm->died != VM_ALIVE;
	stats->read = stats->open_read && !stats->began_unread;
	stats->began_unread = !stats->open_read;
	stats->open_read = false;
}

const struct vm_stats *vm_stats_of(const struct vm *vm, enum span span)
{
	return vm->stats && (span == SPAN_TOTAL ? !vm->stats->late : vm->stats->read) ? vm->stats :
											NULL;
}

struct value wait_value(const struct vm *vm, const struct wait_count *wait, enum span span)
{
	const struct vm_stats *stats = vm->stats;
	struct value value = { .quality.state = STATE_NOT_COUNTED };

	if (!stats || !stats->has_waits || (span == SPAN_INTERVAL && !stats->read))
		return value;
	value = (struct value){ .n = wait->ns.closed[span] };
	if (wait->partial[span])
		quality_worsen(&value.quality, STATE_PARTIAL, LATE_THREAD);
	return value;
}

double throttled_rate(const struct vm_stats *stats, enum span span)
{
	struct throttle_reading from = stats->throttled_before[span], to = stats->throttled;

	return to.time > from.time && to.ns > from.ns ?
		       (double)(to.ns - from.ns) / (double)(to.time - from.time) :
		       0;
}

uint64_t halt_poll_ns(const struct vm_stats *stats, enum span span)
{
	return stats->counts[PMC_VM_STAT_POLL_SUCCESS_NS].closed[span] +
	       stats->counts[PMC_VM_STAT_POLL_FAIL_NS].closed[span];
}

uint64_t all_exits(const struct vm_stats *stats, enum span span)
{
	uint64_t n = 0;

	for_each_exit_reason(stat, stats->valid)
		n += stats->counts[stat].closed[span];
	return n;
}

enum pmc_vm_stat top_exit_reason(const struct vm_stats *stats, enum span span)
{
	enum pmc_vm_stat top = STAT_EXITS_OTHER;

	for_each_exit_reason(stat, stats->valid)
		if (stats->counts[stat].closed[span] > stats->counts[top].closed[span])
			top = stat;
	return top;
}

const char *exit_reason_name(enum pmc_vm_stat stat)
{
	static const char *const names[PMC_NR_VM_STATS] = {
		[STAT_EXITS_OTHER] = "other",	       [PMC_VM_STAT_EXITS_IO] = "io",
		[PMC_VM_STAT_EXITS_MMIO] = "mmio",     [PMC_VM_STAT_EXITS_HALT] = "halt",
		[PMC_VM_STAT_EXITS_INTERRUPT] = "irq", [PMC_VM_STAT_EXITS_WINDOW] = "window",
		[PMC_VM_STAT_EXITS_FAULT] = "fault",   [PMC_VM_STAT_EXITS_HYPERCALL] = "hypercall",
		[PMC_VM_STAT_EXITS_TIMER] = "timer",
	};

	return names[stat];
}
