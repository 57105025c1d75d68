// SPDX-License-Identifier: GPL-2.0-only
/* pmcread annotate */
#include "commands.h"
#include "run/profile-run.h"
#include "util/text.h"

struct annotate_options {
	struct profile_options profile;
	struct disassembler tool;
};

static struct annotate_options *own(struct options *options)
{
	return (struct annotate_options *)options;
}

struct annotated {
	struct annotation annotation;
	unsigned int event;
};

/* All is made before the pager starts, so that no message comes in its way. */
struct annotations {
	struct hashmap functions[MAX_EVENTS];
	struct annotated *of;
	size_t n;
	char *error; /* the first */
};

static void add_event(struct annotations *all, struct profiler *profiler, unsigned int event)
{
	struct profile *profile = &profiler->profile;
	struct hashmap *functions = &all->functions[event];

	*functions = hot_functions(profile, event);
	for (uint32_t i = 0; i < (profile->choice->function ? functions->n : !!functions->n); i++) {
		struct annotated next = { .event = event };
		char *error = annotation_build(&next.annotation, profile, event,
					       hashmap_at(functions, i),
					       &own(profiler->run.options)->tool);

		if (!error) {
			all->of = grow(all->of, all->n, sizeof(next));
			all->of[all->n++] = next;
		} else if (all->error) {
			free(error);
		} else {
			all->error = error;
		}
	}
}

static void print(struct profiler *profiler, const struct annotations *all)
{
	struct notes notes = { 0 };
	struct hist_printer printer;
	struct hist hist;

	profiler_page(profiler);
	printer = hist_printer_of(profiler, &notes);
	notes_add_profile(&notes, &profiler->profile, false);
	if (!(profiler->profile.sample_flags & PMC_SAMPLE_EXACT))
		notes_printf(
			&notes,
			"a sample lands some instructions after its cause, unless its event has :p");
	hist_printer_notes(&printer);
	notes_free(&notes);
	for (size_t i = 0; i < all->n; i++) {
		hist_begin(&hist, &profiler->profile, &profiler->asked->query, all->of[i].event);
		annotation_print(&printer, &hist, &all->of[i].annotation);
	}
}

static void annotate(struct profiler *profiler, uint64_t events)
{
	const char *name = profiler->profile.choice->function;
	struct annotations all = { 0 };
	struct run *run = &profiler->run;

	for (; events; events &= events - 1)
		add_event(&all, profiler, first_event(events));
	if (all.n)
		print(profiler, &all);
	if (run_flush_output(run) && profiler_explain(profiler))
		run->status = EXIT_FAILURE;
	if (run_check(run, all.error) && !all.n)
		run_fail(run,
			 "no sample is in %s%s%s; pmcread report shows which functions have any",
			 name ? "a function called '" : "a known function", name ?: "",
			 name ? "'" : "");
	while (all.n)
		free(all.of[--all.n].annotation.instructions);
	free(all.of);
	for (size_t i = 0; i < ARRAY_SIZE(all.functions); i++)
		hashmap_free(&all.functions[i]);
}

static int annotate_main(struct options *options)
{
	struct profiler *profiler autofree = xcalloc(1, sizeof(*profiler));
	struct strpool pool = { 0 };
	uint64_t events;
	int status;

	profiler_init(profiler, &own(options)->profile, false, &pool);
	if (profiler_read(profiler, &events))
		annotate(profiler, events);
	status = profiler_free(profiler);
	strpool_free(&pool);
	return status;
}

static char *parse_function(struct options *options, const char *text)
{
	char **name = &own(options)->profile.choice.function;

	if (*name)
		return xasprintf(
			"annotate shows one function, and '%s' is a second; name a recording with -i, and a VM as --vm=NAME",
			text);
	*name = trimmed(text, strlen(text));
	return **name ? NULL : xstrdup("annotate needs a function's name, or none for the busiest");
}

static char *complete(struct options *options)
{
	options->input = options->input ?: RECORD_FILE;
	own(options)->tool.program = own(options)->tool.program ?: "objdump";
	return NULL;
}

/* clang-format off */
static const struct option_def annotate_options[] = {
	OPTION_RECORDING,
	OPTION_TABLE_FORMAT,
	OPTION_OUTPUT("write the listing there"),
	OPTION_NO_PAGER,
	OPT_STRING(0, "objdump", "PROGRAM", struct annotate_options, tool.program, "in place of objdump, as for another CPU's code"),
	OPT_STRING('M', "disassembler-style", "STYLE", struct annotate_options, tool.style, "for objdump's -M, such as intel"),
	OPTION_SHOWN_EVENT("only this one of those that were sampled"),
	OPTIONS_TASK_NAMES,
	OPT_CALLBACK('d', "dsos", "NAMES", parse_dsos, "only code in these programs and libraries"),
	OPT_CALLBACK('s', "symbol", "FUNCTION", parse_function, NULL),
	OPTIONS_RECORD_FILTER,
	OPTION_TIME,
	OPTIONS_SYMBOLS,
	{ 0 },
};

const struct cmd cmd_annotate = {
	.name = "annotate",
	.usage = "[OPTION]... [FUNCTION]",
	.summary = "show a function's source and instructions, with their shares",
	.description =
		"Show FUNCTION's source and instructions, and each instruction's share of its samples.\n"
		"Without one, show the busiest.\n",
	.needs = "Needs objdump, and neither the module nor any privilege.",
	.options = annotate_options,
	.size = sizeof(struct annotate_options),
	.behaviour = { .content = CONTENT_SAMPLES, .keep_vms = KEEP_ALL },
	.operand = parse_function,
	.complete = complete,
	.free = profile_options_free,
	.run = annotate_main,
};
/* clang-format on */
