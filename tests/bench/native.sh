# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The benchmarks of pmcread alone. They run in an empty directory, and take CPU time.

: "${build:?the directory of the programs}"

# show WORK FORMAT VALUE: the last two are in awk's terms.
show() { awk -v work="$1" "BEGIN { printf \"%-52s $2\\n\", work, $3 }"; }

# timed COMMAND...: sets $seconds and $kilobytes.
timed()
{
	command time -f '%U %S %M' -o usage "$@" >output 2>said || { cat said >&2; exit 1; }
	read -r seconds kilobytes < <(awk '{ print $1 + $2, $3 }' usage)
}

# Sets $units and $ns.
hear_stand_in() { read -r _ units _ _ ns _ < <(grep '^stand-in: ' said || cat said >&2); }

# The best of three each, since a file system's speed varies.
ring_to_file()
{
	local ours=0 cats=0

	for _ in 1 2 3; do
		timed "$build/tools/stand-in" record -a -e cycles -c 100003 -o data
		hear_stand_in
		ours=$((units * 1000000000 / ns > ours ? units * 1000000000 / ns : ours))
		timed cat data
		cats=$(awk -v best="$cats" -v s="$seconds" '/ samples, 0 lost/ { r = $2 / s; printf "%d", (r > best ? r : best) }' \
			< <("$build/pmcread" report -i data -l 1 -s mode --format csv 2>&1 >/dev/null))
		rm data output
	done
	show "record, ring to file" "%.1f million samples a second" "$ours / 1e6"
	show "" "%.2f of cat's rate" "$ours / $cats"
}

# A minute of a host with 256 CPUs and 32 caches. What /proc said of the VMs is in the recording.
replayed_vms()
{
	local format

	{ echo 'start 1000'; yes $'work 1000\nflush 1' | head -n 120 || true; } |
		"$build/fleet" 256 4 cycles,instructions,llc-misses >data
	for format in table csv json; do
		timed "$build/pmcread" --vm -i data -I 1000 --format $format
		show "--vm, 1,000 VMs of 4 vCPUs at 1 Hz, replayed, $format" "%.2f%% of a core" \
			"100 * $seconds / 60"
	done
	rm data output
}

live_vms()
{
	local format tmux=(tmux -S socket -f /dev/null)

	rm -f said
	"${tmux[@]}" new-session -d -x 132 -y 50 "'$build/tools/stand-in' --vm -I 1000 2>said; tmux wait-for -S over"
	"${tmux[@]}" wait-for over || true
	hear_stand_in
	show "the same, live, on a screen" "%.2f%% of a core" "$ns / $units / 1e7"
	for format in table csv json; do
		timed "$build/tools/stand-in" --vm -I 1000 --format $format
		hear_stand_in
		show "the same, with every row, $format" "%.2f%% of a core" "$ns / $units / 1e7"
	done
}

collector()
{
	echo
	ring_to_file
	replayed_vms
	live_vms
}

# sized COMMAND...: as timed, but $kilobytes is the most anonymous memory that was seen.
# perf maps its file, which would count as resident.
sized()
{
	local now

	timed "$@"
	"$@" >output 2>said &
	for ((kilobytes = 0; now = $(awk '$1 == "RssAnon:" { print $2 }' /proc/$!/status 2>/dev/null || true) + 0; )); do
		kilobytes=$((now > kilobytes ? now : kilobytes))
		sleep 0.02
	done
	wait
}

# beside_perf WORK OPTION...: the same keys and options for both.
beside_perf()
{
	local ours our_kilobytes options=(--sort 'comm,dso,symbol' --no-inline -g none "${@:2}")

	sized "$build/pmcread" report -i many.data "${options[@]}"
	ours=$seconds our_kilobytes=$kilobytes
	HOME=$PWD PERF_CONFIG=/dev/null sized perf report --stdio "${options[@]}"
	show "$1" "%5.2f s %4.0f MB   perf %6.2f s %4.0f MB   %.2f of its time" \
		"$ours, $our_kilobytes / 1024, $seconds, $kilobytes / 1024, $ours / $seconds"
}

# make_many SAMPLES STACKS [--leaves]: many.data, and the same as perf.data.
make_many()
{
	local files

	mapfile -t files < <(ldd "$build/pmcread" | grep -oE '/[^ ]*lib(c|dw|zstd)\.so[^ ]*' | xargs realpath)
	rm -f many.data perf.data
	"$build/tools/many-samples" "${@:3}" many.data "$1" "$2" "$build/pmcread" "${files[@]}"
	timed "$build/pmcread" export --to perf -i many.data
}

report()
{
	local size command

	export DEBUGINFOD_URLS=
	for size in '20000 2000' '500000 200000' '5000000 20000'; do
		printf '\n%d samples in %d stacks\n' "${size% *}" "${size#* }"
		make_many "${size% *}" "${size#* }" --leaves
		beside_perf "report, no stacks" --no-children
		make_many "${size% *}" "${size#* }"
		beside_perf "report, stacks, self only" --no-children
		beside_perf "report, stacks, self and total" --children
		for command in report 'report -g' 'report -g callee' annotate 'diff many.data many.data' \
			'dump' 'export -o exported --to '{perf,trace,folded,flamegraph,pprof}; do
			# shellcheck disable=SC2046,SC2086 # words
			timed sh -c 'exec "$@" >/dev/null' - "$build/pmcread" $command $([[ $command = diff* ]] || echo -i many.data)
			show "$command" "%5.2f s %4.0f MB resident" "$seconds, $kilobytes / 1024"
			rm -f exported*
		done
	done
}
