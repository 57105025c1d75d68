// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "options.h"

#define GETOPT_OPERAND 1
#define NSEC_DIGITS 9
#define TOP_INTERVAL_MS 2000
#define TOP_RING_SIZE (512 * 1024)
/* Any will do: a replay then reports at each of the recording's own intervals. */
#define REPLAY_INTERVAL_MS 1

#define EXIT_KEYS                                                     \
	(KEY(KEY_VM) | KEY(KEY_VCPU) | KEY(KEY_COMM) | KEY(KEY_PID) | \
	 KEY(KEY_TID) | KEY(KEY_CPU) | KEY(KEY_REASON))
#define MEMORY_KEYS (KEY(KEY_SOURCE) | KEY(KEY_ADDRESS))

bool is_profile_option(const struct options *options, int option)
{
	if (option == GETOPT_OPERAND)
		return options->id == COMMAND_DIFF;
	if (option == 'e')
		return options->id & (TABLES | COMMAND_EXPORT);
	return option >= OPT_SYMFS ||
	       (options->id & NAMING && (option == 's' || option == 'l'));
}

/* perf's names are taken too. */
static enum key key_named(const char *word)
{
	enum key key = 0;

	if (!strcasecmp(word, "sym"))
		return KEY_SYMBOL;
	if (!strcasecmp(word, "srcline"))
		return KEY_LINE;
	while (key < NR_KEYS && strcasecmp(word, key_names[key]) != 0)
		key++;
	return key;
}

static char *parse_sort(struct query *query, const char *text)
{
	char *copy = xstrdup(text), *rest = copy, *names = NULL, *error;
	bool valid = true;

	query->nr_keys = 0;
	while (valid && rest) {
		const char *word = strsep(&rest, "," WHITE_SPACE);
		enum key key = key_named(word);

		valid = !*word || key < NR_KEYS;
		if (key < NR_KEYS && !(query_keys(query) & KEY(key)))
			query->keys[query->nr_keys++] = key;
	}
	free(copy);
	if (valid && query->nr_keys)
		return NULL;
	for (enum key key = 0; key < NR_KEYS; key++)
		append_item(&names, key_names[key]);
	error = xasprintf("--sort takes a list of %s; not '%s'", names, text);
	free(names);
	return error;
}

/* By digits, since a double cannot hold a long uptime to the nanosecond. */
static bool parse_moment(struct moment *moment, const char *text, size_t len)
{
	char *copy = trimmed(text, len);
	const char *at = copy + (*copy == '+');
	int digits = 0, places = -1;

	*moment = (struct moment){ .given = *copy, .relative = *copy == '+' };
	for (; *at && digits - MAX(places, 0) < 10; at++) {
		if (*at == '.' && places < 0) {
			places = 0;
		} else if (isdigit((unsigned char)*at) &&
			   places < NSEC_DIGITS) {
			moment->ns = 10 * moment->ns + (uint64_t)(*at - '0');
			places += places >= 0;
			digits++;
		} else {
			break;
		}
	}
	for (places = MAX(places, 0); places < NSEC_DIGITS; places++)
		moment->ns *= 10;
	digits = *at ? 0 : digits + !moment->given;
	free(copy);
	return digits;
}

static char *parse_time(struct profile_filter *choice, const char *text)
{
	const struct moment *from = &choice->from, *to = &choice->to;
	const char *comma = strchr(text, ',');

	if (!comma ||
	    !parse_moment(&choice->from, text, (size_t)(comma - text)) ||
	    !parse_moment(&choice->to, comma + 1, strlen(comma + 1)))
		return xasprintf(
			"--time takes FROM,TO in seconds, as dump shows them or with + from the start, as in +1.5,+3; not '%s'",
			text);
	if (to->given && from->relative == to->relative && from->ns >= to->ns)
		return xasprintf("--time %s ends before it begins", text);
	return NULL;
}

static char *parse_symfs(struct symbol_paths *paths, const char *text)
{
	struct stat found;
	int error = stat(text, &found)	   ? errno :
		    S_ISDIR(found.st_mode) ? 0 :
					     ENOTDIR;

	paths->symfs = text;
	if (!error)
		return NULL;
	return xasprintf(
		"--symfs %s: %s; name a directory with copies of the recorded programs",
		text, strerror(error));
}

static char *parse_name(char **name, const char *option, const char *text)
{
	free(*name);
	*name = trimmed(text, strlen(text));
	return **name ? NULL : xasprintf("%s needs a name", option);
}

static char *parse_relation(struct query *query, enum relation relation,
			    const char *text)
{
	if (query->relation)
		return xstrdup("choose one of --callers and --callees, once");
	query->relation = relation;
	return parse_name(
		&query->function,
		relation == RELATION_CALLERS ? "--callers" : "--callees", text);
}

static char *set_kind(struct profile_filter *choice, enum profile_kind kind)
{
	if (choice->kind != PROFILE_CODE && choice->kind != kind)
		return xstrdup("choose one of --memory and --exits");
	choice->kind = kind;
	return NULL;
}

static char *add_input(struct profile_options *profile, const char *path)
{
	if (profile->inputs[1])
		return xasprintf(
			"diff compares two recordings, and '%s' is a third; a VM is chosen as --vm=NAME",
			path);
	profile->inputs[profile->inputs[0] != NULL] = path;
	return NULL;
}

