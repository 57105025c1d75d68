// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "profile-options.h"

#define NSEC_DIGITS 9

#define EXIT_KEYS                                                                    \
	(KEY(KEY_VM) | KEY(KEY_VCPU) | KEY(KEY_COMM) | KEY(KEY_PID) | KEY(KEY_TID) | \
	 KEY(KEY_CPU) | KEY(KEY_REASON) | KEY(KEY_DETAIL) | KEY(KEY_ADDRESS))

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

static char *parse_keys(struct query *query, const char *text)
{
	char *copy autofree = xstrdup(text), *rest = copy, *names autofree = NULL;
	bool valid = true;

	query->nr_keys = 0;
	while (valid && rest) {
		const char *word = strsep(&rest, "," WHITE_SPACE);
		enum key key = key_named(word);

		valid = !*word || key < NR_KEYS;
		if (key < NR_KEYS && !(query_keys(query) & KEY(key)))
			query->keys[query->nr_keys++] = key;
	}
	if (valid && query->nr_keys)
		return NULL;
	for (enum key key = 0; key < NR_KEYS; key++)
		append_item(&names, key_names[key]);
	return xasprintf("--sort takes a list of %s; not '%s'", names, text);
}

char *parse_sort(struct options *options, const char *text)
{
	profile_options_of(options)->sort_given = true;
	return parse_keys(&profile_options_of(options)->query, text);
}

char *parse_limit(struct options *options, const char *text)
{
	if (parse_number(text, 1, UINT32_MAX, &profile_options_of(options)->limit))
		return NULL;
	return xasprintf("--limit takes a number of rows, not '%s'", text);
}

static char *parse_name(char **name, const char *option, const char *text)
{
	free(*name);
	*name = trimmed(text, strlen(text));
	return **name ? NULL : xasprintf("%s needs a name", option);
}

static char *parse_relation(struct profile_options *profile, enum relation relation,
			    const char *text)
{
	if (profile->choice.function)
		return xstrdup("choose one of --callers and --callees, once");
	profile->query.relation = relation;
	return parse_name(&profile->choice.function,
			  relation == RELATION_CALLERS ? "--callers" : "--callees", text);
}

char *parse_callers(struct options *options, const char *text)
{
	return parse_relation(profile_options_of(options), RELATION_CALLERS, text);
}

char *parse_callees(struct options *options, const char *text)
{
	return parse_relation(profile_options_of(options), RELATION_CALLEES, text);
}

static char *set_kind(struct profile_filter *choice, enum profile_kind kind)
{
	if (choice->kind != PROFILE_CODE && choice->kind != kind)
		return xstrdup("choose one of --memory and --exits");
	choice->kind = kind;
	return NULL;
}

char *parse_memory(struct options *options, const char *text)
{
	return set_kind(&profile_options_of(options)->choice, PROFILE_MEMORY);
}

char *parse_shown_event(struct options *options, const char *text)
{
	return parse_name(&profile_options_of(options)->choice.event, "-e", text);
}

char *parse_off_cpu(struct options *options, const char *text)
{
	return parse_shown_event(options, OFF_CPU_EVENT);
}

static char *add_name(struct names *names, const char *option, const char *text, size_t len)
{
	names->of = grow(names->of, names->n, sizeof(*names->of));
	names->of[names->n] = trimmed(text, len);
	return *names->of[names->n++] ? NULL : xasprintf("%s needs a name", option);
}

/* A comma among a function's parameters is part of its name. */
static char *add_names(struct names *names, const char *option, const char *text)
{
	char *error = NULL;
	int depth = 0;

	for (const char *at = text; !error; at++) {
		depth += (*at == '(' || *at == '<') - (*at == ')' || *at == '>');
		if (*at && (*at != ',' || depth > 0))
			continue;
		error = add_name(names, option, text, (size_t)(at - text));
		text = at + !!*at;
		if (!text[strspn(text, WHITE_SPACE)])
			break;
	}
	return error;
}

static void free_names(struct names *names)
{
	while (names->n)
		free(names->of[--names->n]);
	free(names->of);
}

char *parse_comm(struct options *options, const char *text)
{
	return add_name(&profile_options_of(options)->choice.comms, "--comm", text, strlen(text));
}

char *parse_comms(struct options *options, const char *text)
{
	return add_names(&profile_options_of(options)->choice.comms, "--comms", text);
}

char *parse_dsos(struct options *options, const char *text)
{
	return add_names(&profile_options_of(options)->choice.dsos, "--dsos", text);
}

char *parse_symbols(struct options *options, const char *text)
{
	return add_names(&profile_options_of(options)->choice.symbols, "--symbols", text);
}

char *parse_inline(struct options *options, const char *text)
{
	profile_options_of(options)->choice.inlining = INLINE_ALWAYS;
	return NULL;
}

char *parse_no_inline(struct options *options, const char *text)
{
	profile_options_of(options)->choice.inlining = INLINE_NEVER;
	return NULL;
}

bool parse_percent(const char *text, double *share)
{
	char *end;
	double percent = strtod(text, &end);

	if (end == text || end[strspn(end, "%" WHITE_SPACE)] || !(percent >= 0 && percent <= 100))
		return false;
	*share = percent / 100;
	return true;
}

char *parse_percent_limit(struct options *options, const char *text)
{
	profile_options_of(options)->least_share_given = true;
	if (parse_percent(text, &profile_options_of(options)->least_share))
		return NULL;
	return xasprintf("--percent-limit takes a number from 0 to 100, such as 0.5; not '%s'",
			 text);
}

