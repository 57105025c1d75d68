// SPDX-License-Identifier: GPL-2.0-only
/* Which dialect a client wants, by RFC 9110's Accept. */
#include <ctype.h>
#include <string.h>

#include "exposition.h"
#include "util/util.h"

#define OPENMETRICS "application/openmetrics-text"
#define FULL_WEIGHT 1000

/* "0.75" is 750. Not strtod(), which goes by the locale. */
static int parse_weight(const char *text)
{
	int weight = 0;

	if (*text != '0')
		return *text == '1' ? FULL_WEIGHT : 0;
	text += text[1] == '.' ? 2 : 1;
	for (int unit = FULL_WEIGHT / 10; unit && isdigit((unsigned char)*text); unit /= 10)
		weight += unit * (*text++ - '0');
	return weight;
}

static int weight_of(char *parameters)
{
	while (parameters) {
		const char *word = strsep(&parameters, ";" WHITE_SPACE);

		if (!strncasecmp(word, "q=", 2))
			return parse_weight(word + 2);
	}
	return FULL_WEIGHT;
}

/* OpenMetrics only for one who names it, and likes plain text no better. */
enum dialect dialect_for(const char *accept)
{
	char *copy autofree = xstrdup(accept ?: ""), *rest = copy;
	int open = 0, plain = 0;

	while (rest) {
		char *range = strsep(&rest, ",");
		const char *type;
		int weight;

		range += strspn(range, WHITE_SPACE);
		type = strsep(&range, ";" WHITE_SPACE);
		weight = weight_of(range);

		if (!strcasecmp(type, OPENMETRICS))
			open = MAX(open, weight);
		else if (!strcasecmp(type, "text/plain"))
			plain = MAX(plain, weight);
	}
	return open && open >= plain ? DIALECT_OPENMETRICS : DIALECT_PROMETHEUS;
}

const char *dialect_content_type(enum dialect dialect)
{
	return dialect == DIALECT_OPENMETRICS ? OPENMETRICS "; version=1.0.0; charset=utf-8" :
						"text/plain; version=0.0.4; charset=utf-8";
}
