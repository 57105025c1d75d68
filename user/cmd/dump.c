// SPDX-License-Identifier: GPL-2.0-only
/* pmcread dump */
#include <inttypes.h>
#include <stdlib.h>

#include "commands.h"
#include "model/proc.h"
#include "model/queue.h"
#include "notices.h"
#include "run.h"
#include "view/records.h"
#include "view/text.h"

struct dump {
	struct run run; /* first, so that one leads to the other */
	struct queue queue;
	struct vms vms; /* for their names */
	struct printer printer;
};

/* A VM is named at once, while its process is there to ask. */
static void take(const struct pmc_record *record, int cpu, void *data)
{
	struct dump *dump = data;

	if (cpu < 0)
		vms_feed(&dump->vms, record);
	if (record->type <= PMC_RECORD_THROTTLE)
		queue_add(&dump->queue, record, cpu);
}

static bool print_until(struct dump *dump, uint64_t time)
{
	dump->printer.out = dump->run.output.file;
	queue_release(&dump->queue, time, print_record, &dump->printer);
	return run_flush_output(&dump->run);
}

/* Every CPU has answered a flush since, so nothing older is still to come. */
static bool print_interval(struct run *run)
{
	return print_until((struct dump *)run, run->live.model.to);
}

static void sum_up(const struct printer *printer)
{
	const struct losses *lost = &printer->all_losses;

	notice("%" PRIu64 " samples, %" PRIu64 " lost", printer->samples,
	       lost->full + lost->nested);
	if (lost->full)
		notice("the rings were full; raise -m, sample less often, or write to something faster");
	if (printer->throttles)
		notice("sampling was throttled to protect the host; weigh each sample by its period");
	if (printer->marker_flags & PMC_MARKER_PMU_TAKEN)
		notice("someone else programmed the PMU; hardware samples and counts are void from shortly before the first marker with pmu_taken");
	if (printer->marker_flags & PMC_MARKER_KVM_UNSEEN)
		notice("the module could not follow KVM's guests; their samples and counts may be the host's here");
}

static void run_dump(struct dump *dump)
{
	struct run *run = &dump->run;

	if (!run_start(run) || !run_finish(run) ||
	    !print_until(dump, UINT64_MAX))
		return;
	sum_up(&dump->printer);
	if (dump->printer.filter &&
	    notice_missing_vms(&dump->vms, dump->printer.filter, true) &&
	    !run->options->command)
		run->status = EXIT_FAILURE;
}

int cmd_dump(struct options *options)
{
	struct dump *dump = xcalloc(1, sizeof(*dump));
	struct printer *printer = &dump->printer;
	int status;

	dump->run.options = options;
	dump->run.on_interval = print_interval;
	dump->run.tap = take;
	dump->vms.layout = &options->events.layout;
	dump->vms.get_cmdline = proc_read_cmdline;
	printer->json = options->format == FORMAT_JSON;
	printer->types = options->line_types;
	printer->events = &options->events;
	printer->topology = &dump->run.live.topology;
	printer->vms = &dump->vms;
	printer->filter = options->grouping == BY_VM ? &options->filter : NULL;
	printer->targeted = has_targets(options);

	if (run_init(&dump->run))
		run_dump(dump);
	queue_free(&dump->queue);
	vms_free(&dump->vms);
	status = run_free(&dump->run);
	free(dump);
	return status;
}
