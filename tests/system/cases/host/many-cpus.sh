# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Each of 32 CPUs counts a guest of its own, in both modes, and the last one samples.

cpus=$(seq 0 31)
is "the machine" "$(nproc)" 32

for mode in direct shared; do
	begin --pmu $mode -e instructions,llc-misses
	vmms=''
	for cpu in $cpus; do
		taskset -c "$cpu" minivm instructions=1000000 misses=$((100 + cpu)) run \
			"touch=$mode$cpu" await=ended -- -name "on$cpu" &
		vmms="$vmms $!"
		await test -e "$mode$cpu"
	done
	end
	# shellcheck disable=SC2086 # a list
	wait $vmms
	is "$mode: each guest's misses" \
		"$(for cpu in $cpus; do cells guest:llc-misses "vm=on$cpu"; done | xargs)" \
		"$(seq 100 131 | xargs)"
	near "$mode: all their instructions" "$(total guest:instructions kind=vm)" \
		32000000 "$GUEST_PPM"
	is "$mode: all is exact" "$(cells quality | grep -c .)" 0
done

dump -e llc-misses:u -c 10000 -- taskset -c 31 work misses=205000
is "samples on the last CPU" "$(samples ' cpu=31 ')" 20
