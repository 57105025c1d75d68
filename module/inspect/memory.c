// SPDX-License-Identifier: GPL-2.0-only
/*
 * A guest's physical memory, as a file that can only be read. Unlike /proc/PID/mem it has
 * nothing else of the VMM's, and never reads a page in or gives the guest a new one.
 */
#include <linux/anon_inodes.h>
#include <linux/bsearch.h>
#include <linux/hugetlb.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/userfaultfd_k.h>

#include "inspect.h"

#ifdef PMC_INSPECTS

#define PAGES_AT_ONCE	32

/*
 * FOLL_DUMP does for hugetlbfs what FOLL_NOFAULT does for all else. FOLL_FORCE finds the
 * pages that NUMA balancing has marked. Both matter before Linux 6.6.
 */
#define PRESENT_PAGES	(FOLL_NOFAULT | FOLL_DUMP | FOLL_FORCE)

static int compare_to_slot(const void *key, const void *element)
{
	const struct pmc_guest_slot *slot = element;
	u64 physical = *(const u64 *)key;

	return physical < slot->start ? -1 : physical - slot->start >= slot->size;
}

/* The guest chooses @physical, and could build a Spectre gadget of a walk past its slot. */
const struct pmc_guest_slot *pmc_guest_find_slot(const struct pmc_guest *guest, u64 physical)
{
	const struct pmc_guest_slot *slot = __inline_bsearch(&physical, guest->slots, guest->nr_slots,
							     sizeof(*slot), compare_to_slot);

	barrier_nospec();
	return slot;
}

/* Samples find it under RCU. They use its mm only to compare it. */
static void destroy(struct kref *ref)
{
	struct pmc_guest *guest = container_of(ref, struct pmc_guest, ref);

	mmdrop(guest->mm);
	kvfree_rcu(guest, rcu);
}

void pmc_guest_put(struct pmc_guest *guest)
{
	if (guest)
		kref_put(&guest->ref, destroy);
}

/* Before Linux 6.6, not even those flags keep hugetlbfs from a fault that userfaultfd has set up. */
static long get_present_pages(struct mm_struct *mm, unsigned long start, unsigned long n,
			      struct page **pages)
{
	struct vm_area_struct *vma = find_vma(mm, start);

	if (!vma || (is_vm_hugetlb_page(vma) && userfaultfd_armed(vma)))
		return 0;
	n = min(n, (vma->vm_end - start) >> PAGE_SHIFT);
	return pmc_get_user_pages_remote(mm, start, n, PRESENT_PAGES, pages);
}

/* Returns the bytes that it has read, which are more than none, or an error. */
static ssize_t read_some(const struct pmc_guest *guest, char __user *to, size_t size, u64 from)
{
	const struct pmc_guest_slot *slot = pmc_guest_find_slot(guest, from);
	size_t skip = offset_in_page(from), done = 0;
	struct page *pages[PAGES_AT_ONCE];
	bool failed = false;
	long i, n;

	if (!slot)
		return -ENXIO;
	from -= slot->start;
	size = min3(size, (size_t)(slot->size - from), (size_t)(PAGES_AT_ONCE * PAGE_SIZE - skip));
	if (mmap_read_lock_killable(guest->mm))
		return -EINTR;
	n = get_present_pages(guest->mm, slot->mapped_at + from - skip,
			      DIV_ROUND_UP(skip + size, PAGE_SIZE), pages);
	mmap_read_unlock(guest->mm);

	for (i = 0; i < n; i++, skip = 0) {
		size_t part = min_t(size_t, size - done, PAGE_SIZE - skip);

		failed = failed || copy_to_user(to + done, page_address(pages[i]) + skip, part);
		done += part;
		put_page(pages[i]);
	}
	if (failed)
		return -EFAULT;
	return done ?: -ENXIO;
}

static ssize_t guest_read(struct file *file, char __user *to, size_t size, loff_t *position)
{
	const struct pmc_guest *guest = file->private_data;
	ssize_t done = 0, ret = 0;

	if (!mmget_not_zero(guest->mm))
		return -ESRCH;
	while (done < size && !fatal_signal_pending(current)) {
		ret = read_some(guest, to + done, size - done, *position + done);
		if (ret < 0)
			break;
		done += ret;
		cond_resched();
	}
	mmput(guest->mm);
	*position += done;
	return done ?: ret;
}

static int guest_release(struct inode *inode, struct file *file)
{
	pmc_guest_put(file->private_data);
	return 0;
}

static const struct file_operations guest_fops = {
	.owner = THIS_MODULE,
	.read = guest_read,
	.release = guest_release,
};

struct file *pmc_guest_open(struct pmc_guest *guest)
{
	struct file *file = anon_inode_getfile("pmcmod-guest", &guest_fops, guest, O_RDONLY);

	if (IS_ERR(file))
		return file;
	file->f_mode |= FMODE_PREAD;
	kref_get(&guest->ref);
	return file;
}

#endif /* PMC_INSPECTS */
