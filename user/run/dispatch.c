// SPDX-License-Identifier: GPL-2.0-only
#include "dispatch.h"

/* Profiles need every VM's name at their end, and --vm has totals. */
static struct vm_needs vm_needs_of(const struct options *options)
{
	bool may_unfold = options->id == COMMAND_VM &&
			  options_allow_screen(options);
	bool named = options->id != COMMAND_STAT && !options->input;

	return (struct vm_needs){
		.get_cmdline = named ? cmdline_read : NULL,
		.filter = &options->filter,
		.keep = options->id & (COMMAND_REPORT | COMMAND_DIFF) ?
				KEEP_ALL :
			options->id == COMMAND_VM ? KEEP_CHOSEN :
						    KEEP_NONE,
		.fold_vcpus = !options->per_vcpu && !may_unfold,
		.fold_retired = !options->per_vcpu,
	};
}

/* Those that sample show no rows, and need no account for each thread. */
void feed_begin(struct feed *feed, const struct options *options)
{
	bool samples = !(options->id & COMMANDS_COUNTING);
	bool vm_rows = options->id & (COMMAND_VM | COMMAND_SERVE);

	feed->model = (struct model){
		.events = &options->events,
		.grouping = samples ? BY_NOTHING : options->grouping,
		.targeted = feed->description.targeted && !vm_rows,
		.topology = &feed->description.topology,
		.vm_needs = vm_needs_of(options),
		.replayed = options->input,
		.lacks_samples = options->input &&
				 feed->description.key == PMC_KEY_VM,
		.start_flags = feed->description.grant.flags,
	};
	model_init(&feed->model, &feed->description.grant.cpus);
}

static void take_usage(struct feed *feed, const struct pmc_record *record)
{
	feed->has_usage = true;
	feed->user_ns = info_number(record, "user_ns", 0);
	feed->system_ns = info_number(record, "system_ns", 0);
}

static void pass_on(struct feed *feed, const struct pmc_record *record, int cpu)
{
	if (info_is(record, "usage"))
		take_usage(feed, record);
	if (feed->tap.fn)
		feed->tap.fn(record, cpu, feed->tap.data);
}

void feed_record(const struct pmc_record *record, int cpu, void *data)
{
	model_feed(record, cpu, &((struct feed *)data)->model);
	pass_on(data, record, cpu);
}

void feed_uncounted(const struct pmc_record *record, int cpu, void *data)
{
	model_skip(record, cpu, &((struct feed *)data)->model);
	pass_on(data, record, cpu);
}

void feed_free(struct feed *feed)
{
	model_free(&feed->model);
	description_free(&feed->description);
	*feed = (struct feed){ .tap = feed->tap, .run_tap = feed->run_tap };
}
