// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds VMs through the descriptors of their VMMs. KVM exports no list, and a descriptor
 * is the only thing that can keep a VM alive for us.
 */
#include <linux/fdtable.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/kvm_host.h>
#include <linux/magic.h>
#include <linux/mmu_notifier.h>
#include <linux/sched/signal.h>

#include "compat.h"
#include "fd-scan.h"

enum kvm_file { NOT_KVM_FILE, VM_FILE, VCPU_FILE };

static enum kvm_file kind_of(const struct file *file)
{
	const char *name;

	/* Anyone can name a file; only the kernel names an anonymous inode. */
	if (file_inode(file)->i_sb->s_magic != ANON_INODE_FS_MAGIC ||
	    file->f_mode & FMODE_PATH || !file->private_data)
		return NOT_KVM_FILE;

	name = file->f_path.dentry->d_name.name;
	if (!strcmp(name, "kvm-vm"))
		return VM_FILE;
	return str_has_prefix(name, "kvm-vcpu:") ? VCPU_FILE : NOT_KVM_FILE;
}

/* The VM that @file keeps alive, or NULL. */
static struct kvm *vm_of(const struct file *file)
{
	enum kvm_file kind = kind_of(file);

	if (kind == VCPU_FILE)
		return ((struct kvm_vcpu *)file->private_data)->kvm;
	return kind == VM_FILE ? file->private_data : NULL;
}

/* Under RCU. Calls @fn under task_lock() for the first that has not exited, if there is any. */
void pmc_with_live_thread(struct task_struct *process, void (*fn)(struct task_struct *, void *),
			  void *data)
{
	struct task_struct *task;
	bool alive;

	if (process->flags & PF_KTHREAD)
		return;
	for_each_thread(process, task) {
		task_lock(task);
		alive = task->mm && task->files;
		if (alive)
			fn(task, data);
		task_unlock(task);
		if (alive)
			return;
	}
}

struct fd_scan {
	pmc_file_fn *on_vm, *on_vcpu;
	struct task_struct *task;
};

static int visit_file(const void *data, struct file *file, unsigned int fd)
{
	const struct fd_scan *scan = data;
	enum kvm_file kind = kind_of(file);

	if (kind == VM_FILE && scan->on_vm)
		scan->on_vm(file->private_data, scan->task);
	else if (kind == VCPU_FILE)
		scan->on_vcpu(file->private_data, scan->task);
	return 0;
}

static void visit_thread(struct task_struct *task, void *data)
{
	struct fd_scan *scan = data;

	scan->task = task;
	/* KVM watches the address space of every VMM. */
	if (mm_has_notifiers(task->mm))
		iterate_fd(task->files, 0, visit_file, scan);
}

void pmc_scan_fds(pmc_file_fn *on_vm, pmc_file_fn *on_vcpu)
{
	struct fd_scan scan = { .on_vm = on_vm, .on_vcpu = on_vcpu };
	struct task_struct *process;

	rcu_read_lock();
	for_each_process(process)
		pmc_with_live_thread(process, visit_thread, &scan);
	rcu_read_unlock();
}

static struct kvm *vm_at(struct files_struct *files, unsigned int fd)
{
	const struct file *file = files_lookup_fd_locked(files, fd);

	return file ? vm_of(file) : NULL;
}

static struct kvm *find_vm(struct files_struct *files, const struct kvm *wanted, unsigned int *hint)
{
	unsigned int fd, end = min(files_fdtable(files)->max_fds, PMC_FD_SEARCH_LIMIT);
	struct kvm *kvm = vm_at(files, READ_ONCE(*hint));

	for (fd = 0; kvm != wanted && fd < end; fd++) {
		kvm = vm_at(files, fd);
		if (kvm == wanted)
			WRITE_ONCE(*hint, fd);
	}
	return kvm == wanted ? kvm : NULL;
}

struct vm_search {
	const struct kvm *wanted;
	unsigned int *hint;
	void (*fn)(struct kvm *kvm, void *data);
	void *data;
	struct kvm *found;
};

static void search_thread(struct task_struct *task, void *data)
{
	struct vm_search *search = data;

	spin_lock(&task->files->file_lock);
	search->found = find_vm(task->files, search->wanted, search->hint);
	if (search->found)
		search->fn(search->found, search->data);
	spin_unlock(&task->files->file_lock);
}

/*
 * Under RCU. Calls @fn if @process has a descriptor for @wanted, with the table locked. We
 * take no reference, or it might fall to us to destroy the VM. @fd is where to look first.
 */
bool pmc_with_vm_file(struct task_struct *process, const struct kvm *wanted, unsigned int *fd,
		      void (*fn)(struct kvm *kvm, void *data), void *data)
{
	struct vm_search search = { wanted, fd, fn, data };

	pmc_with_live_thread(process, search_thread, &search);
	return search.found;
}

static struct file *get_if_of(unsigned int fd, const struct kvm *wanted, struct kvm **kvm)
{
	struct file *file = fget(fd);

	if (!file)
		return NULL;
	*kvm = vm_of(file);
	if (*kvm == wanted)
		return file;
	fput(file);
	return NULL;
}

/*
 * The same among the current task's descriptors, where no lock may be taken. Each that it
 * looks at comes out of @budget. A vhost task is a thread of its VMM, but has no table.
 */
struct file *pmc_get_own_vm_file(const struct kvm *wanted, unsigned int hint, int *budget,
				 struct kvm **kvm)
{
	struct file *file;
	unsigned int fd;

	if (!current->files)
		return NULL;
	file = get_if_of(hint, wanted, kvm);
	for (fd = 0; !file && (*budget)-- > 0; fd++)
		file = get_if_of(fd, wanted, kvm);
	return file;
}
