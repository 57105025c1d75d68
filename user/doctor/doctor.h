/* SPDX-License-Identifier: GPL-2.0-only */
/* The checks of pmcread doctor. */
#ifndef PMCREAD_DOCTOR_H
#define PMCREAD_DOCTOR_H

#include "events/catalog.h"

enum check_status {
	STATUS_OK,
	STATUS_LIMITED, /* something is missing that not everyone needs */
	STATUS_FAILED,
	STATUS_SKIPPED,
};

struct check_result {
	enum check_status status;
	char *text; /* what is so, and after a semicolon what to do; to be freed */
};

#define RESULT(status, ...) ((struct check_result){ status, xasprintf(__VA_ARGS__) })

/* What the checks know of the host. */
struct doctor_host {
	char *no_module; /* why it cannot be asked, or NULL */
	struct catalog catalog;
	enum pmc_pmu_mode pmu_mode;
};

typedef struct check_result check_fn(const struct doctor_host *host);

/* host.c */
check_fn check_build, check_kernel, check_module, check_cpu, check_pmu, check_precision,
	check_lockdown, check_kvm;

/* selftests.c. Each runs a session of its own for a moment. */
check_fn check_holder, check_counting, check_sampling, check_guest;

/* holders.c. Both texts are to be freed. */
/* A message of the module's, with the names of perf's users if it blames those. */
char *with_perf_users(const char *message);
/* NULL if none runs. @shut_out: does one keep perf and guests off the PMU? */
char *name_sessions(bool *shut_out);

/* module-load.c. The cause and the remedy, to be freed; NULL if the module is loaded. */
char *why_not_loaded(void);
/* The first line of a file, to be freed; or NULL. */
char *read_setting(const char *path);
/* As the kernel names it, to be freed; "none" if it has no such thing. */
char *read_lockdown(void);

/* known-loop.c: known work, of LOOP_INSTRUCTIONS. */
#define LOOP_INSTRUCTIONS 20000000
#define LOOP_LENGTH 64 /* bytes of code, at most */

void run_loop(void);
/* In a VM of its own. Returns 0 or a negative errno. */
int run_guest_loop(void);

#endif /* PMCREAD_DOCTOR_H */
