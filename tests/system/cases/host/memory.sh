# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# A session's memory, on a host of 512 possible CPUs of which two are there.

is "the machine" "$(cat /sys/devices/system/cpu/possible)" 0-511
meminfo() { awk -v key="$1:" '$1 == key { print $2 }' /proc/meminfo; }
# In KiB: all that pmcmod has in vmalloc's space, and what every per-CPU variable takes.
taken() { awk -v n="$(meminfo Percpu)" '/\[pmcmod\]/ { n += $2 / 1024 } END { printf "%.0f\n", n }' /proc/vmallocinfo; }

idle=$(taken)
begin
between "KiB for --vm" $(($(taken) - idle)) 1024 8192
end
collect pmcread record -a -o data -- minivm touch=recording await=recorded 2>err
await test -e recording
between "and for record" $(($(taken) - idle)) 1024 16384
touch recorded
end

echo +memory >/sys/fs/cgroup/cgroup.subtree_control
small=/sys/fs/cgroup/small
mkdir $small
confined() { sh -c "echo 0 >$small/cgroup.procs; exec $*"; }
confined pmcread stat -a -m 32M -o /dev/null cat $small/memory.current >charged 2>err
at_least "its rings are charged to the caller's cgroup" "$(cat charged)" $((64 << 20))
echo 40M >$small/memory.max
exits "which can refuse them" 1 'no memory for the rings.*cgroup' confined pmcread stat -a -m 32M true
says "and nobody is killed" $small/memory.events 'oom_kill 0'

# The second CPU comes online when the cgroup has no room for its rings.
set_online 1 0
echo 56M >$small/memory.max
confined pmcread stat -a -m 32M -e llc-misses --format csv -o csv \
	"sh -c 'echo 1 >/sys/devices/system/cpu/cpu1/online; taskset 2 work naps=50'" 2>err
says "a CPU that gets no rings makes the counts partial" csv 'partial.*no memory for its rings'
rmdir $small

minivm ballast=$((($(meminfo MemAvailable) >> 10) - 48)) touch=full await=emptied &
await test -e full
exits "a full host" 1 'over half of the [0-9]* KiB that the host has available' \
	pmcread stat -a -m 32M true
touch emptied
wait $!
is "whose tenant lives on" $? 0
