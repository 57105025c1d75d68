/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCREAD_COMMANDS_H
#define PMCREAD_COMMANDS_H

#define EXIT_USAGE 2

/* Each gets the whole command line, and returns the exit status. */
int cmd_vm(int argc, char **argv);

#endif /* PMCREAD_COMMANDS_H */
