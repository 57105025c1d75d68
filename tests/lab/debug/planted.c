// SPDX-License-Identifier: GPL-2.0-only
/* insmod pmcmod.ko bug=NAME: commits one bug, for a checking kernel to find. */
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/smp.h>

static char *bug = "";
module_param(bug, charp, 0);

/* Reachable until the module goes, so only a scan after that finds them. */
static void *volatile kept[16];

static void leak(void)
{
	for (int i = 0; i < ARRAY_SIZE(kept); i++)
		kept[i] = kzalloc(1000, GFP_KERNEL);
}

static void use_after_free(void)
{
	kept[0] = kzalloc(1000, GFP_KERNEL);
	kfree(kept[0]);
	READ_ONCE(*(char *)kept[0]);
}

static void warning(void)
{
	WARN(true, "planted");
}

static void shift(void)
{
	volatile unsigned int bits = 32;

	bits = 1U << bits;
}

static void nest(struct mutex *outer, struct mutex *inner)
{
	mutex_lock(outer);
	mutex_lock(inner);
	mutex_unlock(inner);
	mutex_unlock(outer);
}

static void lock_order(void)
{
	static DEFINE_MUTEX(one);
	static DEFINE_MUTEX(other);

	nest(&one, &other);
	nest(&other, &one);
}

static void atomic_sleep(void)
{
	preempt_disable();
	might_sleep();
	preempt_enable();
}

static unsigned long contended;

static void contend(void *unused)
{
	for (int i = 0; i < 100000; i++) {
		contended++;
		barrier();
	}
}

static void race(void)
{
	on_each_cpu(contend, NULL, true);
}

static const struct {
	const char *name;
	void (*commit)(void);
} bugs[] = {
	{ "leak", leak },
	{ "use-after-free", use_after_free },
	{ "warning", warning },
	{ "shift", shift },
	{ "lock-order", lock_order },
	{ "atomic-sleep", atomic_sleep },
	{ "data-race", race },
};

static int __init planted_init(void)
{
	for (int i = 0; i < ARRAY_SIZE(bugs); i++)
		if (!strcmp(bug, bugs[i].name))
			bugs[i].commit();
	return 0;
}

static void __exit planted_exit(void)
{
}

module_init(planted_init);
module_exit(planted_exit);

MODULE_DESCRIPTION("Bugs that prove the lab's checking kernels");
MODULE_LICENSE("GPL");
