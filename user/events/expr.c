// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "expr.h"
#include "util/strbuf.h"

#define MAX_DEPTH 64
#define MAX_STEPS 200000 /* a table could make the work grow by powers */
#define OPERATORS "|^&<>+-*/%"

struct expr_parser {
	struct expr *expr;
	const struct catalog *catalog;
	const char *at;
	unsigned int depth, steps;
	bool failed;
};

/* What perf reads from PERF_METRICS, which can only be reset and so cannot run freely. */
static const char *const stand_ins[][2] = {
	{ "slots", "TOPDOWN.SLOTS" },
	{ "topdown-retiring", "UOPS_RETIRED.SLOTS" },
	{ "topdown-fe-bound", "IDQ_UOPS_NOT_DELIVERED.CORE" },
	{ "topdown-be-bound", "TOPDOWN.BACKEND_BOUND_SLOTS" },
	{ "topdown-bad-spec",
	  "max(TOPDOWN.SLOTS - UOPS_RETIRED.SLOTS - IDQ_UOPS_NOT_DELIVERED.CORE - TOPDOWN.BACKEND_BOUND_SLOTS, 0)" },
	{ "topdown-heavy-ops", "UOPS_RETIRED.HEAVY" },
	{ "topdown-br-mispredict", "TOPDOWN.BR_MISPREDICT_SLOTS" },
	{ "topdown-fetch-lat", "6 * IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE" },
	{ "topdown-mem-bound", "TOPDOWN.MEMORY_BOUND_SLOTS" },
};

static double apply(int kind, double a, double b)
{
	switch (kind) {
	case '+':
		return a + b;
	case '-':
		return a - b;
	case '*':
		return a * b;
	case '/':
		return b != 0 ? a / b : NAN;
	case '%':
		return fmod(trunc(a), trunc(b));
	case EXPR_RATIO:
		return b != 0 ? a / b : 0;
	}
	if (isnan(a) || isnan(b))
		return NAN;
	switch (kind) {
	case '<':
		return a < b;
	case '>':
		return a > b;
	case '&':
		return a != 0 && b != 0;
	case '|':
		return a != 0 || b != 0;
	case '^':
		return (a != 0) != (b != 0);
	default:
		return kind == EXPR_MIN ? MIN(a, b) : MAX(a, b);
	}
}

static void append(struct expr *expr, struct expr_op op)
{
	if (expr->n % 64 == 0)
		expr->ops = xreallocarray(expr->ops, expr->n + 64, sizeof(op));
	expr->ops[expr->n++] = op;
}

static void emit(struct expr_parser *parser, struct expr_op op)
{
	append(parser->expr, op);
	parser->failed |= parser->expr->n > MAX_EXPR_OPS;
}

static void emit_number(struct expr_parser *parser, double number)
{
	emit(parser, (struct expr_op){ EXPR_NUMBER, .number = number });
}

/* Takes out the operations from @from up to @to. */
static void cut(struct expr *expr, size_t from, size_t to)
{
	for (size_t i = from; i < to; i++)
		free(expr->ops[i].name);
	memmove(&expr->ops[from], &expr->ops[to], (expr->n - to) * sizeof(*expr->ops));
	expr->n -= to - from;
}

static void emit_operator(struct expr_parser *parser, int kind)
{
	struct expr_op *end = parser->expr->ops + parser->expr->n;

	if (parser->failed)
		return;
	if (end[-1].kind != EXPR_NUMBER || end[-2].kind != EXPR_NUMBER) {
		emit(parser, (struct expr_op){ .kind = kind });
		return;
	}
	end[-2].number = apply(kind, end[-2].number, end[-1].number);
	parser->expr->n--;
}

static bool is_in_name(char c)
{
	return isalnum((unsigned char)c) || (c && strchr("_.:@#?\\", c));
}

static bool accept(struct expr_parser *parser, const char *token)
{
	size_t len = strlen(token);

	parser->at += strspn(parser->at, WHITE_SPACE);
	if (strncmp(parser->at, token, len) != 0 ||
	    (is_in_name(*token) && is_in_name(parser->at[len])))
		return false;
	parser->at += len;
	return true;
}

static void expect(struct expr_parser *parser, const char *token)
{
	parser->failed |= !accept(parser, token);
}

