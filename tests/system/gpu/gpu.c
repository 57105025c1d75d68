// SPDX-License-Identifier: GPL-2.0-only
/* A device with a PMU of its own, which is unplugged when its parameter is written. */
#include <linux/module.h>
#include <linux/perf_event.h>

static int take_event(struct perf_event *event)
{
	return event->attr.type == event->pmu->type ? 0 : -ENOENT;
}

static int add_event(struct perf_event *event, int flags)
{
	return 0;
}

static void leave_event(struct perf_event *event, int flags)
{
}

static void read_event(struct perf_event *event)
{
}

static struct pmu gpu = {
	.module = THIS_MODULE,
	.task_ctx_nr = perf_invalid_context,
	.event_init = take_event,
	.add = add_event,
	.del = leave_event,
	.start = leave_event,
	.stop = leave_event,
	.read = read_event,
};

static int unplug(const char *value, const struct kernel_param *param)
{
	perf_pmu_unregister(&gpu);
	return 0;
}

module_param_call(unplug, unplug, NULL, NULL, 0200);

static int __init plug(void)
{
	return perf_pmu_register(&gpu, "gpu", -1);
}
module_init(plug);

MODULE_DESCRIPTION("A PMU that goes away under its events");
MODULE_LICENSE("GPL");
