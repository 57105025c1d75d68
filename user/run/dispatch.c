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
void dispatch_begin(struct dispatch *dispatch, const struct options *options)
{
	bool samples = !(options->id & COMMANDS_COUNTING);
	bool vm_rows = options->id & (COMMAND_VM | COMMAND_SERVE);

	dispatch->model = (struct model){
		.events = &options->events,
		.grouping = samples ? BY_NOTHING : options->grouping,
		.targeted = dispatch->header.targeted && !vm_rows,
		.topology = &dispatch->header.topology,
		.vm_needs = vm_needs_of(options),
		.replayed = options->input,
		.lacks_samples = options->input &&
				 dispatch->header.key == PMC_KEY_VM,
		.start_flags = dispatch->header.grant.flags,
	};
	model_init(&dispatch->model, &dispatch->header.grant.cpus);
}

static void take_usage(struct dispatch *dispatch,
		       const struct pmc_record *record)
{
	dispatch->has_usage = true;
	dispatch->user_ns = info_number(record, "user_ns", 0);
	dispatch->system_ns = info_number(record, "system_ns", 0);
}

static void pass_on(struct dispatch *dispatch, const struct pmc_record *record,
		    int cpu)
{
	if (info_is(record, "usage"))
		take_usage(dispatch, record);
	if (dispatch->tap.fn)
		dispatch->tap.fn(record, cpu, dispatch->tap.data);
}

void dispatch_record(const struct pmc_record *record, int cpu, void *data)
{
	model_feed(record, cpu, &((struct dispatch *)data)->model);
	pass_on(data, record, cpu);
}

void dispatch_uncounted(const struct pmc_record *record, int cpu, void *data)
{
	model_skip(record, cpu, &((struct dispatch *)data)->model);
	pass_on(data, record, cpu);
}

void dispatch_free(struct dispatch *dispatch)
{
	model_free(&dispatch->model);
	header_free(&dispatch->header);
	*dispatch = (struct dispatch){ .tap = dispatch->tap,
				       .batch_tap = dispatch->batch_tap };
}
