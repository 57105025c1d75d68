# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Borrowing a vCPU's PMU leaves nothing behind, however it ends. The VMM
# prints the registers by KVM_GET_ONE_REG, and the VPA's byte, before and after.

# The guest's registers must all be the same lines.
unchanged() { is "$1" "$(sort -u registers | wc -l)/$(wc -l <registers)" "1/$2"; }

for vpa in "" vpa; do
	with=${vpa:+, with a VPA}
	prepare="vcpus=1 $vpa run seed-pmu print-pmu"
	rm -f ready

	# shellcheck disable=SC2086 # steps
	count -- minivm $prepare misses=100 exits=3 run print-pmu >registers
	unchanged "back in user space during a session$with" 2
	is "which counted it$with" "$(row guest:llc-misses kind=vm)" 100

	# shellcheck disable=SC2086 # steps
	minivm $prepare touch=ready instructions=1500000000 misses=1 run print-pmu \
		>registers &
	await test -e ready
	for _ in 1 2 3; do
		count -- usleep 100000
		at_least "a running guest is counted$with" "$(row guest:instructions kind=vm)" 1000000
		is "exactly$with" "$(row quality kind=vm)" ""
	done
	wait $!
	unchanged "after sessions while it ran$with" 2

	rm ready
	# shellcheck disable=SC2086 # steps
	minivm $prepare touch=ready doze=2500 print-pmu misses=42 run print-pmu \
		>registers &
	dozer=$!
	await test -e ready
	usleep 300000
	count -- true
	# It may be just going to sleep, or be woken and go back.
	between "a sleeping guest$with" "$(row guest:instructions kind=vm)" 0 20
	begin
	wait $dozer
	end
	unchanged "after sessions while it slept$with" 3
	is "and it is counted once it wakes$with" "$(row guest:llc-misses kind=vm)" 42
done

rm ready
minivm touch=ready misses=9 instructions=100000000000 run &
victim=$!
await test -e ready
begin
usleep 300000
kill -KILL $victim
wait $victim 2>/dev/null
end
at_least "a guest killed while armed keeps its counts" \
	"$(row guest:instructions kind=vm)" 1000000

rm ready
minivm vcpus=1 seed-pmu print-pmu touch=ready instructions=1000000000 run print-pmu \
	>registers &
guest=$!
await test -e ready
begin
kill_collector
rmmod pmcmod
wait $guest
unchanged "after kill -9 and rmmod" 2
insmod /work/pmcmod.ko

rm ready
minivm own-counter run touch=ready await=go instructions=100000000 misses=5 run \
	print-pmu >registers &
guest=$!
await test -e ready
begin
touch go
wait $guest
end
is "a guest that uses its PMU is not counted" "$(row guest:llc-misses kind=vm)" ""
says "with the reason" csv 'guest:llc-misses not counted \(the guest was using its own PMU\)'
is "all its time is uncounted" "$(row uncounted_ns kind=vm)" "$(row guest:task-clock kind=vm)"
near "and its own counter is right" $(($(cut -d' ' -f8 registers))) 100000000 50000

# A nohz_full CPU has no tick to end a long run, and Debian's kernels for POWER cannot boot with one.
# The list counts from when its reader began, so one that is held up finds the timers further off.
furthest_timer()
{
	grep -A1 ', timer_expired[ ,]' /proc/timer_list |
		sed -n 's/.*\[in \(-*[0-9]*\) to.*/\1/p' | sort -n | tail -1
}
begin --pmu shared
between "in shared mode too, a timer ends each run before a counter can wrap" \
	"$(for _ in 1 2 3; do furthest_timer; done | sort -n | head -1)" -9000000000000 107000000
end
