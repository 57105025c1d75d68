# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Sampling at its fastest. The lab's runner watches for unknown NMIs and stalls.

# shellcheck disable=SC2086 # lists
state() { msr all $SELECTS $COUNTERS $SHARED; }
restored() { [ "$(state)" = "$before" ]; }
nmis() { awk '$1 == "NMI:" { print $2 + $3 }' /proc/interrupts; }

watching=$(watchdog)
dump -a -g -e cycles,instructions -c 128 -m 4M -- work naps=100 hops=100 instructions=50000000
at_least "the shortest period is throttled" "$(field factor | sort -n | tail -1)" 16
says "which is said" err 'was throttled'
at_least "and shows in the periods" "$(field period ' sample ' | sort -n | tail -1)" 2048
is "the watchdog is back" "$(watchdog)" "$watching"

dump -e instructions:u -c 128 -m 4M work instructions=100000000
near "throttled periods add up to the work" "$(field period ' sample ' | added)" 100000000 100000

set_watchdog 0
for select in $SELECTS; do msr all "$select=0x10123"; done
for counter in $COUNTERS; do msr all "$counter=0x12345678"; done
before=$(state)
dump -e cycles,instructions -c 5003 -m 4M work threads=2 naps=300 hops=300 >/dev/null
is "registers, after samplers went on and off at each switch" "$(state)" "$before"
begin_dump -a -c 20011
kill_collector
await restored
pass "after kill -9"

# Someone enables every counter for an event of their own, on CPU 0.
begin_dump -a -c 1000003 --type marker
for select in $SELECTS; do msr 0 "$select=0x410077"; done
await grep -q 'cpu=0 .* pmu_taken=true' lines
end
says "a sampler that is taken" err 'someone else programmed the PMU'
# shellcheck disable=SC2086 # a list
is "stays theirs" "$(msr 0 $SELECTS | tr ' ' '\n' | sort -u)" $((0x410077))
for select in $SELECTS; do msr 0 "$select=0"; done

interrupts=$(nmis)
work instructions=100000000
is "and no NMI comes any more" "$(nmis)" "$interrupts"

if perf_has_driver; then
	perf_rate 100000
	perf record -q -o perf.data -e instructions:u -c 1000003 work instructions=50000000
	between "perf samples afterwards" "$(perf script -i perf.data -F ip | wc -l)" 49 51
fi
