// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "pager.h"

/* less is to end at once if all fits. A small host has none. */
#define PAGER "export LESS=${LESS-FX}; eval \"${PAGER:-$(command -v less || echo cat)}\""

/* The user may quit before the end, and Ctrl-C is for the pager. */
FILE *pager_open(void)
{
	/* NOLINTNEXTLINE(cert-env33-c): $PAGER is a command for the shell */
	FILE *pipe = isatty(STDOUT_FILENO) && isatty(STDIN_FILENO) ? popen(PAGER, "we") : NULL;

	if (pipe) {
		signal(SIGPIPE, SIG_IGN);
		signal(SIGINT, SIG_IGN);
	}
	return pipe;
}
