/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCREAD_COMMANDS_H
#define PMCREAD_COMMANDS_H

#include "run/options.h"

#define EXIT_USAGE 2

/* Each returns the exit status. */
int cmd_vm(struct options *options);
int cmd_serve(struct options *options);
int cmd_stat(struct options *options);
int cmd_record(struct options *options);
int cmd_dump(struct options *options);
int cmd_report(struct options *options);
int cmd_diff(struct options *options);
int cmd_top(struct options *options);
int cmd_export(struct options *options);
int cmd_doctor(struct options *options);
int cmd_list(struct options *options);

/* serve.c */
extern const char help_serve[];

/* help.c */
extern const char help_main[], help_vm[], help_stat[], help_record[],
	help_dump[], help_export[], help_list[], help_doctor[];
extern const char help_report[], help_diff[], help_top[];

#endif /* PMCREAD_COMMANDS_H */
