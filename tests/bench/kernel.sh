# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# kernel.sh BENCHMARK...: the module's paths beside perf's, on $MACHINE. The files of
# tests/system are on PATH.

# shellcheck source=tests/system/lib.sh
. lib.sh
# shellcheck source=tests/system/meter.sh
. meter.sh

hundredths() { printf '%d.%02d' $(($1 / 100)) $(($1 % 100)); }

figures()
{
	printf %6d "$added"
	case $MACHINE in
	host) ;;
	*) printf ' %6s %6s' "$(hundredths "$reads")" "$(hundredths "$writes")" ;;
	esac
}

# theirs ARG...: perf's figures for the next line, where it has a driver.
theirs()
{
	perf_has_driver || return 0
	meter perf "$@" -p "$pids" --
	sleep 3 # perf leaves its hooks in the scheduler for a second
	perf_figures=$(figures)
}

ours() { meter pmcread "$@" --; }

line()
{
	printf '%-9s %-42s %-20s  %s\n' "$MACHINE" "$1" "$(figures)" "${perf_figures:-}"
	perf_figures=''
}

profiled_line()
{
	keep_profile "$1"
	line "$1"
}

switches()
{
	prepare processes=2 yields=10000
	theirs stat -e "$FOUR_EVENTS"
	ours stat -e "$FOUR_EVENTS" -p "$pids"
	profiled_line "switch"
	ours stat -e "$FOUR_EVENTS" -p "$pids" --per-thread
	line "switch, --per-thread"
	ours stat -e "$FOUR_EVENTS,faults" -p "$pids"
	line "switch, with page faults too"
	perf_has_driver || return 0
	ours stat -e "$FOUR_EVENTS" -p "$pids" --pmu shared
	line "switch, --pmu shared"
}

vms()
{
	prepare vms=1 threads=2 yields=10000
	ours --vm -e "$FOUR_EVENTS"
	line "switch, --vm, 1 VM"
	prepare vms=1 processes=64 yields=500
	ours --vm -e "$FOUR_EVENTS"
	line "switch, --vm, 64 VMs"
	prepare vms=1 threads=2 yields=10000 sleepers=10000
	ours --vm -e "$FOUR_EVENTS"
	line "switch, --vm, beside 10,000 threads"
}

# The ring holds every eviction, since the collector does not run meanwhile.
threads()
{
	prepare threads=10000 yields=5
	ours stat -e "$FOUR_EVENTS" -a --per-thread -m 16M
	line "switch, --per-thread, 10,000 busy threads"
}

vm_exits()
{
	prepare exits=5000
	theirs stat -e "$FOUR_EVENTS"
	ours --vm -e "$FOUR_EVENTS"
	profiled_line "VM exit and entry"
	prepare vms=1 entries=1 processes=2 yields=2500
	theirs stat -e "$FOUR_EVENTS"
	ours --vm -e "$FOUR_EVENTS"
	line "the same, and a switch to another VM"
}

# The collector's instructions in the kernel, for 100 intervals less those for 10.
kernel_work()
{
	often=$(perf_count instructions:k pmcread --vm -I 20 -o /dev/null -- sleep 2 2>said)
	echo $((often - $(perf_count instructions:k pmcread --vm -I 200 -o /dev/null -- sleep 2 2>said)))
}

readings()
{
	without=$(kernel_work)
	for i in $(seq 50); do minivm doze=1 vcpus=3 sleepers=4 run "touch=ready$i" sleep=1000000 & done
	for i in $(seq 50); do await test -e "ready$i"; done
	added=$((($(kernel_work) - without) / 90 / 50)) reads=0 writes=0
	killall minivm
	line "reading of a VM with 4 vCPUs"
}

# rival NAME TOOL ARG...: a figure for the mix's table, where it stands in the row NAME.
rival()
{
	name=$1
	shift
	meter "$@" --
	! grep -q '<not' said || { echo "$*: $(cat said)" >&2; exit 1; }
	printf '%s\t%s\n' "$name" "$added" >>mix
	case $1 in
	perf*) sleep 3 ;; # it leaves its hooks in the scheduler for a second
	esac
}

