# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Who keeps a task or a vCPU from running. On one CPU with --icount, where an instruction
# takes 1 ns.

# longest FILTER [ARG...]: of the first line of report --latency.
longest()
{
	filter=$1
	shift
	pmcread report -i data --latency --format json "$@" 2>err | jq -rs ".[0] | $filter"
}

cp "$(which work)" culprit
work priority=50 timer=1000 & application=$!
pmcread record -o data --latency -p $application \
	sh -c 'sleep 0.1; ./culprit priority=90 instructions=20000000; sleep 0.1' 2>err
kill $application
is "a real-time task waits for one that is more so" \
	"$(longest '"\(.tid) \(.culprit_kind) \(.culprit) \(.waker_tid)"')" "$application task culprit null"
between "from its next tick on" "$(longest .wait_ns)" 19000000 23000000
between "which is nearly all the culprit's time" "$(longest .culprit_ns)" 18500000 23000000
dump -i data --type wakeup,interrupt
at_least "each tick wakes it" "$(lines_of wakeup "tid=$application .*by_interrupt")" 190
at_least "from the timer's interrupt" "$(lines_of interrupt 'name="timer interrupt"')" 190

has_kvm || return 0
pmcread record -o data --latency --vm sh -c '
	minivm doze=1 touch=running doze=120 -- -name web &
	until [ -e running ]; do sleep 0.01; done
	sleep 0.05; ./culprit priority=90 instructions=120000000; wait' 2>err
if uname -v | grep -q PREEMPT_RT; then
	skip "a vCPU that has halted: a thread runs its timer here, so the culprit delays the wake-up itself"
else
	is "so does a vCPU that has halted" "$(longest '"\(.vm) \(.vcpu) \(.culprit)"' --vm=web)" "web 0 culprit"
fi
pmcread record -o data --latency --vm minivm vcpus=2 instructions=3000000 run sleep=10 sleep=10 -- -name web 2>err
pmcread report -i data --latency -l 1000 --format json >waits 2>err
is "only VMs' threads are there, and the VMM's own is no vCPU" \
	"$(jq -rs 'map(select(.vm == null or (.pid == .tid and .vcpu != null))) | length' waits)" 0
at_least "though it has waited" "$(jq -rs 'map(select(.pid == .tid)) | length' waits)" 2
