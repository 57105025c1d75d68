# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Suspend to RAM under a session that samples.

begin_dump -a -e instructions:u -c 1000003 -m 1M --type sample,lost,marker
slept=$(cat /sys/power/suspend_stats/success)
echo deep >/sys/power/mem_sleep
echo +4 >/sys/class/rtc/rtc0/wakealarm
echo mem >/sys/power/state
is "the machine slept" "$(cat /sys/power/suspend_stats/success)" $((slept + 1))
for mask in 1 2; do taskset $mask work instructions=50000000 callers=1 >where; done
end

read -r start _ <where
for cpu in 0 1; do
	between "CPU $cpu samples again" "$(samples_within "$start" 256 " cpu=$cpu ")" 49 51
done
is "all that were taken are there" "$(samples)" "$(field samples_taken | tail -2 | added)"
