/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_CORE_ERROR_H
#define PMC_CORE_ERROR_H

#include <linux/kernel.h>

/* The text of an extended ack: the cause, and what a person can do about it. */
struct pmc_error {
	char text[320];
	bool perf_has_pmu;	/* sharing it may work */
};

/* Describes a failure, and evaluates to @code. */
#define pmc_fail(err, code, fmt, ...) ({				\
	struct pmc_error *__err = (err);				\
									\
	scnprintf(__err->text, sizeof(__err->text), fmt, ##__VA_ARGS__);\
	(code);								\
})

#endif /* PMC_CORE_ERROR_H */
