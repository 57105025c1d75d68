# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# A guest with 100,000 exits, whose VMM causes a miss on each.

set -- minivm instructions=50000000 misses=777 exits=100000 exit-misses=1 run
count -e cycles,llc-misses,instructions -- "$@"
is "the guest's misses" "$(row guest:llc-misses kind=vm)" 777
is "the VMM's misses" "$(row host:llc-misses kind=vm)" 100000
is "nobody else's" "$(total host:llc-misses vm=)" 0
# The host's tick and the flushes add exits of their own.
between "exits" "$(row guest:exits kind=vm)" 100001 115000

rate=$(($(row guest:exits kind=vm) * 1000000000 / $(row interval_ns kind=vm)))
is "exits per second" "$(row exits-per-second kind=vm | cut -d. -f1)" $rate
host=$(row host:cycles kind=vm) guest=$(row guest:cycles kind=vm)
is "the host's share" "$(row host-share kind=vm | cut -c1-4)" \
	"0.$((100 * host / (host + guest)))"

is "instructions" "$(row guest:instructions kind=vm)" 50000000
is "all of it exact" "$(row quality kind=vm | grep -c guest:)" 0
is "as perf has them" "$(perf_count "instructions:G,$RAW_MISSES:G" "$@")" "50000000 777"
