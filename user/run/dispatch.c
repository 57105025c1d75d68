// SPDX-License-Identifier: GPL-2.0-only
#include "dispatch.h"

static struct vm_needs vm_needs_of(const struct options *options)
{
	const struct behaviour *behaviour = &options->behaviour;

	return (struct vm_needs){
		.get_cmdline = behaviour->unnamed_vms || options->input ? NULL : cmdline_read,
		.filter = &options->filter,
		.keep = behaviour->keep_vms,
		.fold_vcpus = !options->per_vcpu && !behaviour->unfolds_vms,
		.fold_retired = !options->per_vcpu,
	};
}

void dispatch_begin(struct dispatch *dispatch, const struct options *options)
{
	dispatch->model = (struct model){
		.events = &options->events,
		.grouping = options->behaviour.rows ? options->grouping : BY_NOTHING,
		.targeted = dispatch->header.targeted && !has_vm_rows(options),
		.topology = &dispatch->header.topology,
		.vm_needs = vm_needs_of(options),
		.replayed = options->input,
		.lacks_samples = options->input && dispatch->header.key == PMC_KEY_VM,
		.start_flags = dispatch->header.grant.flags,
	};
	model_init(&dispatch->model, &dispatch->header.grant.cpus);
}

static void take_usage(struct dispatch *dispatch, const struct pmc_record *record)
{
	dispatch->has_usage = true;
	dispatch->user_ns = info_number(record, "user_ns", 0);
	dispatch->system_ns = info_number(record, "system_ns", 0);
}

static void pass_on(struct dispatch *dispatch, const struct pmc_record *record, int cpu)
{
	if (info_is(record, "usage"))
		take_usage(dispatch, record);
	if (dispatch->sink.fn)
		dispatch->sink.fn(record, cpu, dispatch->sink.data);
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
	*dispatch = (struct dispatch){ .sink = dispatch->sink, .on_batch = dispatch->on_batch };
}
