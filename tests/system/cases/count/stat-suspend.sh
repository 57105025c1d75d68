# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# With default options, counting goes on beside the watchdog after a suspend to RAM.

slept=$(cat /sys/power/suspend_stats/success) watching=$(watchdog)
echo deep >/sys/power/mem_sleep
tally -e llc-misses:u sh -c '
	work misses=50
	echo +4 >/sys/class/rtc/rtc0/wakealarm
	echo mem >/sys/power/state
	taskset 1 work misses=1000
	taskset 2 work misses=2000'

is "the machine slept" "$(cat /sys/power/suspend_stats/success)" $((slept + 1))
is "misses before, and on each CPU after" "$(counted llc-misses:u)" 3050
is "they are exact" "$(row quality)" ""
is "the watchdog stays on" "$(watchdog)" "$watching"
