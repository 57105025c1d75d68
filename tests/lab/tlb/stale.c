// SPDX-License-Identifier: GPL-2.0-only
/*
 * On CPU 0 or 1: maps one page and then another at the same address, and counts how
 * often the other CPU still reads the first.
 */
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/smp.h>
#include <linux/vmalloc.h>

#define ROUNDS 100

static int reused, stale;
module_param(reused, int, 0444);
module_param(stale, int, 0444);

static unsigned long seen;

static void look(void *address)
{
	seen = READ_ONCE(*(unsigned long *)address);
}

/* Returns where the other CPU was shown @page. */
static void *show(struct page *page)
{
	void *address = vmap(&page, 1, VM_MAP, PAGE_KERNEL);

	if (!address)
		return NULL;
	*(unsigned long *)page_address(page) = page_to_pfn(page);
	smp_call_function_single(!raw_smp_processor_id(), look, address, true);
	stale += seen != page_to_pfn(page);
	vunmap(address);
	vm_unmap_aliases();
	return address;
}

static int __init stale_init(void)
{
	struct page *pages = alloc_pages(GFP_KERNEL, 1);

	if (!pages)
		return -ENOMEM;
	for (int i = 0; i < ROUNDS; i++) {
		void *first = show(pages);

		reused += first && show(pages + 1) == first;
	}
	__free_pages(pages, 1);
	return 0;
}

static void __exit stale_exit(void)
{
}

module_init(stale_init);
module_exit(stale_exit);

MODULE_DESCRIPTION("Looks for stale translations of kernel addresses");
MODULE_LICENSE("GPL");
