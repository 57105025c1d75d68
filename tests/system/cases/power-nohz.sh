# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# A guest that no tick of the host interrupts, for longer than its 32-bit counters can last.

is "the machine" "$(cat /sys/devices/system/cpu/nohz_full)" 1
count --pmu shared -e llc-misses -- taskset 2 minivm instructions=600000000 misses=77 run-serial
is "its long run is counted" "$(row guest:llc-misses kind=vm)$(cells quality kind=vm)" 77
