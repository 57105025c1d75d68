# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# An NMI with no overflow behind it is someone else's: here, SysRq's for a backtrace.

tracing=/sys/kernel/tracing
handled() { grep -c "first_on_nmi.* handled: $1" trace; }

# spare_nmis ARG...: five to CPU 1, while a sampler there is far from its period's end.
spare_nmis()
{
	begin_dump -C 1 -a -c 2000000000 "$@"
	echo >$tracing/trace
	echo 1 >$tracing/events/nmi/nmi_handler/enable
	for _ in 1 2 3 4 5; do taskset 1 sh -c 'echo l >/proc/sysrq-trigger'; done
	echo 0 >$tracing/events/nmi/nmi_handler/enable
	cp $tracing/trace trace
	end
	is "$*: the handler saw each" "$(handled '')" 5
	is "$*: and claimed none" "$(handled 0)" 5
	is "$*: nor made a sample" "$(samples)" 0
}

# The runner would take the backtraces for a warning.
dmesg -n 4
spare_nmis -e llc-misses
[ "$PEBS_FORMAT" -lt 4 ] || spare_nmis -e r20d1:upp
dmesg -n 5
