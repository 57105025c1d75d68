// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "findings.h"
#include "print.h"
#include "util/json-writer.h"
#include "util/table.h"
#include "util/text.h"

#define MOST_SOURCES 5
#define MOST_VICTIMS 3
#define WIDEST_NAME 40
#define NR_COLUMNS 3

static char *cell_of(const struct finding *finding, int column)
{
	char *name autofree = column == 2 && finding->suspect ? tenant_name(finding->suspect) :
								NULL;

	if (column == 1)
		return xstrdup(cause_name(finding->cause));
	return text_for_terminal(column	     ? name ?: "-" :
				 finding->vm ? finding->vm->label.name :
					       "(all)");
}

static void put_finding(FILE *out, const struct finding *finding, const size_t *widths)
{
	char *text autofree = text_for_terminal(finding->text),
		   *next autofree = text_for_terminal(finding->next);
	struct table_line line = { .out = out, .spacing = 2 };

	for (int i = 0; i < NR_COLUMNS; i++)
		table_put(&line, cell_of(finding, i), -(int)widths[i]);
	table_end_line(&line);
	fprintf(out, "    %s\n    -> %s\n", text, next);
}

void findings_print_table(FILE *out, const struct findings *findings, bool all)
{
	static const char *const titles[NR_COLUMNS] = { "VM", "cause", "suspect" };
	struct table_line line = { .out = out, .spacing = 2 };
	size_t widths[NR_COLUMNS], sources = 0, victims = 0, hidden = 0;

	for (int i = 0; i < NR_COLUMNS; i++) {
		widths[i] = text_width(titles[i]);
		for (size_t row = 0; row < findings->n; row++) {
			char *cell autofree = cell_of(&findings->of[row], i);

			table_widen(&widths[i], text_width(cell), WIDEST_NAME);
		}
		table_put(&line, xstrdup(titles[i]), -(int)widths[i]);
	}
	table_end_line(&line);
	for (const struct finding *at = findings->of; at < findings->of + findings->n; at++) {
		victims = at > findings->of && have_same_source(at - 1, at) ? victims + 1 : 1;
		sources += victims == 1;
		if (all || (sources <= MOST_SOURCES && victims <= MOST_VICTIMS))
			put_finding(out, at, widths);
		else
			hidden++;
	}
	if (hidden)
		fprintf(out, "%zu more are left out; name a VM, or use --format json\n", hidden);
}

static void put_vm(struct json_writer *object, const struct vm *vm)
{
	json_put_text(object, "vm", vm ? vm->label.name : NULL);
	if (!vm)
		return;
	json_put_integer(object, "vm_id", true, vm->id);
	json_put_text(object, "uuid", *vm->label.uuid ? vm->label.uuid : NULL);
	json_put_integer(object, "pid", vm->pid, vm->pid);
	json_put_identity(object, vm);
}

static void put_suspect(struct json_writer *line, const struct tenant *tenant)
{
	struct json_writer suspect;

	if (!tenant) {
		json_put_text(line, "suspect", NULL);
		return;
	}
	suspect = json_nest(line, "suspect", true);
	put_vm(&suspect, tenant->vm);
	if (tenant->key.pid) {
		json_put_integer(&suspect, "pid", true, tenant->key.pid);
		json_put_text(&suspect, "comm", tenant->comm);
	}
	json_end(&suspect);
}

void findings_print_json(FILE *out, const struct findings *findings, const struct usage *usage)
{
	const struct model *model = usage->model;

	for (const struct finding *at = findings->of; at < findings->of + findings->n; at++) {
		struct json_writer line = json_begin(out), figures;

		json_put_decimal(&line, "time", true, seconds(model->to - model->start_time), 3);
		put_vm(&line, at->vm);
		json_put_text(&line, "cause", cause_name(at->cause));
		json_put_bool(&line, "measured", at->measured);
		put_suspect(&line, at->suspect);
		if (at->reason)
			json_put_text(&line, "reason", at->reason);
		figures = json_nest(&line, "figures", true);
		for (int i = 0; i < MAX_FIGURES && at->figures[i].key; i++)
			json_put_decimal(&figures, at->figures[i].key, true, at->figures[i].value,
					 3);
		json_end(&figures);
		json_put_text(&line, "finding", at->text);
		json_put_text(&line, "next", at->next);
		json_end(&line);
	}
}
