# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# POWER's registers and refusals, beside those of Linux's own driver.

# Hundreds of sessions, each of which waits for several grace periods.
echo 1 >/sys/kernel/rcu_expedited
mmcr-test || fail "mmcr-test ended with status $?"
echo 0 >/sys/kernel/rcu_expedited