char *profile_options_take(struct options *options, int option, const char *arg)
{
	struct profile_options *profile = &options->profile;
	struct profile_filter *choice = &profile->choice;

	profile->any_given = true;
	switch (option) {
	case GETOPT_OPERAND:
		return add_input(profile, arg);
	case 's':
		profile->sort_given = true;
		return parse_sort(&profile->query, arg);
	case 'l':
		if (parse_number(arg, 1, UINT32_MAX, &profile->limit))
			return NULL;
		return xasprintf("--limit takes a number of rows, not '%s'",
				 arg);
	case 'e':
		return parse_name(&choice->event, "-e", arg);
	case OPT_COMM:
		return parse_name(&choice->comm, "--comm", arg);
	case OPT_TIME:
		return parse_time(choice, arg);
	case OPT_SYMFS:
		return parse_symfs(&choice->paths, arg);
	case OPT_CALLERS:
		return parse_relation(&profile->query, RELATION_CALLERS, arg);
	case OPT_CALLEES:
		return parse_relation(&profile->query, RELATION_CALLEES, arg);
	case OPT_INCLUSIVE:
		profile->query.inclusive = true;
		return NULL;
	case OPT_MEMORY:
		return set_kind(choice, PROFILE_MEMORY);
	case OPT_EXIT_TABLE:
		options->side_band |= PMC_SIDE_EXITS;
		return NULL;
	default:
		return kernels_add(
			&choice->paths.kernels,
			(struct kernel_file){
				.of_guest = option == OPT_GUEST_KALLSYMS ||
					    option == OPT_GUEST_VMLINUX,
				.as_linked = option == OPT_VMLINUX ||
					     option == OPT_GUEST_VMLINUX },
			arg);
	}
}

static const char *usual_keys(const struct options *options)
{
	const struct profile_options *profile = &options->profile;

	if (profile->choice.kind == PROFILE_EXITS)
		return "vm,reason";
	if (profile->choice.kind == PROFILE_MEMORY)
		return "source,dso,symbol,address";
	if (profile->query.relation)
		return "dso,symbol";
	return options->id == COMMAND_DIFF ? "vm,dso,symbol" :
					     "vm,comm,dso,symbol";
}

static const char *conflict_of(const struct profile_options *profile)
{
	const struct query *query = &profile->query;
	enum profile_kind kind = profile->choice.kind;
	uint32_t keys = query_keys(query);

	if (kind == PROFILE_EXITS &&
	    (keys & ~EXIT_KEYS || profile->choice.event))
		return "exits have no event and no code; sort them by reason, vm, vcpu, comm, pid, tid or cpu";
	if (kind != PROFILE_EXITS && keys & KEY(KEY_REASON))
		return "only VM exits have a reason; add --exits";
	if (kind != PROFILE_MEMORY && keys & MEMORY_KEYS)
		return "only precise loads have a source and an address; add --memory";
	if (kind != PROFILE_CODE && (query->relation || query->inclusive))
		return "--memory and --exits show no stacks; drop --callers, --callees and --inclusive";
	if (query->relation && keys < KEY(KEY_DSO))
		return "callers and callees are code; add dso, symbol or line to --sort";
	return NULL;
}

static const char *complete_top(struct options *options)
{
	const struct sampling *sampling = &options->events.sampling;
	const struct query *query = &options->profile.query;

	if (options->side_band & PMC_SIDE_SWITCHES || sampling->raw ||
	    sampling->registers || options->events.nr_typed)
		return "top shows samples and exits alone; for --switches, --raw, --registers and --also-count, use dump";
	if (options->profile.choice.kind == PROFILE_MEMORY &&
	    !options->events.n)
		return "the usual event has no data addresses; add -e mem-loads, or on POWER8 a marked event with :p";
	options->events.sampling.stacks |= query->relation || query->inclusive;
	options->side_band |= PMC_SIDE_TASKS | PMC_SIDE_CODE;
	if (!options->interval_ms)
		options->interval_ms = TOP_INTERVAL_MS;
	if (!options->ring_size)
		options->ring_size = TOP_RING_SIZE;
	return NULL;
}

static const char *complete_reading(struct options *options)
{
	const char *const *inputs = options->profile.inputs;

	options->interval_ms = REPLAY_INTERVAL_MS;
	if (options->id == COMMAND_REPORT) {
		options->input = options->input ? options->input : RECORD_FILE;
		return options->nr_patterns || options->command ?
			       "report takes no operand; name the recording with -i" :
			       NULL;
	}
	for (char **rest = options->command; rest && *rest; rest++)
		free(add_input(&options->profile, *rest));
	if (!inputs[1])
		return "diff compares two recordings; name them, as in: pmcread diff before.data after.data";
	if (!strcmp(inputs[0], "-") && !strcmp(inputs[1], "-"))
		return "only one of the recordings can come from standard input";
	return NULL;
}

char *profile_options_complete(struct options *options)
{
	struct profile_options *profile = &options->profile;
	char *error = options->side_band & PMC_SIDE_EXITS ?
			      set_kind(&profile->choice, PROFILE_EXITS) :
			      NULL;
	const char *conflict;

	if (error)
		return error;
	if (!profile->sort_given)
		parse_sort(&profile->query, usual_keys(options));
	conflict = conflict_of(profile);
	if (!conflict)
		conflict = options->id == COMMAND_TOP ?
				   complete_top(options) :
				   complete_reading(options);
	return conflict ? xstrdup(conflict) : NULL;
}

void profile_options_free(struct profile_options *profile)
{
	kernels_free(&profile->choice.paths.kernels);
	free(profile->choice.comm);
	free(profile->choice.event);
	free(profile->query.function);
	*profile = (struct profile_options){ 0 };
}
