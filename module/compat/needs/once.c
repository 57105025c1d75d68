// SPDX-License-Identifier: GPL-2.0-only
/* Needs: DO_ONCE_SLEEPABLE() */
#include <linux/once.h>

void *const probe = __do_once_sleepable_start;
