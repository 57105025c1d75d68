// SPDX-License-Identifier: GPL-2.0-only
/* Finds VMs through the descriptors of their VMMs, since KVM exports no list. */
#include <linux/fdtable.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/mmu_notifier.h>
#include <linux/sched/signal.h>

#include "fd-scan.h"

struct fd_scan {
	pmc_file_fn *on_vm, *on_vcpu;
	struct task_struct *task;
};

static int visit_file(const void *data, struct file *file, unsigned int fd)
{
	const struct fd_scan *scan = data;
	const char *name;

	/* Anyone can name a file; only the kernel names an anonymous inode. */
	if (file_inode(file)->i_sb->s_magic != ANON_INODE_FS_MAGIC ||
	    file->f_mode & FMODE_PATH || !file->private_data)
		return 0;

	name = file->f_path.dentry->d_name.name;
	if (scan->on_vm && !strcmp(name, "kvm-vm"))
		scan->on_vm(file->private_data, scan->task);
	else if (str_has_prefix(name, "kvm-vcpu:"))
		scan->on_vcpu(file->private_data, scan->task);
	return 0;
}

/* Through the first thread that has not exited, which need not be the leader. */
static void visit_process(struct task_struct *process, struct fd_scan *scan)
{
	struct task_struct *task;
	bool alive;

	for_each_thread(process, task) {
		task_lock(task);
		alive = task->mm && task->files;
		/* KVM watches the address space of every VMM. */
		if (alive && mm_has_notifiers(task->mm)) {
			scan->task = task;
			iterate_fd(task->files, 0, visit_file, scan);
		}
		task_unlock(task);
		if (alive)
			return;
	}
}

void pmc_scan_fds(pmc_file_fn *on_vm, pmc_file_fn *on_vcpu)
{
	struct fd_scan scan = { .on_vm = on_vm, .on_vcpu = on_vcpu };
	struct task_struct *process;

	rcu_read_lock();
	for_each_process(process)
		if (!(process->flags & PF_KTHREAD))
			visit_process(process, &scan);
	rcu_read_unlock();
}
