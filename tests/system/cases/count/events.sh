# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Guest mode is counted without being asked for, whatever the modifiers.

guest="minivm instructions=40000000 misses=300 hits=20 mispredicts=45
	user-instructions=7000000 user-misses=11 run"
# shellcheck disable=SC2086 # a command
count_guest() { count -e "$1" -- $guest; }

count_guest instructions,instructions:u,instructions:k
near "no modifier" "$(row guest:instructions kind=vm)" 47000000 "$GUEST_PPM"
is ":u" "$(row guest:instructions:u kind=vm)" 7000000
near ":k" "$(row guest:instructions:k kind=vm)" 40000000 "$GUEST_PPM"

count_guest " LLC-Misses , $RAW_MISSES:u,llc-references,branch-misses"
is "a name as typed" "$(row guest:LLC-Misses kind=vm)" 311
is "a raw event" "$(row "guest:$RAW_MISSES:u" kind=vm)" 11
is "references" "$(row guest:llc-references kind=vm)" 331
is "mispredictions" "$(row guest:branch-misses kind=vm)" 45

count -e llc-misses:G,llc-misses:H -- minivm misses=5 run host-misses=9
is ":G" "$(row guest:llc-misses:G kind=vm)/$(row host:llc-misses:G kind=vm)" 5/
is ":H" "$(row guest:llc-misses:H kind=vm)/$(row host:llc-misses:H kind=vm)" /9

if perf_has_driver; then
	# shellcheck disable=SC2086 # a command
	theirs=$(perf_count instructions:G,branches:G,cycles:G $guest)
	count_guest instructions,branches,cycles
	is "agreement with perf, in a run of its own" \
		"$(row guest:instructions kind=vm) $(row guest:branches kind=vm) $(row guest:cycles kind=vm)" \
		"$theirs"

	# perf also lists what the CPU lacks, and has no LLC events on Zen.
	details() { "$@" -x, -o result true 2>err; grep -v -e 'not supported' -e LLC result |
		cut -d, -f3 | grep -E '^(L1|.TLB)-' | xargs; }
	for level in -d -dd -ddd; do
		is "stat $level" "$(details pmcread stat $level)" "$(details perf stat $level)"
	done
fi
