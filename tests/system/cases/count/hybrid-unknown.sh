# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# A hybrid CPU under a kernel that takes it for one with a single type of core.

for mode in direct shared; do
	tally --pmu $mode -e llc-misses:u,r11c5:u taskset 1 work misses=700 moves=4
	is "$mode: an architectural event is counted on both" "$(counted llc-misses:u)" 3500
	is "$mode: another has no count" "$(counted r11c5:u)" ""
	says "$mode: and the reason" err "r11c5:u: not counted: .*kernel does not know this CPU's types"
done
