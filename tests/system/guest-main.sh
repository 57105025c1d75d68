# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# guest-main.sh TEST...: run tests inside the machine, each from a clean state.

# shellcheck source=tests/system/lib.sh
. /usr/local/bin/lib.sh

TIME_LIMIT=240

boot_watchdog=$(watchdog)
for test; do
	echo "test - $test"
	cgroup=/sys/fs/cgroup/$test
	mkdir "/tmp/$test" "$cgroup"
	chmod 777 "/tmp/$test"
	insmod /work/pmcmod.ko || fail insmod
	(
		echo 0 >"$cgroup/cgroup.procs"
		sleep $TIME_LIMIT
		echo "no end after $TIME_LIMIT s"
		echo 1 >"$cgroup/cgroup.kill"
	) &
	(
		echo 0 >"$cgroup/cgroup.procs"
		cd "/tmp/$test" || exit
		# shellcheck source=/dev/null
		. "/usr/local/bin/$test.sh"
		touch finished
	)
	[ -e "/tmp/$test/finished" ] || fail "the test did not reach its end"

	echo 1 >"$cgroup/cgroup.kill"
	await grep -q 'populated 0' "$cgroup/cgroup.events"
	await rmmod pmcmod
	set_watchdog "$boot_watchdog"
done
echo "end - all"
