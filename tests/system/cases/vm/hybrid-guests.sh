# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# A vCPU that moves between the two types of core of a hybrid CPU.

guest='minivm instructions=40000000 misses=90000 migrate=20 run -- -name moving'

# shellcheck disable=SC2086 # a command
count -- $guest
says "--vm shares the PMU" err 'shared mode'
is "the guest's misses" "$(row guest:llc-misses vm=moving)" 90000
is "its instructions" "$(row guest:instructions vm=moving)" 40000000
is "are exact" "$(row quality vm=moving | grep -c 'guest:')" 0

# shellcheck disable=SC2086
count -e cpu_core/r412e,name=big/,cpu_atom/r412e,name=small/ -- $guest
between "a part of them on the performance core" "$(row guest:big vm=moving)" 1 89999
is "and the rest on the efficient one" \
	$(($(row guest:big vm=moving) + $(row guest:small vm=moving))) 90000

# shellcheck disable=SC2086
is "perf agrees" "$(perf_count "$RAW_MISSES:G" $guest)" 90000
