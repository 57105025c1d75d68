# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# stat beside perf stat, on the known loop. Time must follow instructions here
# (--icount), or the two runs would take different numbers of timer interrupts.

set -- work instructions=400000000 misses=20000 hits=300 mispredicts=700

# perf's count has perf's own work at each tick.
ppm=1000
case $MACHINE in power9 | power10) ppm=2000 ;; esac

for modifier in '' :u; do
	events=instructions$modifier,cycles$modifier
	[ "${MACHINE#power}" != "$MACHINE" ] || events=$events,branches$modifier
	theirs=$(perf_count "$events" "$@")
	tally -e "$events" "$@"
	for count in $theirs; do
		near "${events%%,*}, beside perf's $count" "$(counted "${events%%,*}")" "$count" $ppm
		events=${events#*,}
	done
done
near "the loop's own instructions" "$(counted instructions:u)" 400000000 1000

# Where the stack happens to lie is worth a fault or two.
tally -e minor-faults,major-faults work faults=900
near "faults, from the exec on" "$(counted minor-faults)" \
	"$(perf_count minor-faults work faults=900)" 5000
is "none of them major" "$(counted major-faults)" 0
