# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2034 # the tests and the benchmarks use these
#
# What a tool adds to each switch, exit or sample of "load". In the lab it needs
# --cpus 1 and on QEMU --icount, so that time is instructions. On a real host it is
# nanoseconds.

FOUR_EVENTS=cycles,instructions,branches,branch-misses
case $MACHINE in
power*) FOUR_EVENTS=cycles,instructions,$RAW_MISSES,$RAW_HITS ;;
vmx*) SLOWDOWN=10 ;;
esac
case $MACHINE in
host | vmx*) PROFILE=0 ;;
*) PROFILE=1 ;;
esac

# The tool's own start and end stay outside of what this notes in "taken".
write_round()
{
	case $MACHINE in
	host) look='echo 0 0' ;;
	*) look="msr 0 $LAB_READS $LAB_WRITES" ;;
	esac
	echo "sleep 0.2; { $look; echo >go; cat done; $look; } | xargs >taken" >round
}

read_round()
{
	read -r read_before written_before ns n reads writes <taken
	reads=$((reads - read_before)) writes=$((writes - written_before))
}

# each AMOUNT: over $n, rounded. What is below 0 is noise.
each() { echo $(($1 > 0 ? ($1 + n / 2) / n : 0)); }

start_load()
{
	[ -z "${loader:-}" ] || { kill "$loader"; wait "$loader"; } 2>/dev/null
	rm -f go 'done' pids
	mkfifo go 'done'
	write_round
	load "$@" profile=$PROFILE &
	loader=$!
	until [ -e pids ]; do kill -0 $loader || exit; sleep 1; done
	pids=$(cat pids)
}

time_bare()
{
	sleep 3 # for perf's hooks to go, if it has just been used
	sh round
	sh round
	read_round
	bare_ns=$ns bare_reads=$reads bare_writes=$writes
	[ $PROFILE = 0 ] || mv blocks bare-blocks
}

# prepare ARG...: starts "load", sets $pids, and times it without any tool.
prepare()
{
	start_load "$@"
	time_bare
}

# prepare_mix EXITS: likewise, for two VMs that take turns. Each turn has so many exits, of
# which the last goes to the VMM. Sets $cgroups to the VMs' two. For the lab alone.
prepare_mix()
{
	# A round may be longer than a real-time task's share of a second.
	echo -1 >/proc/sys/kernel/sched_rt_runtime_us
	# perf's controller comes to life at the first such write.
	echo +pids >/sys/fs/cgroup/cgroup.subtree_control
	start_load vms=1 entries=1 processes=2 kernel-exits=$(($1 - 1)) yields="${MIX_YIELDS:-$((200 + 1800 / $1))}"

	parent=$(sed -n 's|^0::/||p' /proc/self/cgroup) cgroups=''
	for pid in "${pids%,*}" "${pids#*,}"; do
		group=${parent:+$parent/}vm-$pid
		mkdir "/sys/fs/cgroup/$group"
		echo "$pid" >"/sys/fs/cgroup/$group/cgroup.procs"
		cgroups=${cgroups:+$cgroups,}$group
	done
	time_bare
}

# serving ARG... -- COMMAND...: a tool for "meter", since pmcread serve runs no command.
serving()
{
	options=''
	while [ "$1" != -- ]; do options="$options $1" && shift; done
	shift
	rm -f served
	# shellcheck disable=SC2086 # words
	pmcread serve -o served $options &
	server=$!
	until [ -s served ]; do kill -0 $server || return; sleep 0.2; done
	"$@"
	kill $server
	wait $server
}

# meter [TOOL ARG...]: a round under that tool. Sets $added, $reads and $writes, for each
# of the load's operations or of the tool's samples. The last two are in hundredths.
meter()
{
	rm -f data taken
	"$@" sh round >said 2>&1 || { echo "$*: $(cat said)" >&2; exit 1; }
	read_round
	[ "$n" != 0 ] || n=$(sed -n 's/.*[ (]\([0-9]*\) samples\()\|, 0 lost\).*/\1/p' said)
	[ "${n:-0}" != 0 ] || { echo "$*: no samples, or some lost: $(cat said)" >&2; exit 1; }
	added=$(each $(((ns - bare_ns) / SLOWDOWN)))
	reads=$(each $((100 * (reads - bare_reads))))
	writes=$(each $((100 * (writes - bare_writes))))
}

# keep_profile NAME: what the last round added to each operation, by address. POWER's real
# mode runs the kernel without the top bits of its addresses.
keep_profile()
{
	[ $PROFILE = 0 ] || awk -v n="$n" -v name="$1" '{
		sub(/^0/, "c", $1)
		print $1 "+", (FILENAME == "blocks" ? $2 : -$2) / n, name
	}' blocks bare-blocks >>profiles
}

# On POWER a module calls out through stubs, which would pass for the function before them.
code_symbols()
{
	grep ' [tTwW] ' /proc/kallsyms
	grep -sH '' /sys/module/*/sections/.stubs | sed 's|/sys/module/\([^/]*\)/.*:0x\(.*\)|\2 t (stubs) [\1]|'
}

# Prints all that were kept, as lines of a name, instructions, an object and a function,
# with tabs between them. One pass, since the kernel's symbols are slow to read.
by_function()
{
	code_symbols | LC_ALL=C sort - profiles | awk '
		$1 !~ /\+$/ { place = ($4 ? $4 : "[kernel]") "\t" $3; next }
		{ count = $2; sub(/^[^ ]* [^ ]* /, ""); sum[$0 "\n" place] += count }
		END {
			for (key in sum) {
				split(key, part, "\n")
				printf "%s\t%.2f\t%s\n", part[1], sum[key], part[2]
			}
		}'
}
