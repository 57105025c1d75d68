#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# hw-main.sh [--dry-run] MODULE: run the tests that suit a real host, on this one.
# "make check-hw" puts pmcread, the workloads and tests/system on PATH for it.

TESTS="hw-doctor hw-counts hw-guests hw-samples hw-release"
TIME_LIMIT=300

refuse()
{
	echo "check-hw: $1" >&2
	exit 1
}

is_loaded() { [ -e /sys/module/pmcmod ]; }

announce()
{
	echo "This tests pmcmod on this very host, for about a minute. It will:"
	if is_loaded; then
		echo "  use the pmcmod that is loaded, and leave it loaded;"
	else
		echo "  load $module into the running kernel, and unload it at the end;"
	fi
	cat <<-END
	  take the PMU for seconds at a time, if no one but the NMI watchdog has it.
	    Meanwhile that is paused, and perf and guests get no counters;
	  count and sample programs and small KVM guests of its own, on up to 3 CPUs.
	It leaves other VMs, KVM and the CPUs as they are. But a fault in pmcmod could
	crash the host, so choose one that you can afford to reboot.
	END
}

complaints() { dmesg | grep -cE 'Call Trace|BUG:|unchecked MSR|NMI received for unknown'; }

# In a process group of its own, so that nothing outlives it.
run_test()
{
	mkdir "$tmp/$1"
	# shellcheck disable=SC2016 # for that shell
	(cd "$tmp/$1" && MACHINE=host exec setsid timeout -s KILL $TIME_LIMIT \
		sh -c '. lib.sh; . hw.sh; . "$0.sh"; touch finished' "$1") </dev/null 2>&1 &
	group=$!
	wait $group
	end_test
	[ -e "$tmp/$1/finished" ] || fail "the test did not reach its end"
}

end_test()
{
	[ -z "$group" ] || kill -KILL "-$group" 2>/dev/null
	group=''
}

# A session that was killed takes a moment to end.
unload()
{
	for _ in 1 2 3 4 5 6 7 8 9; do
		rmmod pmcmod 2>/dev/null && return
		sleep 1
	done
	rmmod pmcmod
}

clean_up()
{
	end_test
	! $ours || unload
	rm -rf "$tmp"
}

check_host()
{
	if $ours; then
		unload
		is "the module unloads" $? 0
		ours=false
	fi
	is "the kernel's complaints; see dmesg" "$(complaints)" "$complained"
}

# report NAME COMMAND...
report()
{
	name=$1
	shift
	"$@" >"$tmp/report" 2>&1
	sed -E "s,^(ok|not ok|skip) - ,&$name: ," "$tmp/report" | tee -a "$tmp/results"
}

counted() { grep -c "^$1 - " "$tmp/results"; }

dry_run=false
if [ "$1" = --dry-run ]; then
	dry_run=true
	shift
fi
module=$1 group='' ours=false

announce
! $dry_run || exit 0
[ "$(id -u)" = 0 ] || refuse "that takes root; run: sudo make check-hw"
! is_loaded || [ "$(cat /sys/module/pmcmod/refcnt)" = 0 ] ||
	refuse "pmcmod is in use; stop pmcread first"
if [ -t 0 ]; then
	printf 'Go on? [y/N] '
	read -r answer
	case $answer in [yY]*) ;; *) refuse "nothing was done" ;; esac
fi

# shellcheck source=tests/lib/checks.sh
. checks.sh
tmp=$(mktemp -d) || exit
trap clean_up EXIT
trap 'exit 130' HUP INT PIPE TERM

complained=$(complaints)
if ! is_loaded; then
	insmod "$module" || refuse "the module does not load; pmcread doctor may say why"
	ours=true
fi
for test in $TESTS; do
	report "$test" run_test "$test"
done
report host check_host

echo "$(counted ok) passed, $(counted "not ok") failed, $(counted skip) skipped"
[ "$(counted "not ok")" = 0 ]
