// SPDX-License-Identifier: GPL-2.0-only
/* Whoever loads this sleeps as a real-time task. A timer wakes it, and then spins for 20 ms. */
#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/hrtimer.h>
#include <linux/module.h>
#include <linux/sched.h>

static DECLARE_COMPLETION(expired);
static struct hrtimer timer;

static enum hrtimer_restart wake_and_spin(struct hrtimer *unused)
{
	complete(&expired);
	mdelay(20);
	return HRTIMER_NORESTART;
}

static int __init slow_timer_init(void)
{
	sched_set_fifo(current);
	hrtimer_init(&timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
	timer.function = wake_and_spin;
	hrtimer_start(&timer, ms_to_ktime(50), HRTIMER_MODE_REL_HARD);
	wait_for_completion(&expired);
	hrtimer_cancel(&timer);
	return 0;
}
module_init(slow_timer_init);

MODULE_DESCRIPTION("An interrupt that keeps a real-time task waiting");
MODULE_LICENSE("GPL");
