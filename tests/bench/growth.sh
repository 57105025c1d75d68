# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Every command and format on a made-up recording, and on one that is ten times as
# large in a single way. It needs native.sh.

: "${build:?the directory of the programs}"

# Sorting, and tables that outgrow the CPU's caches, make ten times into more than that.
# What is quadratic comes to a hundred.
most_time=25
# Of those that keep nothing of what has ended, on a longer recording.
most_memory=1.25
# Less than this is lost in the start of a process, and in the clock's ticks.
least_seconds=0.04

# WHAT GROWS: crowd's keys, of which the first is multiplied.
dimensions=(
	'length: intervals=1000 vms=2 tasks=2'
	'length, with VMs that come and go: intervals=3000 starts=1'
	'length, with forks: intervals=1000 forks=5'
	'VMs alive: vms=400 intervals=10'
	'VMs started a second: starts=400 intervals=6'
	'vCPUs: vcpus=400 intervals=12'
	'processes alive: tasks=2000 intervals=2'
	'forks a second: forks=1000 intervals=4'
	'CPUs: cpus=100 intervals=50'
	'samples: samples=1000 intervals=4'
)

# Those that need nothing of what has ended.
streaming=(
	'--vm vm1 -I 250'
	'stat' 'stat -I 250' 'stat --per-cpu' 'stat --per-cpu -I 250 --format '{table,csv,json}
	'stat --per-thread -I 250 -x,'
	'dump' 'dump --format json' 'dump --vm' 'dump --vm=vm1'
	'export -o exported --to '{perf,trace}
)
# Those with a row for each VM or task: in the totals, or for five minutes.
keeping=(
	{--vm,'--vm -I 250','stat --per-thread','stat --per-thread -I 250'}' --format '{table,csv,json}
	'--vm --per-vcpu -I 250' 'serve -o page.prom'
	{report,'report -s pid,symbol','report --exits',diff,'diff -s pid,symbol'}' --format '{table,csv,json}
	'report --vm' 'report --inclusive -l 20'
	'export -o exported --to '{folded,flamegraph} 'export -o gmon --to gmon'
)

# run_on FILE COMMAND: sets $seconds and $kilobytes.
run_on()
{
	local words

	read -ra words <<<"$2"
	case $2 in
	diff*) words+=("$1" "$1") ;;
	*) words+=(-i "$1") ;;
	esac
	rm -rf exported gmon
	# shellcheck disable=SC2016 # for that shell
	timed sh -c 'ulimit -t 300; exec "$@" >/dev/null' - "$build/pmcread" "${words[@]}"
}

# exceeds EXPRESSION LIMIT
exceeds() { awk "BEGIN { exit !($1 > $2) }"; }

# compare COMMAND [flat]. A busy machine only ever adds time, so the best of up to three counts.
compare()
{
	local small=1e9 large=1e9 small_kb ratio verdict

	for _ in 1 2 3; do
		run_on small.data "$1"
		exceeds "$seconds" "$small" || small=$seconds
		small_kb=$kilobytes
		run_on large.data "$1"
		exceeds "$seconds" "$large" || large=$seconds
		ratio="$large / ($small > $least_seconds ? $small : $least_seconds)"
		verdict=''
		exceeds "$ratio" $most_time || break
		verdict='  TOO SLOW'
	done
	! exceeds "$kilobytes / $small_kb" "$([ -n "${2-}" ] && echo $most_memory || echo $most_time)" ||
		verdict+='  TOO LARGE'
	show "  $1" "%6.2f %6.2f s %6.0f %6.0f MB$verdict" "$small, $large, $small_kb / 1024, $kilobytes / 1024"
	[ -z "$verdict" ] || failures=$((failures + 1))
}

growth()
{
	local failures=0 seconds=0 kilobytes=0 dimension keys command flat

	for dimension in "${dimensions[@]}"; do
		read -ra keys <<<"${dimension#*:}"
		printf '\nTen times the %s (%s)\n' "${dimension%:*}" "${keys[*]}"
		"$build/tools/crowd" vms=1 tasks=1 "${keys[@]}" >small.data
		"$build/tools/crowd" vms=1 tasks=1 "${keys[0]}0" "${keys[@]:1}" >large.data
		[[ $dimension = length* ]] && flat=flat || flat=''
		for command in "${streaming[@]}"; do compare "$command" $flat; done
		for command in "${keeping[@]}"; do compare "$command"; done
	done
	rm -rf ./*.data exported gmon
	[ $failures = 0 ] || { echo "$failures grew faster than their input." >&2; exit 1; }
}
