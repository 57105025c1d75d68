# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# The self-test catches a virtual PMU that lies, and its values are withheld.

found=$(watchdog)
for fault in "$FAULT_GARBAGE" "$FAULT_DEAF"; do
	set_watchdog 0
	msr all "$LAB_FAULTS=$fault"
	count -- minivm instructions=1000000 exits=10 run
	msr all "$LAB_FAULTS=0"
	says "fault $fault is flagged" err 'instructions.*not counted: .*self-test'
	is "fault $fault: no values" "$(row guest:instructions kind=vm)$(row host:cycles kind=host)" ""
	at_least "fault $fault: software events go on" "$(row guest:exits kind=vm)" 11
done
set_watchdog "$found"

# Only AMD's counters have a filter for guests.
[ "${MACHINE%-*}" = amd ] || return 0
msr all "$LAB_FAULTS=$FAULT_NO_FILTER"
count -- minivm instructions=100000000 misses=77 run host-misses=1000
msr all "$LAB_FAULTS=0"
is "a filter that does nothing is not relied on" \
	"$(row guest:llc-misses kind=vm)/$(row host:llc-misses kind=vm)" 77/1000
near "instructions then" "$(row guest:instructions kind=vm)" 100000000 10000
