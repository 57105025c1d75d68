# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# A vCPU that runs on a performance core, and then on an efficient one.

cat >moving <<'END'
rm -f ran moved
taskset 1 minivm instructions=3000000 misses=7000 run-serial touch=ran await=moved \
	misses=500 run-serial -- -name moving &
until [ -e ran ]; do usleep 50000; done
taskset -p 2 $! >/dev/null
touch moved
wait
END

count -- sh moving
says "--vm shares the PMU" err 'shared mode'
is "the guest's misses" "$(row guest:llc-misses vm=moving)" 7500
is "its instructions" "$(row guest:instructions vm=moving)" 6000000
is "are exact" "$(row quality vm=moving | grep -c 'guest:')" 0

count -e cpu_core/r412e,name=big/,cpu_atom/r412e,name=small/ -- sh moving
is "each type's part" "$(row guest:big vm=moving) $(row guest:small vm=moving)" "7000 500"

is "perf agrees" "$(perf_count "$RAW_MISSES:G" sh moving)" 7500
