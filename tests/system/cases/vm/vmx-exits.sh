# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# pmcread dump --exits under kvm_intel. A guest's run ends with one more OUT than
# it was asked for.

dump_exits() { dump --vm --exits -e cpu-clock -F 10 -- "$@"; }
vm_exits() { grep ' vm-exit ' lines | grep -cE -- "${1:-.}"; }
IO='reason=io-instruction( |$)'

dump_exits sh -c '
	minivm exits=300 run -- -name many &
	minivm vcpu=2 vcpu=6 exits=40 instructions=20000000 run -- -name few; wait'
is "one VM's" "$(vm_exits " vm=many vcpu=0 .*$IO")" 301
is "each vCPU's of another" \
	"$(vm_exits " vm=few vcpu=2 .*$IO") $(vm_exits " vm=few vcpu=6 .*$IO")" "41 41"
at_least "250 ticks a second, in 0.4 s" "$(vm_exits ' vm=few .*reason=external-interrupt')" 90
at_least "the first touch of memory" "$(vm_exits ' vm=many .*reason=ept-violation')" 1

# A miss is three instructions, of 10 ns. The last exit has no entry to end it.
dump_exits taskset 1 minivm exits=10 exit-misses=500000 run
field duration_ns " vm-exit .*$IO" | sort -n >durations
is "exits last as long as the VMM works, 15 ms" "$(awk '$1 >= 15000000' durations | wc -l)" 10
between "and longer only if the collector gets the CPU" "$(sed -n 5p durations)" 15000000 25000000

dump_exits minivm doze=100
is "a guest that sleeps halts once" "$(vm_exits ' reason=hlt( |$)')" 1
is "and does no I/O" "$(vm_exits "$IO")" 0

dump_exits minivm exits=7 run
is "an exit has its port" "$(vm_exits ' port=0xe0$')" 7
at_least "or its address" "$(vm_exits 'reason=ept-violation .* address=0x[0-9a-f]+$')" 1
