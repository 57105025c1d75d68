// SPDX-License-Identifier: GPL-2.0-only
/*
 * Who may inspect which VM, and where its memory is.
 *
 * KVM's memory slots are guarded by SRCU, which a vCPU's thread does not hold when a sample's
 * NMI comes. So a session has a copy of them, which its owner renews from time to time.
 */
#include <linux/file.h>
#include <linux/kvm_host.h>
#include <linux/magic.h>
#include <linux/pid_namespace.h>
#include <linux/sched/mm.h>
#include <linux/security.h>
#include <linux/sort.h>

#include "module/core/alloc.h"
#include "module/core/fd-scan.h"
#include "module/core/session.h"
#include "module/core/vcpu.h"
#include "module/core/vm-registry.h"
#include "inspect.h"

#ifdef PMC_INSPECTS

struct vm_survey {
	struct pmc_inspect_request *request;
	struct mm_struct *mm;
	struct pmc_guest_slot *slots;	/* room for PMC_MAX_GUEST_SLOTS */
	unsigned int nr_slots;		/* may be more */
	bool found, encrypted;
};

/*
 * No module can ask ptrace_may_access(). But procfs does so, and with it every security
 * module, before it opens this file. All its other files that hold an mm need less.
 */
static struct mm_struct *debugged_mm(const struct file *file)
{
	if (file_inode(file)->i_sb->s_magic != PROC_SUPER_MAGIC || !(file->f_mode & FMODE_READ) ||
	    strcmp(file->f_path.dentry->d_name.name, "mem"))
		return NULL;
	return file->private_data;
}

static bool is_ram(const struct kvm_memory_slot *slot)
{
	return slot->id < KVM_USER_MEM_SLOTS &&
	       !(slot->flags & (KVM_MEM_READONLY | KVM_MEMSLOT_INVALID));
}

static void copy_slots(struct vm_survey *survey, struct kvm *kvm)
{
	int bucket, index = srcu_read_lock(&kvm->srcu);
	struct kvm_memslots *slots = kvm_memslots(kvm);
	struct kvm_memory_slot *slot;

	pmc_for_each_memslot(slot, bucket, slots) {
		if (!is_ram(slot))
			continue;
		if (survey->nr_slots++ == PMC_MAX_GUEST_SLOTS)
			goto out;
		survey->slots[survey->nr_slots - 1] = (struct pmc_guest_slot) {
			.start = gfn_to_gpa(slot->base_gfn),
			.size = gfn_to_gpa(slot->npages),
			.mapped_at = slot->userspace_addr,
		};
	}
out:
	srcu_read_unlock(&kvm->srcu, index);
}

/* Under the spinlock that keeps it alive. */
static void survey_vm(struct kvm *kvm, void *data)
{
	struct vm_survey *survey = data;
	struct pmc_inspect_request *request = survey->request;
	const struct kvm_vcpu *vcpu;

	if (kvm->mm != survey->mm)
		return;
	survey->found = true;
	copy_slots(survey, kvm);
	while (request->nr_spaces < PMC_MAX_ADDRESS_SPACES &&
	       (vcpu = pmc_online_vcpu(kvm, request->nr_spaces))) {
		survey->encrypted |= pmc_arch_guest_is_encrypted(vcpu);
		request->spaces[request->nr_spaces++] = pmc_arch_last_address_space(vcpu);
	}
}

static bool survey_if_wanted(struct pmc_vm_ref vm, void *data)
{
	struct vm_survey *survey = data;
	struct task_struct *process;

	if (vm.id != survey->request->vm_id)
		return true;
	process = pid_task(find_pid_ns(vm.pid, &init_pid_ns), PIDTYPE_TGID);
	if (process)
		pmc_with_vm_file(process, vm.kvm, &vm.hints->fd, survey_vm, survey);
	return false;
}

