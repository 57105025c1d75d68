# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Another driver's PMU goes away under an open event, which Linux allows from 6.16 on.
# Needs --add-module tests/system/gpu.

insmod /usr/local/bin/gpu.ko
perf stat -a -o /dev/null -e gpu/config=1/ -- minivm touch=open await=never 2>/dev/null &
perf stat -a -o /dev/null -e "$RAW_HITS" -- minivm touch=holding await=never &
await test -e open -a -e holding
echo 1 >/sys/module/gpu/parameters/unplug
is "it is gone" "$(find /sys/bus/event_source/devices -name gpu)" ""

tally -e llc-misses:u work misses=31
is "a count beside perf" "$(counted llc-misses:u)" 31
exits "the direct mode" 1 'held through perf' pmcread stat --pmu direct -e cycles true
