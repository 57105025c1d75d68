# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Occupancy and bandwidth, against resctrl's own files. In the model a miss moves 64 bytes.

R=/sys/fs/resctrl
exits "without resctrl" 1 'mount -t resctrl' pmcread --vm --resctrl -- true
mount -t resctrl resctrl $R || fail "resctrl cannot be mounted"
groups() { (cd $R/mon_groups && echo *); }
has_no_own() { [ "$(groups)" = theirs ]; }
has_own() { [ -d "$R/mon_groups/pmcmod-$free" ]; }

minivm vcpus=1 touch=ready1 await=go misses=3000000 run touch=worked1 await=never -- -name watched &
watched=$!
minivm vcpus=1 touch=ready2 await=go misses=5000000 run touch=worked2 await=never -- -name free &
free=$!
await test -e ready1 -a -e ready2
mkdir $R/mon_groups/theirs
echo $watched >$R/mon_groups/theirs/tasks

count -- sleep 0.2
is "unasked, it makes no group" "$(groups)" theirs
is "and has figures only for a VM that has one" "$(row llc_occupancy_bytes vm=watched),$(row llc_occupancy_bytes vm=free)" 0,

mkdir -m 777 pages
pmcread serve -I 200 --resctrl -o pages/page 2>err &
server=$!
series() { sed -n "s/^pmcmod_vm_$1{vm=\"$2\".*} //p" pages/page; }
has_traffic() { [ -e pages/page ] && [ "$(series memory_traffic_bytes_total "$1")" = "$2" ]; }
await has_traffic free 0
touch go
await test -e worked1 -a -e worked2
await has_traffic free $((64 * 5000000)) && pass "a group of our own has the VM's traffic"
await has_traffic watched $((64 * 3000000)) && pass "and so has another's"
is "as resctrl has it" "$(cat $R/mon_groups/theirs/mon_data/*/mbm_total_bytes | sum)" $((64 * 3000000))
is "and the occupancy" "$(series llc_occupancy_bytes watched)" "$(cat $R/mon_groups/theirs/mon_data/*/llc_occupancy | sum)"
is "the other's group keeps its task" "$(cat $R/mon_groups/theirs/tasks)" $watched
kill $server
wait $server
is "ours is gone at the end" "$(groups)" theirs

minivm vcpus=1 touch=ready3 await=late misses=4000000 run touch=worked3 await=never -- -name late &
await test -e ready3
count late --resctrl -I 100 -- minivm sleep=3000 touch=late await=worked3
near "a total has the traffic up to the end" "$(($(row memory_bytes_per_second vm=late) * $(row interval_ns vm=late) / 1000000000))" \
	$((64 * 4000000)) 500000
at_least "and an interval without a reading is marked" "$(cells quality vm=late final=false | grep -c 'resctrl scaled')" 1
kill $!

pmcread --vm --resctrl -o out 2>err &
await has_own
kill -KILL $!
await has_no_own && pass "and after a crash"

pmcread --vm --resctrl -o out 2>err &
await has_own
killall -STOP pmcread
killall -KILL pmcread
await grep -qx 0 /sys/module/pmcmod/refcnt
count -- true
is "what a crash of both processes leaves, the next run removes" "$(groups)" theirs

for _ in $(seq 10); do minivm vcpus=1 await=never & done
count --resctrl -- sh -c "sleep 3; ls $R/mon_groups >listed"
between "half of the RMIDs stay free" "$(wc -l <listed)" 2 $(($(cat $R/info/L3_MON/num_rmids) / 2))
says "which it says" err 'half of resctrl'

echo $free >$R/mon_groups/theirs/tasks
count -- sleep 0.2
is "a group of two VMs is neither's" "$(row llc_occupancy_bytes vm=watched)" ''
umount $R
