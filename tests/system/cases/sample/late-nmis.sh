# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# NMIs that come long after their overflow: after a switch, a turn, or the session's
# end. The lab's runner fails on the kernel's message of an unknown one.

nmis() { awk '$1 == "NMI:" { print $2 + $3 }' /proc/interrupts; }

set_watchdog 0
for delay in 300 20000; do
	msr all "$LAB_NMI_DELAY=$delay"
	interrupts=$(nmis)
	dump -e instructions,cycles -c 5003 -m 4M work threads=2 naps=100 hops=100 >threads
	at_least "$delay instructions late: interrupts" $(($(nmis) - interrupts)) 20
	is "all samples are the command's" "$(distinct pid ' sample ' | wc -w)" 1
	for _ in 1 2 3; do
		dump -a -e instructions -c 1009 -m 4M \
			--also-count branches,branch-misses,r1,r2,r4,r5,r6,r7,r8 -- usleep 30000
	done
done
dmesg >log
is "none is unknown" "$(grep -c 'NMI received' log)" 0
msr all "$LAB_NMI_DELAY=0"
