// SPDX-License-Identifier: GPL-2.0-only
/* The lines of the totals that the module has read. */
#include "internal.h"

void print_vm_stats(const struct printer *printer, const struct pmc_record_vm_stats *stats)
{
	unsigned int n = MIN(stats->header.nr_values, PMC_NR_VM_STATS);
	const __u64 *values = pmc_values(&stats->header);
	struct fields line, reasons;

	if (n <= PMC_VM_STAT_EXITS || !line_begin(&line, printer, PMC_RECORD_VM_STATS, -1))
		return;
	put_vm(&line, printer, stats->vm_id, PMC_NO_VCPU);
	field_number(&line, "resident_bytes", stats->resident);
	field_flag(&line, "peak", stats->header.misc & PMC_VM_RESIDENT_IS_PEAK);
	field_number(&line, "poll_success_ns", values[PMC_VM_STAT_POLL_SUCCESS_NS]);
	field_number(&line, "poll_fail_ns", values[PMC_VM_STAT_POLL_FAIL_NS]);
	field_number(&line, "exits", values[PMC_VM_STAT_EXITS]);
	reasons = fields_nest(&line, "reasons");
	for_each_exit_reason(stat, stats->valid)
		if (stat != STAT_EXITS_OTHER && stat < n)
			field_number(&reasons, exit_reason_name(stat), values[stat]);
	fields_end(&reasons);
	fields_end(&line);
}

void print_wait(const struct printer *printer, const struct pmc_record_wait *wait)
{
	struct fields line;

	if (!line_begin(&line, printer, PMC_RECORD_WAIT, -1))
		return;
	field_number(&line, "tid", wait->tid);
	put_vm(&line, printer, wait->vm_id, wait->vcpu);
	field_number(&line, "wait_ns", wait->wait_ns);
	field_number(&line, "last_cpu", wait->cpu);
	fields_end(&line);
}

void print_memory(const struct printer *printer, const struct pmc_record_memory *memory)
{
	struct fields line;

	if (!line_begin(&line, printer, PMC_RECORD_MEMORY, -1))
		return;
	field_number(&line, "pid", memory->pid);
	field_number(&line, "resident_bytes", memory->resident);
	fields_end(&line);
}
