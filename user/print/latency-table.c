// SPDX-License-Identifier: GPL-2.0-only
/* What pmcread report --latency prints, in each format. */
#include <inttypes.h>

#include "hist-table.h"
#include "stream/interrupt-names.h"
#include "util/csv.h"
#include "util/json-writer.h"
#include "util/table.h"

#define WIDEST_TASK 48
#define NSEC_PER_USEC 1e3

/* One value of a wait, for CSV and JSON. */
struct wait_field {
	const char *key;
	const char *text;
	bool is_number;
	uint64_t number;
};

static const char *vm_of(const struct latency *latency, uint64_t vm_id)
{
	return vm_id ? vms_get(&latency->profile->model->vms, vm_id, 0)->label.name : NULL;
}

static struct vcpu_of_thread ids_of(const struct latency *latency, const struct wakeup_wait *wait)
{
	struct vcpu_of_thread ids = latency_vcpu_of(latency, wait->wakeup.tid);

	return (struct vcpu_of_thread){ wait->wakeup.vm_id,
					ids.vm_id == wait->wakeup.vm_id ? ids.vcpu : PMC_NO_VCPU };
}

static char *holder_name(const struct holder *holder)
{
	if (holder->kind != HOLDER_TASK)
		return interrupt_name(holder->source, holder->number, holder->name);
	return xstrdup(holder->number ? holder->name : "(idle)");
}

static char *task_cell(const struct latency *latency, const char *comm, uint32_t tid,
		       struct vcpu_of_thread ids)
{
	const char *vm = vm_of(latency, ids.vm_id);
	char *text autofree = NULL;

	if (vm && ids.vcpu != PMC_NO_VCPU)
		text = xasprintf("vCPU %u of %s (%u)", ids.vcpu, vm, tid);
	else
		text = xasprintf("%s%s%s (%u)", comm, vm ? " of " : "", vm ?: "", tid);
	return text_for_terminal(text);
}

static char *culprit_cell(const struct latency *latency, const struct holder *holder)
{
	char *name autofree = holder_name(holder);

	if (holder->kind != HOLDER_TASK || !holder->number)
		return text_for_terminal(name);
	return task_cell(latency, name, holder->number, latency_vcpu_of(latency, holder->number));
}

static char *microseconds_cell(uint64_t ns)
{
	char room[NUMBER_SIZE];

	return xstrdup(format_decimal(room, (double)ns / NSEC_PER_USEC, 1));
}

static char *waiter_cell(const struct latency *latency, const struct wakeup_wait *wait)
{
	return task_cell(latency, wait->comm, wait->wakeup.tid, ids_of(latency, wait));
}

static void print_waits(FILE *out, const struct latency *latency)
{
	static const char *const titles[] = { "wait-us", "at", "cpu", "task", "held-us", "by" };
	const struct wakeup_wait *end = latency->waits.of + latency->waits.n;
	uint64_t start = latency->profile->model->start_time;
	struct table_line line = { .out = out, .spacing = 2 };
	int widths[] = { 10, 12, 4, 0, 10, -1 };
	size_t task_width = strlen("task");
	char at[NUMBER_SIZE];

	for (const struct wakeup_wait *wait = latency->waits.of; wait < end; wait++) {
		char *cell autofree = waiter_cell(latency, wait);

		table_widen(&task_width, text_width(cell), WIDEST_TASK);
	}
	widths[3] = -(int)task_width;
	for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
		table_put(&line, xstrdup(titles[i]), widths[i]);
	table_end_line(&line);
	for (const struct wakeup_wait *wait = latency->waits.of; wait < end; wait++) {
		char *cells[] = {
			microseconds_cell(wait->ns),
			joined("+", "",
			       format_decimal(at,
					      seconds((MAX(wait->wakeup.time, start) - start) /
						      1000 * 1000),
					      6)),
			xasprintf("%d", wait->cpu),
			waiter_cell(latency, wait),
			microseconds_cell(wait->culprit_ns),
			culprit_cell(latency, &wait->culprit),
		};

		for (size_t i = 0; i < ARRAY_SIZE(cells); i++)
			table_put(&line, cells[i], widths[i]);
		table_end_line(&line);
	}
}

