// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "count/record-filter.h"
#include "util/util.h"
#include "vm.h"

/* Each takes a descriptor, and some 10 MB in the sandbox. */
#define MOST_GUESTS 256
#define MOST_WAITING (32 << 20)

static const char has_ended[] = "it has ended or migrated away, so its last samples may lack names";

void inspector_init(struct inspector *inspector, struct sink sink)
{
	*inspector = (struct inspector){ .sink = sink,
					 .ready = UINT64_MAX,
					 .guests = HASHMAP_OF(struct inspected_vm) };
}

static struct inspected_vm *vm_of(struct inspector *inspector, uint64_t id)
{
	uint32_t known = inspector->guests.n;
	struct inspected_vm *vm = hashmap_get(&inspector->guests, &id);

	if (inspector->guests.n != known)
		vm->memory = -1;
	return vm;
}

static void note_strange(struct inspector *inspector, const struct pmc_record_sample *sample,
			 uint64_t space)
{
	struct inspected_vm *vm = vm_of(inspector, sample->vm_id);

	if (sample->time < vm->found_at)
		return;
	vm->has_missed |= sample->time >= inspector->ready;
	vm->nr_strange++;
	for (size_t i = 0; i < ARRAY_SIZE(vm->spaces); i++)
		if (vm->spaces[i] == space)
			return;
	memmove(vm->spaces + 1, vm->spaces, sizeof(vm->spaces) - sizeof(space));
	*vm->spaces = space;
}

void inspector_take(const struct pmc_record *record, int cpu, void *data)
{
	const struct pmc_record_sample *sample = (const void *)record;
	const struct pmc_guest_sample *guest =
		record->type == PMC_RECORD_SAMPLE ? pmc_sample_guest(sample) : NULL;
	const struct pmc_guest_task *task = guest ? pmc_sample_guest_task(sample) : NULL;
	struct inspector *inspector = data;
	bool is_strange = !task || !task->process.kernel;

	if (guest && is_strange && sample->vm_id && !(sample->flags & PMC_SAMPLE_NO_IP))
		note_strange(inspector, sample, guest->address_space);
	if (record->type == PMC_RECORD_SAMPLE && sample->time < inspector->ready)
		return;
	if (is_strange) {
		inspector->sink.fn(record, cpu, inspector->sink.data);
	} else if (sample->flags & PMC_SAMPLE_NO_IP) {
		batch_pass_unnamed(NULL, record, cpu, inspector->sink);
	} else if (inspector->waiting >= MOST_WAITING) {
		batch_pass_unnamed(vm_of(inspector, sample->vm_id), record, cpu, inspector->sink);
	} else {
		ordered_add(&inspector->queue, record, cpu);
		inspector->waiting += record->size;
	}
}

static void add_to_batch(const struct pmc_record *record, int cpu, void *data)
{
	const struct pmc_record_sample *sample = (const void *)record;
	struct inspector *inspector = data;
	struct inspected_vm *vm = hashmap_find(&inspector->guests, &sample->vm_id);

	inspector->waiting -= record->size;
	if (!vm || vm->memory < 0 || vm->given_up ||
	    pmc_sample_guest_task(sample)->process.kernel != vm->kernel.layout.kernel) {
		batch_pass_unnamed(NULL, record, cpu, inspector->sink);
		return;
	}
	vm->nr_fitting++;
	batch_add(inspector, vm, record, cpu);
}

static void send_why(struct inspector *inspector, struct inspected_vm *vm, uint64_t time)
{
	struct info *info = info_begin("inspection", time);
	char *why autofree = inspected_why(vm);

	info_put_number(info, "vm_id", vm->key);
	info_put_text(info, "why", why);
	info_send(info, inspector->sink);
	vm->told = true;
}