/* A backslash keeps the next character in the name, and "@" stands for "/". */
static char *take_name(struct expr_parser *parser)
{
	struct strbuf name = { 0 };

	strbuf_add(&name, "");
	for (parser->at += strspn(parser->at, WHITE_SPACE); is_in_name(*parser->at); parser->at++) {
		parser->at += *parser->at == '\\' && parser->at[1];
		strbuf_add_bytes(&name, *parser->at == '@' ? "/" : parser->at, 1);
	}
	parser->failed |= !name.len;
	return name.text;
}

static void parse_choice(struct expr_parser *parser);

static void parse_text(struct expr_parser *parser, const char *text)
{
	const char *outer = parser->at;

	parser->at = text;
	parse_choice(parser);
	parser->failed |= parser->at[strspn(parser->at, WHITE_SPACE)];
	parser->at = outer;
}

static const char *definition_of(struct expr_parser *parser, const char *name)
{
	const struct table_metric *metric = tables_find_metric(&parser->catalog->tables, name);
	size_t skip = strncmp(name, "cpu_core/", 9) != 0 ? 0 : 9,
	       len = strlen(name + skip) - !!skip;

	for (size_t i = 0; !metric && i < ARRAY_SIZE(stand_ins); i++) {
		if (strlen(stand_ins[i][0]) != len ||
		    strncmp(stand_ins[i][0], name + skip, len) != 0)
			continue;
		parser->expr->approximate |= i;
		return stand_ins[i][1];
	}
	return metric ? metric->expression : NULL;
}

/* Counts are by task, and so never of a whole core. */
static void emit_name(struct expr_parser *parser, const char *name)
{
	const char *definition = definition_of(parser, name);

	if (definition)
		parse_text(parser, definition);
	else if (!strcasecmp(name, "#smt_on"))
		emit_number(parser, parser->catalog->cpu.smt);
	else if (!strcasecmp(name, "#core_wide"))
		emit_number(parser, 0);
	else if (!strcmp(name, "duration_time"))
		emit(parser, (struct expr_op){ .kind = EXPR_SECONDS });
	else
		emit(parser, (struct expr_op){ *name == '#' ? EXPR_UNKNOWN : EXPR_EVENT,
					       .name = xstrdup(name) });
}

static void parse_call(struct expr_parser *parser, const char *name)
{
	int kind = !strcmp(name, "min")	    ? EXPR_MIN :
		   !strcmp(name, "max")	    ? EXPR_MAX :
		   !strcmp(name, "d_ratio") ? EXPR_RATIO :
					      0;
	char *argument autofree = kind ? NULL : take_name(parser);
	struct encoding encoding;

	if (kind) {
		parse_choice(parser);
		expect(parser, ",");
		parse_choice(parser);
		emit_operator(parser, kind);
	} else if (!strcmp(name, "has_event")) {
		emit_number(parser, catalog_find(parser->catalog, argument, CORE_ANY, &encoding));
	} else {
		emit(parser, (struct expr_op){ EXPR_UNKNOWN, .name = xstrdup(name) });
	}
	expect(parser, ")");
}

static void parse_operand(struct expr_parser *parser)
{
	char *name autofree = NULL, *end;
	bool negative = false;

	while (accept(parser, "-"))
		negative = !negative;
	if (accept(parser, "(")) {
		parse_choice(parser);
		expect(parser, ")");
	} else if (isdigit((unsigned char)*parser->at) || *parser->at == '.') {
		emit_number(parser, strtod(parser->at, &end));
		parser->failed |= end == parser->at;
		parser->at = end;
	} else {
		name = take_name(parser);
		(accept(parser, "(") ? parse_call : emit_name)(parser, name);
	}
	if (negative) {
		emit_number(parser, -1);
		emit_operator(parser, '*');
	}
}

static void parse_level(struct expr_parser *parser, size_t level)
{
	static const char *const levels[] = { "|", "^", "&", "<>", "+-", "*/%" };

	parser->failed |= ++parser->steps > MAX_STEPS;
	if (parser->failed)
		return;
	if (level == ARRAY_SIZE(levels)) {
		parse_operand(parser);
		return;
	}
	parse_level(parser, level + 1);
	while (!parser->failed && *(parser->at += strspn(parser->at, WHITE_SPACE)) &&
	       strchr(levels[level], *parser->at)) {
		char kind = *parser->at++;

		parse_level(parser, level + 1);
		emit_operator(parser, kind);
	}
}

