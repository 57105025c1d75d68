// SPDX-License-Identifier: GPL-2.0-only
#include <linux/hrtimer.h>

void *const probe = hrtimer_setup;