static int by_start(const void *left, const void *right)
{
	const struct pmc_guest_slot *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

static int find_slots(struct vm_survey *survey, struct pmc_error *err)
{
	pmc_vms_visit_mm(survey->mm, survey_if_wanted, survey);
	if (!survey->found)
		return pmc_fail(err, -ESRCH, "that process has no such VM, or no longer");
	/* Until then, nothing shows that it is to be encrypted. */
	if (!survey->request->nr_spaces)
		return pmc_fail(err, -EAGAIN, "it has no vCPU yet");
	if (survey->encrypted)
		return pmc_fail(err, -EKEYREJECTED, "its memory is encrypted");
	if (survey->nr_slots > PMC_MAX_GUEST_SLOTS)
		return pmc_fail(err, -E2BIG, "it has over %d memory slots", PMC_MAX_GUEST_SLOTS);
	sort(survey->slots, survey->nr_slots, sizeof(*survey->slots), by_start, NULL);
	return 0;
}

static struct pmc_guest *create(const struct vm_survey *survey)
{
	struct pmc_guest *guest = kvmalloc(struct_size(guest, slots, survey->nr_slots), PMC_GFP);

	if (!guest)
		return ERR_PTR(-ENOMEM);
	kref_init(&guest->ref);
	mmgrab(survey->mm);
	guest->mm = survey->mm;
	guest->layout = survey->request->layout;
	guest->nr_slots = survey->nr_slots;
	memcpy(guest->slots, survey->slots, flex_array_size(guest, slots, guest->nr_slots));
	if (guest->nr_slots)
		guest->end = guest->slots[guest->nr_slots - 1].start +
			     guest->slots[guest->nr_slots - 1].size;
	return guest;
}

static struct pmc_guest *find_guest(struct pmc_inspect_request *request, struct mm_struct *mm,
				    struct pmc_error *err)
{
	struct vm_survey survey = { .request = request, .mm = mm };
	struct pmc_guest *guest;
	int ret;

	survey.slots = kvmalloc_array(PMC_MAX_GUEST_SLOTS, sizeof(*survey.slots), PMC_GFP);
	if (!survey.slots)
		return ERR_PTR(-ENOMEM);
	ret = find_slots(&survey, err);
	guest = ret ? ERR_PTR(ret) : create(&survey);
	kvfree(survey.slots);
	return guest;
}

struct file *pmc_inspect(struct pmc_ksession *session, struct pmc_inspect_request *request,
			 struct pmc_error *err)
{
	struct mm_struct *mm = debugged_mm(request->vmm_memory);
	struct pmc_guest *guest, *old;
	struct file *file;

	lockdep_assert_held(&session->lock);

	/* Like /dev/mem, at either level. */
	if (security_locked_down(LOCKDOWN_DEV_MEM))
		return ERR_PTR(pmc_fail(err, -EPERM,
					"the kernel is locked down, so no guest's memory is read; drop --inspect"));
	if (!mm)
		return ERR_PTR(pmc_fail(err, -EBADF, "that descriptor is not an open /proc/PID/mem"));

	guest = find_guest(request, mm, err);
	if (IS_ERR(guest))
		return ERR_CAST(guest);
	file = pmc_guest_open(guest);
	if (IS_ERR(file)) {
		pmc_guest_put(guest);
		return file;
	}
	old = xa_store(&session->guests, request->vm_id, guest, GFP_KERNEL);
	if (xa_is_err(old)) {
		fput(file);
		pmc_guest_put(guest);
		return ERR_PTR(xa_err(old));
	}
	pmc_guest_put(old);
	return file;
}

void pmc_inspect_end(struct pmc_ksession *session, u64 vm_id)
{
	lockdep_assert_held(&session->lock);

	pmc_guest_put(xa_erase(&session->guests, vm_id));
}

void pmc_inspect_end_all(struct pmc_ksession *session)
{
	struct pmc_guest *guest;
	unsigned long vm_id;

	xa_for_each(&session->guests, vm_id, guest)
		pmc_inspect_end(session, vm_id);
}

#endif /* PMC_INSPECTS */
