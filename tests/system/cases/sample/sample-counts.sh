# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# How many samples there are, and whose. Time must follow instructions here
# (--icount), or the emulator's slow interrupts would have them throttled.

WORK_LENGTH=256
# POWER8 and VMX hosts sample through perf's events for a CPU, whose periods run on through other tasks.
# Each of those could take a sample, so none is let in between.
case $MACHINE in
power*) slack=1 alone=priority=1 ;;
vmx*) slack=0 alone=priority=1 ;;
*) slack=0 alone=priority=0 ;;
esac

dump -e instructions:u -c 100003 work $alone instructions=100000000 callers=1 >where
read -r start _ <where
between "samples in the loop" "$(samples_within "$start" $WORK_LENGTH)" 999 1001
between "and hardly any outside" "$(samples)" 999 1002
is "each stands for the period" "$(distinct period ' sample ')" 100003
says "the summary" err "^pmcread: $(samples) samples, 0 lost"

# Two counters sample, and two tell the host's count from guests'.
[ "$MACHINE" != amd-legacy ] || set_watchdog 0
dump -e instructions:u,llc-misses -c 50021 -m 1M --also-count instructions:u \
	work $alone instructions=20000000 misses=1000420
between "two events at once: instructions" "$(samples event=instructions:u)" 399 401
between "and misses" "$(samples event=llc-misses)" $((20 - slack)) $((20 + slack))
near "counted meanwhile" "$(field instructions:u ' counts ' | added)" 20000000 5000
dump --pmu direct -e llc-misses -c 50021 work misses=1000420
is "misses, with the PMU to itself" "$(samples)" 20

# Each prints its id. They share the CPU, and only the first two are asked for.
work threads=1 await=begun instructions=330000000 >three &
work threads=1 await=begun instructions=110000000 >one &
work threads=1 await=begun instructions=110000000 >bystander &
await test -s three -a -s one -a -s bystander
rm -f begun
dump -e instructions:u -c 40009 -m 2M -t "$(cat three one)" -- \
	sh -c "touch begun; while [ -e /proc/$(cat three) ]; do usleep 100000; done"
wait
near "3:1, the first task" "$(samples " tid=$(cat three) ")" $((330000000 / 40009)) 20000
near "3:1, the second" "$(samples " tid=$(cat one) ")" $((110000000 / 40009)) 20000
is "and no other" "$(distinct tid ' sample ' | wc -w)" 2

# A program's start takes up to 1% of that half second, times the slowdown.
start_up=$((SLOWDOWN * 10000))
dump -F 2000 work instructions=$((500000000 / SLOWDOWN))
near "a frequency, over 0.5 s" "$(samples)" 1000 $((20000 + start_up))
near "whose periods add up to the cycles" "$(field period ' sample ' | added)" $((1000000000 / SLOWDOWN)) $((20000 + start_up))

dump -e cpu-clock -F 2000 work instructions=$((200000000 / SLOWDOWN))
near "a timer, over 0.2 s" "$(samples)" 400 $((30000 + 2 * start_up))

dump --call-graph fp -e instructions:u -c 1000003 work instructions=20000000 callers=5 >where
read -r _ caller _ <where
between "user stacks" "$(samples " user_stack=$LINK($caller,){4}$caller(,|$)")" \
	$((19 - slack)) $((20 + slack))
dump --call-graph fp -e instructions:u -c 1000003 work instructions=20000000 callers=300 >/dev/null
is "a deep one is cut" "$(field user_stack | tail -1 | tr , '\n' | wc -l)" 127

# The kernel's part ends in the entry of page faults, and the task's follows.
dump -g -e cycles:k -c 200003 work faults=3000
entry=$(grep " $FAULT_ENTRY\$" /proc/kallsyms | cut -d' ' -f1)
at_least "kernel stacks, from page faults" "$(field kernel_stack ' user_stack=' |
	sed 's/.*0x........//' | while read -r low; do
		echo $((0x$low - 0x${entry#????????} > 0 && 0x$low - 0x${entry#????????} < ENTRY_LENGTH))
	done | added)" $(($(samples) / 3 + 1))

case $MACHINE in
amd* | vmx*)
	dump --vm -e instructions:G -c 40009 -m 2M -- sh -c '
		minivm instructions=330000000 exits=50 run -- -name three &
		minivm user-instructions=110000000 run -- -name one; wait'
	near "3:1, the guests" "$(samples 'vm=three vcpu=0')" $((3 * $(samples 'vm=one vcpu=0'))) 20000
	between "and in all" "$(samples)" $((440000000 / 40009 - 2)) $((440000000 / 40009 + 2))
	is "all at the guests' addresses" "$(samples_within "$GUEST_CODE" 4096)" "$(samples)"
	is "each in its mode" "$(distinct mode 'sample.*vm=three') $(distinct mode 'sample.*vm=one')" \
		"guest-kernel guest-user"

	dump --vm=web -g -e instructions:Gk -c 100003 -- sh -c '
		minivm instructions=9000000 run -- -name other
		minivm instructions=10000000 user-instructions=5000000 run -- -name web'
	between "one VM, in kernel mode" "$(samples 'vm=web .* mode=guest-kernel ip=[^ ]* address_space=0x[0-9a-f]*$')" \
		99 $((10000000 / 100003 + 2))
	is "and nothing of the other" "$(distinct pid | wc -w) $(grep -v ' info ' lines | grep -c vm=other)" "1 0"
	is "its life" "$(grep ' vm=web' lines | grep -vE ' (sample|info) ' | cut -d' ' -f2 | uniq | xargs)" "vm vcpu vm-end"

	dump -e instructions:uH -c 100003 minivm user-instructions=50000000 run
	between "a guest's work is not the host's" "$(samples)" 0 5
	;;
esac
