// SPDX-License-Identifier: GPL-2.0-only
/* Runs the unit tests, and reports as tests/run reads it. */
#include <sanitizer/lsan_interface.h>
#include <stdio.h>

#include "unit.h"

static Suite *suite;

void unit_add(const char *file, const TTest *test, int loops)
{
	TCase *tcase = tcase_create(file);

	if (!suite)
		suite = suite_create("unit");
	tcase_set_timeout(tcase, 60);
	tcase_add_loop_test(tcase, test, 0, loops);
	suite_add_tcase(suite, tcase);
}

static const char *verdict_of(TestResult *result)
{
	if (tr_rtype(result) == CK_PASS)
		return "ok";
	return strncmp(tr_msg(result), SKIPPED, strlen(SKIPPED)) ? "not ok" : "skip";
}

int main(void)
{
	SRunner *runner = srunner_create(suite);
	TestResult **results;
	bool failed = false;

	srunner_run_all(runner, CK_SILENT);
	results = srunner_results(runner);
	puts("test - all");
	for (int i = 0; i < srunner_ntests_run(runner); i++) {
		const char *doubts = verdict_of(results[i]);

		printf("%s - %s:%d: %s\n", doubts, tr_lfile(results[i]), tr_lno(results[i]),
		       tr_msg(results[i]));
		failed |= !strcmp(doubts, "not ok");
	}
	puts("end - all");

	free(results);
	srunner_free(runner);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

const char *__lsan_default_options(void)
{
	return "print_suppressions=0";
}

/* glibc's newlocale() leaks its copy of LOCPATH. */
const char *__lsan_default_suppressions(void)
{
	return "leak:__argz_add_sep";
}
