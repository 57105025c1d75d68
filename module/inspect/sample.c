// SPDX-License-Identifier: GPL-2.0-only
/*
 * What has to be read of a guest at the very time of a sample: its task, and its stacks.
 * The vCPU stands still meanwhile, so both are surely the sample's. The session's owner has
 * said where to look, and makes sense of what is found.
 */
#include <linux/kvm_host.h>
#include <linux/mm.h>
#include <linux/nospec.h>
#include <linux/uaccess.h>

#include "module/core/session.h"
#include "inspect.h"

#ifdef PMC_INSPECTS

/* Like perf, this relies on fast GUP in an NMI. A plain read would go on to a device's registers. */
static struct page *get_page_at(const struct pmc_guest *guest, u64 physical)
{
	const struct pmc_guest_slot *slot = pmc_guest_find_slot(guest, physical);
	struct page *page;
	bool present;

	if (!slot)
		return NULL;
	pagefault_disable();
	present = get_user_page_fast_only(slot->mapped_at + (physical - slot->start), 0, &page);
	pagefault_enable();
	return present ? page : NULL;
}

/* The byte at @physical, and the rest of its page, until the next call; or NULL. */
const void *pmc_guest_page(struct pmc_guest_view *view, u64 physical)
{
	u64 frame = physical >> PAGE_SHIFT;
	typeof(*view->held) *held = &view->held[frame % PMC_GUEST_HELD_PAGES];
	struct page *page;

	if (!held->page || held->frame != frame) {
		page = get_page_at(view->guest, physical);
		if (!page)
			return NULL;
		if (held->page)
			put_page(held->page);
		held->frame = frame;
		held->page = page;
	}
	barrier_nospec();	/* on the way here, the page may have been none, or not the guest's */
	return page_address(held->page) + offset_in_page(physical);
}

void pmc_inspect_end_sample(struct pmc_guest_view *view)
{
	unsigned int i;

	for (i = 0; i < PMC_GUEST_HELD_PAGES; i++)
		if (view->held[i].page)
			put_page(view->held[i].page);
}

bool pmc_guest_read(struct pmc_guest_view *view, void *to, u64 from, size_t size)
{
	const void *bytes;
	u64 physical;
	size_t part;

	for (; size; to += part, from += part, size -= part) {
		if (from - view->page >= view->page_size && !pmc_arch_guest_translate(view, from))
			return false;
		physical = view->physical + from - view->page;
		bytes = pmc_guest_page(view, physical);
		if (!bytes)
			return false;
		part = min_t(size_t, size, PAGE_SIZE - offset_in_page(physical));
		memcpy(to, bytes, part);
	}
	return true;
}

/* Tasks, and mostly a CPU's own data, are in the linear mapping, which needs no page table. */
bool pmc_guest_read_data(struct pmc_guest_view *view, void *to, u64 from, size_t size)
{
	const struct pmc_guest *guest = view->guest;

	if (from - guest->layout.linear_base < guest->end) {
		view->page = guest->layout.linear_base;
		view->page_size = guest->end;
		view->physical = 0;
	}
	return pmc_guest_read(view, to, from, size);
}

#define read_field(view, to, from)	pmc_guest_read_data(view, &(to), from, sizeof(to))

/* NULL unless the session inspects it, and has found a kernel in it. */
const struct pmc_guest *pmc_inspected(struct pmc_ksession *session, u64 vm_id)
{
	const struct pmc_guest *guest = xa_load(&session->guests, vm_id);

	return guest && guest->layout.kernel ? guest : NULL;
}

/* After a reboot, the layout may be that of a kernel which is still in memory. */
static bool runs_known_kernel(struct pmc_guest_view *view, const struct kvm_vcpu *vcpu)
{
	const struct pmc_guest_layout *layout = &view->guest->layout;
	const u64 *mark;

	if (!pmc_arch_guest_view(view, vcpu))
		return false;
	mark = pmc_guest_page(view, layout->mark_address);
	return mark && READ_ONCE(*mark) == layout->mark_value;
}

static bool read_task(struct pmc_guest_view *view, struct pmc_guest_task *task)
{
	const struct pmc_guest_layout *layout = &view->guest->layout;
	u64 thread;

	return layout->current_task &&
	       read_field(view, thread, view->cpu_base + layout->current_task) &&
	       read_field(view, task->tid, thread + layout->pid) &&
	       read_field(view, task->comm, thread + layout->comm) &&
	       read_field(view, task->leader, thread + layout->group_leader) &&
	       read_field(view, task->process.pid, task->leader + layout->pid) &&
	       read_field(view, task->process.start_time, task->leader + layout->start_time) &&
	       read_field(view, task->process.exec_id, task->leader + layout->self_exec_id);
}

/**
 * pmc_inspect_task() - find a guest's current task
 * @view: has the guest and the mode, and is zero otherwise
 * @vcpu: where the sample has found it, or NULL
 * @task: is zero, and receives what is known
 *
 * On POWER8, a task may enter another VMM's guest, whose memory it does not have.
 *
 * Return: whether the guest runs the layout's kernel, so that @view can be used.
 */
bool pmc_inspect_task(struct pmc_guest_view *view, const struct kvm_vcpu *vcpu,
		      struct pmc_guest_task *task)
{
	size_t len;

	if (!vcpu || current->mm != view->guest->mm || !runs_known_kernel(view, vcpu))
		return false;
	if (!read_task(view, task))
		memset(task, 0, sizeof(*task));
	len = strnlen(task->comm, sizeof(task->comm) - 1);
	memset(task->comm + len, 0, sizeof(task->comm) - len);
	task->process.kernel = view->guest->layout.kernel;
	return true;
}

/* Returns how many of the task's own it has found. The view's stack then has the kernel's size. */
unsigned int pmc_inspect_frames(struct pmc_guest_view *view, u64 *frames)
{
	return pmc_arch_guest_unwind(view, frames);
}

/* What has gone from memory since reads as zeros, which end any unwinding. */
void pmc_inspect_copy_stack(struct pmc_guest_view *view, struct pmc_guest_stack *to)
{
	void *bytes = to + 1;
	unsigned int i;

	*to = view->stack;
	for (i = 0; i < ARRAY_SIZE(to->parts); bytes += view->stack.parts[i++].size)
		if (!pmc_guest_read(view, bytes, view->stack.parts[i].start, view->stack.parts[i].size))
			memset(bytes, 0, view->stack.parts[i].size);
}

#endif /* PMC_INSPECTS */
