// SPDX-License-Identifier: GPL-2.0-only
/*
 * The module knows a thread's vCPU only for slices in which it entered the
 * guest. Its other host work waits here until the interval closes, when all
 * rings have been read, and then goes to the vCPU that the thread ran last.
 */
#include <stdlib.h>
#include <string.h>

#include "util/util.h"
#include "vm-filter.h"

/*
 * A VM's last counts may come in the interval after its end. Those who put records in
 * time order may hold them for one more.
 */
#define GRACE_INTERVALS 2

struct undecided {
	struct thread_key key;
	struct vm *vm;
	struct account account;
};

void vms_init(struct vms *vms, const struct layout *layout, struct vm_needs needs)
{
	*vms = (struct vms){ .layout = layout, .needs = needs };
	vmms_init(vms);
	vms->vcpu_threads = HASHMAP_OF(struct vcpu_thread);
	vms->undecided = HASHMAP_OF(struct undecided);
}

static size_t vm_position(const struct vms *vms, uint64_t id)
{
	size_t low = 0, high = vms->n;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (vms->all[middle]->id < id)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Opens a gap at @at in an array of @n pointers. */
static void *make_room(void *array, size_t n, size_t at)
{
	void **pointers = grow(array, n, sizeof(void *));

	memmove(&pointers[at + 1], &pointers[at], (n - at) * sizeof(void *));
	return pointers;
}

struct vm *vms_find(const struct vms *vms, uint64_t id)
{
	size_t at = vm_position(vms, id);

	return at < vms->n && vms->all[at]->id == id ? vms->all[at] : NULL;
}

static struct vm *add_vm(struct vms *vms, uint64_t id, uint64_t time)
{
	struct vm *vm = xcalloc(1, sizeof(*vm));
	size_t at = vm_position(vms, id);

	vm->id = id;
	vm->label.name = xasprintf("vm-%llu", (unsigned long long)id);
	vm->born = time;
	vm->died = VM_ALIVE;
	vm->folded = vms->needs.fold_vcpus;
	account_init(&vm->threads, vms->layout);
	account_init(&vm->whole, vms->layout);
	vms->all = make_room(vms->all, vms->n++, at);
	vms->all[at] = vm;
	return vm;
}

static void make_current(struct vms *vms, struct vm *vm)
{
	size_t n = vms->nr_current++;

	vms->unsorted |= n && vms->current[n - 1]->id > vm->id;
	vms->current = grow(vms->current, n, sizeof(struct vm *));
	vms->current[n] = vm;
	vm->current = true;
}

/* Any record may be the first to mention a VM. */
struct vm *vms_get(struct vms *vms, uint64_t id, uint64_t time)
{
	struct vm **recent = &vms->recent[id % ARRAY_SIZE(vms->recent)], *vm = *recent;

	if (!vm || vm->id != id)
		vm = *recent = vms_find(vms, id) ?: add_vm(vms, id, time);
	if (!vm->current)
		make_current(vms, vm);
	vm->absences = 0;
	return vm;
}

struct vcpu *vm_get_vcpu(struct vm *vm, uint32_t id)
{
	size_t at = 0, high = vm->nr_vcpus;
	struct vcpu *vcpu;

	if (id < high && vm->vcpus[id]->id == id)
		return vm->vcpus[id];
	while (at < high) {
		size_t middle = at + (high - at) / 2;

		if (vm->vcpus[middle]->id == id)
			return vm->vcpus[middle];
		if (vm->vcpus[middle]->id < id)
			at = middle + 1;
		else
			high = middle;
	}

	vcpu = xcalloc(1, sizeof(*vcpu));
	vcpu->id = id;
	vcpu->vm = vm;
	if (!vm->folded)
		account_init(&vcpu->account, vm->whole.layout);
	vm->vcpus = make_room(vm->vcpus, vm->nr_vcpus++, at);
	vm->vcpus[at] = vcpu;
	return vcpu;
}

struct vcpu_thread *vms_get_thread(struct vms *vms, struct vcpu *vcpu, const struct thread_key *key)
{
	struct hashmap *threads = &vms->vcpu_threads;

	if (vcpu->thread >= threads->n ||
	    memcmp(hashmap_at(threads, vcpu->thread), key, sizeof(*key)) != 0)
		vcpu->thread = hashmap_add(threads, key);
	return hashmap_at(threads, vcpu->thread);
}

static struct account *account_of(struct vcpu *vcpu)
{
	return vcpu->vm->folded ? &vcpu->vm->threads : &vcpu->account;
}

/* Where to add the counts of an owner that works for a VM. */
struct account *vms_account_for(struct vms *vms, const struct pmc_record_counts *counts)
{
	const struct pmc_owner *owner = &counts->owner;
	struct thread_key key = { owner->tid, owner->start_time, 0 };
	struct vm *vm = vms_get(vms, owner->vm_id, counts->time);
	struct undecided *undecided;
	struct vcpu_thread *thread;

	if (!vm->described && !vm->pid)
		vm->pid = owner->pid;
	vm->active = true;
	if (owner->vcpu != PMC_NO_VCPU) {
		struct vcpu *vcpu = vm_get_vcpu(vm, owner->vcpu);

		/* A VMM's other threads may call KVM_RUN, to finish an exit. */
		if (owner->domain == PMC_GUEST) {
			thread = vms_get_thread(vms, vcpu, &key);
			thread->vcpu = vcpu;
			thread->seen = true;
		}
		if (owner->domain == PMC_GUEST || !vcpu->tid)
			vcpu->tid = owner->tid;
		return account_of(vcpu);
	}

	key.vm_id = vm->id;
	undecided = hashmap_get(&vms->undecided, &key);
	if (!undecided->vm)
		account_init(&undecided->account, vms->layout);
	undecided->vm = vm;
	return &undecided->account;
}

/* For a process with several VMs at once, the module can only guess the oldest. */
static bool coexisted(const struct vm *a, const struct vm *b)
{
	return a == b || (a->born < b->died && b->born < a->died);
}

static void decide(struct vms *vms, const struct undecided *undecided)
{
	struct account *account = &undecided->vm->threads;
	struct thread_key key = undecided->key;
	struct vcpu_thread *thread;

	key.vm_id = 0;
	thread = hashmap_find(&vms->vcpu_threads, &key);
	if (thread && coexisted(thread->vcpu->vm, undecided->vm)) {
		account = account_of(thread->vcpu);
		thread->vcpu->vm->active = true;
		thread->seen = true;
	}
	account_add_open(account, &undecided->account);
}

static void free_undecided(struct vms *vms)
{
	hashmap_for_each(struct undecided, undecided, &vms->undecided)
		account_free(&undecided->account);
	hashmap_free(&vms->undecided);
}

static void close_vm(struct vm *vm, const struct interval_quality *doubts)
{
	for (size_t i = 0; !vm->folded && i < vm->nr_vcpus; i++) {
		account_add_open(&vm->whole, &vm->vcpus[i]->account);
		account_close(&vm->vcpus[i]->account, doubts);
	}
	account_add_open(&vm->whole, &vm->threads);
	account_close(&vm->threads, doubts);
	account_close(&vm->whole, doubts);
	span_counts_close(&vm->llc_misses);
	vm_placement_close(&vm->placement);
	vm_stats_close(vm);
}

static void free_vm(struct vm *vm)
{
	for (size_t i = 0; i < vm->nr_vcpus; i++) {
		account_free(&vm->vcpus[i]->account);
		free(vm->vcpus[i]);
	}
	account_free(&vm->threads);
	account_free(&vm->whole);
	free(vm->stats);
	vm_memory_free(vm->memory);
	free(vm->placement.node_ns.in);
	free(vm->cgroup);
	vm_labels_free(&vm->labels);
	free(vm->llc_misses.in);
	free(vm->vcpus);
	free(vm->label.name);
	free(vm);
}

static bool is_of_current_vm(void *thread, void *data)
{
	return ((struct vcpu_thread *)thread)->vcpu->vm->current;
}

/* No record tells of a thread's end, but another thread may have taken its vCPU. */
static bool may_run_again(void *item, void *data)
{
	struct vcpu_thread *thread = item;
	bool seen = thread->seen;

	thread->seen = false;
	return seen || thread->vcpu->tid == thread->key.tid;
}

static bool is_kept(const struct vm_needs *needs, const struct vm *vm)
{
	if (needs->keep == KEEP_CHOSEN)
		return vm_filter_test(needs->filter, vm) != MATCH_NO;
	return needs->keep == KEEP_ALL;
}

void vm_set_folded(struct vm *vm, bool folded)
{
	for (size_t i = 0; folded != vm->folded && i < vm->nr_vcpus; i++) {
		struct account *account = &vm->vcpus[i]->account;

		account_free(account);
		*account = (struct account){ 0 };
		if (!folded)
			account_init(account, vm->whole.layout);
	}
	vm->folded = folded;
}

static void retire(struct vms *vms, struct vm *vm)
{
	vm->unwanted = !is_kept(&vms->needs, vm);
	if (vm->unwanted || vms_of_pid(vms, vm->pid) != vm)
		vmms_remove(vms, vm);
	if (vm->unwanted)
		matches_add(&vms->forgotten, vms->needs.filter, vm);
	else if (vms->needs.fold_retired)
		vm_set_folded(vm, true);
}

static void free_unwanted(struct vms *vms, size_t first)
{
	size_t kept = first;

	for (size_t i = first; i < vms->n; i++) {
		struct vm *vm = vms->all[i];

		if (!vm->unwanted) {
			vms->all[kept++] = vm;
			continue;
		}
		vms->recent[vm->id % ARRAY_SIZE(vms->recent)] = NULL;
		free_vm(vm);
	}
	vms->n = kept;
}

static void retire_those_due(struct vms *vms)
{
	size_t kept = 0, first_unwanted = vms->n;

	hashmap_filter(&vms->vcpu_threads, is_of_current_vm, NULL);
	for (size_t i = 0; i < vms->nr_current; i++) {
		struct vm *vm = vms->current[i];

		if (vm->current)
			vms->current[kept++] = vm;
		else
			retire(vms, vm);
		if (vm->unwanted && first_unwanted == vms->n)
			first_unwanted = vm_position(vms, vm->id);
	}
	vms->nr_current = kept;
	free_unwanted(vms, first_unwanted);
}

static int by_id(const void *left, const void *right)
{
	const struct vm *a = *(struct vm *const *)left;
	const struct vm *b = *(struct vm *const *)right;

	return cmp_int(a->id, b->id);
}

/* No record will ever end one that only stray records have mentioned. */
static bool has_ended(const struct vm *vm, uint64_t time)
{
	return vm->died <= time || !(vm->described || vm->named);
}

void vms_close_interval(struct vms *vms, uint64_t from, uint64_t to,
			const struct interval_quality *doubts)
{
	bool any_due = false;

	hashmap_for_each(struct undecided, undecided, &vms->undecided)
		decide(vms, undecided);
	free_undecided(vms);
	vm_stats_settle_ended_threads(vms);
	if (vms->vcpu_threads.n > 2 * vms->vcpu_threads_kept) {
		hashmap_filter(&vms->vcpu_threads, may_run_again, NULL);
		vms->vcpu_threads_kept = vms->vcpu_threads.n;
	}
	if (vms->unsorted)
		qsort(vms->current, vms->nr_current, sizeof(struct vm *), by_id);
	vms->unsorted = false;

	for (size_t i = 0; i < vms->nr_current; i++) {
		struct vm *vm = vms->current[i];
		bool ended = has_ended(vm, from);

		vm->present = vm->active || (vm->born <= to && !ended);
		vm->active = false;
		if (vm->present)
			close_vm(vm, doubts);
		vm->absences = ended && !vm->present ? vm->absences + 1 : 0;
		vm->current = vm->absences <= GRACE_INTERVALS;
		any_due |= !vm->current;
	}
	if (any_due)
		retire_those_due(vms);
}

void vms_prefetch(const struct vms *vms)
{
	for (size_t i = 0; i < vms->nr_current; i++)
		prefetch(vms->current[i], sizeof(struct vm));
	for (size_t i = 0; i < vms->nr_current; i++) {
		const struct vm *vm = vms->current[i];

		prefetch(vm->vcpus, vm->nr_vcpus * sizeof(struct vcpu *));
		prefetch(vm->stats, vm->stats ? sizeof(*vm->stats) : 0);
		prefetch(vm->llc_misses.in, vm->llc_misses.n * sizeof(struct span_count));
		account_prefetch(&vm->threads);
		account_prefetch(&vm->whole);
	}
	for (size_t i = 0; i < vms->nr_current; i++)
		for (size_t j = 0; j < vms->current[i]->nr_vcpus; j++)
			prefetch(vms->current[i]->vcpus[j], sizeof(struct vcpu));
	prefetch(vms->vcpu_threads.items, vms->vcpu_threads.n * sizeof(struct vcpu_thread));
}

void vm_settle(struct vm *vm)
{
	account_settle(&vm->whole);
	account_settle(&vm->threads);
	for (size_t i = 0; !vm->folded && i < vm->nr_vcpus; i++)
		account_settle(&vm->vcpus[i]->account);
}

void vms_settle(struct vms *vms)
{
	for (size_t i = 0; i < vms->n; i++)
		vm_settle(vms->all[i]);
}

struct vm_matches vms_matches(const struct vms *vms, const struct vm_filter *filter)
{
	struct vm_matches matches = matches_copy(&vms->forgotten, filter);

	for (size_t i = 0; i < vms->n; i++)
		matches_add(&matches, filter, vms->all[i]);
	return matches;
}

void vms_free(struct vms *vms)
{
	for (size_t i = 0; i < vms->n; i++)
		free_vm(vms->all[i]);
	free(vms->all);
	free(vms->current);
	free(vms->ended);
	matches_free(&vms->forgotten);
	hashmap_free(&vms->vmms);
	hashmap_free(&vms->vcpu_threads);
	free_undecided(vms);
}
