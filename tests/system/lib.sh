# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# What the system tests share. Each test runs in a directory of its own, with
# the module freshly loaded. The files of this directory are on PATH.

# shellcheck source=tests/lib/checks.sh
. checks.sh

# await COMMAND...: until it succeeds. Ends the test after a minute or more.
await()
{
	tries=1200
	until "$@"; do
		tries=$((tries - 1))
		[ $tries -gt 0 ] || { fail "timed out on: $*"; exit 1; }
		sleep 0.05
	done
}

try_to_empty()
{
	# shellcheck disable=SC2038 # those are pids, not names
	find "$1" -name cgroup.procs -exec cat {} + | xargs -r kill -KILL 2>/dev/null
	grep -q 'populated 0' "$1/cgroup.events"
}

# kill_cgroup DIR: Linux 5.10 has no cgroup.kill.
kill_cgroup() { await try_to_empty "$1"; }

# count ARG...: pmcread --vm, with its results in "csv" and notices in "err".
count()
{
	pmcread --vm --format csv -o csv "$@" 2>err
	ended_with $?
}

# tally ARG...: likewise pmcread stat. "counted EVENT" then gives its total.
tally()
{
	pmcread stat --format csv -o csv "$@" 2>err
	ended_with $?
}

counted() { row "counts:$1"; }
abi() { abi-test "$@" || fail "abi-test ended with status $?"; }
has_lines() { [ -e "$1" ] && [ "$(wc -l <"$1")" -ge "$2" ]; }

# On POWER, a guest's run is void if it takes 107 ms, as it does whenever the
# real machine keeps the emulator waiting. The test then gets another try.
ended_with()
{
	[ "$1" = 0 ] || fail "pmcread: $(cat err)"
	! grep -qs 'ran too long at a time' csv || touch stalled
}

# begin ARG... and end: count over whatever is done between them.
begin()
{
	rm -f begun ended
	pmcread --vm --format csv -o csv "$@" -- minivm touch=begun await=ended \
		2>err &
	collector=$!
	await test -e begun
}

end()
{
	touch ended
	wait "$collector"
	ended_with $?
}

# collect COMMAND...: in the background, as the collector that has begun.
collect() { "$@" & collector=$!; }

# signal NAME: to the collector that has begun.
signal() { kill "-$1" "$collector"; }
collector_pid() { echo "$collector"; }

kill_collector()
{
	signal KILL
	wait "$collector" 2>/dev/null
	touch ended
}

# cells COLUMN [KEY=VALUE]...: from the matching rows of "csv". Totals, unless
# final=false is given.
cells()
{
	awk -F, -v query="$*" '
		BEGIN {
			n = split(query, words, " ")
			want["final"] = "true"
			for (i = 2; i <= n; i++) {
				split(words[i], pair, "=")
				want[pair[1]] = pair[2]
			}
		}
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
		{
			# A cell in quotes has commas of its own.
			for (from = to = 1; from <= NF; to++) {
				cell = $(from++)
				while (gsub(/"/, "&", cell) % 2 && from <= NF)
					cell = cell "," $(from++)
				$to = cell
			}
			for (key in want)
				if ($at[key] != want[key])
					next
			print words[1] in at ? $at[words[1]] : "no such column"
		}' csv
}

row() { cells "$@" | tr '\n' ' ' | sed 's/ $//'; }
total() { cells "$@" | sum; }
rows() { cells time "$@" | wc -l; }

sum()
{
	tr ' ' '\n' | {
		n=0
		while read -r term; do n=$((n + ${term:-0})); done
		echo $n
	}
}

# intervals N: wait until N more have been printed.
intervals()
{
	wanted=$(($(grep -c ',false,idle,' csv) + $1))
	await has_intervals
}

has_intervals() { [ "$(grep -c ',false,idle,' csv)" -ge "$wanted" ]; }

# perf_count EVENT COMMAND...: on a hybrid CPU, the sum of its counts on each type of core.
perf_count()
{
	event=$1
	shift
	if is_hybrid; then
		perf stat --no-scale -x, -o perf.out -e "$event" -- "$@"
		awk -F, 'NF > 3 { print $1 }' perf.out | added
		return
	fi
	perf stat -x, -o perf.out -e "$event" -- "$@"
	awk -F, 'NF > 3 { printf "%s%s", sep, $1; sep = " " }' perf.out
}

# As at boot. Without it, perf's interrupts can take all of an emulated CPU.
throttle_perf() { echo 25 >/proc/sys/kernel/perf_cpu_time_max_percent; }

# perf_rate HZ: perf would lower its limit by itself, since an emulator is slow.
perf_rate()
{
	throttle_perf
	echo "$1" >/proc/sys/kernel/perf_event_max_sample_rate
	echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
}

watchdog() { cat /proc/sys/kernel/nmi_watchdog; }
set_watchdog() { [ "$(watchdog)" = "$1" ] || echo "$1" >/proc/sys/kernel/nmi_watchdog; }
set_online() { echo "$2" >"/sys/devices/system/cpu/cpu$1/online"; }
is_debug_kernel() { [ -e /sys/kernel/debug/kmemleak ]; }
has_kvm() { [ -e /dev/kvm ]; }
is_hybrid() { [ -e /sys/devices/cpu_core ]; }
perf_has_driver() { [ -e /sys/bus/event_source/devices/cpu ] || is_hybrid; }

# shellcheck source=tests/system/machine.sh
. machine.sh
# shellcheck source=tests/system/samples.sh
. samples.sh
