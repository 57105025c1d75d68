// SPDX-License-Identifier: GPL-2.0-only
/* Needs: guest time that lasts through the exit's interrupt (vtime_account_guest_exit) */
#include <linux/kvm_host.h>

void *const probe = vtime_account_guest_exit;
