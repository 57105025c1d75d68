# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Every VM has its own row, whenever it lives.

minivm misses=1 run touch=1 await=go misses=10 run -- -name before &
before=$!
minivm vcpu=0 vcpu=5 touch=2 await=go host-misses=3 touch=3 await=never \
	-- -name paused &
minivm touch=4 await=go misses=20 run -- -name during &
during=$!
await test -e 1 -a -e 2 -a -e 4

begin -I 200 -e llc-misses,instructions,cycles
intervals 1
is "VMs that do not run are found at once" "$(row vm final=false | cut -d' ' -f1,2)" \
	"before paused"
touch go
wait $before $during
await test -e 3
minivm misses=30 run sleep=50 &
brief=$!
wait $brief
minivm misses=40 run vcpu=7 misses=2 run -- -name grows
minivm misses=51 run-serial destroy misses=52 run-serial destroy \
	misses=53 run-serial -- -name reborn
minivm vcpus=1 vm vcpus=1 misses=62 exit-misses=1 exits=200 run destroy \
	misses=61 exits=100 run -- -name pair
minivm run destroy touch=5 await=never &
await test -e 5
intervals 3
end

is "running before" "$(row guest:llc-misses vm=before)" 10
is "started during" "$(row guest:llc-misses vm=during)" 20
is "paused" "$(row guest:instructions vm=paused)/$(row vcpus vm=paused)" 0/2
is "whose VMM still works" "$(row host:llc-misses vm=paused)" 3
is "lived 50 ms" "$(row guest:llc-misses "pid=$brief")" 30
is "a vCPU added later" "$(row guest:llc-misses vm=grows)/$(row vcpus vm=grows)" 44/2
is "one after another in a process" "$(row guest:llc-misses vm=reborn)" "51 52 53"
is "two at once in a process" "$(row guest:llc-misses vm=pair)" "61 62"
is "with their own host work" "$(row host:llc-misses vm=pair)" "100 200"
is "ids differ" "$(cells vm_id kind=vm | sort -u | wc -l)" "$(rows kind=vm)"
last=$(cells time final=false | tail -n 1)
is "the dead leave the intervals, though a process lives on" "$(row vm final=false kind=vm "time=$last")" paused

# Without kprobes, a VM lives from its first entry to its process's end.
echo 0 >/sys/kernel/debug/kprobes/enabled
# shellcheck disable=SC2016 # for the inner shell
count -- sh -c 'for n in 71 72 73; do minivm misses=$n run; done'
echo 1 >/sys/kernel/debug/kprobes/enabled
is "without kprobes" "$(cells guest:llc-misses kind=vm | sort -n | xargs)" "0 71 72 73"
