# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Sharing the PMU with perf and the watchdog: both sides must be right.

perf_rate 100000
watching=$(watchdog)
# perf counts hits, since POWER8 has one counter for misses.
perf_hits() { sed -n 's/^\([0-9]*\),.*/\1/p' perf.out; }

perf stat -x, -o perf.out -e "$RAW_HITS" -- sh -c \
	'minivm touch=ready await=go; work hits=400' &
perf=$!
await test -e ready
begin -e llc-misses
touch go
wait $perf
work misses=570
is "the watchdog goes on" "$(watchdog)" "$watching"
end
says "auto shares, and says why" err "shared mode.*since (perf is using|only perf can)"
is "our count, beside a perf that was there" "$(row host:llc-misses kind=host)" 570
is "and perf's" "$(perf_hits)" 400

if has_kvm; then
	begin --pmu shared
	perf stat -x, -o perf.out -e "$RAW_HITS" -- work hits=321
	minivm vcpus=2 instructions=50000000 misses=1000 exits=20 run -- -name web &
	minivm instructions=30000000 misses=77 run -- -name db
	wait $!
	end
	is "guests' misses" "$(row guest:llc-misses vm=web) $(row guest:llc-misses vm=db)" "2000 77"
	near "and instructions" "$(row guest:instructions vm=db)" 30000000 "$GUEST_PPM"
	is "a perf that starts meanwhile" "$(perf_hits)" 321
fi

tally --pmu shared --per-thread -e instructions:u,llc-misses work threads=2 instructions=50000000 misses=40 >threads
while read -r tid; do
	is "a thread's misses" "$(row counts:llc-misses "tid=$tid")" 40
	near "and instructions" "$(row counts:instructions:u "tid=$tid")" 50000000 1000
done <threads

tally --pmu shared -e "instructions:u,r1:u,r4:u,r6:u,r8:u,r10:u,r12:u,r14:u,r16:u,r18:u" \
	work instructions=1500000000
says "more events than counters take turns" csv 'r[0-9]+:u scaled'
near "and are scaled" "$(counted instructions:u)" 1500000000 250000

# perf takes the emulator's slow NMIs for a reason to sample less, unless this is done.
if [ "$(cat /proc/sys/kernel/perf_cpu_time_max_percent)" != 0 ]; then
	echo 100000 >/proc/sys/kernel/perf_event_max_sample_rate
	echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
fi
record --pmu shared -e instructions:u -c 1000003 work instructions=100000000 callers=1 >where
read -r start _ <where
between "samples" "$(samples_within "$start" 256)" 99 101
is "of the command alone" "$(distinct pid ' sample ' | wc -w)" 1
is "the recording has the mode" "$(distinct pmu_mode)" shared
case $MACHINE in
amd* | vmx* | power*)
	dump --vm --pmu shared -e instructions:G -c 1000003 -- minivm instructions=50000000 run
	near "a guest's samples" "$(field period ' mode=guest-kernel ' | added)" 50000000 50000
	;;
esac

begin --pmu shared -e llc-misses
taskset 2 work misses=5
set_online 1 0
work misses=60
set_online 1 1
taskset 2 work misses=700
end
is "through hotplug" "$(row host:llc-misses kind=host)" 765
is "all of it exact" "$(grep -c 'PMU taken' csv)" 0

perf stat -a -o /dev/null -e r1e:D,r1e:D,r1e:D,r1e:D,r1e:D,r1e:D,r1e:D,r1e:D -- \
	minivm touch=pinned await=unpin 2>/dev/null &
pinner=$!
await test -e pinned
begin -I 200 -e llc-misses
work misses=5
intervals 2
says "counters that others have pinned" csv ',false,host,.*host:llc-misses not counted \(it had no turn'
touch unpin
wait "$pinner"
intervals 2
work misses=800
intervals 2
end
is "are ours when they have gone" "$(cells host:llc-misses kind=host final=false | grep -c '^8[0-9][0-9]$')" 1

begin --pmu shared
kill_collector
is_free() { pmcread stat --pmu direct -e cycles true >/dev/null 2>&1; }
await is_free
pass "after kill -9, nothing holds the PMU"
