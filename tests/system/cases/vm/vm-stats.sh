# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Waits, memory, exits and halt polling: live, after a VM's end, and on replay.

# exits_for REASON SELECTOR...
exits_for() { reason=$1; shift; cells exit_reasons "$@" | tr ' ' '\n' | sed -n "s/^$reason=//p"; }

# has_memory WHAT BYTES BALLAST_MB: the kernel adds up a thread's pages only every 64 faults.
has_memory() { between "$1" "$2" $((($3 - 4) << 20)) $((($3 + 6) << 20)); }

waits_or_runs()
{
	near "$1" $(($(row wait_ns vm=spinner) + $(row guest:task-clock vm=spinner) + $(row host:task-clock vm=spinner))) \
		"$(row interval_ns vm=spinner)" 100000
}

abi readings

count -- minivm vcpus=2 ballast=30 exits=3000 run -- -name brief
has_memory "a VM that has ended has its memory" "$(row resident_bytes vm=brief)" 30
at_least "and a wait" "$(row wait_ns vm=brief)" 0
if [ "$EXIT_REASON" = io-instruction ]; then
	is "and its exits to the VMM, with each vCPU's last" "$(exits_for io vm=brief)" 6002
	near "the reasons add up to the exits" "$(exits_for '.*' vm=brief | sum)" "$(row guest:exits vm=brief)" 400

	count -- minivm exits=500 run-serial destroy exits=70 run-serial sleep=200
	is "each of a process's VMs has its own" "$(exits_for io kind=vm | sort -n | xargs)" "71 501"

	minivm exits=900 run touch=ready await=go exits=40 run touch=worked await=never -- -name old &
	await test -e ready
	count -- minivm touch=go await=worked
	is "what came before the session is left out" "$(exits_for io vm=old)" 41
	kill $!

	rm ready go worked
	(
		# shellcheck disable=SC3045 # BusyBox has it
		ulimit -n 9000
		for fd in $(seq 3 8200); do eval "exec $fd</dev/null"; done
		exec minivm exits=900 run touch=ready await=go exits=40 run destroy touch=worked await=never -- -name high
	) &
	await test -e ready
	count -- minivm touch=go await=worked
	is "also where it could not be read as the session began" \
		"$(rows vm=high) $(row exit_reasons vm=high)$(row halt_poll_ns vm=high)" "1 "
	kill $!

	count -- minivm halt=500
	between "halt polling is part of the host's time" "$(row halt_poll_ns kind=vm)" \
		$(($(row host:task-clock kind=vm) / 4)) 600000000
else
	near "hypercalls are among the other exits" "$(exits_for other vm=brief)" 6002 100000
fi

# shellcheck disable=SC2016 # for that shell
count -- sh -c 'large=$(head -c 12000000 /dev/zero | tr "\0" x); exec minivm run sleep=500'
between "a VM does not have the memory of what has launched it" "$(total resident_bytes kind=vm)" 0 8000000

# On later kernels KVM has a thread in the VMM, with no descriptors. Any thread may be the last.
begin
for n in $(seq 8); do
	minivm vcpus=2 ballast=10 exits=20 run "touch=worked$n" await=never -- -name killed &
	await test -e "worked$n"
	kill -KILL $!
	wait $! 2>/dev/null
done
end
is "VMs that are killed have their exits" "$(for n in $(cells vm_id vm=killed); do exits_for '.*' "vm_id=$n" | sum; done | awk '$1 >= 42' | wc -l)" 8
is "and their memory" "$(cells resident_bytes vm=killed | awk '$1 >= 6000000' | wc -l)" 8

# Two vCPUs of a VM that ends on one CPU: each waits while the other runs.
last=$((1 << ($(nproc) - 1)))
pmcread record -o data --vm taskset $last minivm vcpus=2 ballast=20 misses=$((30000000 / SLOWDOWN)) run -- -name pair 2>err ||
	fail "pmcread: $(cat err)"
count -i data
ran=$(row guest:task-clock vm=pair)
between "a replay has the wait" "$(row wait_ns vm=pair)" $((ran / 2)) $(((ran + $(row host:task-clock vm=pair)) * 3 / 2))
has_memory "and the memory" "$(row resident_bytes vm=pair)" 20

pmcread record -o data minivm ballast=10 sleep=700 ballast=15 sleep=$((2000 + 2000 * SLOWDOWN)) 2>err
dump -i data --type memory
has_memory "any process's memory is recorded" "$(field resident_bytes | sort -n | tail -n 1)" 25
pmcread export -i data --to trace -o timeline 2>err
is "and is a track of the timeline" "$(strings timeline | grep -c 'minivm ([0-9]*), resident bytes')" 1

taskset $last minivm touch=spinning instructions=1000000000000 run -- -name spinner &
spinner=$!
await test -e spinning
taskset $last work instructions=1000000000000 &
rival=$!
sleep 1
waited() { cat /proc/$spinner/task/*/schedstat | cut -d' ' -f2 | sum; }
before=$(waited)
count -- sleep 2
all=$(($(waited) - before))
between "the wait is the scheduler's" "$(row wait_ns vm=spinner)" 500000000 $((all + 20000000))
mkdir -m 777 pages
pmcread serve -o pages/page 2>err &
await test -s pages/page
count -- sleep 2
kill $!
waits_or_runs "and of the same time as the counts, beside another session"
perf stat -a -e cycles -o perf.out -- pmcread --vm --format csv -o csv -- sleep 2 2>err
says "beside perf" err "shared mode"
waits_or_runs "too"
if [ "$last" != 1 ]; then
	kill $rival
	echo -1 >/proc/sys/kernel/sched_rt_runtime_us
	taskset 1 pmcread --vm --format csv -o csv -I 300 -- \
		timeout 4 taskset $last work priority=1 instructions=1000000000000 2>err
	echo 950000 >/proc/sys/kernel/sched_rt_runtime_us
	cells wait_ns vm=spinner final=false >waits
	at_least "intervals in which a vCPU that never gets its CPU waits all the time" \
		"$(cells interval_ns vm=spinner final=false | paste waits - | awk '$1 > 0.8 * $2 && $1 < 1.2 * $2' | wc -l)" 3
fi
