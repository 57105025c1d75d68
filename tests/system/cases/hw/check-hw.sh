# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# What "make check-hw" runs, with this machine for the real host.

loaded() { grep -c '^pmcmod ' /proc/modules; }
set -- sh /usr/local/bin/hw-main.sh /work/pmcmod.ko

begin
exits "beside a session" 1 'in use; stop pmcread' "$@"
end

rmmod pmcmod
sh /usr/local/bin/hw-main.sh --dry-run /work/pmcmod.ko >out
says "a dry run says what it would do" out 'load /work/pmcmod.ko into the running kernel'
exits "without root" 1 'sudo make check-hw' /usr/bin/setpriv --reuid 65534 "$@"
is "neither loads anything" "$(loaded)" 0

watching=$(watchdog)
"$@" >out 2>&1
is "a sound host: status" $? 0
grep '^not ok' out
tail -n 1 out >last
if [ "$MACHINE" = nopmu ]; then
	says "the last line" last '^[1-9][0-9]* passed, 0 failed, [1-9][0-9]* skipped$'
	says "a skip has its reason" out '^skip - hw-counts: direct mode: .*no PMU'
else
	says "the last line" last '^[2-9][0-9] passed, 0 failed, [0-9] skipped$'
	is "no mode is skipped" "$(grep -c '^skip.* mode: ' out)" 0
fi
is "it leaves the host as it was" "$(loaded) $(watchdog)" "0 $watching"

"$@" >out 2>&1 &
await grep -q hw-doctor out
kill $!
wait $!
is "also when it is terminated" "$(loaded) $(watchdog) $(pidof pmcread work)" "0 $watching "

insmod /work/pmcmod.ko
[ "$MACHINE" = amd ] || return 0
set_watchdog 0
msr all "$LAB_FAULTS=$FAULT_GARBAGE"
"$@" >out 2>&1
is "a broken PMU: status" $? 1
says "which is no skip" out '^not ok - hw-counts: direct mode: .*self-test'
is "a module that was loaded stays so" "$(loaded)" 1
msr all "$LAB_FAULTS=0"
