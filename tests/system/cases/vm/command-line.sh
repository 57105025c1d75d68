# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# How pmcread starts, ends and fails.

as_nobody() { /usr/bin/setpriv --reuid 65534 --regid 65534 --clear-groups "$@"; }
with() { cap=$1; shift; as_nobody --inh-caps "+$cap" --ambient-caps "+$cap" "$@"; }

exits "no VMs" 0 'no VMs were found; start one' pmcread --vm -- true
exits "no privilege" 1 'no permission.*sudo.*CAP_PERFMON' as_nobody pmcread --vm
exits "CAP_NET_ADMIN" 1 'no permission' with net_admin pmcread --vm
exits "root of a user namespace" 1 'no permission' as_nobody unshare -r pmcread --vm
exits "a pid namespace" 1 'hostPID' unshare -pf pmcread --vm
exits "a network namespace" 0 'direct mode' unshare -n pmcread --vm -- true
set_watchdog 0
exits "CAP_PERFMON is enough" 0 'direct mode' with perfmon pmcread --vm -- true

exits "the command's status" 7 . pmcread --vm -- sh -c 'exit 7'
# shellcheck disable=SC2016 # for the inner shell
exits "its signal" 137 . pmcread --vm -- sh -c 'kill -9 $$'
exits "no such command" 127 "cannot run 'nonesuch'" pmcread --vm -- nonesuch
exits "wrong usage" 2 "unknown event 'cycels'; did you mean cycles" pmcread --vm -e cycels
exits "a CPU that is not there" 1 'no CPU 99; this host has 0-1' pmcread --vm -C 99
exits "a full disk" 1 'cannot write to /dev/full: No space' pmcread --vm -o /dev/full -- true
exits "no such directory" 1 'cannot write to no/where' pmcread --vm -o no/where -- true
pmcread --vm -o /dev/null -- ls -l /proc/self/fd >fds 2>err
is "the command inherits no descriptor" "$(grep -c 'pmcmod\|socket\|anon_inode' fds)" 0

count -- sleep 1.2
is "a command without -I prints only totals" "$(rows final=false)" 0

minivm misses=6 await=go run touch=ran await=never -- -name live &
for signal in TERM INT; do
	: >csv
	pmcread --vm --format csv -o csv 2>err &
	intervals 1
	touch go
	await test -e ran
	kill -$signal $!
	wait $!
	is "SIG$signal: status" $? 0
	is "SIG$signal: totals follow" "$(rows vm=live)" 1
done
between "a second is the default interval" \
	"$(cells interval_ns final=false kind=idle | head -n 1)" 900000000 2500000000

pmcread --vm live --format json -I 100 -- sleep 0.3 >lines 2>err
is "the JSON contract" "$(jq -sc '[(map(.final) | index(true) == length - 1),
	(last | (.time, .interval_ns, .vm_id, .pid | type), .vm, .uuid,
	 .guest["llc-misses"], (.host.cycles | type), .quality)]' lines)" \
	'[true,"number","number","number","number","live",null,0,"number",{}]'

for signal in TERM INT HUP; do
	rm -f begun full
	mkfifo full
	exec 3<>full
	pmcread --vm --pmu direct -I 10 -- sh -c 'trap "" TERM INT HUP; touch begun; exec yes' >full 2>&1 3>&- &
	await test -e begun
	kill -$signal $!
	wait $!
	is "SIG$signal, when nobody reads" $? 1
	exits "and the PMU is free" 0 'direct mode' pmcread stat --pmu direct -e cycles true
done
exec 3>&-

echo precious >kept
as_nobody ln -s kept planted
exits "another user's link" 1 "'planted' belongs to another user" pmcread --vm -o planted -- touch planted.ran
exits "a stream of no such command" 127 'cannot run' pmcread --vm -I 10 -o kept -- nonesuch
is "neither costs an earlier result" "$(cat kept) $(echo .pmcread-* planted.*)" "precious .pmcread-* planted.*"
rmmod pmcmod
exits "no module" 1 'not loaded; run: sudo insmod pmcmod.ko' pmcread --vm -o kept
is "a failed start keeps an earlier result" "$(cat kept)" precious
insmod /work/pmcmod.ko
