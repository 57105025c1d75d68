# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Sessions that meet the exporter, in the order in which they come.

serve()
{
	rm -f page
	pmcread serve -I 200 -o page 2>serve.err &
	server=$!
	await test -s page
}

stop_serving()
{
	kill $server
	wait $server
}

exports_mode() { grep -q "^pmcmod_exporter_info.*pmu_mode=\"$1\"" page; }
perf_rate 100000

begin
serve
for vm in 1 2 3 4 5 6 7 8; do minivm misses=7 run -- -name "vm$vm"; done
end
is "--vm, then serve: equal events share their counters" \
	"$(row guest:llc-misses kind=vm) $(row quality kind=vm | grep -c guest:)" "7 7 7 7 7 7 7 7 0"

pmcread doctor --format json >out
is "doctor beside it: status" $? 0
says "it lists the session" out "\"holder\".*pmcread \(pid $server\) in shared mode"
says "and counts" out '"check":"counting","status":"ok"'
stop_serving

begin --pmu direct
serve
signal STOP
pmcread doctor >out
signal CONT
says "doctor names a stopped session that shuts others out" out \
	"^limited +holder .*pmcread \(pid $(collector_pid)\) in direct mode by request"
exports_mode direct
is "the exporter goes along with it" $? 0
end
await exports_mode shared
pass "and has the present mode when that has ended"
stop_serving

# Only the watchdog's counter is not to be had.
case $MACHINE in
amd | amd-v2)
	tally --pmu shared -e '{r1,r2,r4,r5,r6}' true
	is "a group for all other counters" "$(row quality)" ""
	exits "one more" 1 'has 6 counters, of which the NMI watchdog or firmware leaves 5' \
		pmcread stat --pmu shared -e '{r1,r2,r4,r5,r6,r7}' true
	set_watchdog 0
	tally --pmu shared -e '{r1,r2,r4,r5,r6,r7}' true
	is "fits without the watchdog" "$(row quality)" ""
	;;
esac
