# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# All rows together equal what the model's counters advanced.
# shellcheck disable=SC2086 # lists of registers

set_watchdog 0
work="work instructions=20000000 misses=999 naps=20"
if has_kvm; then
	# As SVM comes and goes, KVM restarts PerfMonV2's counters.
	minivm vcpus=1 touch=held await=never &
	await test -e held
	work="$work & minivm vcpus=2 migrate=5 instructions=30000000 misses=5000 \
		exits=300 exit-misses=2 run; wait"
fi

misses=$(msr all $LAB_MISSES | sum)
count -I 100 -e instructions,llc-misses -- sh -c "msr 0 $SELECTS >selects; $work"
is "misses, against the machine's" \
	$(($(total guest:llc-misses) + $(total host:llc-misses))) \
	$(($(msr all $LAB_MISSES | sum) - misses))

# advanced SELECTOR: what the counter with this setting counted, on all CPUs.
advanced()
{
	counter=$(tr ' ' '\n' <selects | grep -nx $(($1)) | cut -d: -f1)
	msr all $((LAB_RUN + counter - 1)) | sum
}
is "instructions, against the counter's" \
	$(($(total guest:instructions) + $(total host:instructions))) \
	"$(advanced 0x4300c0)"
if [ "${MACHINE%-*}" = amd ]; then
	is "guests', against theirs" "$(total guest:instructions)" \
		"$(advanced 0x100004300c0)"
fi
is "intervals add up to the totals" "$(total host:instructions final=false)" \
	"$(total host:instructions)"
is "and so do their lengths" "$(total interval_ns kind=idle final=false)" \
	"$(row interval_ns kind=idle)"
