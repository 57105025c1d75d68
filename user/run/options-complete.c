// SPDX-License-Identifier: GPL-2.0-only
/* Checks and defaults that concern the options as a whole. */
#include "inspect/inspector.h"
#include "options.h"
#include "symbol/elf-file.h"
#include "util/text.h"

#define VM_INTERVAL_MS 1000
#define USUAL_FREQUENCY 997 /* out of step with every kernel's tick */

bool options_name_no_event(const struct options *options)
{
	const struct event_list *events = &options->events;

	return !events->n && !events->asked_metrics && !events->optional_metrics &&
	       !events->other_metrics;
}

char *refuse_for_input(const char *what)
{
	return xasprintf("-i reads what has been recorded; give %s to pmcread record instead",
			 what);
}

/* Where there are no rows, tasks and CPUs choose among a recording's records. */
char *options_check_input(const struct options *options)
{
	const struct sampling *sampling = &options->events.sampling;

	if (!options->input)
		return NULL;
	if (options->command)
		return refuse_for_input("a COMMAND");
	if (options->events.n)
		return refuse_for_input("a choice of events");
	if (sampling->period || sampling->frequency || sampling->stacks || sampling->registers ||
	    options->side_band)
		return refuse_for_input("the options for sampling and tracing");
	if (options->labels || options->resctrl)
		return refuse_for_input("--labels and --resctrl");
	if (options->ring_size)
		return refuse_for_input("-m");
	if (options->behaviour.rows && (options->pids.n || options->tids.n || options->cpus_given))
		return refuse_for_input("a choice of tasks or CPUs");
	return NULL;
}

char *options_complete_vms(struct options *options)
{
	if (options->input)
		return options_check_input(options);
	if (!options->command && !options->interval_ms)
		options->interval_ms = VM_INTERVAL_MS;
	return options_name_no_event(options) ? events_parse(&options->events, VM_EVENTS) : NULL;
}

char *options_complete_sampling(struct options *options)
{
	struct sampling *sampling = &options->events.sampling;

	if (options->inspect && inspector_unsupported)
		return xstrdup(inspector_unsupported);
	if (sampling->period && sampling->frequency)
		return xstrdup("-c and -F each set how often to sample; drop one");
	if ((options->all_cpus || options->grouping == BY_VM) &&
	    (options->pids.n || options->tids.n))
		return xstrdup("-p and -t choose tasks, as -a and --vm do; drop one");
	if (sampling->period && sampling->period < PMC_MIN_PERIOD &&
	    !samplers_are_traced(&options->events))
		return xasprintf(
			"-c takes a number from %u to %u, not '%u'; only tracepoints, switches and faults can have less",
			PMC_MIN_PERIOD, PMC_MAX_PERIOD, sampling->period);
	if (sampling->frequency && samplers_are_traced(&options->events))
		notice("-F does not apply to these events, which sample each time; -c N takes one in N");
	sampling->off_cpu |= !!samplers_off_cpu(&options->events);
	if (sampling->off_cpu && options->cpus_given)
		return xstrdup(
			"a task that sleeps can wake up on any CPU; drop -C, or give it to report");
	if (sampling->off_cpu) {
		sampling->stacks = true;
		options->side_band |= PMC_SIDE_SWITCHES;
	}
	sampling->for_vms = options->grouping == BY_VM;
	if (!sampling->period && !sampling->frequency)
		sampling->frequency = USUAL_FREQUENCY;
	if (!sampling->stacks || sampling->frame_pointers || sampling->stack_copy)
		return NULL;
	if (elf_file_unsupported)
		notice("stacks will follow frame pointers alone, since %s", elf_file_unsupported);
	else
		sampling->stack_copy = PMC_MAX_STACK_COPY;
	return NULL;
}

char *options_add_sampler(struct options *options, const struct pmc_caps *caps)
{
	samplers_add_default(&options->events, caps);
	return NULL;
}

enum pmc_key options_key(const struct options *options)
{
	static const enum pmc_key keys[] = {
		[BY_VM] = PMC_KEY_VM,	      [BY_NOTHING] = PMC_KEY_NONE,  [BY_CPU] = PMC_KEY_NONE,
		[BY_THREAD] = PMC_KEY_THREAD, [BY_CGROUP] = PMC_KEY_CGROUP,
	};

	if (options->behaviour.names_tasks ||
	    (!options->behaviour.rows && options->grouping != BY_VM))
		return PMC_KEY_THREAD;
	return keys[options->grouping];
}

/* Live, the module chooses tasks and CPUs, and follows what the tasks start. */
struct selection options_selection(const struct options *options)
{
	struct selection selection = {
		.vms = options->grouping == BY_VM ? &options->filter : NULL,
	};

	if (options->input) {
		selection.pids = ids_of(&options->pids);
		selection.tids = ids_of(&options->tids);
		selection.cpus = options->cpus_given ? &options->cpus : NULL;
	}
	return selection;
}
