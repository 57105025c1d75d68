# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Each back end on a process, with its general and its fixed counters.

set -- work instructions=50000000 misses=1234 hits=100 mispredicts=56

count -e instructions:u,cycles:u,llc-misses -- "$@"
# pmcread's own start of the command is in the host's row too.
near "instructions" "$(row host:instructions:u kind=host)" 50000000 10000
near "cycles" "$(row host:cycles:u kind=host)" 100123400 10000
is "misses" "$(row host:llc-misses kind=host)" 1234
is "idle has none" "$(row host:llc-misses kind=idle)" 0

case $MACHINE in
intel*)
	# As many events as there are counters.
	events=instructions:u,cycles:u,ref-cycles:u,llc-misses,branch-misses
	[ "$MACHINE" = intel-v2 ] || events=$events,llc-references,branches:u
	[ "$MACHINE" != intel-v5 ] ||
		events=$events,llc-misses:u,llc-misses:k,branch-misses:u,r20d1
	count -e $events -- "$@"
	near "fixed instructions" "$(row host:instructions:u kind=host)" 50000000 10000
	near "fixed cycles" "$(row host:cycles:u kind=host)" 100123400 10000
	is "reference cycles" $(($(row host:ref-cycles:u kind=host) / 3)) \
		"$(row host:instructions:u kind=host)"
	is "mispredictions" "$(row host:branch-misses kind=host)" 56
	[ "$MACHINE" != intel-v5 ] ||
		is "an event for the low counters" "$(row host:r20d1 kind=host)" 1234
	;;
*)
	count -e ref-cycles,instructions -- true
	says "an event that the CPU lacks" err 'ref-cycles: not counted: this CPU has no such'
	events=r1,r2,r4,r5,r6,r7
	;;
esac
exits "one event too many" 1 'finds no counter left.*fewer events' \
	pmcread --vm -e $events,r8 -- true
exits "bits that choose no event" 1 'sets bits that do not choose an event' \
	pmcread --vm -e r5300c0 -- true

if perf_has_driver; then
	# shellcheck disable=SC2086 # a list
	enabled() { "$@" msr 0 $SELECTS | tr ' ' '\n' | grep -v '^0$' | head -n 1; }
	set_watchdog 0
	for select in $SELECTS; do msr 0 "$select=0"; done
	theirs=$(enabled perf stat -o /dev/null -C 0 -e branch-misses:uG --)
	ours=$(enabled pmcread --vm -o /dev/null -e branch-misses:u -- 2>err)
	is "perf's selector, less its interrupt bit" "$ours" $((theirs & ~0x100000))
fi
