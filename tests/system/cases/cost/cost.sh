# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# The hot paths stay as cheap as docs/reference/cost.md says, within a fifth; here the kernel has its
# mitigations. Needs --cpus 1 --icount. The least is what reading the registers takes.

# shellcheck source=tests/system/meter.sh
. meter.sh
set_watchdog 0

prepare processes=2 yields=2000
meter pmcread stat -e "$FOUR_EVENTS" -p "$pids" --
between "instructions for a switch" "$added" 50 240
meter pmcread stat -e "$FOUR_EVENTS" -p "$pids" --per-thread --
between "by thread" "$added" 50 360
meter pmcread stat -e "$FOUR_EVENTS,faults" -p "$pids" --per-thread --
between "and with faults" "$added" 50 450
is "which writes no register" "$writes" 0

prepare instructions=30000000
meter pmcread record -o data -m 1M -e instructions:u -c 100003 -p "$pids" --
between "for a sample" "$added" 50 1250

# 900 of its 1,500 samples find the ring a quarter full, and its reader without a CPU.
wakes() { awk '$1 == "IWI:" { print $2 }' /proc/interrupts; }
before=$(wakes)
meter pmcread record -o data -m 128K -e instructions:u -c 20011 -p "$pids" --
between "interrupts to wake a reader that cannot run" $(($(wakes) - before)) 1 50

# profiled PATTERN: the instructions of the objects that match.
profiled()
{
	by_function | awk -F '\t' -v object="$1" '$3 ~ object { sum += $2 } END { printf "%.0f", sum }'
}

if has_kvm; then
	prepare exits=10000
	meter pmcread --vm -e "$FOUR_EVENTS" --
	between "for an exit to the VMM" "$added" 10 120
	keep_profile exit
	between "the emulator's profile of it adds up to that" "$(profiled .)" \
		$((added - 5)) $((added + 5))
	at_least "of which the module has" "$(profiled pmcmod)" 10
	# By the profile, since one tick more than in the bare round rounds up to 1.
	meter pmcread stat -e "$FOUR_EVENTS" --
	rm profiles
	keep_profile exit
	is "and none where the guest is not followed" "$(profiled pmcmod)" 0
fi
if [ "$PEBS_FORMAT" -ge 3 ]; then
	prepare misses=20000000
	meter pmcread record -o data -m 1M -e r20d1:upp -c 10007 -p "$pids" --
	between "for a PEBS record" "$added" 10 110
fi
