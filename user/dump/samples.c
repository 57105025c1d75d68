// SPDX-License-Identifier: GPL-2.0-only
/* The lines of samples and of throttling. */
#include "count/raw-values.h"
#include "internal.h"

static void put_event(struct fields *line, const struct printer *printer, unsigned int index)
{
	const struct event *event = sampler_at(printer->model->events, index);

	if (event)
		field_text(line, "event", event->name);
	else
		field_unknown(line, "event");
}

static void put_place(struct fields *line, const struct pmc_record_sample *sample)
{
	field_text(line, "mode", mode_name(sample->mode));
	field_flag(line, "mode_guessed", sample->flags & PMC_SAMPLE_MODE_GUESSED);
	if (sample->flags & PMC_SAMPLE_NO_IP)
		field_unknown(line, "ip");
	else
		field_address(line, "ip", sample->ip);
	if (sample->flags & (PMC_SAMPLE_EXACT | PMC_SAMPLE_NEXT))
		field_text(line, "precise", sample->flags & PMC_SAMPLE_EXACT ? "exact" : "next");
	field_flag(line, "at_exit", sample->flags & PMC_SAMPLE_AT_EXIT);
}

static void put_guest(struct fields *line, const struct pmc_record_sample *sample)
{
	const struct pmc_guest_sample *guest = pmc_sample_guest(sample);
	const struct pmc_guest_task *task = pmc_sample_guest_task(sample);

	if (guest && guest->address_space)
		field_address(line, "address_space", guest->address_space);
	if (!task || !task->leader)
		return;
	field_number(line, "guest_pid", task->process.pid);
	field_number(line, "guest_tid", task->tid);
	put_comm(line, "guest_comm", task->comm);
}

static void put_registers(struct fields *line, const __u64 *values)
{
	static const char *const names[PMC_NR_REGISTERS] = {
		"rflags", "rip", "rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi",
		"rdi",	  "r8",	 "r9",	"r10", "r11", "r12", "r13", "r14", "r15",
	};
	struct fields registers = fields_nest(line, "registers");

	for (int i = 0; i < PMC_NR_REGISTERS; i++)
		field_address(&registers, names[i], values[i]);
	fields_end(&registers);
}

static void put_values(struct fields *line, const struct printer *printer,
		       const struct pmc_record_sample *sample)
{
	struct pmc_sample_values values;

	pmc_sample_values(sample, &values);
	if (values.address)
		field_address(line, "address", *values.address);
	if (values.latency)
		field_number(line, "latency", load_latency(*values.latency));
	if (values.source)
		field_address(line, sample->flags & PMC_SAMPLE_PERF_SOURCE ? "data_src" : "source",
			      *values.source);
	if (values.registers)
		put_registers(line, values.registers);
	field_addresses(line, "kernel_stack", values.kernel_frames, values.nr_kernel_frames);
	field_addresses(line, "user_stack", values.user_frames, values.nr_user_frames);
	if (sample->flags & PMC_SAMPLE_STACK_CUT)
		field_text(line, "stack", sample->flags & PMC_SAMPLE_UNWOUND ? "cut" : "dropped");
	if (values.raw && printer->raw)
		field_bytes(line, "raw", values.raw, values.nr_raw * sizeof(*values.raw));
}

void print_sample(struct printer *printer, const struct pmc_record_sample *sample, int cpu)
{
	struct fields line;

	loss_stats_record(&printer->stats, &sample->header, cpu);
	if (!line_begin(&line, printer, PMC_RECORD_SAMPLE, cpu))
		return;
	field_number(&line, "pid", sample->pid);
	field_number(&line, "tid", sample->tid);
	put_vm(&line, printer, sample->vm_id, sample->vcpu);
	put_event(&line, printer, sample->event);
	field_number(&line, "period", sample->period);
	put_place(&line, sample);
	put_guest(&line, sample);
	put_values(&line, printer, sample);
	fields_end(&line);
}

void print_throttle(struct printer *printer, const struct pmc_record_throttle *throttle, int cpu)
{
	struct fields line;

	loss_stats_record(&printer->stats, &throttle->header, cpu);
	if (!line_begin(&line, printer, PMC_RECORD_THROTTLE, cpu))
		return;
	put_event(&line, printer, throttle->event);
	field_number(&line, "factor", throttle->factor);
	fields_end(&line);
}
