/* SPDX-License-Identifier: GPL-2.0-only */
/* What does the job here, for the commands and options of perf that pmcread lacks. */
#ifndef PMCREAD_RUN_PERF_HABITS_H
#define PMCREAD_RUN_PERF_HABITS_H

/* NULL unless perf has it. An empty text is for an option that asks for what is done anyway. */
const char *advice_for_option(const char *command, const char *option);
const char *advice_for_command(const char *command);

#endif /* PMCREAD_RUN_PERF_HABITS_H */
