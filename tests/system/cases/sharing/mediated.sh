# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# A KVM that hands the PMU to its guests is left alone, whenever it is loaded.
# shellcheck disable=SC2086 # lists of registers

reason='KVM gives the PMU to its guests; .*enable_mediated_pmu=0'
load_kvm() { await rmmod kvm_amd && modprobe kvm_amd "enable_mediated_pmu=$1"; }
snapshot() { msr all $SELECTS $COUNTERS $SHARED; }
writes() { msr all "$LAB_WRITES"; }

# Only a VM with an interrupt controller gets the PMU, and KVM writes it at each entry.
mediated_guest()
{
	before=$(writes | sum)
	minivm pit exits=100 run -- -name "$1"
	is "$1: a guest with the PMU runs" $? 0
	at_least "$1: and KVM programs it" $(($(writes | sum) - before)) 100
}

# KVM refuses such a VM beside the watchdog.
set_watchdog 0
load_kvm 1
is "KVM mediates" "$(cat /sys/module/kvm_amd/parameters/enable_mediated_pmu)" Y

found=$(writes)
for mode in auto direct shared; do
	tally --pmu $mode -e instructions,faults work faults=500
	says "$mode: the reason and the way out" err "instructions: not counted: $reason"
	is "$mode: no number" "$(counted instructions)" ""
	between "$mode: software events" "$(counted faults)" 500 600
done
exits "sampling by a counter" 1 "cannot sample by cycles: $reason" pmcread dump -e cycles true
dump work instructions=100000000
at_least "unasked, the timer samples" "$(samples)" 1
pmcread doctor >out
is "doctor: status" $? 1
says "gives the reason" out "^failed +kvm +KVM gives the PMU"
is "and blames nothing else" "$(grep -c ^failed out)" 1
is "no register is written" "$(writes)" "$found"

begin
mediated_guest first
end
at_least "its exits are counted" "$(row guest:exits vm=first)" 100

for mode in direct shared; do
	load_kvm 0
	found=$(snapshot)
	begin --pmu $mode -I 200 -e llc-misses,faults
	work misses=70
	intervals 2
	load_kvm 1
	[ $mode = shared ] || is "loaded meanwhile: the registers are back" "$(snapshot)" "$found"
	set_online 1 0
	set_online 1 1
	mediated_guest $mode
	found=$(writes)
	work misses=1000 faults=5000
	intervals 2
	end
	is "$mode: none is written afterwards" "$(writes)" "$found"
	says "$mode: the reason" csv ",false,host,.*host:llc-misses not counted \($reason\)"
	is "$mode: the total keeps what came before" "$(row host:llc-misses kind=host)" 70
	at_least "$mode: software events go on" "$(row host:faults kind=host)" 5000
done

# Samplers, and events that take turns, write all the time.
load_kvm 0
begin_dump -a -e cycles -F 100 --also-count r1,r2,r4,r5,r6,r7,r8,r9
load_kvm 1
found=$(writes)
work instructions=200000000
end
is "sampling stops too" "$(writes)" "$found"
says "and says why" err "$reason"

load_kvm 0
begin --pmu shared -I 200 -e llc-misses
load_kvm 1
load_kvm 0
pmcread stat --format json -o json -e llc-misses work misses=5 2>/dev/null
end
is "loaded without it again, a new session counts" "$(jq '.counts["llc-misses"]' json)" 5
says "and the old one is marked" csv ',true,host,.*host:llc-misses (partial|not counted) '
