# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# The exporter against the module. tests/cli/serve has what needs no module.

U=1b4e28ba-2fa1-11d2-883f-0016d3cca427
scrape() { wget -qO page http://127.0.0.1:9770/metrics 2>/dev/null; }
# sample FAMILY LABELS: the values in "page".
sample() { sed -n "s/^pmcmod_$1{.*$2.*} //p" page | xargs; }
events() { sample vm_events_total "vm=\"$1\".*domain=\"$2\",event=\"$3\""; }
has_ended() { $1 && [ "$(sample vm_running "vm=\"$2\"")" = "$3" ]; }
# status KEY: its different values among the exporter's threads.
status()
{
	sed -n "s/^$1:[[:space:]]*//p" "/proc/$exporter"/task/*/status | xargs -n1 | sort -u | xargs
}
capabilities() { status 'Cap\(Inh\|Prm\|Eff\|Amb\)'; }
stop()
{
	kill "$exporter"
	wait "$exporter"
	is "$1 ends well" $? 0
}

minivm vcpus=1 touch=ready await=go misses=40 run await=never -- -name old &
old=$!
await test -e ready
watching=$(watchdog)
pmcread serve -I 100 --per-vcpu -e instructions,llc-misses 2>err &
exporter=$!
await scrape
says "shared mode by default" page '^pmcmod_exporter_info.*pmu_mode="shared"'
is "so the watchdog goes on" "$(watchdog)" "$watching"
is "loopback by default" "$(netstat -ltn | awk '/LISTEN/ { print $4 }')" 127.0.0.1:9770
is "every thread is nobody's" "$(status Uid) $(status Gid) $(status Groups)" "65534 65534 "
is "with no capability, and no way to one" \
	"$(capabilities) $(status CapBnd) $(status NoNewPrivs)" \
	"0000000000000000 0000000000000000 1"

touch go
minivm vcpus=2 instructions=20000000 misses=1000 exits=10 exit-misses=3 run sleep=300 \
	-- -name web -uuid $U
await has_ended scrape web 0
says "root's VM has its name and UUID after that" page "^pmcmod_vm_vcpus\{vm=\"web\",uuid=\"$U\".* 2\$"
is "its guest's misses and the host's, apart" \
	"$(events web guest llc-misses) $(events web host llc-misses)" "2000 60"
near "its instructions" "$(events web guest instructions)" 40000000 "$GUEST_PPM"
is "each vCPU's misses" \
	"$(sample vcpu_events_total 'vm="web".*domain="guest",event="llc-misses"')" "1000 1000"
is "by cache" "$(sample vm_llc_misses_total 'vm="web"' | sum)" 2000
is "a VM that was there before" "$(events old guest llc-misses) $(sample vm_running 'vm="old"')" "40 1"
is "its incarnation is its process" \
	"$(sed -n 's/^pmcmod_vm_running{vm="old".*incarnation="\(.*\)"}.*/\1/p' page)" \
	"$old-$(cut -d' ' -f22 "/proc/$old/stat")"

minivm misses=7 run sleep=300 -- -name web -uuid $U
await has_ended scrape web "0 0"
is "a restart is a new series, and the old one stays" "$(events web guest llc-misses)" "2000 7"
is "all of it exact" "$(grep -c '^pmcmod.*_inexact{' page) $(grep -c '^pmcmod_vm_inexact_seconds_total.* 0[.0]*$' page)" "0 3"
tally -e llc-misses minivm misses=9 run sleep=300 -- -name both
await has_ended scrape both 0
is "another session beside it" "$(counted llc-misses) $(events both guest llc-misses)" "9 9"
stop "the exporter"

# As a container runtime starts it: CAP_PERFMON alone, and only the pids are the host's.
mkdir files
rm err
unshare -m -n -u -i /usr/bin/setpriv --bounding-set -all,+perfmon --inh-caps -all \
	pmcread serve -I 100 -o files/pmcmod.prom 2>err &
exporter=$!
await test -s err
says "a container's start" err 'shared mode'
copy() { cp files/pmcmod.prom page; }
minivm misses=55 run sleep=300 -- -name boxed
await has_ended copy boxed 0
is "from a container" "$(events boxed guest llc-misses)" 55
is "no counter is spare for the host's misses: a reason, and no 0" \
	"$(sample exporter_event_withheld 'domain="host",event="llc-misses"'):$(events boxed host llc-misses)" 1:
is "there it keeps no capability" "$(capabilities)" 0000000000000000
stop "that one"
exits "with pids of its own" 1 'hostPID' unshare -p -f pmcread serve

# As the systemd unit starts it.
/usr/bin/setpriv --reuid 999 --regid 999 --clear-groups --inh-caps +perfmon --ambient-caps +perfmon \
	pmcread serve -I 100 2>err &
exporter=$!
await has_ended scrape old 1
is "a user with CAP_PERFMON stays who it is, and drops that" \
	"$(status Uid) $(capabilities)" "999 0000000000000000"
stop "that one too"

unshare -m sh -c 'mount -t proc -o hidepid=2,gid=77 proc /proc && exec pmcread serve -I 100' 2>err &
exporter=$!
await has_ended scrape old 1
is "under hidepid, names take /proc's group alone" "$(status Uid) $(status Groups)" "65534 77"
stop "the last"
