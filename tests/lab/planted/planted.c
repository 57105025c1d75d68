// SPDX-License-Identifier: GPL-2.0-only
/*
 * For a Linux guest of the lab: a module that works, and that damages its kernel. Each
 * parameter takes a number, and acts as it is written.
 */
#include <linux/module.h>
#include <linux/sched/signal.h>

#define ACTION(name)                                                              \
	static int name##_set(const char *text, const struct kernel_param *param) \
	{                                                                         \
		unsigned long value;                                              \
		int ret = kstrtoul(text, 0, &value);                              \
                                                                                  \
		if (!ret)                                                         \
			name(value);                                              \
		return ret;                                                       \
	}                                                                         \
	module_param_call(name, name##_set, NULL, NULL, 0200)

static noinline __noclone void planted_inner(unsigned long turns)
{
	while (turns--)
		barrier();
}

static noinline __noclone void planted_outer(unsigned long turns)
{
	planted_inner(turns);
	cond_resched();
}

static void spin(unsigned long millions)
{
	while (millions--)
		planted_outer(1000000);
}
ACTION(spin);

/* The lists of modules and of tasks never end from then on. */
static void loop_lists(unsigned long unused)
{
	struct task_struct *first = next_task(&init_task);

	THIS_MODULE->list.next = &THIS_MODULE->list;
	first->tasks.next = &first->tasks;
}
ACTION(loop_lists);

/* Every name would go to its neighbour. */
static void falsify(char *page)
{
	static const char key[] = "SYMBOL(kallsyms_offsets)=";
	char *digits = strstr(page, key) + strlen(key);

	snprintf(digits, 17, "%llx", simple_strtoull(digits, NULL, 16) + sizeof(int));
	digits[16] = '\n';
}

/* A false VMCOREINFO, to which the kernel's own data points. It takes &vmcoreinfo_data. */
static void forge(unsigned long pointer)
{
	char *page = (char *)get_zeroed_page(GFP_KERNEL);

	falsify(memcpy(page, *(char **)pointer, PAGE_SIZE));
	init_task.journal_info = page;
}
ACTION(forge);

static void spoil(unsigned long pointer)
{
	falsify(*(char **)pointer);
}
ACTION(spoil);

MODULE_DESCRIPTION("Work and damage for the tests of pmcread --inspect");
MODULE_LICENSE("GPL");