/* By digits, since a double cannot hold a long uptime to the nanosecond. */
static bool parse_time_limit(struct time_limit *limit, const char *text, size_t len)
{
	char *copy autofree = trimmed(text, len);
	const char *at = copy + (*copy == '+');
	int digits = 0, places = -1;

	*limit = (struct time_limit){ .given = *copy, .relative = *copy == '+' };
	for (; *at && digits - MAX(places, 0) < 10; at++) {
		if (*at == '.' && places < 0) {
			places = 0;
		} else if (isdigit((unsigned char)*at) && places < NSEC_DIGITS) {
			limit->ns = 10 * limit->ns + (uint64_t)(*at - '0');
			places += places >= 0;
			digits++;
		} else {
			break;
		}
	}
	for (places = MAX(places, 0); places < NSEC_DIGITS; places++)
		limit->ns *= 10;
	return !*at && (digits || !limit->given);
}

char *parse_time(struct options *options, const char *text)
{
	struct profile_filter *choice = &profile_options_of(options)->choice;
	const struct time_limit *from = &choice->from, *to = &choice->to;
	const char *comma = strchr(text, ',');

	if (!comma || !parse_time_limit(&choice->from, text, (size_t)(comma - text)) ||
	    !parse_time_limit(&choice->to, comma + 1, strlen(comma + 1)))
		return xasprintf(
			"--time takes FROM,TO in seconds, as dump shows them or with + from the start, as in +1.5,+3; not '%s'",
			text);
	if (to->given && from->relative == to->relative && from->ns >= to->ns)
		return xasprintf("--time %s ends before it begins", text);
	return NULL;
}

char *parse_symfs(struct options *options, const char *text)
{
	struct stat found;
	int error = stat(text, &found) ? errno : S_ISDIR(found.st_mode) ? 0 : ENOTDIR;

	profile_options_of(options)->choice.paths.symfs = text;
	if (!error)
		return NULL;
	return xasprintf("--symfs %s: %s; name a directory with copies of the recorded programs",
			 text, strerror(error));
}

char *parse_kallsyms(struct options *options, const char *text)
{
	return kernels_add(&profile_options_of(options)->choice.paths.kernels,
			   (struct kernel_file){ 0 }, text);
}

char *parse_vmlinux(struct options *options, const char *text)
{
	return kernels_add(&profile_options_of(options)->choice.paths.kernels,
			   (struct kernel_file){ .as_linked = true }, text);
}

char *parse_guest_kallsyms(struct options *options, const char *text)
{
	return kernels_add(&profile_options_of(options)->choice.paths.kernels,
			   (struct kernel_file){ .of_guest = true }, text);
}

char *parse_guest_vmlinux(struct options *options, const char *text)
{
	return kernels_add(&profile_options_of(options)->choice.paths.kernels,
			   (struct kernel_file){ .of_guest = true, .as_linked = true }, text);
}

static const char *usual_keys(const struct profile_options *profile, const char *for_samples)
{
	if (profile->choice.kind == PROFILE_EXITS)
		return profile->common.format == FORMAT_TABLE ? "vm,reason,detail" : "vm,reason";
	if (profile->choice.kind == PROFILE_MEMORY)
		return "source,dso,symbol,address";
	return profile->choice.function ? "dso,symbol" : for_samples;
}

static const char *conflict_of(const struct profile_options *profile)
{
	const struct query *query = &profile->query;
	enum profile_kind kind = profile->choice.kind;
	uint32_t keys = query_keys(query);

	if (kind == PROFILE_EXITS && (keys & ~EXIT_KEYS || profile->choice.event))
		return "exits have no event and no code; sort them by reason, detail, address, vm, vcpu, comm, pid, tid or cpu";
	if (kind == PROFILE_EXITS && (profile->choice.dsos.n || profile->choice.symbols.n))
		return "exits have no code; drop --dsos and --symbols";
	if (kind != PROFILE_EXITS && keys & (KEY(KEY_REASON) | KEY(KEY_DETAIL)))
		return "only VM exits have a reason and a detail; add --exits";
	if (kind == PROFILE_CODE && keys & KEY(KEY_SOURCE))
		return "only precise loads have a source; add --memory";
	if (kind != PROFILE_CODE && (query->relation || query->inclusive))
		return "--memory and --exits show no stacks; drop --callers, --callees and --inclusive";
	if (profile->choice.function && keys < KEY(KEY_DSO))
		return "callers and callees are code; add dso, symbol or line to --sort";
	return NULL;
}

char *profile_options_complete(struct profile_options *profile, const char *keys)
{
	char *error = profile->common.side_band & PMC_SIDE_EXITS ?
			      set_kind(&profile->choice, PROFILE_EXITS) :
			      NULL;

	if (error)
		return error;
	profile->query.inclusive &= !profile->self_only;
	if (!profile->sort_given)
		parse_keys(&profile->query, usual_keys(profile, keys));
	return conflict_of(profile) ? xstrdup(conflict_of(profile)) : NULL;
}

void profile_options_free(struct options *options)
{
	struct profile_options *profile = profile_options_of(options);

	kernels_free(&profile->choice.paths.kernels);
	free_names(&profile->choice.comms);
	free_names(&profile->choice.dsos);
	free_names(&profile->choice.symbols);
	free(profile->choice.event);
	free(profile->choice.function);
}
