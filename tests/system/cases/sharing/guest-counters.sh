# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# A guest that takes every counter reads what it would without pmcmod, and only the
# guests on its CPU lose coverage.

# shellcheck source=tests/system/tenants.sh
. tenants.sh

HALF=5000000

# It does half of its work at once, and the rest when it is told to.
begin_tenant()
{
	rm -f half rest
	taskset 1 minivm start-counters=all user-instructions=$HALF run-serial touch=half \
		await=rest run-serial print-counters stop-counters -- -name tenant >readings &
	tenant=$!
	await test -e half
}

end_tenant()
{
	touch rest
	wait $tenant
}

right_readings() { counters_that_read $HALF 2 <readings; }

unload
begin_tenant
end_tenant
offered=$(wc -w <readings) left=$(right_readings)
at_least "without pmcmod, KVM offers counters" "$offered" 4
between "and all count but the watchdog's" "$left" $((offered - $(watchdog))) "$offered"
reload

for name in $COLLECTORS; do
	begin_tenant
	begin_collector "$name"
	end_tenant
	end_collector "$name"
	is "$name, after the guest: its counters that are right" "$(right_readings)" "$left"
	[ "$name" != --vm ] || is_marked "and its row is marked" tenant

	begin_collector "$name"
	begin_tenant
	end_collector "$name"
	end_tenant
	is "$name, before the guest: its counters that are right" "$(right_readings)" "$left"
	[ "$name" != --vm ] || is_marked "and its row is marked" tenant
done

# is_exact WHAT VM INSTRUCTIONS MISSES
is_exact()
{
	is "$1" "$(row guest:instructions "vm=$2") $(row guest:llc-misses "vm=$2")" "$3 $4"
	is "and is not marked" "$(guest_doubts "$2")" ""
}

rm half rest
taskset 1 minivm start-counters=all touch=half await=rest user-instructions=100000000000 \
	run-serial -- -name tenant &
tenant=$!
await test -e half
begin -e instructions,llc-misses
touch rest
sleep 1
taskset 1 minivm instructions=60000000 run -- -name near
taskset $((1 << ($(nproc) - 1))) minivm instructions=30000000 misses=700 exits=50 run -- -name far
end
kill $tenant
wait $tenant 2>/dev/null
# perf gives a CPU's counters back only at its next rotation.
is_marked "a quiet guest that takes turns with it is marked too" near
[ "$(nproc)" = 1 ] || is_exact "one on another CPU has its counts" far 30000000 700
is_marked "while the other's row is marked" tenant

rm half rest
taskset 1 minivm start-counters=all user-instructions=$HALF run-serial stop-counters \
	touch=half await=rest user-instructions=0 instructions=$HALF misses=90 run-serial \
	-- -name former &
tenant=$!
await test -e half
begin --pmu shared -e instructions,llc-misses
end_tenant
end
is_exact "a guest that has stopped its counters has its counts" former $HALF 90
