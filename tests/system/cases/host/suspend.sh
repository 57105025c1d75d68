# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Suspend to RAM resets the PMU; counting goes on afterwards.

minivm misses=100 touch=ready await=go run touch=ran await=woke misses=20 run \
	-- -name sleeper &
sleeper=$!
await test -e ready
begin --pmu "${PMU_MODE:-direct}" -e llc-misses
touch go
await test -e ran
echo deep >/sys/power/mem_sleep
echo +4 >/sys/class/rtc/rtc0/wakealarm
echo mem >/sys/power/state
is "the machine slept" "$(cat /sys/power/suspend_stats/success)" 1
touch woke
wait $sleeper
taskset 1 work misses=1000
taskset 2 work misses=2000
end

is "the guest, before and after" "$(row guest:llc-misses vm=sleeper)" 120
if [ "${PMU_MODE:-}" = shared ]; then
	near "each CPU counts again" "$(row host:llc-misses kind=host)" 3000 250000
	is "the guest is exact" "$(row quality vm=sleeper)" ""
else
	between "each CPU counts again" "$(row host:llc-misses kind=host)" 3000 3100
	is "all is exact" "$(cells quality | grep -c .)" 0
fi
