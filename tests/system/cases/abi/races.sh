# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Commands from several processes at once, and hundreds of loads, beside a busy guest.

work timer=200 &
! has_kvm || minivm exits=4000000000 run &
watching=$(watchdog)
echo 1 >/sys/kernel/rcu_expedited
abi races reloads
echo 0 >/sys/kernel/rcu_expedited
is "the watchdog is as it was" "$(watchdog)" "$watching"
