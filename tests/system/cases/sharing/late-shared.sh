# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# perf's NMI for a task's last event comes after the task has left the CPU. perf claims any
# NMI for 100 ms after one of its own, hence the pauses. Needs --icount.

set_watchdog 0
msr all "$LAB_NMI_DELAY=20000"
usleep 200000
dump --pmu shared -e llc-misses:u sh -c 'for _ in 1 2 3 4 5; do work misses=5 naps=1; usleep 200000; done'
msr all "$LAB_NMI_DELAY=0"
dmesg >log
is "none is unknown" "$(grep -c 'NMI received' log)" 0
at_least "and each task has its sample" "$(distinct pid " sample " | wc -w)" 5