static void free_vm(struct inspector *inspector, struct inspected_vm *vm)
{
	char *why autofree = inspected_why(vm);

	if (why && vm->name && inspector->complain)
		inspector->complain(vm->name, why);
	close_descriptor(&vm->memory);
	record_buffer_free(&vm->batch);
	free(vm->name);
	free(vm->lack);
	free(vm->mishap);
}

static size_t nr_open(const struct inspector *inspector)
{
	size_t n = 0;

	hashmap_for_each(const struct inspected_vm, vm, &inspector->guests)
		n += vm->memory >= 0;
	return n;
}

/* Never one whose name is still in doubt. */
static bool is_chosen(const struct inspector *inspector, const struct vm *described)
{
	return described->described && vm_filter_test(inspector->filter, described) == MATCH_YES;
}

/* Returns false once it has ended. */
static bool review(struct inspector *inspector, struct inspected_vm *vm, uint64_t now)
{
	const struct vm *described = vms_find(inspector->vms, vm->key);

	if (!described || described->died != VM_ALIVE) {
		if (vm->kernel.fingerprint && !vm->mishap)
			inspected_set_mishap(vm, has_ended);
		return false;
	}
	if (vm->given_up || !is_chosen(inspector, described)) {
		inspected_let_go(inspector, vm);
		return true;
	}
	free(vm->name);
	vm->name = xstrdup(described->label.name);
	vm->pid = described->pid;
	inspector->has_chosen = true;
	if (vm->memory < 0 && nr_open(inspector) >= MOST_GUESTS)
		inspected_give_up(
			vm, xasprintf("%d other VMs are inspected already; choose fewer with --vm",
				      MOST_GUESTS));
	else if (now >= vm->next_search && (vm->nr_strange || vm->memory < 0))
		inspected_search(inspector, vm);
	else if (vm->kernel.fingerprint && now >= vm->next_renewal)
		inspected_renew(inspector, vm, NULL);
	return true;
}

static void review_all(struct inspector *inspector, uint64_t time)
{
	uint64_t now = clock_ns(CLOCK_MONOTONIC);

	if (now < inspector->next_review)
		return;
	inspector->next_review = now + INSPECT_MS * NSEC_PER_MSEC / 2;
	for (size_t i = 0; i < inspector->vms->n; i++) {
		const struct vm *described = inspector->vms->all[i];

		if (described->died == VM_ALIVE &&
		    (!inspector->targeted || has_id(inspector->pids, described->pid)) &&
		    is_chosen(inspector, described))
			vm_of(inspector, described->id);
	}
	for (uint32_t i = inspector->guests.n; i--;) {
		struct inspected_vm *vm = hashmap_at(&inspector->guests, i);
		bool lives = review(inspector, vm, now);

		if (vm->name && !vm->told && (!lives || !inspector->repeats))
			send_why(inspector, vm, time);
		if (lives)
			continue;
		inspected_let_go(inspector, vm);
		free_vm(inspector, vm);
		hashmap_remove(&inspector->guests, vm);
	}
}

void inspector_flush(struct inspector *inspector, uint64_t time, bool ends_interval)
{
	ordered_flush(&inspector->queue, time, add_to_batch, inspector);
	hashmap_for_each(struct inspected_vm, vm, &inspector->guests)
		batch_pass(inspector, vm);
	review_all(inspector, time);
	if (!ends_interval)
		return;
	inspector->ready = MIN(inspector->ready, time);
	inspector->epoch += inspector->repeats;
	hashmap_for_each(struct inspected_vm, vm, &inspector->guests) {
		if (vm->name && (!vm->told || inspector->repeats))
			send_why(inspector, vm, time);
		if (inspector->repeats)
			inspected_set_mishap(vm, NULL);
	}
}

void inspector_free(struct inspector *inspector)
{
	hashmap_for_each(struct inspected_vm, vm, &inspector->guests)
		free_vm(inspector, vm);
	hashmap_free(&inspector->guests);
	ordered_free(&inspector->queue);
	free(inspector->refusal);
}