# Two VMs take turns, with more and more exits in each.
mix()
{
	mount -t bpf bpf /sys/fs/bpf
	for exits in $MIX_EXITS; do
		prepare_mix "$exits"
		rival "pmcread --vm" pmcread --vm -e "$FOUR_EVENTS"
		rival "pmcread serve" serving -e "$FOUR_EVENTS"
		rival "pmcread stat, of a command that is no VM" pmcread stat -e "$FOUR_EVENTS"
		rival "perf stat --bpf-counters --for-each-cgroup" \
			perf-bpf stat -a -e "$FOUR_EVENTS" --bpf-counters --for-each-cgroup "$cgroups"
		rival "perf stat --for-each-cgroup" \
			perf stat -a -e "$FOUR_EVENTS" --for-each-cgroup "$cgroups"
		[ ! -e /sys/module/kvm_intel ] || rival "perf stat -a with :G, KVM's own part" \
			perf stat -a -e "$(echo "$FOUR_EVENTS" | sed 's/,/:G,/g'):G"
	done
	awk -F '\t' -v machine="$MACHINE" '
		!($1 in row) { names[++n] = $1 }
		{ row[$1] = row[$1] sprintf(" %7d", $2) }
		END { for (i = 1; i <= n; i++) printf "%-9s %-42s%s\n", machine, names[i], row[names[i]] }' mix
}

samples()
{
	prepare instructions=200000000
	theirs record -o data -m 1024 -e instructions:u -c 100003
	ours record -o data -m 4M -e instructions:u -c 100003 -p "$pids" --also-count cs
	profiled_line "overflow sample"
	perf_rate 100000
	theirs record -o data -F 997
	ours record -o data -p "$pids"
	line "sample, with default options"

	prepare processes=2 yields=20000
	theirs record -o data -F 997
	ours record -o data -p "$pids"
	line "switch, while sampling with those"
}

tracepoints()
{
	event=syscalls:sys_enter_sched_yield
	prepare yields=10000
	theirs stat -e $event
	ours stat -e $event -p "$pids"
	line "tracepoint, counted"
	theirs record -o data -m 1024 -e $event
	ours record -o data -m 4M -e $event -p "$pids"
	line "tracepoint, sampled"

	prepare processes=2 yields=5000
	theirs stat -e $event
	ours stat -e $event -p "$pids"
	line "tracepoint, counted, and a switch"
	meter perf record -o data -a -m 1024 -e 'sched:sched_switch,sched:sched_waking,irq:*' --
	perf_figures=$(figures)
	ours record -o data -m 4M -e cpu-clock -F 1 --latency -a
	line "switch, with --latency"
}

pebs()
{
	event=r20d1:upp
	[ "$MACHINE" != host ] || event=instructions:upp
	prepare misses=60000000
	theirs record -o data -m 1024 -e $event -c 10007
	ours record -o data -m 4M -e $event -c 10007 -p "$pids" --also-count cs
	line "batched PEBS record"
}

# For each profiled line: the instructions by object, and the dearer functions.
print_profiles()
{
	by_function | sort -t "$(printf '\t')" -k 1,1 -k 2,2rn | awk -F '\t' -v machine="$MACHINE" '
		function flush(object) {
			if (name)
				printf "\n%s, %s:\n", machine, name
			for (object in sum)
				if (sum[object] >= 1)
					printf "%7.0f %s%s\n", sum[object], object, functions[object]
			split("", sum)
			split("", functions)
		}
		$1 != name { flush(); name = $1 }
		{ sum[$3] += $2 }
		$2 >= 5 { functions[$3] = functions[$3] sprintf(" %s %.0f", $4, $2) }
		END { flush(); print "" }'
}

no_session()
{
	rmmod pmcmod
	prepare processes=2 yields=10000
	insmod /work/pmcmod.ko
	pmcread stat true >/dev/null 2>&1
	meter
	line "switch, loaded, no session"
}

cd "$(mktemp -d)" || exit
trap 'kill ${loader:-}; rm -rf "$PWD"' EXIT
if [ "$MACHINE" != host ]; then
	insmod /work/pmcmod.ko
	set_watchdog 0 2>/dev/null
	echo -1 >/proc/sys/kernel/sched_rt_runtime_us
	! perf_has_driver || perf_rate 100000
fi
for benchmark; do
	"$benchmark"
done
[ ! -s profiles ] || print_profiles
