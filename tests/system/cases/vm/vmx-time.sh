# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Time and exits under kvm_intel. Bochs's clock follows its instructions, so the
# work gives the time: 10 ms for a million.

# took WHAT NANOSECONDS MILLIONS: no less, and more only by the ways in and out.
took() { between "$1" "$2" $(($3 * 10000000)) $(($3 * 10300000 + 1000000)); }

count -- sh -c '
	minivm instructions=30000000 run -- -name three &
	minivm user-instructions=10000000 run -- -name one; wait'
took "3:1, the first guest" "$(row guest:task-clock vm=three)" 30
took "3:1, the second" "$(row guest:task-clock vm=one)" 10
between "whose VMM does little" "$(row host:task-clock vm=one)" 1 30000000
is "no other row has guest time" \
	"$(row guest:task-clock kind=host) $(row guest:task-clock kind=idle)" "0 0"
near "all time is someone's" $(($(total guest:task-clock) + $(total host:task-clock))) \
	$(($(nproc) * $(row interval_ns kind=idle))) 10000

# A miss is three instructions. Its further cycles take no time here, so hooks have to tell it.
count -e cs -- time -o seconds -f '%U %S' minivm instructions=10000000 exits=20 exit-misses=500000 run
took "a guest without its VMM's work" "$(row guest:task-clock kind=vm)" 10

# A CPU may spin for any time while it waits for another. The kernel's own account has that too.
spent=$(awk '{ printf "%.0f", ($1 + $2) * 1e9 }' seconds)
[ "$(nproc)" -gt 1 ] || spent=400000000
between "which is the host's" "$(row host:task-clock kind=vm)" 300000000 $((spent - 70000000))

count -- minivm halt=300
between "a sleeping guest" "$(row guest:task-clock kind=vm)" 0 10000000
at_least "whose vCPU polls on the host" "$(row host:task-clock kind=vm)" 100000000

# Besides those asked for: the last one, a few page faults, and 250 ticks a second.
begin
minivm exits=1000 run touch=ran await=never &
await test -e ran
by_kvm=$(cat /sys/kernel/debug/kvm/$!-*/exits)
end
kill $!
between "exits" "$(row guest:exits kind=vm)" 1001 1050
is "as many as KVM itself counted" "$(row guest:exits kind=vm)" "$by_kvm"

count --per-vcpu -- minivm vcpu=9 instructions=10000000 exits=100 run \
	vcpu=2 instructions=5000000 exits=0 run vcpu=4 sleep=1
is "ids" "$(row vcpu kind=vcpu)" "2 4 9"
took "a vCPU that ran once" "$(row guest:task-clock vcpu=2)" 5
between "its exits" "$(row guest:exits vcpu=2)" 1 50
between "one that ran twice, with exits of under 0.1 ms" \
	"$(row guest:task-clock vcpu=9)" 150000000 162000000
between "its exits" "$(row guest:exits vcpu=9)" 102 190
is "one that never ran" "$(row guest:task-clock vcpu=4) $(row guest:exits vcpu=4)" "0 0"

count --per-vcpu -- minivm vcpus=1 instructions=10000000 run-serial \
	vcpus=1 instructions=5000000 run-serial
took "one thread, the first vCPU" "$(row guest:task-clock vcpu=0)" 15
took "and the second" "$(row guest:task-clock vcpu=1)" 5

# A VMCS has to be cleared on one CPU before another may load it.
if [ "$(nproc)" -gt 1 ]; then
	count -e migrations -- minivm instructions=20000000 migrate=20 run
	took "a vCPU that changes CPUs" "$(row guest:task-clock kind=vm)" 20
	at_least "as it did" "$(row host:migrations kind=vm)" 5
fi
