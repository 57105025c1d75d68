// SPDX-License-Identifier: GPL-2.0-only
/* Events by number: rNNNN, cpu/TERM,.../ and NAME/TERM,.../. */
#include <stdlib.h>
#include <string.h>

#include "catalog.h"
#include "util/util.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"

struct terms {
	const struct catalog *catalog;
	struct encoding *encoding;
	enum core_type core;
	char **label;
	bool chosen; /* some term has said which event it is */
	uint32_t period;
};

bool raw_parse(const char *text, uint64_t *config)
{
	const char *digits = text + 1;
	size_t len;

	if (*text != 'r' && *text != 'R')
		return false;
	if (!strncasecmp(digits, "0x", 2))
		digits += 2;
	len = strlen(digits);
	if (!len || len > 16 || strspn(digits, HEX_DIGITS) != len)
		return false;
	*config = strtoull(digits, NULL, 16);
	return true;
}

/* Spreads the low bits of @value over those of @mask. False if some are left. */
static bool deposit(uint64_t *config, uint64_t mask, uint64_t value)
{
	*config &= ~mask;
	for (; mask; mask &= mask - 1, value >>= 1)
		if (value & 1)
			*config |= mask & -mask;
	return !value;
}

static char *unknown_term(const struct terms *terms, const char *key)
{
	const struct vendor *vendor = terms->catalog->vendor;
	char *known = NULL, *error;

	for (const struct field *field = vendor->fields; field->name; field++)
		append_item(&known, field->name);
	error = xasprintf("unknown term '%s'; choose from %s, %sconfig, period, name", key, known,
			  vendor == &vendor_intel ? "offcore_rsp, frontend, ldlat, config1, " : "");
	free(known);
	return error;
}

static const struct field *find_field(const struct terms *terms, const char *key)
{
	static const struct field whole = { "config", UINT64_MAX };
	const struct field *field = terms->catalog->vendor->fields;

	for (; field->name; field++)
		if (!strcasecmp(key, field->name))
			return field;
	return strcasecmp(key, whole.name) != 0 ? NULL : &whole;
}

static char *take_number(struct terms *terms, const char *key, uint64_t value)
{
	const struct field *field = find_field(terms, key);
	struct encoding *encoding = terms->encoding;

	if (field) {
		terms->chosen |= field->mask & 1;
		if (deposit(&encoding->config, field->mask, value))
			return NULL;
		return xasprintf("%s= takes at most %d bits", field->name,
				 __builtin_popcountll(field->mask));
	}

	if (!strcasecmp(key, "period")) {
		terms->period = (uint32_t)value;
		return value >= PMC_MIN_PERIOD && value <= PMC_MAX_PERIOD ?
			       NULL :
			       xasprintf("period= takes a number from %u to %u", PMC_MIN_PERIOD,
					 PMC_MAX_PERIOD);
	}
	if (!strcasecmp(key, "offcore_rsp"))
		encoding->extra = PMC_EXTRA_OFFCORE;
	else if (!strcasecmp(key, "frontend"))
		encoding->extra = PMC_EXTRA_FRONTEND;
	else if (!strcasecmp(key, "ldlat") && terms->catalog->vendor == &vendor_amd)
		encoding->extra = PMC_EXTRA_LOAD_LATENCY;
	else if (strcasecmp(key, "ldlat") != 0 && strcasecmp(key, "config1") != 0)
		return unknown_term(terms, key);
	encoding->extra_value = value;
	return NULL;
}

/* A flag, or an event for the other terms to change. */
static char *take_word(struct terms *terms, const char *word)
{
	const struct field *field = find_field(terms, word);
	uint64_t flags = terms->encoding->config;

	if (field && !(field->mask & (field->mask - 1)))
		return take_number(terms, word, 1);
	if (field)
		return xasprintf("%s needs a value, as in %s=0x1", word, word);
	if (terms->chosen)
		return unknown_term(terms, word);

	terms->chosen = true;
	if (!catalog_find(terms->catalog, word, terms->core, terms->encoding) &&
	    !raw_parse(word, &terms->encoding->config))
		return catalog_unknown(terms->catalog, word);
	if (terms->encoding->type == PMC_EVENT_SOFTWARE)
		return xasprintf("%s is a software event, and takes no terms", word);
	terms->encoding->config |= flags;
	return NULL;
}

static char *take_label(struct terms *terms, const char *text)
{
	size_t len = strlen(text), quoted = len > 1 && *text == '\'';

	if (quoted && text[len - 1] != '\'')
		return xstrdup("name= lacks its closing quote");
	if (len <= 2 * quoted)
		return xstrdup("name= needs a name");
	free(*terms->label);
	*terms->label = trimmed(text + quoted, len - 2 * quoted);
	return NULL;
}

static char *take_term(struct terms *terms, const char *text, size_t len)
{
	size_t key_len = strcspn(text, "=,/");
	char *key autofree = trimmed(text, key_len), *value = NULL, *error = NULL;
	uint64_t number;

	if (key_len < len)
		value = trimmed(text + key_len + 1, len - key_len - 1);

	if (value && !strcasecmp(key, "name"))
		error = take_label(terms, value);
	else if (!terms->catalog->vendor)
		terms->chosen = true;
	else if (!value)
		error = *key ? take_word(terms, key) : NULL;
	else if (parse_integer(value, &number))
		error = take_number(terms, key, number);
	else
		error = xasprintf("%s= takes a number, not '%s'", key, value);
	free(value);
	return error;
}

static char *take_pmu(struct terms *terms, const char *name)
{
	bool hybrid = cpu_is_hybrid(&terms->catalog->cpu);
	struct encoding unused;

	if (hybrid && !strcasecmp(name, "cpu_core"))
		terms->core = CORE_PERFORMANCE;
	else if (hybrid && !strcasecmp(name, "cpu_atom"))
		terms->core = CORE_EFFICIENT;
	else if (tracepoint_has_system(name))
		return xasprintf("a tracepoint such as '%s' takes no terms; set its period with -c",
				 name);
	else if (!strcasecmp(name, "cpu") || !terms->catalog->vendor)
		return NULL;
	else if (catalog_find(terms->catalog, name, CORE_ANY, &unused))
		return take_word(terms, name);
	else
		return xasprintf(
			"pmcmod counts the cores' own PMU, as in %s/event=0x3c/, and no '%s'",
			hybrid ? "cpu_core" : "cpu", name);
	return NULL;
}

/* @spec has two slashes, and ends with the second. */
char *terms_encode(const struct catalog *catalog, const char *spec, struct encoding *encoding,
		   char **label)
{
	struct terms terms = { catalog, encoding, CORE_ANY, label, false, 0 };
	size_t len = strcspn(spec, "/");
	char *pmu autofree = trimmed(spec, len), *error autofree = NULL;

	*encoding = (struct encoding){ .type = PMC_EVENT_HARDWARE };
	error = take_pmu(&terms, pmu);
	for (const char *at = spec + len + 1; !error && *at; at += len + 1) {
		len = strcspn(at, ",/");
		error = take_term(&terms, at, len);
	}
	if (!error && !terms.chosen)
		error = xstrdup("no term says which event, as event=0x3c would");
	encoding->period = terms.period;
	if (terms.core)
		encoding->core = terms.core;
	return error ? xasprintf("in '%s': %s", spec, error) : NULL;
}
