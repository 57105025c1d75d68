# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Several sessions that sample at once. With --icount.

events_in() { pmcread report -i "$1" --format json -s comm 2>err | jq -rs 'map(select(.type == "summary") | .event) | join(" ")'; }
# of_work FIGURE: in "data".
of_work() { report -s comm; of_rows "map(select(.comm == \"work\") | .$1) | add"; }
recorded()
{
	rm -f data
	pmcread record -o data "$@" 2>record.err || fail "pmcread: $(cat record.err)"
}
WORK='work instructions=200000000'

pmcread top -I 100 -s comm --format json -o top.json 2>top.err & top=$!
await test -s top.json
# shellcheck disable=SC2086 # a command
{
	recorded $WORK
	is "a recording beside top has the usual event" "$(events_in data)" cycles
	near "and all of it" "$(of_work events)" 400000000 50000
	near "at the usual rate" "$(of_work samples)" 200 150000
	recorded -e llc-misses:u -c 50021 work misses=1000420
	between "or the one that is asked for" "$(of_work samples)" 19 21
	recorded -e cpu-clock -F 2000 $WORK
	near "or a timer" "$(of_work samples)" 400 100000
}
sleep 0.3
kill -INT $top
wait $top || fail "top: $(cat top.err)"
near "top has seen the same work" \
	"$(jq -s 'map(select(.comm == "work") | .events) | add' top.json)" $((800000000 + 1000420 * 108)) 50000

pmcread record --overwrite -o flight 2>flight.err & flight=$!
await grep -qs USR2 flight.err
rm -f data begun
pmcread record -o data sh -c "touch begun; while [ -e /proc/$flight ]; do sleep 0.05; done; $WORK" 2>err & second=$!
await test -e begun
work instructions=100000000
kill -INT $flight
wait $flight || fail "the flight recorder: $(cat flight.err)"
wait $second || fail "pmcread: $(cat err)"
near "one that outlasts the flight recorder has its own tasks" "$(of_work events)" 400000000 50000
mv flight data
near "and that had the others" "$(of_work events)" 200000000 80000

begin_dump -a -e cpu-clock -F 500 --type sample
# shellcheck disable=SC2086
recorded -e cpu-clock -F 2000 $WORK
end
near "two timers, each at its rate" "$(of_work samples)" 400 100000
near "and the slower" "$(samples " tid=$(report -s tid; of_rows '.[0].tid') ")" 100 100000

begin_dump -a --pmu direct -F 10
exits "one that has the PMU to itself" 1 "pmcread \(pid $(collector_pid)\) samples by the PMU in direct mode" \
	pmcread record -o data -e cycles true
# shellcheck disable=SC2086
recorded $WORK
end
is "leaves the timer as the default" "$(events_in data)" cpu-clock
says "which is said" record.err 'sampling by cpu-clock, since pmcread'

has_kvm || return 0
begin_dump -a -e instructions
recorded --vm minivm instructions=100000000 run sleep=300 -- -name web
end
report -s vm,mode
near "a guest is sampled for the second" "$(of_rows 'map(select(.mode == "guest-kernel") | .events) | add')" 200000000 60000
near "and for the first" "$(field period ' sample .*mode=guest' | added)" 100000000 100000
