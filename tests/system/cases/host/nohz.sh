# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# A vCPU that has a nohz_full CPU to itself, and is never switched out.

is "the machine" "$(cat /sys/devices/system/cpu/nohz_full)" 1
taskset 2 minivm touch=running instructions=1000000000000 run-serial -- -name pinned &
await test -e running
read -r self _ </proc/self/stat
taskset -p 1 "$self" >/dev/null

begin -I 500
intervals 6
end
cells guest:instructions final=false vm=pinned | head -n 6 >counts
cells guest:task-clock final=false vm=pinned | head -n 6 >guest_times
cells interval_ns final=false vm=pinned | head -n 6 | paste counts guest_times - >lines
while read -r instructions time interval; do
	at_least "an interval's instructions" "$instructions" 1000000
	between "its guest time, in percent" $((100 * time / interval)) 70 130
done <lines

# Function calls, and irq_work.
calls() { awk '/^ *(CAL|IWI):/ { n += $3 } END { print n }' /proc/interrupts; }
begin -I 100
before=$(calls)
intervals 10
at_least "inside -C, each flush interrupts it" $(($(calls) - before)) 10
end

begin -I 100 -C 0
intervals 2
accesses=$(msr 1 "$LAB_READS" "$LAB_WRITES")
before=$(calls)
intervals 10
is "outside -C, none does" $(($(calls) - before)) 0
end
is "and its PMU is not touched" "$(msr 1 "$LAB_READS" "$LAB_WRITES")" "$accesses"
is "its guest is not counted" "$(row guest:instructions vm=pinned)" 0
