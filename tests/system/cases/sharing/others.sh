# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# With default options, perf and the watchdog work as if pmcmod were not there.

perf_rate 100000
watching=$(watchdog)
# The host's perf takes as many counters as any of these machines has left for it.
THEIRS=$RAW_HITS:u,$RAW_MISSES:u,instructions:u

running() { awk -F, 'NF > 3 { print $5 }' perf.out | xargs; }

# perf_is_right WHAT: of "work hits=400 misses=30", with its counters all along.
perf_is_right()
{
	is "$1" "$(awk -F, -v event="$RAW_MISSES" '$3 ~ event { print $1 }' perf.out)" 30
	is "$1: unscaled" "$(running)" "100.00 100.00 100.00"
}

# On one CPU, the module's worker makes room before the command starts, however the
# emulator's CPUs are held up. From Linux 6.6 on, the scheduler may first give the command
# a whole slice. There it sleeps once, and then has perf enable the events.
mkfifo control ack
run_perf()
{
	if uname -r | grep -q '^6\.[1-5]\.'; then
		set -- "$@" work hits=400 misses=30
	else
		set -- -D -1 --control fifo:control,ack "$@" sh -c \
			'usleep 100000; echo enable >control; read -r _ <ack; exec work hits=400 misses=30'
	fi
	taskset 1 perf stat -x, -o perf.out -e "$THEIRS" "$@" 2>perf.err
}

# Nothing tells when the module has noticed that perf is gone, but its counts.
# Beside the watchdog, AMD never has a counter for all of the host's events.
last_interval_is_whole()
{
	! grep ',false,host,' csv | tail -n 1 | sed 's/not counted (no counter is spare//g' |
		grep -Eq 'scaled|not counted'
}

# Where it fits beside the first session's events, and so takes no turns with them.
second_session_is_whole()
{
	mkdir -p second
	(cd second && tally -e llc-misses:u work misses=8 && [ "$(counted llc-misses:u)$(row quality)" = 8 ])
}

begin -I 200
says "--vm starts in $VM_MODE mode" err "$VM_MODE mode"
is "the watchdog stays on" "$(watchdog)" "$watching"
run_perf --
perf_is_right "perf after --vm"
run_perf --
perf_is_right "perf again, while the PMU is shared"
run_perf -a --
perf_is_right "perf on all CPUs"
intervals 2
await last_interval_is_whole
if has_kvm; then
	minivm instructions=20000000 misses=600 run -- -name later
	end
	is "a VM afterwards" "$(row guest:llc-misses vm=later)" 600
	is "is exact" "$(row quality vm=later | grep -c 'guest:')" 0
else
	end
fi
[ "$VM_MODE" = shared ] || says "the change of mode is told" err 'gone over to shared mode'
says "what perf took shows as coverage" csv ',true,host,.*host:(cycles|instructions|llc-misses) scaled [0-9]'

pmcread serve -o served 2>err &
server=$!
await test -s served
run_perf --
perf_is_right "perf beside serve"
if [ "$KVM_MODULE" = kvm_hv ]; then
	await second_session_is_whole
	taskset 1 perf stat -x, -o perf.out -e LLC-load-misses:u work misses=30
	is "a generic event that needs the very counter of ours" "$(running)" 100.00
fi
perf record -q -o perf.data -e instructions:u -c 1000003 -- work instructions=30000000
between "perf record beside it" "$(perf script -i perf.data -F period | wc -l)" 29 31
kill $server
wait $server

perf stat -x, -o perf.out -e "$THEIRS" -- minivm touch=ready await=go host-misses=30 &
perf=$!
await test -e ready
begin
touch go
wait $perf
end
perf_is_right "perf that was there first"

# A task's count goes on through the change, and says what it has missed.
rm ready go
tally -e instructions:u minivm touch=ready await=go host-misses=10000000 &
collector=$!
await test -e ready
says "stat is direct" err 'direct mode'
run_perf --
perf_is_right "perf after stat"
sleep 1
touch go
wait "$collector"
near "and stat's own count" "$(counted instructions:u)" 30000000 100000

rm ready go
pmcread record -o data -a -e cycles -- minivm touch=ready await=go 2>err &
collector=$!
await test -e ready
is "the watchdog stays on beside record" "$(watchdog)" "$watching"
perf stat -a -o /dev/null -e '{r1e,r1e,r1e,r1e},r1e,r1e,r1e,r1e,r1e' -- sh -c \
	"work instructions=100000000; touch go; minivm await=over" 2>/dev/null &
wait "$collector"
touch over
wait
says "time without samples is told" err "sampling had a counter for only [0-9.]+% of the host's time"
dump -i data --type marker
is "and the recording has the last mode" "$(field pmu_mode | tail -n 1)" shared
