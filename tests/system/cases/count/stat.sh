# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Whose work stat counts. A miss is exact, and nothing but the workloads has any.

misses() { tally -e llc-misses "$@"; }
follow() { rm -f begun ended; pmcread stat --format csv -o csv -e llc-misses "$@" 2>err & }
following() { grep -qs 'direct mode' err; }

taskset 1 work rounds=0 misses=100000000000 &
neighbour=$!
misses sh -c 'work misses=1; work threads=3 misses=20 >/dev/null; (work misses=300 & wait)'
is "a command and its children, and no neighbour" "$(counted llc-misses)" 361
kill $neighbour
wait $neighbour 2>/dev/null

misses --per-thread sh -c 'work misses=7; exec work threads=2 misses=50 >tids'
is "--per-thread" "$(row counts:llc-misses comm=work | tr ' ' '\n' | sort -n | xargs)" "0 7 50 50"
is "by their ids" "$(row counts:llc-misses "tid=$(head -n 1 tids)")" 50

misses --per-thread taskset 2 taskset 1 work misses=4
is "under the latest name, whichever CPU had it" "$(row comm)" work

misses --per-cpu sh -c 'taskset 1 work misses=11; taskset 2 work misses=22'
is "--per-cpu" "$(row cpu) $(row counts:llc-misses)" "0 1 11 22"
misses -C 1 sh -c 'taskset 1 work misses=11; taskset 2 work misses=22'
is "-C" "$(counted llc-misses)" 22

minivm await=go host-misses=5 touch=gone &
misses -a sh -c 'touch go; until [ -e gone ]; do usleep 20000; done'
is "-a has a task that is no child" "$(counted llc-misses)" 5
tally -a -e cpu-clock sleep 0.5
near "and all of the time" "$(counted cpu-clock)" $(($(nproc) * $(row interval_ns))) 100000

# The target has a thread that is older than the session, and starts a child.
work threads=2 await=start misses=40 >tids &
threads=$!
sh -c 'minivm await=start; work misses=600' &
parent=$!
work await=start misses=9000 &
await has_lines tids 2
follow -p "$threads,$parent"
await following
touch start
wait $!
is "-p ends with its processes" $? 0
is "and has their threads and children" "$(counted llc-misses)" 680
wait

rm start err
work threads=2 await=start misses=40 >tids &
await has_lines tids 2
exits "a thread is no process" 1 "is a thread of process $!" pmcread stat -p "$(head -n 1 tids)"
follow -t "$(head -n 1 tids)"
await following
touch start
wait
is "-t has that thread alone" "$(counted llc-misses)" 40
exits "no such process" 1 'there is no process 4000000' pmcread stat -p 4000000 touch ran
is "and the command has not run" "$(ls ran 2>/dev/null)" ""

rm err
sh -c 'minivm await=over; work misses=3' &
target=$!
follow -p $target -- minivm await=ended
await following
touch over
wait $target
echo $((target - 1)) >/proc/sys/kernel/ns_last_pid
work misses=800 &
is "a stranger gets the target's pid" $! $target
wait $!
touch ended
wait
is "and is not counted" "$(counted llc-misses)" 3

mkdir /sys/fs/cgroup/stat/a /sys/fs/cgroup/stat/a/b
# shellcheck disable=SC2016 # for the inner shell
misses -a --per-cgroup sh -c 'for job in a:70 a/b:5; do
	echo $$ >/sys/fs/cgroup/stat/${job%:*}/cgroup.procs; work misses=${job#*:}; done'
is "--per-cgroup" "$(row counts:llc-misses cgroup=/stat/a) $(row counts:llc-misses cgroup=/stat/a/b)" "70 5"

# Nothing takes the CPU from this task, not even the kernel's workers, which have no other.
# And no flush comes before the end.
if [ "$(nproc)" -gt 1 ]; then
	workers=/sys/devices/virtual/workqueue/cpumask
	mask=$(cat $workers)
	taskset -p 1 $$ >/dev/null
	taskset 2 work priority=1 instructions=1000000000000 &
	tally -a --per-cgroup -I 60000 -e task-clock sh -c "echo 2 >$workers
		echo $! >/sys/fs/cgroup/stat/a/cgroup.procs; sleep 0.2; echo $mask >$workers"
	kill $!
	wait
	taskset -p ffffffff $$ >/dev/null
	at_least "a task that is moved as it runs" "$(row counts:task-clock cgroup=/stat/a)" 100000000
fi
rmdir /sys/fs/cgroup/stat/a/b /sys/fs/cgroup/stat/a

misses -I 100 sh -c 'work misses=1; sleep 0.5; work misses=2'
at_least "-I prints intervals" "$(rows final=false)" 3
is "that add up to the total" "$(total counts:llc-misses final=false) $(counted llc-misses)" "3 3"

# shellcheck disable=SC2016 # for the inner shell
misses -r 3 sh -c 'echo >>runs; work misses=$((100 * $(wc -l <runs)))'
is "-r: the mean of 100, 200 and 300, and its error" \
	"$(counted llc-misses) $(row spread:llc-misses)" "200 0.288675"

if has_kvm; then
	tally -e llc-misses,llc-misses:G,llc-misses:H minivm misses=500 run host-misses=30
	is "a guest counts, and modifiers part it from the host" \
		"$(counted llc-misses) $(counted llc-misses:G) $(counted llc-misses:H)" "530 500 30"
fi

exits "the command's status" 7 . pmcread stat sh -c 'exit 7'
exits "no such command" 127 "cannot run 'nonesuch'" pmcread stat nonesuch
