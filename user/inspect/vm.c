// SPDX-License-Identifier: GPL-2.0-only
/* Getting at one VM's memory, and finding its kernel there. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "util/text.h"
#include "vm.h"

/* Each costs all guests what the sandbox had learnt of them. */
#define MOST_FAILURES 2
/* Memory may be plugged in at any time. */
#define RENEWAL_NS NSEC_PER_SEC
/*
 * A guest may be booting, so the search for its kernel is repeated. It waits so many times as
 * long as its earlier searches have taken, so that one which never ends comes to cost nothing.
 */
#define SEARCH_PATIENCE 3
#define LONGEST_PAUSE_NS NSEC_PER_SEC
#define FORGIVEN_NS (60 * NSEC_PER_SEC)

#ifdef __powerpc64__
#define ON_POWER true
#else
#define ON_POWER false
#endif

static const char has_left[] =
	"it has left the kernel that was found, to reboot or to run a guest of its own, and those samples have no names";

static void set_reason(struct inspected_vm *vm, char **reason, const char *why)
{
	if (why && *reason ? !strcmp(why, *reason) : !why && !*reason)
		return;
	free(*reason);
	*reason = why ? xstrdup(why) : NULL;
	vm->told = false;
}

static void set_lack(struct inspected_vm *vm, const char *why)
{
	set_reason(vm, &vm->lack, why);
}

void inspected_set_mishap(struct inspected_vm *vm, const char *why)
{
	set_reason(vm, &vm->mishap, why);
}

char *inspected_why(const struct inspected_vm *vm)
{
	if (!vm->lack && !vm->mishap)
		return NULL;
	return joined(vm->lack ?: "", vm->lack && vm->mishap ? "; and " : "", vm->mishap ?: "");
}

void inspected_give_up(struct inspected_vm *vm, char *why)
{
	set_lack(vm, why);
	free(why);
	vm->given_up = true;
}

struct inspect_request inspected_request(const struct inspector *inspector,
					 const struct inspected_vm *vm)
{
	return (struct inspect_request){ .header.size = sizeof(struct inspect_request),
					 .vm_id = vm->key,
					 .root = vm->kernel.root,
					 .fingerprint = vm->kernel.fingerprint,
					 .epoch = inspector->epoch,
					 .power = ON_POWER,
					 .stacks = inspector->stacks };
}

bool inspected_ask(struct inspected_vm *vm, parse_fn *parse, const void *request, size_t size,
		   struct sandbox_answer *answer)
{
	const char *why = sandbox_parse(&(struct sandbox_route){ .fd = vm->memory }, parse, request,
					size, answer);

	if (sandbox_gave_up(why) && ++vm->failures == MOST_FAILURES)
		inspected_give_up(
			vm,
			xstrdup("reading its memory hangs or crashes, so it is left alone from then on"));
	return !why;
}

/* Opening that file is how the module learns that we may trace the process. */
static int inspect(struct inspector *inspector, const char *process,
		   struct pmc_inspection *inspection)
{
	char *path autofree = xasprintf("/proc/%s/mem", process);
	int memory autoclose = open(path, O_RDONLY | O_CLOEXEC);

	inspection->vmm_memory = memory;
	inspection->guest_memory = -1;
	if (memory < 0)
		return errno == EACCES || errno == EPERM ? -EACCES : -ESRCH;
	return pmc_inspect(inspector->session, inspection);
}

/* With no VM at all, only what is wrong for every VM is left to fail. */
char *inspector_start(struct inspector *inspector)
{
	int ret = inspect(inspector, "self", &(struct pmc_inspection){ 0 });

	if (ret == -ESRCH || ret == -EACCES)
		return NULL;
	return xasprintf("cannot inspect guests: %s", pmc_error(inspector->session));
}

