# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Several sessions at once. The one that stays is what "begin" starts.

# beside ARG...: pmcread stat, which leaves that one's files alone.
beside()
{
	mkdir -p second
	cd second || exit
	tally "$@"
	cd ..
}
second() { (cd second && "$@"); }

perf_rate 100000
watching=$(watchdog)
for mode in direct shared; do
	[ $mode = direct ] || perf_has_driver || continue
	rm -f ready go ran again

	minivm misses=100 touch=ready await=go run touch=ran await=again misses=20 run \
		-- -name web &
	web=$!
	await test -e ready
	begin --pmu $mode -e llc-misses
	beside -e llc-misses,cs work misses=333 naps=5
	is "$mode: a second session" "$(second counted llc-misses)" 333
	beside -a -e llc-misses true
	is "$mode: its own start and stop cost it nothing" "$(second row quality)" ""
	says "$mode: has the mode of the first" second/err "$mode mode"
	second count -e llc-misses -- sh -c 'touch ../go; until [ -e ../ran ]; do usleep 50000; done'
	is "$mode: a third sees a guest that was there" "$(second row guest:llc-misses vm=web)" 100
	second record -e instructions:u -c 1000003 work instructions=50000000 callers=1 >where
	read -r start _ <where
	between "$mode: a fourth samples" "$(second samples_within "$start" 256)" 48 51
	touch again
	wait $web
	end
	is "$mode: the first has it all" "$(row guest:llc-misses vm=web)" 120
	if [ $mode = direct ] && [ "$VM_MODE" = shared ]; then
		says "$mode: as an upper bound" csv ',web,.*guest:llc-misses upper bound'
	else
		is "$mode: and an equal event has stayed exact" "$(row quality vm=web | grep -c guest:)" 0
	fi
done

# More than the counters hold, between them.
begin -e r1:G,instructions:G
beside -e instructions:G,r4:G,r6:G,r8:G,r10:G,r12:G,r14:G,r16:G,r18:G,r24:G \
	minivm instructions=1000000000 run -- -name crowded
end
near "the rest take turns" "$(second counted instructions:G)" 1000000000 250000
says "and are marked in the one" second/csv 'r6:G scaled'
near "and the other" "$(row guest:instructions:G vm=crowded)" 1000000000 250000
is "all adds up" "$(cat csv second/csv | grep -c 'add up\|PMU taken')" 0

rm -f ready
begin -e llc-misses
minivm touch=ready vcpus=2 misses=60000000 run -- -name busy &
await test -e ready
for _ in 1 2 3; do beside --per-cgroup -C 1 -e instructions,migrations usleep 10000; done
wait $!
end
if [ "$VM_MODE" = direct ]; then
	is "a busy guest loses nothing as others come and go" "$(row guest:llc-misses vm=busy)" 120000000
else
	near "a busy guest loses moments as others come and go" "$(row guest:llc-misses vm=busy)" 120000000 10000
	says "which are marked" csv ',busy,.*guest:llc-misses scaled 9'
fi

begin_dump -a -e cpu-clock -F 10
beside -e llc-misses:u work misses=44
is "one that counts beside it" "$(second counted llc-misses:u)" 44
is_watching() { [ "$(watchdog)" = "$watching" ]; }
await is_watching
pass "and holds the PMU only meanwhile"
end

perf_has_driver || return 0

begin --pmu shared
exits "direct after shared" 1 "pmcread \(pid $(collector_pid)\) shares the PMU" \
	pmcread stat --pmu direct -e cycles true
end

# Others have pinned counters since the first began, and a second finds no room.
case $MACHINE in
amd*)
	rm -f ready
	begin --pmu shared -e llc-misses
	perf stat -a -o /dev/null -e r1e:D,r1e:D,r1e:D -- minivm touch=ready await=unpin &
	await test -e ready
	beside -e '{r4,r6}' work instructions=50000000
	touch unpin
	wait $!
	minivm misses=66 run -- -name after
	end
	says "a session that finds no room waits" second/csv 'r4 (not counted|scaled)'
	is "and the first counts again afterwards" "$(row guest:llc-misses vm=after) $(row quality vm=after)" "66 "
	;;
esac

# The first is killed, and the second has wanted to share all along.
rm -f ready
pmcread stat --pmu direct -e cycles -o /dev/null -- minivm touch=ready await=over 2>/dev/null &
first=$!
await test -e ready
begin --pmu shared -e llc-misses
work misses=7
kill -9 $first
touch over
# Its end takes in the change of mode, during which nothing is counted.
wait $first 2>/dev/null
perf_counts() { [ "$(perf_count "$RAW_HITS" work hits=55 2>/dev/null)" = 55 ]; }
await perf_counts
pass "the PMU goes over to perf when the last direct session has gone"
minivm misses=800 run -- -name late
end
is "and the other counts on" "$(row guest:llc-misses vm=late) $(row quality vm=late)" "800 "
