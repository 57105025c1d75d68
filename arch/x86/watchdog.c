// SPDX-License-Identifier: GPL-2.0-only
/*
 * Pausing the NMI watchdog, which holds a counter on a default boot.
 *
 * Its sysctl is the only switch that a module can reach. We open it with the
 * caller's credentials, so the caller gains no power, and keep it open, so that
 * no way of killing the caller leaves the watchdog off. Called under the
 * engine's lock, without cpus_read_lock(), which the sysctl takes.
 */
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/workqueue.h>

#include "module/core/kprobe.h"
#include "x86.h"

#define SYSCTL "/proc/sys/kernel/nmi_watchdog"

static struct file *paused;
static struct kprobe kprobe;
static bool kprobe_placed, stays_off;

/* The sysctl reads 0 during the pause, so only the write shows that someone wants it so. */
static int sysctl_used(struct kprobe *unused, struct pt_regs *regs)
{
	int write = regs_get_kernel_argument(regs, 1);
	const char *text = (const char *)regs_get_kernel_argument(regs, 2);

	if (write)
		WRITE_ONCE(stays_off, *skip_spaces(text) == '0');
	return 0;
}

static struct file *open_sysctl(int flags)
{
	struct file *file = filp_open(SYSCTL, flags | O_NONBLOCK, 0);

	/* A container may have mounted anything there. */
	if (!IS_ERR(file) &&
	    (file_inode(file)->i_sb->s_magic != PROC_SUPER_MAGIC ||
	     strcmp(file->f_path.dentry->d_name.name, kbasename(SYSCTL)))) {
		fput(file);
		return ERR_PTR(-ENOENT);
	}
	return file;
}

static int write_sysctl(struct file *file, char digit)
{
	loff_t pos = 0;
	ssize_t ret = kernel_write(file, &digit, 1, &pos);

	return min_t(ssize_t, ret, 0);
}

bool pmc_watchdog_is_on(void)
{
	struct file *file = open_sysctl(O_RDONLY);
	char text[4] = "0";
	loff_t pos = 0;

	if (!IS_ERR(file)) {
		kernel_read(file, text, sizeof(text), &pos);
		fput(file);
	}
	return text[0] != '0';
}

/* Returns 1 if it paused the watchdog, and 0 if that was off. */
int pmc_watchdog_pause(struct pmc_error *err)
{
	struct file *file;
	int ret;

	if (!pmc_watchdog_is_on())
		return 0;

	file = open_sysctl(O_WRONLY);
	ret = PTR_ERR_OR_ZERO(file);
	if (!ret) {
		ret = write_sysctl(file, '0');
		if (ret)
			fput(file);
	}
	if (ret)
		return pmc_fail(err, -EBUSY,
				"the PMU is held by the NMI watchdog, which this process may not pause (error %d on %s); run as root, or first run: sysctl kernel.nmi_watchdog=0",
				ret, SYSCTL);
	paused = file;
	stays_off = false;
	kprobe = PMC_KPROBE("proc_nmi_watchdog", sysctl_used);
	kprobe_placed = !register_kprobe(&kprobe);
	return 1;
}

/*
 * A worker has root's credentials, whoever closed the session. It writes 0
 * first: a 1 written during the claim was accepted, but found no counter, and
 * only a change makes the watchdog try again.
 */
static void resume(struct work_struct *work)
{
	if (write_sysctl(paused, '0') || write_sysctl(paused, '1'))
		pr_err("could not turn the NMI watchdog back on; run: sysctl kernel.nmi_watchdog=1\n");
}

static DECLARE_WORK(resume_work, resume);

void pmc_watchdog_resume(void)
{
	if (!paused)
		return;
	if (kprobe_placed)
		unregister_kprobe(&kprobe);
	if (!stays_off) {
		queue_work(system_long_wq, &resume_work);
		flush_work(&resume_work);
	}
	fput(paused);
	paused = NULL;
}
