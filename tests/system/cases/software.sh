# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Software events, which need no PMU.

count -e cs,faults,migrations -- minivm instructions=300000000 exits=1000 run
# The others are the host's ticks and the guest's first page faults.
between "exits" "$(row guest:exits kind=vm)" 1001 $((1100 + $(row interval_ns kind=vm) / 1000000))
at_least "guest time" "$(row guest:task-clock kind=vm)" 10000000
near "all time is someone's" $(($(total guest:task-clock) + $(total host:task-clock))) \
	$(($(nproc) * $(row interval_ns kind=idle))) 100000
says "a host event is not the guest's" csv 'guest:cs not counted'
is "no claim without a hardware event" "$(grep -c 'direct mode' err)" 0

all_faults() { awk '$1 == "pgfault" { print $2 }' /proc/vmstat; }
before=$(all_faults)
count -e cs,faults,migrations -- work naps=300 faults=5000 hops=200
faults=$(($(all_faults) - before))
at_least "the host's switches" "$(row host:cs kind=host)" 500
at_least "and migrations" "$(row host:migrations kind=host)" 200
at_least "faults" "$(row host:faults kind=host)" 5000
if [ -n "$before" ]; then
	between "but no more than the kernel's own total" "$(row host:faults kind=host)" 0 $faults
else
	skip "the kernel's own total of faults: this one is built without it"
fi
tally -e faults work faults=5000
between "and a task's own" "$(counted faults)" 5000 5100

# The task is bound to a CPU throughout, and the kernel has its own count of its switches.
command time -o switches -f '%w %c' taskset 1 pmcread stat --format csv -o csv -e cs,migrations \
	work naps=300 hops=200 2>err
between "a task's switches" "$(counted cs)" 500 "$(sum <switches)"
is "and migrations" "$(counted migrations)" 200

# Unlike perf's, they take in the pages that the kernel faults in for the task.
huge=/sys/kernel/mm/transparent_hugepage/enabled
[ -e $huge ] || { huge=no-such-setting && echo '[never]' >$huge; }
usual=$(sed 's/.*\[\(.*\)\].*/\1/' $huge)
echo never >$huge
count -e faults,minor-faults,major-faults -- minivm ballast=64
echo "$usual" >$huge
pages=$((64 * 1024 / $(awk '/KernelPageSize/ { print $2; exit }' /proc/self/smaps)))
between "those of MAP_POPULATE" "$(row host:faults kind=host)" $pages $((pages + 500))
is "minor and major add up" $(($(row host:minor-faults kind=host) + $(row host:major-faults kind=host))) \
	"$(row host:faults kind=host)"
