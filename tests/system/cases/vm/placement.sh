# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# NUMA nodes and SMT siblings, on a machine of two nodes with a core of two threads each.

BUSY=instructions=1000000000000
percent() { awk -v share="$(row "$@")" 'BEGIN { printf "%d", 100 * share + 0.5 }'; }
causes() { pmcread explain --seconds 2 --format json "$1" 2>err | jq -r '"\(.cause) \(.suspect.vm)"' | xargs; }

taskset 4 minivm touch=ready1 $BUSY run -- -name web &
await test -e ready1
taskset 1 pmcread --vm --format csv -o csv -- sleep 1 2>err
is "its node" "$(row nodes vm=web)" 1=1.000
between "an idle sibling" "$(percent sibling_busy_estimate vm=web)" 0 15
taskset 8 minivm touch=ready2 $BUSY run -- -name twin &
await test -e ready2
pmcread record -o data --vm sleep 1 2>err
count -i data
between "a busy one, on replay" "$(percent sibling_busy_estimate vm=web)" 85 100
pmcread --vm -i data >out 2>err
says "which is marked as an estimate" out '^web .* ~[0-9.]+ +100\.0@1$'
is "and is explained" "$(causes web)" "core twin"
killall minivm
wait

# It touches its memory on node 0, and then runs on node 1.
echo +memory >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/far
taskset 1 sh -c 'echo 0 >/sys/fs/cgroup/far/cgroup.procs
	exec minivm vcpus=1 ballast=60 touch=ready3 await=go rounds=100000000000 run -- -name far' &
far=$!
await test -e ready3
taskset -p 4 $far >/dev/null
touch go
is "remote memory" "$(causes far)" "remote-memory null"
kill $far
wait
rmdir /sys/fs/cgroup/far
