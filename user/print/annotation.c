// SPDX-License-Identifier: GPL-2.0-only
/* What pmcread annotate prints, in each format. */
#include <inttypes.h>

#include "hist-table.h"
#include "util/csv.h"
#include "util/json-writer.h"

#define SHARE_PLACES 6

static double share_of(const struct annotation *annotation,
		       const struct annotated_instruction *instruction)
{
	return (double)instruction->events / (double)MAX(annotation->function->events, 1);
}

static void put_line(FILE *out, const struct annotation *annotation,
		     const struct annotated_instruction *it, int address_width)
{
	char *text autofree = text_for_terminal(it->text);
	char share[NUMBER_SIZE], samples[NUMBER_SIZE];

	if (it->line && (it == annotation->instructions || it->line != it[-1].line)) {
		char *both autofree =
			joined(basename(it->line), it->source ? "  " : "", it->source ?: "");
		char *safe autofree = text_for_terminal(both);

		fprintf(out, "%18s%s\n", "", safe);
	}
	if (it->samples)
		fprintf(out, "%6s%%  %7s", format_decimal(share, 100 * share_of(annotation, it), 2),
			format_grouped(samples, it->samples));
	fprintf(out, "%*s%*" PRIx64 ":  %s\n", it->samples ? 4 : 20, "", address_width, it->address,
		text);
}

static void put_csv(FILE *out, const char *event, const struct annotation *annotation,
		    const struct annotated_instruction *it, const char *address)
{
	const struct addr_location *al = annotation->function->al;
	struct csv csv = { .out = out, .separator = "," };

	csv_put_text(&csv, event);
	csv_put_decimal(&csv, true, share_of(annotation, it), SHARE_PLACES);
	csv_put_decimal(&csv, true, (double)it->samples, 0);
	csv_put_decimal(&csv, true, (double)it->events, 0);
	csv_put_text(&csv, al->dso_name);
	csv_put_text(&csv, al->symbol);
	csv_put_text(&csv, address);
	csv_put_text(&csv, it->text);
	csv_put_text(&csv, it->line);
	csv_put_text(&csv, it->source);
	csv_end_row(&csv);
}

static void put_json(FILE *out, const char *event, const struct annotation *annotation,
		     const struct annotated_instruction *it, const char *address)
{
	const struct addr_location *al = annotation->function->al;
	struct json_writer object = json_begin(out);

	json_put_text(&object, "type", "instruction");
	json_put_text(&object, "event", event);
	json_put_decimal(&object, "share", true, share_of(annotation, it), SHARE_PLACES);
	json_put_integer(&object, "samples", true, it->samples);
	json_put_integer(&object, "events", true, it->events);
	json_put_text(&object, "dso", al->dso_name);
	json_put_text(&object, "symbol", al->symbol);
	json_put_text(&object, "address", address);
	json_put_text(&object, "instruction", it->text);
	json_put_text(&object, "line", it->line);
	json_put_text(&object, "source", it->source);
	json_end(&object);
}

static void put_title(const struct hist_printer *printer, const struct hist *hist,
		      const struct hot_function *function)
{
	char share[NUMBER_SIZE], samples[NUMBER_SIZE];
	char *title autofree = xasprintf(
		"%s in %s: %s%% of %s, in %s samples", function->al->symbol, function->al->dso_name,
		format_decimal(share, 100 * (double)function->events / (double)MAX(hist->events, 1),
			       2),
		hist->event, format_grouped(samples, function->samples));

	fputc('\n', printer->out);
	hist_printer_note(printer, title);
}

void annotation_print(struct hist_printer *printer, const struct hist *hist,
		      const struct annotation *annotation)
{
	uint64_t last = annotation->n ? annotation->instructions[annotation->n - 1].address : 0;
	int width = snprintf(NULL, 0, "%" PRIx64, last);
	char address[NUMBER_SIZE];

	if (printer->format == FORMAT_TABLE)
		put_title(printer, hist, annotation->function);
	if (annotation->warning)
		hist_printer_note(printer, annotation->warning);
	if (printer->format == FORMAT_TABLE)
		fputs("  share  samples\n", printer->out);
	else if (printer->format == FORMAT_CSV && !printer->has_header)
		fputs("event,share,samples,events,dso,symbol,address,instruction,line,source\n",
		      printer->out);
	printer->has_header = true;
	for (size_t i = 0; i < annotation->n; i++) {
		const struct annotated_instruction *it = &annotation->instructions[i];

		snprintf(address, sizeof(address), "0x%" PRIx64, it->address);
		if (printer->format == FORMAT_TABLE)
			put_line(printer->out, annotation, it, width);
		else
			(printer->format == FORMAT_CSV ? put_csv : put_json)(
				printer->out, hist->event, annotation, it, address);
	}
}
