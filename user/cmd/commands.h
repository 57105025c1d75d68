/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCREAD_CMD_COMMANDS_H
#define PMCREAD_CMD_COMMANDS_H

#include "run/cmd.h"

extern const struct cmd cmd_vm, cmd_explain, cmd_stat, cmd_record, cmd_report, cmd_annotate,
	cmd_diff, cmd_top, cmd_dump, cmd_export, cmd_list, cmd_serve, cmd_doctor;

#endif /* PMCREAD_CMD_COMMANDS_H */
