// SPDX-License-Identifier: GPL-2.0-only
/* The expressions of the vendors' metrics. */
#include <math.h>

#include "tests/unit/support/lists.h"
#include "tests/unit/support/unit.h"

static const struct {
	const char *text;
	double value; /* where the events are 10, 20 and so on as they appear, after 2 seconds */
} sums[] = {
	{ "1 + 2 * 3", 7 },
	{ "(1 + 2) * 3", 9 },
	{ "8 - 3 - 2", 3 },
	{ "a / b / 2", 0.25 },
	{ "2 - -a", 12 },
	{ "1e3 * .5", 500 },
	{ "7 % 4", 3 },
	{ "min(a, b) + max(c, 5)", 40 },
	{ "d_ratio(a, 0)", 0 },
	{ "a / duration_time", 5 },
	{ "a if b > 15 else c", 10 },
	{ "a if b < 15 else c", 30 },
	{ "1 if 0 else 2 if 0 else 3", 3 },
	{ "a > 5 & b > 25 | 0", 0 },
	{ "#num_dies if #core_wide else a", 10 },
	{ "cpu@UOPS_ISSUED.ANY\\,cmask\\=1@ + iffy", 30 },
};

static double value_of(struct expr *expr)
{
	static const double values[] = { 10, 20, 30, 40 };
	unsigned int n = 0;

	for (size_t i = 0; i < expr->n; i++)
		if (expr->ops[i].kind == EXPR_EVENT)
			expr->ops[i].event = n++;
	return expr_eval(expr, values, 2);
}

LOOP_TEST(an_expression_has_its_value_also_in_a_recording, ARRAY_SIZE(sums))
{
	struct expr expr, again;
	char *program autofree = NULL;

	choose_cpu("skx", 0);
	ck_assert_pstr_eq(expr_compile(&expr, &catalog, sums[_i].text), NULL);
	ck_assert_double_eq(value_of(&expr), sums[_i].value);
	program = expr_format(&expr);
	ck_assert(expr_read(&again, program, 4));
	ck_assert_double_eq(value_of(&again), sums[_i].value);
	expr_free(&expr);
	expr_free(&again);
}

TEST(a_ratio_of_nothing_has_no_value)
{
	struct expr expr;

	choose_cpu("skx", 0);
	ck_assert_ptr_null(expr_compile(&expr, &catalog, "max(a / (b - 20), 0)"));
	ck_assert(isnan(value_of(&expr)));
	expr_free(&expr);
}

static const char *const nonsense[] = { "", "1 +", "(a", "a b", "min(a)", "a if b", "a $ b" };

LOOP_TEST(nonsense_is_refused, ARRAY_SIZE(nonsense))
{
	struct expr expr;
	char *why autofree = NULL;

	choose_cpu("skx", 0);
	why = expr_compile(&expr, &catalog, nonsense[_i]);
	assert_contains(why, "none that pmcread can read");
	expr_free(&expr);
}

static char *why_not_counted(const char *cpu_name, const char *name)
{
	struct cpu cpu;

	ck_assert_ptr_null(cpu_from_name(&cpu, cpu_name));
	ck_assert_ptr_null(catalog_open(&catalog, &cpu, getenv("PMU_EVENTS")));
	ck_assert_ptr_nonnull(tables_find_metric(&catalog.tables, name));
	return vendor_metric_check(&catalog, tables_find_metric(&catalog.tables, name));
}

TEST(a_metric_of_the_core_can_be_counted)
{
	ck_assert_pstr_eq(why_not_counted("skylake-x", "tma_frontend_bound"), NULL);
}

TEST(a_metric_of_the_memory_controller_says_what_it_lacks)
{
	char *why autofree = why_not_counted("skylake-x", "memory_bandwidth_read");

	assert_contains(why, "UNC_M_CAS_COUNT.RD, which is no core event");
}
