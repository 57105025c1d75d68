# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# pmcread explain names what has been planted, and nothing else.

BUSY=instructions=1000000000000

# explain ARG...: prints "VM CAUSE SUSPECT" for each finding.
explain()
{
	pmcread explain --format json "$@" >lines 2>err || fail "pmcread: $(cat err)"
	jq -r '"\(.vm) \(.cause) \(.suspect | .vm // .comm)"' lines | xargs
}

# start CPU_MASK NAME STEP...
start()
{
	mask=$1 name=$2
	shift 2
	taskset "$mask" minivm touch="$name" "$@" run -- -name "$name" &
	await test -e "$name"
}

stop_all() { killall minivm; wait; rm -f web batch storm hog; }

start 1 web $BUSY
minivm vcpus=1 await=never -- -name asleep &
pmcread explain >out 2>err
says "by default it watches for five seconds" out '^At [5-9]\.[0-9]+ s, over'
says "a quiet host" out 'Nothing on the host slows any VM\.$'
is "and one of its VMs" "$(explain --seconds 1 web)" "web none null"
exits "a VM that is not there" 1 "no VM matches 'wbe'" pmcread explain --seconds 1 wbe

start 1 batch vcpus=2 $BUSY
is "a fight for a CPU" "$(explain --seconds 2 web)" "web cpu batch"
between "it waits for two thirds of the time, in percent" "$(jq '.figures.wait_share * 100 | round' lines)" 55 78
pmcread record -o data --vm sleep 2 2>err
is "the same from a recording" "$(explain -i data web)" "web cpu batch"
stop_all

start 1 web $BUSY
taskset 1 work $BUSY &
is "a task of the host" "$(explain --seconds 2 web)" "web cpu work"
kill $!
stop_all

echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
mkdir -p /sys/fs/cgroup/capped/vm
echo 20000 100000 >/sys/fs/cgroup/capped/cpu.max
sh -c "echo 0 >/sys/fs/cgroup/capped/vm/cgroup.procs; exec taskset 1 minivm touch=web $BUSY run -- -name web" &
await test -e web
start 1 batch $BUSY
is "a quota, beside an innocent neighbour" "$(explain --seconds 2 web) $(jq -r .reason lines)" "web cpu web quota"
stop_all
await rmdir /sys/fs/cgroup/capped/vm /sys/fs/cgroup/capped
echo -cpu >/sys/fs/cgroup/cgroup.subtree_control

pmcread record -o data true 2>err
exits "a recording of one command" 1 "only of 'true'; record the whole host" pmcread explain -i data
pmcread record -o data -C 0 true 2>err
exits "or of one CPU" 1 "only of .* the CPUs of -C; record the whole host" pmcread explain -i data

start 1 batch vcpus=2 $BUSY
is "its own vCPUs" "$(explain --seconds 2)" "batch cpu batch"
says "which it says" lines 'its own threads fill them'
stop_all

start 1 web $BUSY
start 2 storm exits=1000000000
is "an exit storm" "$(explain --seconds 2) $(jq -r .reason lines)" "storm exits storm io"
stop_all

# The steady mix has a miss in 17 instructions, and the hog one in 3. Where the emulator is
# fast, that is enough misses a second to hog the memory's bandwidth too.
start 1 web rounds=100000000000
start 2 hog misses=100000000000
is "a cache hog" "$(explain --seconds 2 | sed 's/ web bandwidth hog$//')" "web cache hog"
is "is only a coincidence" \
	"$(jq -s 'any(.measured), all(.finding | test("consistent with"))' lines | xargs)" "false true"
