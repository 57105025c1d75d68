# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# In the direct mode, Intel's counters run on across VM entry and exit.

guest() { count "$@" -e instructions,instructions:u,cycles -- minivm instructions=1000000 \
	user-instructions=500000 exits=2000 run; }

guest
is "by default the count is the guest's" "$(row guest:instructions kind=vm)" 1500000
guest --pmu direct
between "in direct mode it holds KVM's code" "$(row guest:instructions kind=vm)" 1600000 20000000
says "and is an upper bound" csv ',true,vm,.*guest:instructions upper bound \(.*KVM'
says "the host's a lower one" csv ',true,vm,.*host:instructions partial'
is "user mode has none of that" \
	"$(row guest:instructions:u kind=vm) $(grep -c 'guest:instructions:u [us]' csv)" "500000 0"
pmcread --vm --pmu direct -- minivm instructions=1000000 run >table 2>err
says "the table marks it" table '^minivm.* <=[0-9,]+ '

tally -e instructions:u minivm user-instructions=5000000 exits=100 run
says "a task is counted directly" err 'direct mode'
near "with its guest" "$(counted instructions:u)" 5000000 50000
