# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Whoever else holds the PMU is named, and left alone.
# shellcheck disable=SC2086 # lists of registers

refused() { exits "$1" 1 "$2" pmcread --vm --pmu direct -- true; }

if perf_has_driver; then
	perf stat -x, -o perf.out -e "$RAW_MISSES" -- sh -c \
		'minivm touch=ready await=go; work misses=500' &
	perf=$!
	await test -e ready
	refused "perf" "held by perf \(pid $perf\), through perf events"
	is "the watchdog is back" "$(watchdog)" 1
	touch go
	wait $perf
	says "perf was not disturbed" perf.out "^500,"

	perf stat -o /dev/null -e task-clock -- minivm touch=soft await=soft-end &
	await test -e soft
	count -e llc-misses -- work misses=5
	is "perf's software events hold nothing" "$(row host:llc-misses kind=host)" 5
	touch soft-end

	begin
	exits "perf during a session" 255 'busy' perf stat -e instructions true
	end

	exits "the watchdog, for a user who may not pause it" 1 \
		'held by the NMI watchdog.*sysctl kernel.nmi_watchdog=0' \
		/usr/bin/setpriv --reuid 65534 --inh-caps +perfmon \
		--ambient-caps +perfmon pmcread --vm --pmu direct -- true
fi

if perf_has_driver && has_kvm; then
	minivm own-counter run touch=counting await=never &
	guest=$!
	await test -e counting
	refused "a guest" "held by the guest of minivm \(pid $guest\).*enable_pmu=0"
	kill $guest
	wait $guest 2>/dev/null
fi

set_watchdog 0
set -- $SELECTS
msr 1 "$2=0x4300c0"
exits "firmware's counter is not shared either" 1 'held by firmware' pmcread --vm -- true
refused "firmware" "held by firmware.*CPU 1 \(MSR $2 = 0x4300c0\)"
is "its counter is left alone" "$(msr 1 "$2")" $((0x4300c0))
msr 1 "$2=0"

begin -I 200 -e llc-misses
work misses=70
intervals 2
msr 1 "$1=0x4300c0"
work misses=1000
intervals 2
end
says "a PMU taken meanwhile" csv ',false,host,.*host:llc-misses not counted \(PMU taken\)'
is "the total keeps what came before" "$(row host:llc-misses kind=host)" 70
says "as a lower bound" csv ',true,host,.*host:llc-misses partial \(PMU taken\)'
is "the thief's register is left alone" "$(msr 1 "$1")" $((0x4300c0))
msr 1 "$1=0"
count -- work misses=5
is "the next session is sound" "$(row host:cycles kind=host | wc -w)" 1
