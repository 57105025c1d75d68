/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNIT_H
#define UNIT_H

#include <check.h>
#include <stdlib.h>
#include <string.h>

#include "util/util.h"

void unit_add(const char *file, const TTest *test, int loops);

/* A test that registers itself, and runs with _i from 0 to @loops - 1. */
#define LOOP_TEST(name, loops)                                    \
	static void name##_body(int _i);                          \
	START_TEST(name)                                          \
	{                                                         \
		name##_body(_i);                                  \
	}                                                         \
	END_TEST                                                  \
	__attribute__((constructor)) static void name##_add(void) \
	{                                                         \
		unit_add(__FILE__, name, (int)(loops));           \
	}                                                         \
	static void name##_body(int _i)

#define TEST(name) LOOP_TEST(name, 1)

#define SKIPPED "skipped: "
/* Ends a test that cannot be done here. */
#define skip_test(reason) ck_abort_msg(SKIPPED reason)

#define assert_contains(text, part) \
	ck_assert_msg((text) && strstr(text, part), "no '%s' in '%s'", part, text)

#endif /* UNIT_H */
