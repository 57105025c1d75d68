# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Every VM has its own row under kvm_intel too. With no misses to count, each is
# known by its hundreds of exits; page faults and ticks add a few dozen at most.

hundreds() { cells guest:exits "$@" | awk '{ print int($1 / 100) }' | xargs; }

minivm exits=900 run touch=1 await=go exits=100 run -- -name before &
before=$!
minivm vcpu=0 vcpu=5 touch=2 await=never -- -name paused &
await test -e 1 -a -e 2

begin -I 500
intervals 1
is "VMs that do not run are found at once" \
	"$(cells vm kind=vm final=false | sort -u | xargs)" "before paused"
touch go
wait $before
minivm exits=200 run &
brief=$!
wait $brief
minivm exits=100 run vcpu=7 run -- -name grows
minivm exits=100 run-serial destroy exits=200 run-serial destroy \
	exits=300 run-serial -- -name reborn
minivm vcpus=1 vm vcpus=1 exits=500 run destroy exits=400 run -- -name pair
minivm run destroy touch=3 await=never &
await test -e 3
intervals 3
end

is "running before" "$(hundreds vm=before)" 1
is "paused" "$(row guest:exits vm=paused)/$(row vcpus vm=paused)" 0/2
is "brief" "$(hundreds "pid=$brief")" 2
is "a vCPU added later" "$(hundreds vm=grows)/$(row vcpus vm=grows)" 3/2
is "one after another in a process" "$(hundreds vm=reborn)" "1 2 3"
is "two at once in a process" "$(hundreds vm=pair)" "4 5"
is "ids differ" "$(cells vm_id kind=vm | sort -u | wc -l)" 10
last=$(cells time final=false | tail -n 1)
is "the dead leave the intervals" "$(row vm final=false kind=vm "time=$last")" paused
