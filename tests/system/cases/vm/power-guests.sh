# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Two guests at once, one missing a hundred times as often as the other.

cat >guests <<'END'
minivm instructions=200000000 misses=2000000 hits=6000000 run -- -name heavy &
minivm instructions=200000000 misses=20000 run -- -name light
wait
END
count -e cycles,instructions,llc-misses,llc-references -- sh guests
is "misses" "$(row guest:llc-misses kind=vm)" "2000000 20000"
near "instructions, heavy" "$(row guest:instructions vm=heavy)" 200000000 10000
near "instructions, light" "$(row guest:instructions vm=light)" 200000000 10000
is "the miss ratio" "$(row llc-miss-ratio kind=vm)" "0.250000 1.000000"
is "the VMMs have none" "$(total host:llc-misses)" 0
is "all is exact" "$(cells quality | grep -c .)" 0
near "time is the guests', the host's or idle" \
	$(($(total guest:task-clock) + $(total host:task-clock))) \
	$((2 * $(row interval_ns kind=idle))) 200000
between "the guest's time is not its thread's too" \
	"$(row host:task-clock vm=heavy)" 0 "$(row guest:task-clock vm=heavy)"

# shellcheck disable=SC2046 # two numbers
set -- $(perf_count LLC-load-misses:GH,instructions:GH sh guests)
is "perf on the host sees none of those misses" "$1" 0
between "and few of the instructions" "$2" 1 200000000

pmcread --vm -- sh guests >table 2>err
says "the same table as on x86" table \
	'^VM +pid +vCPUs +CPU-ms +wait-ms +RSS +cycles +instructions +IPC +llc-misses +MPKI +LLC% +exits/s +host% +exit +poll-ms$'

count -- minivm instructions=5000000 misses=777 exits=5000 exit-misses=1 run
is "with exits, the guest's misses" "$(row guest:llc-misses kind=vm)" 777
is "and the VMM's" "$(row host:llc-misses kind=vm)" 5000
near "instructions" "$(row guest:instructions kind=vm)" 5000000 10000
between "exits" "$(row guest:exits kind=vm)" 5001 8000

count --per-vcpu -- minivm vcpus=2 misses=10 run vcpus=2 migrate=5 \
	instructions=50000000 misses=1000 run
is "several vCPUs" "$(row guest:llc-misses kind=vcpu)" "1010 1010 1000 1000"