/* A branch that is never taken needs no counters, and may name what we lack. */
static void parse_else(struct expr_parser *parser, size_t first)
{
	struct expr *expr = parser->expr;
	size_t condition = expr->n, second;

	parse_level(parser, 0);
	second = expr->n;
	expect(parser, "else");
	parse_choice(parser);
	if (parser->failed)
		return;
	if (second != condition + 1 || expr->ops[condition].kind != EXPR_NUMBER)
		emit(parser, (struct expr_op){ .kind = EXPR_CHOOSE });
	else if (expr->ops[condition].number != 0)
		cut(expr, condition, expr->n);
	else
		cut(expr, first, second);
}

static void parse_choice(struct expr_parser *parser)
{
	size_t first = parser->expr->n;

	parser->failed |= ++parser->depth > MAX_DEPTH;
	parse_level(parser, 0);
	if (!parser->failed && accept(parser, "if"))
		parse_else(parser, first);
	parser->depth--;
}

char *expr_compile(struct expr *expr, const struct catalog *catalog, const char *text)
{
	struct expr_parser parser = { .expr = expr, .catalog = catalog };

	*expr = (struct expr){ 0 };
	parse_text(&parser, text);
	if (parser.failed)
		return xstrdup("its expression is too long, or is none that pmcread can read");
	for (size_t i = 0; i < expr->n; i++)
		if (expr->ops[i].kind == EXPR_UNKNOWN)
			return xasprintf("it needs %s, which is no core event", expr->ops[i].name);
	return NULL;
}

double expr_eval(const struct expr *expr, const double *values, double seconds)
{
	double stack[MAX_EXPR_OPS + 1], *top = stack;

	*top = NAN;
	for (const struct expr_op *op = expr->ops; op < expr->ops + expr->n; op++) {
		if (op->kind == EXPR_NUMBER || op->kind == EXPR_SECONDS) {
			*++top = op->kind == EXPR_NUMBER ? op->number : seconds;
		} else if (op->kind == EXPR_EVENT) {
			*++top = values[op->event];
		} else if (op->kind == EXPR_CHOOSE && top >= stack + 3) {
			top -= 2;
			*top = isnan(top[1]) ? NAN : top[1] != 0 ? top[0] : top[2];
		} else if (top >= stack + 2) {
			top--;
			*top = apply(op->kind, top[0], top[1]);
		}
	}
	return top == stack + 1 ? *top : NAN;
}

char *expr_format(const struct expr *expr)
{
	struct strbuf text = { 0 };
	char word[48];

	for (const struct expr_op *op = expr->ops; op < expr->ops + expr->n; op++) {
		if (op->kind == EXPR_NUMBER || op->kind == EXPR_EVENT)
			snprintf(word, sizeof(word), "%c%.17g ", op->kind,
				 op->kind == EXPR_EVENT ? op->event : op->number);
		else
			snprintf(word, sizeof(word), "%c ", op->kind);
		strbuf_add(&text, word);
	}
	return text.text;
}

bool expr_read(struct expr *expr, const char *text, unsigned int nr_events)
{
	*expr = (struct expr){ 0 };
	for (char *end; *text; text = end + 1) {
		struct expr_op op = { .kind = *text };

		end = (char *)text + 1;
		if (op.kind == EXPR_NUMBER || op.kind == EXPR_EVENT)
			op.number = strtod(end, &end);
		if (*end != ' ' || !strchr(OPERATORS "n$tcmMr", *text) || expr->n == MAX_EXPR_OPS ||
		    (op.kind == EXPR_EVENT && !(op.number >= 0 && op.number < nr_events)))
			return false;
		op.event = op.kind == EXPR_EVENT ? (unsigned int)op.number : 0;
		append(expr, op);
	}
	return true;
}

void expr_free(struct expr *expr)
{
	for (size_t i = 0; i < expr->n; i++)
		free(expr->ops[i].name);
	free(expr->ops);
	*expr = (struct expr){ 0 };
}
