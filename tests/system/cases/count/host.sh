# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Each back end on a process, with its general and its fixed counters.

set -- work instructions=50000000 misses=1234 hits=100 mispredicts=56

tally -e instructions:u,cycles:u "$@"
near "instructions" "$(counted instructions:u)" 50000000 1000
near "cycles" "$(counted cycles:u)" 100123400 1000
count -e llc-misses -- "$@"
is "misses" "$(row host:llc-misses kind=host)" 1234
is "idle has none" "$(row host:llc-misses kind=idle)" 0

case $MACHINE in
intel*)
	# As many events as there are counters.
	set_watchdog 0
	events=instructions:u,cycles:u,ref-cycles:u,llc-misses,branch-misses
	[ "$MACHINE" = intel-v2 ] || events=$events,llc-references,branches:u
	[ "$MACHINE" != intel-v5 ] ||
		events=$events,llc-misses:u,llc-misses:k,branch-misses:u,r20d1
	case $MACHINE in
	*-adl) events=$events,llc-misses:u,llc-misses:k ;;
	*-arl | *-cwf) events=$events,llc-misses:u,llc-misses:k,branch-misses:u,branch-misses:k ;;
	esac
	tally -e $events "$@"
	near "fixed instructions" "$(counted instructions:u)" 50000000 1000
	near "fixed cycles" "$(counted cycles:u)" 100123400 1000
	is "reference cycles" $(($(counted ref-cycles:u) / 3)) \
		"$(counted instructions:u)"
	is "none has to take turns" "$(row quality)" ""
	is "mispredictions" "$(counted branch-misses)" 56
	[ "$MACHINE" != intel-v5 ] ||
		is "an event for the low counters" "$(counted r20d1)" 1234
	;;
*)
	count -e bus-cycles,instructions -- true
	says "an event that the CPU lacks" err 'bus-cycles: not counted: this CPU has no such'
	events=r1,r2,r4,r5,r6,r7
	;;
esac
exits "one event too many for a group" 1 'finds no counter.*fewer events' \
	pmcread --vm -e "{$events,r8}" -- true
exits "bits that choose no event" 1 'sets bits that do not choose an event' \
	pmcread --vm -e r800c0 -- true

if perf_has_driver; then
	# shellcheck disable=SC2086 # a list
	enabled() { "$@" msr 0 $SELECTS | tr ' ' '\n' | grep -v '^0$' | head -n 1; }
	set_watchdog 0
	for select in $SELECTS; do msr 0 "$select=0"; done
	theirs=$(enabled perf stat -o /dev/null -C 0 -e branch-misses:uG --)
	ours=$(enabled pmcread --vm -o /dev/null -e branch-misses:u -- 2>err)
	is "perf's selector, less its interrupt bit" "$ours" $((theirs & ~0x100000))
fi
