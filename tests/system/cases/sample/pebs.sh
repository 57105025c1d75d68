# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Precise samples on Intel. Needs --icount, as sample-counts.sh does.
# A period's last event only arms PEBS, so records are one event further apart.

# shellcheck disable=SC2086 # lists
state() { msr all $SELECTS $COUNTERS $SHARED 0x600 0x3f1 0x3f2 0x3f6; }
nmis() { awk '$1 == "NMI:" { print $2 }' /proc/interrupts; }

set_watchdog 0
interrupts=$(nmis)

precise=exact past=0
[ "$PEBS_FORMAT" != 1 ] || precise=next past=$MISS_LENGTH

record -e r20d1:upp -c 10006 work misses=10007500 callers=1 >where
read -r start caller data <where
miss=$(hex "$start + $MISS_AT + $past")
is "each sample has the instruction that missed" "$(samples " ip=$miss precise=$precise")/$(samples)" 1000/1000
is "the recording states the precision" "$(field precision 'kind=event .* samples=1')" $((2 - !!past))
is "they are in time order" "$(lines_out_of_order)" 0
if [ "$PEBS_FORMAT" -ge 2 ]; then
	is "and each has the data's address" "$(samples " address=$data$")" 1000
else
	says "format 1 is said to be one instruction late" record.err 'the instruction after'
fi
if [ "$PEBS_FORMAT" -ge 3 ]; then
	between "they come in batches: interrupts" $(($(nmis) - interrupts)) 1 20
	# 10,007 rounds of three instructions.
	near "and still each at its own time" "$(awk '$2 == "sample" { print ($1 - last) * 1e9
		last = $1 }' lines | sort -n | sed -n '500s/\..*//;500p')" $((30021 * SLOWDOWN)) 10000
fi

dump -e instructions:upp -c 100002 work instructions=100000000
between "10^8 instructions" "$(samples)" 999 1001
is "each of the loop's two in turn" "$(field ip ' sample ' | sort | uniq -c |
	awk '$1 >= 499 { n++ } END { print n }')" 2

dump -e cycles:upp -F 2000 work instructions=$((200000000 / SLOWDOWN))
# The program's start takes time too, and the search for its period two dozen samples at most.
between "precise cycles at a frequency, over 0.2 s" "$(samples)" 380 \
	"$(awk '$2 == "sample" { last = $1; if (!first) first = $1 } END { printf "%.0f", 2100 * (last - first) + 24 }' lines)"
near "whose periods add up" "$(field period ' sample ' | added)" $((400000000 / SLOWDOWN)) 20000

dump -e cpu/mem-loads,ldlat=50/u -c 10006 --registers --raw -g \
	work misses=1000800 hits=500000 callers=3 >/dev/null
is "slow loads, with address, latency and source" \
	"$(samples " ip=$miss .* address=$data latency=100 source=0xa ")/$(samples)" 100/100
# The loop counts down in RAX, and misses at RDI.
is "registers" "$(field rax | sed -n '1p;$p' | xargs) $(distinct rdi)" \
	"$(hex "1000800 - 10007") $(hex "1000800 - 100 * 10007") $data"
is "a stack for each" "$(samples " user_stack=$caller,$caller,$caller,")" 100
is "the raw record" "$(field raw | awk '{ print length / 2 }' | sort -u)" \
	"$(echo 176 192 200 208 208 208 | cut -d' ' -f"$PEBS_FORMAT")"
is "what the PMU is set to" "$(field 0x3f6 ' program ')" 0x32

# One only misses and the other only hits, and they swap after a third of a period.
# Each works for longer than the 20 ms by which it may start before the other.
work await=begun misses=3001 yields=2999 & missing=$!
work await=begun hits=3001 yields=2999 & hitting=$!
rm -f begun
dump -e cpu/mem-loads,ldlat=3/u -c 10006 -m 1M -p $missing,$hitting --also-count cs -- \
	sh -c "touch begun; while [ -e /proc/$missing/exe ]; do usleep 100000; done"
wait
at_least "two tasks that switch fast" "$(field cs ' counts ' | added)" 1500
between "have all their samples" "$(samples)" $((6000 * 3001 / 10007 - 1)) $((6000 * 3001 / 10007))
is "and none of the other's" "$(samples " pid=$missing .* latency=100 ")+$(samples " pid=$hitting .* latency=40 ")" \
	"$(samples " pid=$missing ")+$(samples " pid=$hitting ")"

# The same with every task a target, so that only the drain keeps them apart.
# shellcheck disable=SC2016 # for that shell
dump -a -e cpu/mem-loads,ldlat=3/u -c 10006 -m 1M -- sh -c '
	work misses=3001 yields=999 & echo $! >missing
	work hits=3001 yields=999; wait'
between "on the whole host too" "$(samples " pid=$(cat missing) .* latency=100 ")" 100 500
is "none goes to the next task" "$(samples " pid=$(cat missing) ")" "$(samples ' latency=100 ')"

if [ "$PEBS_FORMAT" -ge 3 ]; then
	# In shared mode a period also runs on in the collector, which is therefore stopped.
	# shellcheck disable=SC2016 # for that shell
	dump -e r20d1:upp,r04d1:upp,instructions:u -c 30010 -m 1M \
		--also-count branches,llc-misses,r1c7,r2c7,r4c7 -- sh -c '
		kill -STOP $PPID
		work misses=3001200 hits=1500600 & echo $! >worker
		wait; kill -CONT $PPID'
	is "two precise events, a plain one, and counts in turns" \
		"$(samples "event=r20d1.* ip=$miss ") $(samples "event=r04d1.* ip=$(hex "$start + $HIT_AT") ")" "100 50"
	between "the plain one" "$(samples " pid=$(cat worker) .*event=instructions:u")" 449 452
else
	exits "two precise events" 1 'make only one precise' pmcread dump -e r20d1:p,r04d1:p true
fi

dump -a -e instructions:pp -c 128 -m 4M -- work naps=20 instructions=20000000
at_least "the shortest period is throttled" "$(field factor | sort -n | tail -1)" 16
at_least "the kernel is sampled too" "$(samples 'mode=kernel ip=0xffff')" 100

exits "an event that cannot be precise" 2 'cannot be precise.*MEM_LOAD_RETIRED' \
	pmcread dump -e cache-misses:pp true
exits "nor a guest" 2 'guest has no precise' pmcread dump -e cycles:Gpp true
dump -e cache-misses:P -c 10007 work misses=100100
is ":P is as precise as can be" "$(samples) $(samples precise=)" "10 0"

mkdir -p modules/vboxdrv modules/pmcmod
mount --bind modules /sys/module
exits "beside another hypervisor" 1 "vboxdrv's guests" pmcread dump -e cycles:pp true
umount /sys/module

restored() { [ "$(state)" = "$before" ]; }
# is_restored ARG...
is_restored()
{
	before=$(state)
	begin_dump "$@" -a -e instructions:pp -c 100003
	kill_collector
	await restored
	pass "all registers are restored, also after kill -9${1:+, with $*}"
}
msr all 0x3f6=77
is_restored
# Unless perf is shut out, the buffers' address is its own to set.
msr all 0x600=0xffff888012345000
is_restored --pmu direct
msr all 0x600=0 0x3f6=0
