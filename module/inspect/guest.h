/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the files of inspect/ share with each other and with arch/.
 *
 * A guest's memory is read where its VMM has it mapped, and only through the pages that GUP
 * gives without a fault. So no device is read, and an outdated slot leads at worst to other
 * memory of the VMM's, which the caller may read anyway.
 */
#ifndef PMC_INSPECT_GUEST_H
#define PMC_INSPECT_GUEST_H

#include <linux/kref.h>

#include "uapi/pmcmod.h"
#include "uapi/pmcmod_stream.h"

struct kvm_vcpu;

struct pmc_guest_slot {
	u64 start, size;	/* in the guest's physical memory */
	unsigned long mapped_at;
};

/* It never changes, but is replaced. Its session and its file each hold a reference. */
struct pmc_guest {
	struct kref ref;
	struct rcu_head rcu;
	struct mm_struct *mm;	/* the VMM's; its memory may be gone */
	struct pmc_guest_layout layout;
	u64 end;		/* of its last slot */
	unsigned int nr_slots;
	struct pmc_guest_slot slots[];	/* by rising address */
};

#define PMC_GUEST_HELD_PAGES	16

/* A guest's memory as one vCPU sees it, while that stands still. */
struct pmc_guest_view {
	const struct pmc_guest *guest;
	u64 root;		/* of its page tables */
	u64 cpu_base;		/* of its kernel's data for this CPU */
	u64 sp, fp;
	bool in_kernel;
	/* The latest translation. */
	u64 page, page_size, physical;
	/* Pages that have been read, and are held until the sample is written. */
	struct {
		u64 frame;
		struct page *page;
	} held[PMC_GUEST_HELD_PAGES];
	/* The parts of its kernel's stack that are to be copied. */
	struct pmc_guest_stack stack;
};

/* memory.c */
const struct pmc_guest_slot *pmc_guest_find_slot(const struct pmc_guest *guest, u64 physical);
struct file *pmc_guest_open(struct pmc_guest *guest);
void pmc_guest_put(struct pmc_guest *guest);

/* sample.c. On the vCPU's own thread, in any context. */
const void *pmc_guest_page(struct pmc_guest_view *view, u64 physical);
bool pmc_guest_read(struct pmc_guest_view *view, void *to, u64 from, size_t size);
bool pmc_guest_read_data(struct pmc_guest_view *view, void *to, u64 from, size_t size);

/* arch/. The vCPU may be running. Its address space may be one that has long gone, or 0. */
bool pmc_arch_guest_is_encrypted(const struct kvm_vcpu *vcpu);
u64 pmc_arch_last_address_space(const struct kvm_vcpu *vcpu);

/*
 * Wherever pmc_kvm_ops.locate() has succeeded. The first fills in the registers, and is false
 * if the vCPU cannot be running the layout's kernel. The last returns the number of the
 * task's own @frames, and fills in the view's stack.
 */
bool pmc_arch_guest_view(struct pmc_guest_view *view, const struct kvm_vcpu *vcpu);
bool pmc_arch_guest_translate(struct pmc_guest_view *view, u64 address);
unsigned int pmc_arch_guest_unwind(struct pmc_guest_view *view, u64 *frames);

#endif /* PMC_INSPECT_GUEST_H */