static void put_fields(struct hist_printer *printer, const struct wait_field *fields, size_t n)
{
	struct csv csv = { .out = printer->out, .separator = "," };
	struct json_writer object;

	if (printer->format == FORMAT_JSON) {
		object = json_begin(printer->out);
		json_put_text(&object, "type", "latency");
		for (const struct wait_field *it = fields; it < fields + n; it++) {
			if (it->is_number)
				json_put_integer(&object, it->key, true, it->number);
			else
				json_put_text(&object, it->key, it->text);
		}
		json_end(&object);
		return;
	}
	for (const struct wait_field *it = fields; it < fields + n; it++) {
		if (!printer->has_header)
			csv_put_word(&csv, it->key);
		else if (it->is_number)
			csv_put_integer(&csv, true, it->number);
		else
			csv_put_text(&csv, it->text);
	}
	csv_end_row(&csv);
	printer->has_header = true;
}

static void put_wait(struct hist_printer *printer, const struct latency *latency,
		     const struct wakeup_wait *wait)
{
	static const char *const kinds[] = { "task", "softirq", "irq" };
	const struct pmc_record_wakeup *wakeup = &wait->wakeup;
	const struct holder *holder = &wait->culprit;
	bool by_task = holder->kind == HOLDER_TASK;
	struct vcpu_of_thread ids = ids_of(latency, wait);
	struct vcpu_of_thread other = latency_vcpu_of(latency, by_task ? holder->number : 0);
	char *name autofree = holder_name(holder);
	const struct wait_field fields[] = {
		{ "wait_ns", NULL, true, wait->ns },
		{ "time_ns", NULL, true, wakeup->time },
		{ "cpu", NULL, true, (uint64_t)wait->cpu },
		{ "vm", vm_of(latency, ids.vm_id), false, 0 },
		{ "vcpu", NULL, ids.vcpu != PMC_NO_VCPU, ids.vcpu },
		{ "comm", wait->comm, false, 0 },
		{ "pid", NULL, true, wakeup->pid },
		{ "tid", NULL, true, wakeup->tid },
		{ "waker_tid", NULL, !(wakeup->header.misc & PMC_WAKEUP_BY_INTERRUPT),
		  wakeup->waker_tid },
		{ "culprit", name, false, 0 },
		{ "culprit_kind", kinds[holder->kind], false, 0 },
		{ "culprit_ns", NULL, true, wait->culprit_ns },
		{ "culprit_tid", NULL, by_task, holder->number },
		{ "culprit_vm", vm_of(latency, other.vm_id), false, 0 },
		{ "culprit_vcpu", NULL, other.vcpu != PMC_NO_VCPU, other.vcpu },
	};

	put_fields(printer, fields, ARRAY_SIZE(fields));
}

void latency_print(struct hist_printer *printer, const struct latency *latency)
{
	const struct longest_waits *waits = &latency->waits;
	char count[NUMBER_SIZE];
	char *losses autofree = xasprintf(
		"The waits of %" PRIu64
		" intervals are left out, since records were lost; record with a larger -m",
		latency->spoilt_intervals);

	if (latency->spoilt_intervals)
		hist_printer_note(printer, losses);
	if (printer->format == FORMAT_TABLE) {
		fprintf(printer->out, "\nThe longest %zu of %s waits from wake-up to running\n",
			waits->n, format_grouped(count, waits->count));
		if (waits->n)
			print_waits(printer->out, latency);
		return;
	}
	/* The keys of any wait make the header. */
	if (printer->format == FORMAT_CSV)
		put_wait(printer, latency, &(struct wakeup_wait){ 0 });
	for (size_t i = 0; i < waits->n; i++)
		put_wait(printer, latency, &waits->of[i]);
}
