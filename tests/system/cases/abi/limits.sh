# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# The stated limits.

echo 1 >/sys/kernel/rcu_expedited
abi limits
echo 0 >/sys/kernel/rcu_expedited
