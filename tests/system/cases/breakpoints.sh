# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# perf's arrival is noticed also where a kprobe is a breakpoint, which x86 takes as
# an NMI. This needs a kernel without the function tracer.

echo 0 >/proc/sys/debug/kprobes-optimization
begin -e llc-misses
minivm misses=31 run-serial
perf stat -a -o perf -e instructions,branches,branch-misses true
minivm misses=32 run-serial
end
echo 1 >/proc/sys/debug/kprobes-optimization
is "guests before and after perf" "$(row guest:llc-misses kind=vm)" "31 32"
