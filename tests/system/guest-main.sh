# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# guest-main.sh TEST...: run tests inside the machine, each from a clean state.

# shellcheck source=tests/system/lib.sh
. /usr/local/bin/lib.sh

# In seconds. Like any variable, it can be set on the kernel's command line.
is_debug_kernel && : "${TIME_LIMIT:=1200}"
: "${TIME_LIMIT:=600}"

boot_watchdog=$(watchdog)

run_test()
{
	dir=/tmp/$1 cgroup=/sys/fs/cgroup/$1
	rm -rf "$dir"
	mkdir -p "$dir" "$cgroup"
	chmod 777 "$dir"
	insmod /work/pmcmod.ko || fail insmod
	(
		echo 0 >"$cgroup/cgroup.procs"
		sleep "$TIME_LIMIT"
		echo "no end after $TIME_LIMIT s"
		echo 0 >/sys/fs/cgroup/cgroup.procs
		kill_cgroup "$cgroup"
	) &
	(
		echo 0 >"$cgroup/cgroup.procs"
		cd "$dir" || exit
		# shellcheck source=/dev/null
		. "/usr/local/bin/$1.sh"
		touch finished
	)
	[ -e "$dir/finished" ] || fail "the test did not reach its end"

	kill_cgroup "$cgroup"
	await rmmod pmcmod
	set_watchdog "$boot_watchdog"
	perf_rate 100000
	throttle_perf
}

for test; do
	echo "test - $test"
	for _ in 1 2 3 4; do
		run_test "$test" >/tmp/report 2>&1
		grep -q '^not ok' /tmp/report || break
		[ -e "/tmp/$test/stalled" ] || break
		echo "trying again: the emulator stalled inside a guest"
	done
	cat /tmp/report
done
echo "end - all"
