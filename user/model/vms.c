// SPDX-License-Identifier: GPL-2.0-only
/*
 * The module knows a thread's vCPU only for stretches in which it entered the
 * guest. Its other host work waits here until the interval closes, when all
 * rings have been read, and then goes to the vCPU that the thread ran last.
 */
#include <stdlib.h>
#include <string.h>

#include "util/util.h"
#include "vms.h"

struct thread_key {
	uint64_t tid, start_time, vm_id;
};

/* A thread that has run a vCPU. Its key has no VM. */
struct runner {
	struct thread_key key;
	struct vcpu *vcpu;
};

struct undecided {
	struct thread_key key;
	struct vm *vm;
	struct account account;
};

void vms_init(struct vms *vms)
{
	vms->runners = INDEX_OF(struct runner);
	vms->undecided = INDEX_OF(struct undecided);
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
	void **pointers = xreallocarray(array, n + 1, sizeof(void *));

	memmove(&pointers[at + 1], &pointers[at], (n - at) * sizeof(void *));
	return pointers;
}

/* Any record may be the first to mention a VM. */
struct vm *vms_get(struct vms *vms, uint64_t id, uint64_t time)
{
	size_t at = vms->latest;
	struct vm *vm;

	if (at >= vms->n || vms->all[at]->id != id)
		at = vms->latest = vm_position(vms, id);
	if (at < vms->n && vms->all[at]->id == id)
		return vms->all[at];

	vm = xcalloc(1, sizeof(*vm));
	vm->id = id;
	vm->label.name = xasprintf("vm-%llu", (unsigned long long)id);
	vm->born = time;
	vm->died = VM_ALIVE;
	vm->folded = vms->fold_vcpus;
	account_init(&vm->threads, vms->layout);
	account_init(&vm->whole, vms->layout);
	vms->all = make_room(vms->all, vms->n++, at);
	vms->all[at] = vm;
	return vm;
}

struct vcpu *vm_get_vcpu(struct vm *vm, uint32_t id)
{
	size_t at = vm->nr_vcpus;
	struct vcpu *vcpu;

	while (at && vm->vcpus[at - 1]->id > id)
		at--;
	if (at && vm->vcpus[at - 1]->id == id)
		return vm->vcpus[at - 1];

	vcpu = xcalloc(1, sizeof(*vcpu));
	vcpu->id = id;
	vcpu->vm = vm;
	if (!vm->folded)
		account_init(&vcpu->account, vm->whole.layout);
	vm->vcpus = make_room(vm->vcpus, vm->nr_vcpus++, at);
	vm->vcpus[at] = vcpu;
	return vcpu;
}

static struct account *account_of(struct vcpu *vcpu)
{
	return vcpu->vm->folded ? &vcpu->vm->threads : &vcpu->account;
}

/* Where to add the counts of an owner that works for a VM. */
struct account *vms_account_for(struct vms *vms,
				const struct pmc_record_counts *counts)
{
	const struct pmc_owner *owner = &counts->owner;
	struct thread_key key = { owner->tid, owner->start_time, 0 };
	struct vm *vm = vms_get(vms, owner->vm_id, counts->time);
	struct undecided *undecided;
	struct runner *runner;

	vm->pid = vm->pid ? vm->pid : owner->pid;
	vm->active = true;
	if (owner->vcpu != PMC_NO_VCPU) {
		struct vcpu *vcpu = vm_get_vcpu(vm, owner->vcpu);

		/* A monitor's other threads may call KVM_RUN, to finish an exit. */
		if (owner->domain == PMC_GUEST) {
			runner = index_get(&vms->runners, &key);
			runner->vcpu = vcpu;
		}
		if (owner->domain == PMC_GUEST || !vcpu->tid)
			vcpu->tid = owner->tid;
		return account_of(vcpu);
	}

	key.vm_id = vm->id;
	undecided = index_get(&vms->undecided, &key);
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

static void decide(const struct vms *vms, const struct undecided *undecided)
{
	struct account *account = &undecided->vm->threads;
	struct thread_key key = undecided->key;
	const struct runner *runner;

	key.vm_id = 0;
	runner = index_find(&vms->runners, &key);
	if (runner && coexisted(runner->vcpu->vm, undecided->vm)) {
		account = account_of(runner->vcpu);
		runner->vcpu->vm->active = true;
	}
	account_add_open(account, &undecided->account);
}

static void free_undecided(struct vms *vms)
{
	for (uint32_t i = 0; i < vms->undecided.n; i++) {
		struct undecided *undecided = index_at(&vms->undecided, i);

		account_free(&undecided->account);
	}
	index_free(&vms->undecided);
}

static void close_vm(struct vm *vm, const struct verdict *verdict)
{
	for (size_t i = 0; !vm->folded && i < vm->nr_vcpus; i++) {
		account_add_open(&vm->whole, &vm->vcpus[i]->account);
		account_close(&vm->vcpus[i]->account, verdict);
	}
	account_add_open(&vm->whole, &vm->threads);
	account_close(&vm->threads, verdict);
	account_close(&vm->whole, verdict);
	llc_close(&vm->llc_misses);
}

void vms_close_interval(struct vms *vms, uint64_t from, uint64_t to,
			const struct verdict *verdict)
{
	for (uint32_t i = 0; i < vms->undecided.n; i++)
		decide(vms, index_at(&vms->undecided, i));
	free_undecided(vms);

	for (size_t i = 0; i < vms->n; i++) {
		struct vm *vm = vms->all[i];

		vm->present = vm->active || (vm->born <= to && vm->died > from);
		vm->active = false;
		if (vm->present)
			close_vm(vm, verdict);
	}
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

static void free_vm(struct vm *vm)
{
	for (size_t i = 0; i < vm->nr_vcpus; i++) {
		account_free(&vm->vcpus[i]->account);
		free(vm->vcpus[i]);
	}
	account_free(&vm->threads);
	account_free(&vm->whole);
	pressure_free(&vm->pressure);
	free(vm->llc_misses.in);
	free(vm->vcpus);
	free(vm->label.name);
	free(vm);
}

static bool outlives(void *runner, void *time)
{
	return ((struct runner *)runner)->vcpu->vm->died >= *(uint64_t *)time;
}

void vms_forget(struct vms *vms, uint64_t dead_before)
{
	size_t kept = 0;

	index_filter(&vms->runners, outlives, &dead_before);
	for (size_t i = 0; i < vms->n; i++) {
		if (vms->all[i]->died < dead_before)
			free_vm(vms->all[i]);
		else
			vms->all[kept++] = vms->all[i];
	}
	vms->n = kept;
}

void vms_free(struct vms *vms)
{
	for (size_t i = 0; i < vms->n; i++)
		free_vm(vms->all[i]);
	free(vms->all);
	index_free(&vms->runners);
	free_undecided(vms);
}
