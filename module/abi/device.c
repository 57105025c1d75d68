// SPDX-License-Identifier: GPL-2.0-only
/* /dev/pmcmod: each open is a session, whose rings are mapped from it. */
#include <linux/capability.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/nsproxy.h>
#include <linux/pid_namespace.h>
#include <linux/poll.h>
#include <linux/sched/task.h>
#include <linux/vmalloc.h>

#include "module/core/compat.h"
#include "module/session/session.h"
#include "device.h"

/* Records hold the host's pids and times, which mean nothing elsewhere. */
static bool in_host_namespaces(void)
{
	return task_active_pid_ns(current) == &init_pid_ns &&
	       current->nsproxy->time_ns == init_task.nsproxy->time_ns;
}

static int device_open(struct inode *inode, struct file *file)
{
	if (!perfmon_capable())
		return -EPERM;
	if (!in_host_namespaces())
		return -EXDEV;

	file->private_data = pmc_session_create();
	return file->private_data ? nonseekable_open(inode, file) : -ENOMEM;
}

static int device_release(struct inode *inode, struct file *file)
{
	pmc_session_destroy(file->private_data);
	return 0;
}

static struct pmc_ring *find_ring(struct pmc_stream *stream, unsigned long index)
{
	if (index >= stream->nr_rings)
		return NULL;
	/* Pairs with the release in publish_ring(). */
	return smp_load_acquire(&stream->rings[array_index_nospec(index, stream->nr_rings)]);
}

/* A mapping holds the file, and so the session and these pages. */
static int map_area(struct vm_area_struct *vma, void *area, size_t size,
		    vm_flags_t forbidden)
{
	size_t offset;
	int ret = 0;

	if (vma->vm_end - vma->vm_start != size || !(vma->vm_flags & VM_MAYSHARE))
		return -EINVAL;
	if (vma->vm_flags & forbidden)
		return -EPERM;

	vm_flags_clear(vma, forbidden & VM_WRITE ? VM_MAYEXEC | VM_MAYWRITE :
						   VM_MAYEXEC);
	vm_flags_set(vma, VM_DONTCOPY | VM_DONTEXPAND | VM_DONTDUMP);
	for (offset = 0; !ret && offset < size; offset += PAGE_SIZE)
		ret = vm_insert_page(vma, vma->vm_start + offset,
				     vmalloc_to_page(area + offset));
	return ret;
}

static int device_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct pmc_stream *stream = pmc_session_stream(file->private_data);
	const unsigned int shift = PMC_MMAP_SHIFT - PAGE_SHIFT;
	struct pmc_ring *ring;

	if (!stream)
		return -ENOTCONN;
	if (vma->vm_pgoff == PMC_MMAP_TAILS)
		return map_area(vma, stream->consumer.tails,
				stream->consumer.tails_size, VM_EXEC);

	ring = find_ring(stream, (vma->vm_pgoff >> shift) - 1);
	if (!ring || !IS_ALIGNED(vma->vm_pgoff, BIT(shift)))
		return -EINVAL;
	return map_area(vma, ring->page, PAGE_SIZE + ring->size,
			VM_EXEC | VM_WRITE);
}

static __poll_t device_poll(struct file *file, poll_table *table)
{
	struct pmc_stream *stream = pmc_session_stream(file->private_data);
	struct pmc_ring *ring;
	unsigned int i;

	if (!stream)
		return EPOLLERR;

	poll_wait(file, &stream->consumer.wait, table);
	WRITE_ONCE(stream->consumer.polled, true);
	/* Pairs with the barrier in pmc_consumer_wake(). */
	smp_mb();
	for (i = 0; i < stream->nr_rings; i++) {
		ring = find_ring(stream, i);
		if (ring && pmc_ring_is_ready(ring))
			return EPOLLIN | EPOLLRDNORM;
	}
	return 0;
}

static const struct file_operations device_fops = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.mmap = device_mmap,
	.poll = device_poll,
};

/* The capability decides, so that CAP_PERFMON is enough to open it. */
static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = PMC_DEVICE_NAME,
	.fops = &device_fops,
	.mode = 0666,
};

/* NULL if @file is not ours. */
struct pmc_ksession *pmc_device_session(const struct file *file)
{
	return file->f_op == &device_fops ? file->private_data : NULL;
}

int __init pmc_device_init(void)
{
	return misc_register(&device);
}

void pmc_device_exit(void)
{
	misc_deregister(&device);
}
