# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Three guests of different sizes on two CPUs, migrating, beside a busy process.

work instructions=1000000000000 misses=20000 &
begin -e cycles,llc-misses,instructions
minivm migrate=7 instructions=100000000 misses=1000 run -- -name small &
small=$!
minivm migrate=5 vcpus=2 instructions=150000001 misses=250000 run -- -name medium &
medium=$!
minivm migrate=3 vcpus=3 instructions=60000000 misses=2000000 \
	user-instructions=140000000 user-misses=7 run -- -name large
work misses=4321
wait $small $medium
end

is "a row for each" "$(row vm kind=vm)" "large medium small"
is "vCPUs" "$(row vcpus kind=vm)" "3 2 1"
is "misses" "$(row guest:llc-misses kind=vm)" "6000021 500000 1000"
near "instructions, small" "$(row guest:instructions vm=small)" 100000000 "$GUEST_PPM"
near "instructions, medium" "$(row guest:instructions vm=medium)" 300000002 "$GUEST_PPM"
near "instructions, large" "$(row guest:instructions vm=large)" 600000000 "$GUEST_PPM"
near "cycles, large" "$(row guest:cycles vm=large)" \
	$((2 * 600000000 + 100 * 6000021)) "$GUEST_PPM"
says "IPC and MPKI, large" csv '^[^,]*,[^,]*,true,vm,large,.*,0\.33[0-9]*,(10\.00|9\.9)'
is "the pid" "$(row pid vm=small)" $small

if [ "$MACHINE" = amd-legacy ]; then
	# Four counters: the watchdog's, and three for guests.
	is "the host's misses find no counter" "$(row host:llc-misses kind=host)" ""
	says "which is said" csv 'host:llc-misses not counted \(no counter is spare'
else
	between "the host's misses are its own" "$(row host:llc-misses kind=host)" \
		4321 24321
	is "the VMMs have none" "$(total host:llc-misses kind=vm)" 0
	is "all is exact" "$(grep -cE 'scaled|bound|partial|guest:[a-z-]* not' csv)" 0
fi

count -e cpu-migrations -- minivm migrate=5 instructions=200000000 run
at_least "such guests do migrate" "$(row host:cpu-migrations kind=vm)" 3
