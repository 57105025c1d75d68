// SPDX-License-Identifier: GPL-2.0-only
#include <linux/timer.h>

void *const probe = timer_delete_sync;