/* Leaves it with its present memory and kernel, unless that fails. */
void inspected_renew(struct inspector *inspector, struct inspected_vm *vm, uint64_t *spaces)
{
	struct pmc_inspection inspection = { .vm_id = vm->key, .layout = vm->kernel.layout };
	char *pid autofree = xasprintf("%u", vm->pid);
	int ret = inspect(inspector, pid, &inspection);

	vm->next_renewal = ret ? 0 : clock_ns(CLOCK_MONOTONIC) + RENEWAL_NS;
	if (ret == -EACCES) {
		inspected_give_up(
			vm,
			xasprintf(
				"no right to trace its VMM, pid %s; run as root, or as its user with CAP_SYS_PTRACE",
				pid));
		if (!inspector->refusal)
			inspector->refusal = xasprintf("cannot inspect %s: %s", vm->name, vm->lack);
	} else if (ret == -EPERM || ret == -EKEYREJECTED || ret == -E2BIG) {
		inspected_give_up(vm, xstrdup(pmc_error(inspector->session)));
	} else if (ret && ret != -ENOTCONN && vm->memory < 0) {
		set_lack(vm, ret == -ESRCH ? "its VMM has no descriptor for it, or has ended" :
					     pmc_error(inspector->session));
	}
	if (ret)
		return;
	close_descriptor(&vm->memory);
	vm->memory = inspection.guest_memory;
	for (size_t i = 0; spaces && i < PMC_MAX_ADDRESS_SPACES; i++)
		if (inspection.address_spaces[i])
			*spaces++ = inspection.address_spaces[i];
}

static void take_kernel(struct inspector *inspector, struct inspected_vm *vm,
			const struct found_kernel *found, const char *lack)
{
	uint32_t number = vm->kernel.layout.kernel;
	char *gap autofree = NULL, time[NUMBER_SIZE];

	set_lack(vm, *lack ? lack : NULL);
	vm->kernel = *found;
	vm->kernel.layout.kernel = number + 1;
	inspected_renew(inspector, vm, NULL);
	vm->found_at = clock_ns(CLOCK_MONOTONIC);
	gap = xasprintf("%s have no names until the time %s",
			number ? "it has started another kernel, whose samples" :
				 "its kernel was not found at once, so its samples",
			format_decimal(time, seconds(vm->found_at), 3));
	inspected_set_mishap(vm, number || vm->has_missed ? gap : NULL);
}

/* What KVM remembers of a vCPU may be long gone, but an idle guest has no samples. */
void inspected_search(struct inspector *inspector, struct inspected_vm *vm)
{
	struct inspect_request request = inspected_request(inspector, vm);
	uint64_t began = clock_ns(CLOCK_MONOTONIC), now;
	size_t nr_strange = vm->nr_strange;
	struct sandbox_answer answer = { 0 };
	struct found_kernel found;
	const char *why;

	memcpy(request.spaces, vm->spaces, sizeof(request.spaces));
	inspected_renew(inspector, vm, nr_strange ? NULL : request.spaces);
	if (vm->memory < 0 || vm->given_up)
		return;
	if (inspected_ask(vm, inspect_find_kernel, &request, sizeof(request), &answer) &&
	    answer_take(&answer, &found, sizeof(found))) {
		why = answer_take_text(&answer);
		if (found.fingerprint && found.fingerprint != vm->kernel.fingerprint)
			take_kernel(inspector, vm, &found, why);
		else if (!vm->kernel.fingerprint)
			set_lack(vm, why);
		else if (!vm->nr_fitting && vm->has_missed)
			inspected_set_mishap(vm, has_left);
	}
	answer_free(&answer);

	now = clock_ns(CLOCK_MONOTONIC);
	if (began > vm->next_search + FORGIVEN_NS || !nr_strange)
		vm->searching = vm->pause = 0;
	vm->next_search = now + MAX(vm->pause, SEARCH_PATIENCE * vm->searching);
	vm->searching += now - began;
	vm->pause = MIN(2 * vm->pause + INSPECT_MS * NSEC_PER_MSEC, LONGEST_PAUSE_NS);
	vm->nr_strange = vm->nr_fitting = 0;
	memset(vm->spaces, 0, sizeof(vm->spaces));
}

void inspected_let_go(struct inspector *inspector, struct inspected_vm *vm)
{
	struct inspect_request request = inspected_request(inspector, vm);
	struct sandbox_answer answer;

	if (vm->memory < 0)
		return;
	pmc_inspect(inspector->session,
		    &(struct pmc_inspection){ .vm_id = vm->key, .vmm_memory = -1 });
	close(vm->memory);
	vm->memory = -1;
	inspected_ask(vm, inspect_forget, &request, sizeof(request), &answer);
	answer_free(&answer);
}
